"""From the address that a person pasted to the files that they meant."""

import posixpath
import re
from urllib.parse import unquote

from tfrepro.fetch.archives import unpack
from tfrepro.fetch.calls import is_config
from tfrepro.fetch.folders import is_inside, with_references, within_limits
from tfrepro.fetch.github import gist_files, repository_files
from tfrepro.fetch.hosts import NotFetched
from tfrepro.fetch.web import Web

# A branch's name may hold slashes, and nothing in a link shows where it ends.
MAX_REF_PARTS = 4

# An `http://` link is fetched over HTTPS like any other.
_ADDRESS = re.compile(r"https?://(?:www\.)?([a-z.]+)(/[^?#\s]*?)/?(?:[?#]\S*)?", re.I)
_GIST = re.compile(r"(?:/[\w-]+)?/([0-9a-f]{5,40}(?:/[0-9a-f]{40})?)(?:\.git|/revisions)?")
_RAW_GIST = re.compile(r"/[\w-]+/[0-9a-f]+/raw(?:/.+)?")
_ATTACHMENT = re.compile(r"/(?:user-attachments|[\w-]+/[\w.-]+)/files/\d+/[^/]+")
_REPOSITORY = re.compile(r"/([\w-]+/[\w.-]+?)(?:\.git|/(tree|blob|raw|commit)/(.+))?", re.A)


def files_at(web: Web, url: str) -> dict[str, str]:
    files = _files(web, url)
    if not files:
        raise NotFetched("it holds no text file")
    return within_limits(files)


def _files(web: Web, url: str) -> dict[str, str]:
    address = _ADDRESS.fullmatch(url)
    host, path = (address[1].lower(), address[2]) if address else ("", "")
    if host in ("gist.github.com", "gist.githubusercontent.com") and _RAW_GIST.fullmatch(path):
        return _file(web, web.hosts.raw_gists + path)
    if host == "gist.github.com" and (gist := _GIST.fullmatch(path)):
        return gist_files(web, gist[1])
    if host == "raw.githubusercontent.com":
        return _file(web, web.hosts.raw + path)
    if host == "github.com" and _ATTACHMENT.fullmatch(path):
        return _file(web, web.hosts.github + path)
    if host == "github.com" and (found := _REPOSITORY.fullmatch(path)):
        repository, view, rest = found.groups("")
        if view not in ("blob", "raw"):
            return _folder(web, repository, unquote(rest))
        # One file of a configuration is no use without those beside it.
        if is_config(rest):
            return _folder(web, repository, posixpath.dirname(unquote(rest)))
        return _file(web, f"{web.hosts.raw}/{repository}/{rest}")
    raise NotFetched("only GitHub's gists, repositories and attachments are fetched")


def _file(web: Web, url: str) -> dict[str, str]:
    return unpack(unquote(url.rpartition("/")[2]), web.get(url).body)


def _folder(web: Web, repository: str, ref_and_folder: str) -> dict[str, str]:
    """The files of a folder, named from there, or from above if it uses files outside it."""
    tree, folder = _tree(web, repository, ref_and_folder.split("/"))
    chosen = {path: text for path, text in tree.items() if is_inside(path, folder)}
    if folder and not chosen:
        raise NotFetched(f"the repository has no text file in {folder}")
    files = with_references(tree, chosen)
    root = posixpath.commonpath([folder, *map(posixpath.dirname, files)])
    return {path.removeprefix(f"{root}/"): text for path, text in files.items()}


def _tree(web: Web, repository: str, parts: list[str]) -> tuple[dict[str, str], str]:
    cut = 1
    while True:
        try:
            return repository_files(web, repository, "/".join(parts[:cut])), "/".join(parts[cut:])
        except NotFetched as error:
            if error.status != 404 or cut >= min(len(parts), MAX_REF_PARTS):
                raise
        cut += 1

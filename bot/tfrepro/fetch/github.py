"""Public repositories and gists, without git and without a token."""

from urllib.parse import quote

from pydantic import BaseModel

from tfrepro.fetch.archives import unpack
from tfrepro.fetch.folders import within_limits
from tfrepro.fetch.hosts import NotFetched, NotFetchedNow
from tfrepro.fetch.web import Web

MAX_GIST_FILES = 50


class _GistFile(BaseModel):
    raw_url: str
    content: str | None = None
    truncated: bool = False


class _Gist(BaseModel):
    files: dict[str, _GistFile]


def repository_files(web: Web, repository: str, ref: str = "") -> dict[str, str]:
    """The text files of `owner/name` at a branch, tag or commit, or at its default branch."""
    if not {".", ".."}.isdisjoint(f"{repository}/{ref}".split("/")):
        raise NotFetched("it names no repository and ref")
    try:
        reply = web.get(f"{web.hosts.api}/repos/{repository}/tarball/{quote(ref)}".rstrip("/"))
    except NotFetchedNow as error:
        # The API allows an address 60 anonymous requests an hour, and CI runners share addresses.
        if error.status not in (403, 429):
            raise
        reply = web.get(f"{web.hosts.github}/{repository}/archive/{quote(ref or 'HEAD')}.tar.gz")
    return unpack("repository.tar.gz", reply.body)


def gist_files(web: Web, gist: str) -> dict[str, str]:
    """`gist` is an id, or `id/revision`."""
    listed = web.get(f"{web.hosts.api}/gists/{gist}").parsed(_Gist).files
    if len(listed) > MAX_GIST_FILES:
        raise NotFetched(f"it has more than {MAX_GIST_FILES} files")
    files: dict[str, str] = {}
    for name, file in listed.items():
        if file.content is None or file.truncated:
            files |= unpack(name, web.get(file.raw_url).body)
        else:
            files |= unpack(name, file.content.encode())
        files = within_limits(files)
    return files

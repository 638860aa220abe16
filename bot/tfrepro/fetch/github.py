"""Public repositories and gists, without git and without a token."""

from collections.abc import Sized
from urllib.parse import quote

from pydantic import BaseModel

from tfrepro.fetch.archives import unpack
from tfrepro.fetch.folders import within_limits
from tfrepro.fetch.hosts import NotFetched, NotFetchedNow
from tfrepro.fetch.web import Web

MAX_GIST_FILES = 50
# The API allows an address 60 anonymous requests an hour, and CI runners share addresses.
# Archives are served outside the API, and do not count.
_RATE_LIMITED = (403, 429)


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
        if error.status not in _RATE_LIMITED:
            raise
        reply = web.get(f"{web.hosts.github}/{repository}/archive/{quote(ref or 'HEAD')}.tar.gz")
    return unpack("repository.tar.gz", reply.body)


def _refuse_many(files: Sized) -> None:
    if len(files) > MAX_GIST_FILES:
        raise NotFetched(f"it has more than {MAX_GIST_FILES} files")


def _archived_gist(web: Web, gist: str) -> dict[str, str]:
    name, _, revision = gist.partition("/")
    reply = web.get(f"{web.hosts.archives}/gist/{name}/tar.gz/{revision or 'HEAD'}")
    files = unpack("gist.tar.gz", reply.body)
    _refuse_many(files)
    return files


def gist_files(web: Web, gist: str) -> dict[str, str]:
    """`gist` is an id, or `id/revision`."""
    try:
        listed = web.get(f"{web.hosts.api}/gists/{gist}").parsed(_Gist).files
    except NotFetchedNow as error:
        if error.status not in _RATE_LIMITED:
            raise
        return _archived_gist(web, gist)
    _refuse_many(listed)
    files: dict[str, str] = {}
    for name, file in listed.items():
        if file.content is None or file.truncated:
            files |= unpack(name, web.get(file.raw_url).body)
        else:
            files |= unpack(name, file.content.encode())
        files = within_limits(files)
    return files

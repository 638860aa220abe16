"""The images of a thread: those that GitHub keeps, and those beside a saved report."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from tfrepro.fetch.hosts import Hosts, NotFetched, NotFetchedNow
from tfrepro.fetch.web import Web
from tfrepro.model.thread import Picture, Thread
from tfrepro.settings import Settings

MAX_IMAGES = 4
# In base64 this is 5 MB, the most that Anthropic takes.
MAX_IMAGE_BYTES = 3_750_000
_MAX_TRIED = 12
_SECONDS = 30

_IMAGE = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(\s?(?:<([^>\n]{1,2000})>|([^\s)]{1,2000}))"""
    r"""|<img\b[^>]{0,500}?\bsrc=["']([^"'\n]{1,2000})["']""",
    re.IGNORECASE,
)
_IMAGE_HOSTS = (
    "https://user-images.githubusercontent.com",
    "https://private-user-images.githubusercontent.com",
)
# Where github.com redirects for an image.
_STORAGE = "https://github-production-user-asset-6210df.s3.amazonaws.com"
_ASSET = r"/(?:user-attachments|[\w-]+/[\w.-]+)/assets/[\w/-]+"
_MEDIA_TYPES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}


def _picture(data: bytes) -> Picture | None:
    kind = next((kind for start, kind in _MEDIA_TYPES.items() if re.match(start, data)), None)
    return Picture(media_type=kind, data=data) if kind and len(data) <= MAX_IMAGE_BYTES else None


def _saved(name: str, folder: Path) -> bytes:
    """A report must not name its way to other pictures on this machine."""
    with suppress(OSError, ValueError, RuntimeError):
        path = (folder / unquote(name)).resolve()
        if path.parent == folder.resolve() and path.is_file():
            with path.open("rb") as file:
                return file.read(MAX_IMAGE_BYTES + 1)
    return b""


def _attached(url: str, web: Web) -> bytes:
    is_asset = re.fullmatch(re.escape(web.hosts.github) + _ASSET, url)
    if is_asset or url.startswith(tuple(f"{host}/" for host in _IMAGE_HOSTS)):
        with suppress(NotFetched, NotFetchedNow):
            return web.get(url).body
    return b""


def screenshots(
    thread: Thread, folder: Path | None, settings: Settings, hosts: Hosts | None = None
) -> tuple[list[Picture], int]:
    """The first few that can be had, and the number of the others."""
    found = ("".join(groups) for post in thread.posts for groups in _IMAGE.findall(post.body))
    places = list(dict.fromkeys(found))
    if not settings.model_images:
        # A secret in a picture cannot be masked.
        return [], len(places)
    hosts = hosts or Hosts()
    web = Web(replace(hosts, storage=(*hosts.storage, *_IMAGE_HOSTS, _STORAGE)), _SECONDS)
    pictures: list[Picture] = []
    for place in places[:_MAX_TRIED]:
        if "://" in place:
            data = _attached(place, web) if settings.fetch else b""
        else:
            data = _saved(place, folder) if folder else b""
        if picture := _picture(data):
            pictures.append(picture)
        if len(pictures) == MAX_IMAGES:
            break
    return pictures, len(places) - len(pictures)

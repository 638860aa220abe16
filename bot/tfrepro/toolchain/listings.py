"""Lists of releases, kept on disk so that choosing a version rarely needs the network."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar
from uuid import uuid4

from pydantic import ValidationError

from tfrepro.model.value import Value
from tfrepro.toolchain.cache import Cache, digest
from tfrepro.toolchain.source import Release, Unreachable

FRESH_SECONDS = 6 * 3600

T = TypeVar("T")


class _Listing(Value):
    format: Literal[1] = 1
    releases: list[Release]


class Listings:
    def __init__(self, cache: Cache, arch: str) -> None:
        self._folder = cache.root / "lists"
        self._arch = arch
        self._unreachable: dict[str, str] = {}

    def get(self, origin: str, name: str, fetch: Callable[[], list[Release]]) -> list[Release]:
        """A fresh list, or a stale one if the source does not answer."""
        path = self._folder / f"{digest(origin, self._arch, name)}.json"
        stored, age = _read(path)
        if stored is not None and age < FRESH_SECONDS:
            return stored
        try:
            releases = self.ask(origin, fetch)
        except Unreachable:
            if stored is None:
                raise
            return stored
        _write(path, _Listing(releases=releases))
        return releases

    def ask(self, origin: str, request: Callable[[], T]) -> T:
        """Make a request, unless that source has already failed to answer one."""
        if origin in self._unreachable:
            raise Unreachable(self._unreachable[origin])
        try:
            return request()
        except Unreachable as error:
            self._unreachable[origin] = str(error)
            raise


def _read(path: Path) -> tuple[list[Release] | None, float]:
    try:
        listing = _Listing.model_validate_json(path.read_bytes())
        return listing.releases, time.time() - path.stat().st_mtime
    except (OSError, ValidationError):
        return None, math.inf


def _write(path: Path, listing: _Listing) -> None:
    """A list that cannot be stored is only fetched again."""
    draft = path.with_name(uuid4().hex)
    with suppress(OSError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(listing.model_dump_json())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

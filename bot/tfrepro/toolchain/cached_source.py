"""One source's releases of one program, with the part of the cache that holds them."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar
from uuid import uuid4

from pydantic import ValidationError

from tfrepro.model.value import Value
from tfrepro.progress import doing
from tfrepro.toolchain.cache import Cache, CacheUnusable, Key, Kind, digest
from tfrepro.toolchain.receipt import weak_signature
from tfrepro.toolchain.source import (
    Arch,
    Download,
    NotServed,
    Release,
    Source,
    Unreachable,
    command_name,
)

# How long a source that did not answer is left alone.
OUTAGE_SECONDS = 600

T = TypeVar("T")


@dataclass
class Origin:
    """A source by name. It is opened late, because a warm cache needs none of its imports."""

    name: str
    opener: Callable[[], Source]
    # Whether its lists hold every release that there is.
    is_maker: bool = True
    _outage: tuple[float, str] | None = field(default=None, init=False)

    @cached_property
    def _source(self) -> Source:
        return self.opener()

    def ask(self, request: Callable[[Source], T]) -> T:
        if self._outage and time.monotonic() < self._outage[0]:
            raise Unreachable(self._outage[1])
        try:
            return request(self._source)
        except Unreachable as error:
            self._outage = time.monotonic() + OUTAGE_SECONDS, str(error)
            raise


class Listing(Value):
    format: Literal[1] = 1
    fetched: float
    releases: list[Release]


@dataclass(frozen=True)
class CachedSource:
    cache: Cache
    origin: Origin
    kind: Kind
    arch: Arch
    name: str

    def cached_versions(self) -> list[str]:
        return self.cache.versions(self._key("any"))

    def releases(self, max_age: float) -> list[Release]:
        """From a list no older than `max_age` seconds, or an older one if no new one can be had."""
        stored = self._stored()
        if stored and time.time() - stored.fetched < max_age:
            return stored.releases
        try:
            releases = self.ask_for_releases()
        except (Unreachable, CacheUnusable):
            if stored:
                return stored.releases
            raise
        self._store(Listing(fetched=time.time(), releases=releases))
        return releases

    def ask_for_releases(self) -> list[Release]:
        try:
            with self.cache.writing(), doing(f"asking {self.origin.name} about {self.name}"):
                return self.origin.ask(lambda source: source.releases(self.name))
        except NotServed as error:
            raise Unreachable(str(error)) from error

    def find(self, version: str) -> Download | None:
        folder = self.cache.find(self._key(version))
        return self._kept(folder) if folder else None

    def obtain(self, version: str) -> Download:
        def build(scratch: Path) -> Download:
            fetched = self.origin.ask(lambda source: source.download(self.name, version, scratch))
            if self.kind != "program":
                return fetched
            fetched.path.chmod(0o755)
            (scratch / "kept").mkdir()
            fetched.path.rename(self._inside(scratch / "kept"))
            return fetched._replace(path=scratch / "kept")

        try:
            return self._kept(self.cache.obtain(self._key(version), build))
        except NotServed:
            self._strike(version)
            raise

    def _kept(self, folder: Path) -> Download:
        return Download(self._inside(folder), weak_signature(folder))

    def _inside(self, folder: Path) -> Path:
        return folder / command_name(self.name) if self.kind == "program" else folder

    def _key(self, version: str) -> Key:
        return Key(self.kind, self.origin.name, self.arch, self.name, version)

    def _strike(self, version: str) -> None:
        """Do not ask for this release again until the list is next fetched."""
        if stored := self._stored():
            kept = [replace(r, built=False) if r.version == version else r for r in stored.releases]
            self._store(stored.replace(releases=kept))

    @property
    def _list_file(self) -> Path:
        return self.cache.lists / f"{digest(*self._key('list'))}.json"

    def _stored(self) -> Listing | None:
        try:
            return Listing.model_validate_json(self._list_file.read_bytes())
        except (OSError, ValidationError):
            return None

    def _store(self, listing: Listing) -> None:
        """A list that cannot be stored is only fetched again."""
        draft = self._list_file.with_name(uuid4().hex)
        with suppress(OSError):
            try:
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_text(listing.model_dump_json())
                draft.replace(self._list_file)
            finally:
                draft.unlink(missing_ok=True)

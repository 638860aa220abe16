"""The folder of downloaded programs, which several processes may share.

An entry is built in a scratch folder under its own file lock, and renamed into place, so an entry
that exists was whole. Whoever uses an entry holds a shared lock on its folder, and eviction needs
the exclusive one. The kernel drops both kinds when a process dies. An entry that no longer matches
its receipt counts as absent, and is replaced.
"""

import fcntl
import hashlib
import os
import shutil
import stat
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple, cast
from urllib.parse import quote, unquote

from tfrepro.errors import Failure
from tfrepro.progress import doing
from tfrepro.settings import Settings
from tfrepro.toolchain.receipt import contents, is_whole, write_receipt
from tfrepro.toolchain.source import Download

GIGABYTE = 10**9
# Less than any program takes.
_PROBE_BYTES = 1 << 20

Kind = Literal["program", "package", "environment", "wheels"]


class CacheUnusable(Failure):
    """The disk is full, or the folder is not ours."""


class Key(NamedTuple):
    kind: Kind
    origin: str
    arch: str
    name: str
    version: str


@dataclass(frozen=True)
class Entry:
    key: Key
    size: int
    last_used: datetime


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


class Cache:
    def __init__(self, settings: Settings) -> None:
        # The last part is the version of this layout.
        self.root = settings.cache_dir / "toolchain-1"
        self.lists = self.root / "lists"
        self.limit = int(settings.cache_limit_gb * GIGABYTE)
        self._held: dict[Key, int] = {}
        weakref.finalize(self, _close_all, self._held)

    def find(self, key: Key) -> Path | None:
        """An entry's folder. It is safe from eviction until `release`."""
        folder = self._folder(key)
        if key in self._held:
            return folder
        with self.writing():
            try:
                handle = os.open(folder, os.O_RDONLY)
            except FileNotFoundError:
                return None
        fcntl.flock(handle, fcntl.LOCK_SH)
        if not (_is_still_at(handle, folder) and is_whole(folder)):
            os.close(handle)
            return None
        if self._held.setdefault(key, handle) != handle:
            os.close(handle)
        # A cache that is mounted read-only still serves.
        with suppress(OSError):
            now = time.time_ns()
            os.utime(folder, ns=(now, now))
        return folder

    def obtain(self, key: Key, build: Callable[[Path], Download]) -> Path:
        """An entry's folder. If need be, `build` makes it inside the scratch folder it is given."""
        if folder := self.find(key):
            return folder
        is_set = key.kind in ("environment", "wheels")
        what = f"a set of packages with {key.name}" if is_set else f"{key.name} {key.version}"
        with (
            doing(f"waiting for the cache's lock, as {what} is being fetched already") as wait,
            self.writing(),
            self._scratch(digest(*key)) as scratch,
        ):
            wait.turn_to(f"fetching {what} from {key.origin}")
            # Whoever held the lock before may have built it.
            if not self.find(key):
                built, weak_signature = build(scratch)
                write_receipt(built, weak_signature)
                _share(built)
                self._make_parents(key)
                with suppress(FileNotFoundError):
                    self._folder(key).rename(scratch / "damaged")
                built.rename(self._folder(key))
                self.find(key)
        self.prune(self.limit)
        return self._folder(key)

    def versions(self, key: Key) -> list[str]:
        """The versions of every entry whose key is otherwise the same."""
        return [unquote(folder.name) for folder in self._folder(key).parent.glob("*")]

    @doing("measuring the cache")
    def entries(self) -> list[Entry]:
        """Least recently used first."""
        found = []
        for key in self._keys():
            # Another process may evict it at any moment.
            with suppress(FileNotFoundError):
                folder = self._folder(key)
                used = datetime.fromtimestamp(folder.stat().st_mtime, UTC)
                found.append(Entry(key, _size(folder), used))
        return sorted(found, key=lambda entry: entry.last_used)

    def prune(self, limit: int) -> list[Entry]:
        """Evict until `limit` bytes are left, or only entries in use. Returns what went."""
        entries = self.entries()
        excess = sum(entry.size for entry in entries) - limit
        evicted = []
        for entry in entries:
            if (excess > 0 or not limit) and self._evict(entry.key):
                excess -= entry.size
                evicted.append(entry)
        return evicted

    def remove_damaged(self, *, thorough: bool) -> dict[Key, bool]:
        """The damaged entries, and whether each could be removed."""
        folders = {key: self._folder(key) for key in self._keys()}
        return {
            key: self._evict(key)
            for key, folder in folders.items()
            if not is_whole(folder, thorough=thorough) and folder.exists()
        }

    def check_room(self) -> None:
        with self.writing(), self._scratch(digest("room")) as scratch:
            (scratch / "probe").write_bytes(os.urandom(_PROBE_BYTES))

    def clear_leftovers(self) -> None:
        """Remove the scratch folders of processes that were killed."""
        for scratch in (self.root / "scratch").glob("*"):
            with suppress(OSError), self._lock(scratch.name, wait=False):
                shutil.rmtree(scratch)

    def forget_lists(self) -> None:
        shutil.rmtree(self.lists, ignore_errors=True)

    def release(self) -> None:
        _close_all(self._held)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Report a full disk, or a folder that is not ours, as a failure with a remedy."""
        try:
            yield
        except OSError as error:
            raise CacheUnusable(
                f"cannot use the cache at {self.root.parent}: {error.strerror or error}. "
                "Free space with `tfrepro cache prune --all`, or move it with TFREPRO_CACHE_DIR."
            ) from error

    def _keys(self) -> Iterator[Key]:
        for folder in (self.root / "entries").glob("*/*/*/*/*"):
            kind, *rest = map(unquote, folder.parts[-5:])
            yield Key(cast(Kind, kind), *rest)

    def _folder(self, key: Key) -> Path:
        return self.root.joinpath("entries", *(quote(part, safe="") for part in key))

    def _make_parents(self, key: Key) -> None:
        for parent in reversed(self._folder(key).parents[: len(key) + 1]):
            parent.mkdir(exist_ok=True)
            parent.chmod(0o755)

    def _lock(self, name: str, *, wait: bool) -> AbstractContextManager[object]:
        from filelock import FileLock

        locks = self.root / "locks"
        locks.mkdir(parents=True, exist_ok=True)
        return FileLock(locks / name, blocking=wait)

    @contextmanager
    def _scratch(self, name: str, *, wait: bool = True) -> Iterator[Path]:
        scratch = self.root / "scratch" / name
        with self._lock(name, wait=wait):
            try:
                shutil.rmtree(scratch, ignore_errors=True)
                scratch.mkdir(parents=True)
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def _evict(self, key: Key) -> bool:
        folder = self._folder(key)
        with suppress(OSError), self._scratch(digest(*key), wait=False) as scratch:
            handle = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                folder.rename(scratch / "evicted")
            finally:
                os.close(handle)
            return True
        return False


def _close_all(held: dict[Key, int]) -> None:
    while held:
        os.close(held.popitem()[1])


def _is_still_at(handle: int, folder: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(handle), folder.stat())
    except FileNotFoundError:
        return False


def _size(folder: Path | str) -> int:
    """Every download measures the whole cache, so this makes no Path for each file."""
    size = 0
    with os.scandir(folder) as found:
        for entry in found:
            if entry.is_dir(follow_symlinks=False):
                size += _size(entry.path)
            elif entry.is_file(follow_symlinks=False):
                size += entry.stat().st_size
    return size


def _share(folder: Path) -> None:
    """The sandbox reads these files as an unrelated user."""
    for path, status in contents(folder):
        if not stat.S_ISLNK(status.st_mode):
            path.chmod(0o755 if status.st_mode & 0o111 else 0o644)

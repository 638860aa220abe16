"""The host's folder that every sandbox of one tfrepro sees, read-only."""

import os
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from tfrepro.errors import Failure
from tfrepro.runner.shell import functions

INSIDE = PurePosixPath("/tfrepro")
_FUNCTIONS = INSIDE / "functions.sh"


def with_functions(script: str) -> str:
    """A script for the sandbox that can call the functions of `shell/`."""
    return f". {_FUNCTIONS}\n{script}"


def reset_script(archive: PurePosixPath | None = None) -> str:
    return with_functions(f"reset_scratch {archive or ''}")


class SharedMount:
    """It lies in the cache, so programs come in as hard links while sandboxes keep running."""

    def __init__(self, cache_dir: Path) -> None:
        self.owner = secrets.token_hex(8)
        self._home = cache_dir / "workshops"
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = self._lock_of(self.owner)
        self._lock.acquire()
        self.path = self._home / self.owner
        self._make_folder(self.path)
        self._serial = count()
        files = ("steps.sh", "sandbox.sh", "conditions.sh")
        self.add_file(_FUNCTIONS, "".join(map(functions, files)).encode())

    def _lock_of(self, owner: str) -> FileLock:
        return FileLock(self._home / f"{owner}.lock", timeout=0, thread_local=False)

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir()
            # The sandbox's user is not ours, whatever the umask.
            folder.chmod(0o755)

    def _place(self, inside: PurePosixPath) -> Path:
        path = self.path / inside.relative_to(INSIDE)
        self._make_folder(path.parent)
        return path

    def new_path(self, stem: str) -> PurePosixPath:
        return INSIDE / f"{stem}-{next(self._serial)}"

    def add_folder(self, inside: PurePosixPath) -> None:
        self._make_folder(self._place(inside))

    def add_program(self, inside: PurePosixPath, program: Path) -> None:
        # Two providers may share a name, and so a place in the flat layout of old releases.
        with suppress(FileExistsError):
            os.link(program, self._place(inside))

    def add_tree(self, inside: PurePosixPath, folder: Path, leave_out: Sequence[str]) -> None:
        """Of the cache, as hard links. `leave_out` has patterns for names."""
        ignore = shutil.ignore_patterns(*leave_out)
        shutil.copytree(folder, self._place(inside), True, ignore, copy_function=os.link)

    def add_link(self, inside: PurePosixPath, target: str) -> None:
        self._place(inside).symlink_to(target)

    def add_file(self, inside: PurePosixPath, content: bytes, mode: int = 0o644) -> Path:
        path = self._place(inside)
        path.write_bytes(content)
        path.chmod(mode)
        return path

    def adopt(self, program: Path) -> Path:
        """A copy of a local build, which may lie on another disk or be private to its owner."""
        copy = self._place(self.new_path("build"))
        shutil.copyfile(program, copy)
        copy.chmod(0o755)
        return copy

    def discard(self, inside: PurePosixPath) -> None:
        self._place(inside).unlink(missing_ok=True)

    def discard_folder(self, inside: PurePosixPath) -> None:
        shutil.rmtree(self._place(inside), ignore_errors=True)

    def clear_abandoned(self, clear_sandboxes: Callable[[str], None]) -> None:
        """Clear up after each tfrepro that was killed. A living one holds its lock."""
        for folder in self._home.iterdir():
            if folder.is_dir() and folder != self.path:
                with suppress(Timeout, Failure), self._lock_of(folder.name):
                    clear_sandboxes(folder.name)
                    self._remove(folder.name)

    def _remove(self, owner: str) -> None:
        shutil.rmtree(self._home / owner, ignore_errors=True)
        (self._home / f"{owner}.lock").unlink(missing_ok=True)

    def close(self, clear_sandboxes: Callable[[str], None] | None = None) -> None:
        """If the sandboxes cannot be cleared, the folder stays for the next start to find."""
        with suppress(Failure):
            if clear_sandboxes:
                clear_sandboxes(self.owner)
            self._remove(self.owner)
        self._lock.release()

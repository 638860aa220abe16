"""Working copies that only the user can read, and that go even if tfrepro is killed."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PREFIX = "tfrepro-capture-"
# A folder is locked a moment after it is made.
_GRACE_SECONDS = 10


@contextmanager
def janitor(folder: Path, pattern: str) -> Iterator[Callable[[int | None], None]]:
    """Gives a function that names the process which may still be writing there, if any."""
    with subprocess.Popen(
        ["/bin/sh", Path(__file__).with_name("janitor.sh"), folder, pattern],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as process:
        assert process.stdin
        pipe = process.stdin

        def watch(pid: int | None) -> None:
            pipe.write(f"{pid or ''}\n".encode())

        yield watch


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def _clear_abandoned(home: Path) -> None:
    """After a power cut, or a kill that took the janitor too."""
    for folder in home.glob(f"{PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > _GRACE_SECONDS:
                with _locked(folder):
                    shutil.rmtree(folder)


@dataclass(frozen=True)
class Scratch:
    path: Path
    watch: Callable[[int | None], None]


@contextmanager
def private_scratch() -> Iterator[Scratch]:
    folder = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    with _locked(folder), janitor(folder.parent, folder.name) as watch:
        _clear_abandoned(folder.parent)
        yield Scratch(folder, watch)

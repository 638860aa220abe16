"""The host's end of `programs/relay.py`."""

import base64
import binascii
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tfrepro.emulators.server import Programs, Server, python_prefix
from tfrepro.errors import Failure
from tfrepro.runner.interpreter import call
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

_FIFO = f"{SCRATCH}/keyboard"
_SILENCE_SECONDS = 30
_MAX_LINE = 1 << 16
_HUNG_UP = 128 + 1


@dataclass(frozen=True)
class RelayProgram(Server):
    python: Path

    programs = Programs(__package__)

    @classmethod
    def fetch(cls, toolchain: Toolchain) -> Self:
        return cls(python_prefix(toolchain))

    @property
    def mounts(self) -> Mounts:
        return {"/opt/python": self.python}

    @classmethod
    def command(cls, *, on_terminal: bool) -> str:
        program = cls.programs.inside / "relay.py"
        kind = "terminal" if on_terminal else "pipes"
        return call("exec", "/opt/python/bin/python", "-IB", program, _FIFO, kind)


class Session:
    """One thread calls `follow`. Others may type, resize and hang up meanwhile."""

    def __init__(self, sandbox: Sandbox, script: str) -> None:
        self._sandbox = sandbox
        self._relay = sandbox.begin(script)
        self._is_alive = False
        self._hung_up = False
        # Scripts run side by side, so each line waits until the one before has arrived.
        self._turn = threading.Semaphore(0)

    def type(self, data: bytes) -> None:
        """No data ends the input."""
        self._tell("input", data)

    def resize(self, rows: int, columns: int) -> None:
        self._tell("size", b"%d %d" % (rows, columns))

    def hang_up(self) -> None:
        self._hung_up = True

    def _tell(self, word: str, data: bytes) -> None:
        self._turn.acquire()
        self._sandbox.begin(f"echo {word} {base64.b64encode(data).decode()}' ' >{_FIFO}")

    def follow(self, show: Callable[[str, bytes], None]) -> int:
        """Hands on what comes on `stdout` and `stderr`, and returns the shell's exit status."""
        pending, stray, heard = b"", b"", time.monotonic()
        while not self._hung_up:
            try:
                received = self._sandbox.receive(0.25)
            except (EOFError, OSError) as error:
                raise Failure("the sandbox ended before the shell did") from error
            if not received and time.monotonic() - heard > _SILENCE_SECONDS:
                raise Failure("the sandbox stopped answering")
            *lines, pending = (pending[-_MAX_LINE:] + received).split(b"\n")
            for line in filter(None, lines):
                word, _, rest = line.partition(b" ")
                if word == self._relay:
                    raise Failure(f"the shell broke off: {stray.decode(errors='replace')}")
                if word == b"status" and (status := _decoded(rest)[:3]).isdigit():
                    return int(status)
                if not self._heed(word, rest, show):
                    stray = (stray + line + b"\n")[-400:]
            heard = time.monotonic() if received else heard
        return _HUNG_UP

    def _heed(self, word: bytes, rest: bytes, show: Callable[[str, bytes], None]) -> bool:
        """Whether the line is one of ours."""
        if word in (b"stdout", b"stderr"):
            show(word.decode(), _decoded(rest))
        elif word == b"alive":
            if not self._is_alive:
                self._is_alive = True
                self._turn.release()
        elif len(word) == len(self._relay) and rest.isdigit():
            self._turn.release()
        else:
            return False
        return True


def _decoded(text: bytes) -> bytes:
    try:
        return base64.b64decode(text)
    except binascii.Error:
        return b""

"""Joins our standard streams to a shell in the sandbox, which never gets the streams themselves."""

import os
import signal
import sys
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from queue import SimpleQueue

from tfrepro.output.escapes import RESTORE, Screen
from tfrepro.runner.terminal.session import Session

# Ctrl-], as in telnet. It works whatever the sandbox does.
_LEAVE = b"\x1d"
_CHUNK = 1 << 14


def _in_background(work: Callable[[], None]) -> None:
    def until_the_sandbox_ends() -> None:
        with suppress(OSError, ValueError):
            work()

    threading.Thread(target=until_the_sandbox_ends, daemon=True).start()


def _pipe_input(session: Session) -> None:
    while data := os.read(0, _CHUNK):
        session.type(data)
    session.type(b"")


def _resize(session: Session) -> None:
    session.resize(*termios.tcgetwinsize(0))


def _pass_keys(session: Session) -> None:
    """Keys are read even while the sandbox takes none, so that the way out stays open."""
    keys: SimpleQueue[bytes] = SimpleQueue()

    def type_them() -> None:
        _resize(session)
        while True:
            session.type(keys.get())

    _in_background(type_them)
    try:
        while (data := os.read(0, _CHUNK)) and data != _LEAVE:
            keys.put(data)
    finally:
        session.hang_up()


@contextmanager
def _raw_terminal(session: Session) -> Iterator[None]:
    """Every key goes to the sandbox's terminal, Ctrl-C included."""
    saved = termios.tcgetattr(0)
    signal.signal(signal.SIGWINCH, lambda *_: _in_background(lambda: _resize(session)))
    # Keys that were typed ahead stay.
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        signal.signal(signal.SIGWINCH, signal.SIG_DFL)
        with suppress(termios.error, OSError):
            # Keys that were meant for the sandbox must not reach the user's own shell.
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)
            if sys.stdout.isatty():
                print(RESTORE, end="", flush=True)


def attend(session: Session, *, on_terminal: bool) -> int:
    """Returns the shell's exit status."""
    streams = {"stdout": sys.stdout, "stderr": sys.stderr}
    screens = {name: Screen(is_terminal=stream.isatty()) for name, stream in streams.items()}

    def show(name: str, data: bytes) -> None:
        print(screens[name].feed(data), end="", file=streams[name], flush=True)

    with _raw_terminal(session) if on_terminal else nullcontext():
        _in_background(lambda: (_pass_keys if on_terminal else _pipe_input)(session))
        status = session.follow(show)
        for name in streams:
            show(name, b"")
    return status

"""What tfrepro is busy with. Whatever may take long says so with `doing`, and a view looks here.

Nothing is passed down or printed by the code that waits, so it works the same with no view.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

_MAX_CHARACTERS = 160
# A rate over a shorter time says little.
_SECONDS_FOR_A_RATE = 1


class Stopped(BaseException):
    """Ends work that is no longer wanted, without being taken for its failure."""


@dataclass(eq=False)
class Wait:
    # It may quote a report, so a view has to make it printable.
    text: str
    outer: "Wait | None" = None
    # Once one of these is set, it is no longer wanted.
    stopping: tuple[threading.Event, ...] = ()
    began: float = field(default_factory=time.monotonic)
    # How far it has got: in words, as a share of the whole, and as a mark for each run.
    detail: str = ""
    share: float | None = None
    marks: str = ""

    @property
    def chain(self) -> "list[Wait]":
        """Outermost first."""
        return [*self.outer.chain, self] if self.outer else [self]

    def turn_to(self, text: str) -> None:
        """Goes on to its next part, which is timed afresh."""
        self.text, self.began, self.detail, self.share = text, time.monotonic(), "", None

    def counted(self, done: int, total: int) -> None:
        self.detail, self.share = f"{done} of {total}", done / max(total, 1)

    def received(self, size: int, total: int | None) -> None:
        """So many bytes have come since it began."""
        check()
        if not total or size > total:
            self.detail, self.share = f"{size / 1e6:.1f} MB", None
            return
        detail = f"{size / 1e6:.1f} of {total / 1e6:.1f} MB"
        if size and (seconds := time.monotonic() - self.began) >= _SECONDS_FOR_A_RATE:
            detail += f", {duration(seconds * (total - size) / size)} left"
        self.detail, self.share = detail, size / total

    def __str__(self) -> str:
        text = self.text[:_MAX_CHARACTERS]
        return f"{text} ({self.detail})" if self.detail else text


_innermost: ContextVar[Wait | None] = ContextVar("innermost", default=None)
_stopping: ContextVar[tuple[threading.Event, ...]] = ContextVar("stopping", default=())
_under_way: list[Wait] = []
_when_idle: list[Callable[[], None]] = []


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def check() -> None:
    if any(event.is_set() for event in _stopping.get()):
        raise Stopped


@contextmanager
def until(stopping: threading.Event) -> Iterator[None]:
    """Once it is set, the waits inside raise `Stopped` as they begin or get further."""
    token = _stopping.set((*_stopping.get(), stopping))
    try:
        check()
        yield
    finally:
        _stopping.reset(token)


def _wanted() -> list[Wait]:
    return [wait for wait in list(_under_way) if not any(e.is_set() for e in wait.stopping)]


@contextmanager
def doing(text: str) -> Iterator[Wait]:
    """Write to standard output only outside of it: a terminal's view is gone by then."""
    check()
    wait = Wait(text, _innermost.get(), _stopping.get())
    token = _innermost.set(wait)
    _under_way.append(wait)
    try:
        yield wait
    finally:
        _under_way.remove(wait)
        _innermost.reset(token)
        for look in [] if _wanted() else _when_idle:
            look()


def innermost() -> Wait | None:
    """This thread's."""
    return _innermost.get()


def chains() -> list[list[Wait]]:
    """One for each thing that is being done, with what it is done for. The oldest is first."""
    waits = _wanted()
    outer = {wait.outer for wait in waits}
    found = [wait.chain for wait in waits if wait not in outer]
    return sorted(found, key=lambda chain: [wait.began for wait in chain])


def described(chain: list[Wait]) -> str:
    return " > ".join(map(str, chain))


@contextmanager
def looking(look: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `look` that often, and at once when the last wait has ended. No two calls overlap."""
    ended, lock = threading.Event(), threading.Lock()

    def look_alone() -> None:
        with lock:
            look()

    def keep_looking() -> None:
        while not ended.wait(seconds):
            look_alone()

    thread = threading.Thread(target=keep_looking, daemon=True)
    thread.start()
    _when_idle.append(look_alone)
    try:
        yield
    finally:
        _when_idle.remove(look_alone)
        ended.set()
        thread.join()

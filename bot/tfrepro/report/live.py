"""The view of an experiment while it runs, on standard error."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from tfrepro.model.observation import Observation
from tfrepro.output.text import printable
from tfrepro.runner.watcher import Watcher

_STRIP_LENGTH = 300
_BAR_WIDTH = 40
_LOG_SECONDS = 60


class _Downloads:
    """All of them as one, since a first run makes some twenty."""

    def __init__(self) -> None:
        self._bytes: dict[str, int] = {}
        self._current = ""

    def advance(self, name: str, done: int) -> None:
        self._bytes[name], self._current = done, name

    def __str__(self) -> str:
        megabytes = sum(self._bytes.values()) // 10**6
        return (
            f"fetching programs: {megabytes} MB so far, file {len(self._bytes)} ({self._current})"
        )


class _LiveView(Watcher):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._status = "starting"
        self._downloads = _Downloads()
        self._progress: tuple[int, int | None] = (0, None)
        self._strip: deque[bool] = deque(maxlen=_STRIP_LENGTH)
        self._aim = self._runs = self._hits = 0

    def status(self, text: str) -> None:
        self._status = text

    def downloading(self, name: str, done: int, total: int | None) -> None:
        with self._lock:
            self._downloads.advance(name, done)
            self._status, self._progress = str(self._downloads), (done, total)

    def started(self, aim: int) -> None:
        with self._lock:
            self._strip.clear()
            self._aim, self._runs, self._hits = aim, 0, 0

    def ran(self, observation: Observation, hit: bool) -> None:
        with self._lock:
            self._strip.append(hit)
            self._runs += 1
            self._hits += hit
            self._status = f"run {self._runs} of at most {self._aim}, hits: {self._hits}"
            self._progress = (self._runs, self._aim)

    def __rich__(self) -> RenderableType:
        with self._lock:
            marks = [("x", "bold red") if hit else (".", "green") for hit in self._strip]
        done, total = self._progress
        return Group(
            Text(printable(f"{time.monotonic() - self._began:3.0f} s  {self._status}")),
            Text.assemble(*marks, overflow="fold"),
            ProgressBar(total=total, completed=done, width=_BAR_WIDTH),
        )


class _Log(Watcher):
    """Where there is no terminal: a line when downloads begin, and one a minute while they last."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._downloads = _Downloads()
        self._last_line: float | None = None

    def downloading(self, name: str, done: int, total: int | None) -> None:
        self._downloads.advance(name, done)
        now = time.monotonic()
        if self._last_line is None:
            self._console.print("fetching programs that are not in the cache yet")
        elif now - self._last_line >= _LOG_SECONDS:
            self._console.print(Text(printable(str(self._downloads))))
        else:
            return
        self._last_line = now


@contextmanager
def watching() -> Iterator[Watcher]:
    console = Console(stderr=True)
    if not console.is_interactive:
        yield _Log(console)
        return
    view = _LiveView()
    with Live(view, console=console, transient=True, redirect_stdout=False):
        yield view

"""Shows on standard error what a command is waiting for."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from tfrepro.output.text import one_line, printable
from tfrepro.progress import Wait, chains, described, duration, looking

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.live import Live

LOOK_SECONDS = 0.2
# A command that ends sooner shows nothing, and does not pay for importing rich.
QUIET_SECONDS = 1.5
LOG_SECONDS = 10
_MAX_CHAINS = 8
_BAR_WIDTH = 40


def _as_text(words: object) -> str:
    return printable(one_line(str(words)))


def _worth_showing() -> list[list[Wait]]:
    """Of the many downloads for one set of packages, the oldest speaks for all."""
    first: dict[Wait, list[Wait]] = {}
    for chain in chains():
        first.setdefault(chain[-1].outer or chain[-1], chain)
    return list(first.values())[:_MAX_CHAINS]


def _picture(found: list[list[Wait]]) -> "RenderableType":
    """Each wait is under the one that it is part of."""
    from rich.console import Group
    from rich.padding import Padding
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    rows: list[RenderableType] = []
    for wait in dict.fromkeys(wait for chain in found for wait in chain):
        age, indent = duration(time.monotonic() - wait.began), 2 * (len(wait.chain) - 1)
        parts: list[RenderableType] = [Text.assemble(_as_text(wait), (f"  {age}", "dim"))]
        if wait.marks:
            marks = ((mark, "green" if mark == "." else "bold red") for mark in wait.marks)
            parts.append(Text.assemble(*marks, overflow="fold"))
        if wait.share is not None:
            parts.append(ProgressBar(total=1, completed=wait.share, width=_BAR_WIDTH))
        rows += [Padding(part, (0, 0, 0, indent), expand=False) for part in parts]
    return Group(*rows)


class _View:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._next_line = 0.0
        self._console: Console | None = None
        self._live: Live | None = None

    def look(self) -> None:
        found, age = _worth_showing(), time.monotonic() - self._began
        # Nobody may be reading any more, which is no reason to stop the work.
        with suppress(OSError):
            if not found:
                self.erase()
            elif age >= QUIET_SECONDS:
                self._show(found, age)

    def _show(self, found: list[list[Wait]], age: float) -> None:
        from rich.console import Console
        from rich.live import Live

        console = self._console = self._console or Console(stderr=True, markup=False, emoji=False)
        if console.is_interactive:
            if not self._live:
                self._live = Live(
                    console=console, auto_refresh=False, transient=True, redirect_stdout=False
                )
                self._live.start()
            self._live.update(_picture(found), refresh=True)
        elif age >= self._next_line:
            self._next_line = age + LOG_SECONDS
            for chain in found:
                sys.stderr.write(f"[{duration(age)}] {_as_text(described(chain))}\n")

    def erase(self) -> None:
        if live := self._live:
            self._live = None
            live.stop()


@contextmanager
def showing_progress() -> Iterator[None]:
    """A terminal gets a picture that leaves no trace, and a log gets a line now and then."""
    view = _View()
    try:
        with looking(view.look, LOOK_SECONDS):
            yield
    finally:
        view.erase()

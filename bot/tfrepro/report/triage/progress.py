"""The view of a triage while it runs, on standard error."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from tfrepro.model.observation import Observation
from tfrepro.report.tables import cell
from tfrepro.report.triage.wording import NAMES, short_name
from tfrepro.runner.watcher import Watcher
from tfrepro.searches.triage.entries import Entry, Listing
from tfrepro.searches.triage.lanes import Progress
from tfrepro.searches.triage.ledger import Ledger

_BAR_WIDTH = 40


class _Issue(Watcher):
    def __init__(self, listing: Listing) -> None:
        self._name = short_name(listing)
        self._status = "reading"
        self._runs = 0

    def status(self, text: str) -> None:
        self._status = text

    def downloading(self, name: str, done: int, total: int | None) -> None:
        self._status = f"fetching {name}"

    def ran(self, observation: Observation, hit: bool) -> None:
        self._runs += 1
        self._status = f"run {self._runs}"

    def __rich__(self) -> Text:
        return cell(f"{self._name}: {self._status}")


class View(Progress):
    """A line for each issue that is done. A terminal also shows those under way."""

    def __init__(self, console: Console, ledger: Ledger) -> None:
        self._console = console
        self._ledger = ledger
        self._lock = threading.Lock()
        self._under_way: dict[int, _Issue] = {}
        self._done: int | None = None

    def _say(self, line: str) -> None:
        self._console.print(cell(line), soft_wrap=True)

    def listed(self) -> None:
        self._done = self._ledger.totals().total()
        kept = f", {self._done} of them done earlier (--fresh runs those again)"
        self._say(f"reports to triage: {self._ledger.listed}{kept if self._done else ''}")

    def watcher(self, position: int, listing: Listing) -> Watcher:
        return self._under_way.setdefault(position, _Issue(listing))

    def done(self, position: int, listing: Listing, entry: Entry) -> None:
        self._under_way.pop(position, None)
        said = f"not checked ({entry.problem.text})" if entry.problem else NAMES[entry.shelf]
        with self._lock:
            self._done = (self._done or 0) + 1
            self._say(f"[{self._done}/{self._ledger.listed}] {short_name(listing)}: {said}")

    def __rich__(self) -> RenderableType:
        if self._done is None:
            return Text(f"reading reports: {self._ledger.listed}")
        bar = ProgressBar(total=self._ledger.listed, completed=self._done, width=_BAR_WIDTH)
        return Group(*list(self._under_way.values()), bar)


@contextmanager
def following(ledger: Ledger) -> Iterator[View]:
    console = Console(stderr=True)
    view = View(console, ledger)
    if not console.is_interactive:
        yield view
        return
    with Live(view, console=console, transient=True, redirect_stdout=False):
        yield view

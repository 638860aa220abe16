"""The lines that a triage prints while it runs, on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tfrepro.output.text import one_line, printable
from tfrepro.progress import Wait, doing
from tfrepro.report.triage.wording import NAMES, short_name
from tfrepro.searches.triage.entries import Entry, Listing
from tfrepro.searches.triage.lanes import Progress
from tfrepro.searches.triage.ledger import Ledger


def _say(line: str) -> None:
    sys.stderr.write(f"{printable(one_line(line))}\n")


class View(Progress):
    """A line for each issue that is done."""

    def __init__(self, ledger: Ledger, wait: Wait) -> None:
        self._ledger = ledger
        self._wait = wait
        self._lock = threading.Lock()
        self._done = 0

    def listed(self) -> None:
        self._done = self._ledger.totals().total()
        self._wait.text = "sorting the reports"
        self._wait.counted(self._done, self._ledger.listed)
        kept = f", {self._done} of them done earlier (--fresh runs those again)"
        _say(f"reports to triage: {self._ledger.listed}{kept if self._done else ''}")

    def done(self, position: int, listing: Listing, entry: Entry) -> None:
        said = f"not checked ({entry.problem.text})" if entry.problem else NAMES[entry.shelf]
        with self._lock:
            self._done += 1
            self._wait.counted(self._done, self._ledger.listed)
            _say(f"[{self._done}/{self._ledger.listed}] {short_name(listing)}: {said}")


@contextmanager
def following(ledger: Ledger) -> Iterator[View]:
    with doing("listing the reports") as wait:
        yield View(ledger, wait)

"""A triage as tables in the terminal."""

from itertools import islice

from rich.text import Text

from tfrepro.model.result import Verdict
from tfrepro.model.versions import TOOLS
from tfrepro.report import tables
from tfrepro.report.triage.wording import NAMES, baseline_role, short_name
from tfrepro.searches.triage.entries import SHELVES, Shelf
from tfrepro.searches.triage.ledger import Ledger, Row

# The page has them all.
_MAX_ROWS = 50
_COLOURS: dict[Shelf, str] = {
    "still-broken": "red",
    "fixed": "green",
    "ask-reporter": "yellow",
    "needs-maintainer": "blue",
    "set-aside": "default",
}


def _cells(row: Row) -> tuple[str, ...]:
    entry = row.entry
    unrun = entry.aside.purpose if entry.aside else "not checked"
    reported = tables.check_cell(entry.history.baseline) if entry.baseline else unrun
    if entry.baseline and entry.baseline.runs and (role := baseline_role(entry)) != "reported":
        reported += f" ({role})"
    newest = tables.check_cell(entry.history.newest)
    if entry.is_newest_unmeasured:
        newest = newest.replace(Verdict.REPRODUCED, "occurs")
    if entry.fix and entry.fixed_in:
        program = "" if entry.fix.axis in TOOLS else f"{entry.fix.axis} "
        newest += f", fixed in {program}{entry.fixed_in}{' or before' * entry.fix.may_be_earlier}"
    return short_name(row.listing), row.listing.title[:100], reported, newest


def totals(ledger: Ledger) -> str:
    counts = ledger.totals()
    return tables.totals("report", {NAMES[shelf]: counts[shelf] for shelf in SHELVES})


def show(ledger: Ledger) -> None:
    counts, table = ledger.totals(), tables.table("Issue", "Title", "As reported", "Newest")
    for shelf in filter(counts.get, SHELVES):
        table.add_section()
        name = f"{NAMES[shelf].capitalize()} ({counts[shelf]})"
        table.add_row(Text(name, f"bold {_COLOURS[shelf]}"))
        for row in islice(ledger.rows(shelf), _MAX_ROWS):
            table.add_row(*map(tables.cell, _cells(row)))
        if counts[shelf] > _MAX_ROWS:
            table.add_row("", f"and {counts[shelf] - _MAX_ROWS} more, which are on the page")
    groups = (
        tables.duplicates(short_name(one) for _, one in islice(ledger.failing_with(key), _MAX_ROWS))
        for key in islice(ledger.shared_failures(), _MAX_ROWS)
    )
    tables.show(table, *groups, totals(ledger))

"""A sweep as one table."""

from collections import Counter
from collections.abc import Sequence

from tfrepro.output.text import safe_json
from tfrepro.report import markdown, tables
from tfrepro.searches.news import standing
from tfrepro.searches.sweep import Row, likely_duplicates

# A job's summary may take 1 MiB.
MAX_ROWS = 500


def _in_order(rows: Sequence[Row]) -> list[Row]:
    """News first, then problems, then the rest."""
    return sorted(rows, key=lambda row: (not row.change, not row.problem, row.postponed))


def _state(row: Row) -> str:
    if row.problem or row.postponed:
        return "not checked" if row.problem else "left for next time"
    if row.history.newest and row.history.newest.presence == "present":
        return "still there"
    return "gone" if standing(row.history) == "gone" else "unsettled"


def show_sweep(rows: Sequence[Row]) -> None:
    table = tables.table("Repro", "Title", "As reported", "Newest", "Standing", "News")
    for row in _in_order(rows):
        checks = map(tables.check_cell, (row.history.baseline, row.history.newest))
        cells = row.name, row.title, *checks, _state(row), row.change or ""
        table.add_row(*map(tables.cell, cells), style="bold" if row.change else None)
    notes = [f"not checked: {row.problem}" for row in rows if row.problem]
    notes += [tables.duplicates(row.name for row in group) for group in likely_duplicates(rows)]
    tables.show(table, *notes, tables.totals("repro", Counter(map(_state, rows))))


def sweep_summary(rows: Sequence[Row]) -> str:
    ordered = _in_order(rows)
    return markdown.render(
        "sweep", rows=ordered, most=MAX_ROWS, duplicates=likely_duplicates(ordered[:MAX_ROWS])
    )


def sweep_json(rows: Sequence[Row]) -> str:
    document = {
        "format": 1,
        "repros": [row.model_dump(mode="json", exclude={"exit_status"}) for row in rows],
        "duplicates": [[row.name for row in group] for group in likely_duplicates(rows)],
    }
    return safe_json(document)

"""A sweep as one table."""

from collections.abc import Sequence

from tfrepro.output.text import safe_json
from tfrepro.report import markdown
from tfrepro.searches.sweep import Row, likely_duplicates

# A job's summary may take 1 MiB.
MAX_ROWS = 500


def sweep_summary(rows: Sequence[Row]) -> str:
    """News first, then problems, then the rest."""
    ordered = sorted(rows, key=lambda row: (not row.change, not row.problem, row.postponed))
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

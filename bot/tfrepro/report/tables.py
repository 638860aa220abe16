"""What the terminal's tables of many reports share."""

from collections.abc import Iterable, Mapping

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tfrepro.model.history import Check
from tfrepro.output.text import printable
from tfrepro.report.markdown import one_line

# Where the output is no terminal, and so has no width of its own.
_WIDTH = 160


def cell(text: str) -> Text:
    return Text(printable(one_line(text)))


def table(*columns: str) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        made.add_column(column, overflow="fold")
    return made


def check_cell(check: Check | None) -> str:
    if check is None:
        return "-"
    verdict: str = "clean" if check.presence == "absent" else check.verdict
    verdict = "no crash" if check.new_error else verdict
    return f"{check.version} {verdict} {check.hits}/{check.runs}" if check.runs else verdict


def duplicates(names: Iterable[str]) -> str:
    return f"likely duplicates: {', '.join(names)}"


def totals(noun: str, counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    parts = ", ".join(f"{count} {name}" for name, count in counts.items())
    return f"{total} {noun}{'s' * (total != 1)}{': ' * bool(parts)}{parts}"


def show(*parts: Table | Text | str) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = _WIDTH
    for part in parts:
        if isinstance(part, Table):
            console.print(part, "")
        else:
            console.print(cell(part) if isinstance(part, str) else part, soft_wrap=True)

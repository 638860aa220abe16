"""Writes a triage's page and its JSON, an issue at a time."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tfrepro.errors import BadInput, Failure
from tfrepro.model.result import Result
from tfrepro.output.text import safe_json
from tfrepro.report.triage.page import page_pieces
from tfrepro.report.triage.wording import why
from tfrepro.report.wording import headline
from tfrepro.searches.triage.entries import GROUPS
from tfrepro.searches.triage.ledger import LEDGER, Ledger, Row

PAGE = "index.html"
JSON = "triage.json"


def check_replaceable(folder: Path) -> None:
    for name in (PAGE, JSON):
        if (folder / name).exists() and not (folder / LEDGER).exists():
            raise BadInput(f"{folder / name} is not from a triage: name another folder with -o")


def _counts(result: Result | None) -> dict[str, object] | None:
    if result is None:
        return None
    keys = {"verdict", "runs", "reached", "hits", "misses", "tool", "version", "providers"}
    dumped = result.model_dump(mode="json", include={*keys, "module", "reasons", "seconds"})
    return dumped | {"headline": headline(result)}


def _issue(row: Row) -> dict[str, object]:
    entry = row.entry
    listed = row.listing.model_dump(mode="json") | {"why": why(entry)}
    if entry.aside:
        return listed | {"purpose": entry.aside.purpose}
    return listed | {
        "group": entry.shelf,
        "verdict": entry.baseline and entry.baseline.verdict,
        "reported": _counts(entry.baseline),
        "stand_ins": {program.name: program.stands_in_for for program in entry.stand_ins},
        "newest": _counts(entry.newest),
        "fixed_in": entry.fixed_in,
        "fix": entry.fix and entry.fix.model_dump(mode="json"),
        "problem": entry.problem and entry.problem.text,
        "checked": entry.checked.isoformat(),
    }


def json_pieces(ledger: Ledger) -> Iterator[str]:
    lists: dict[str, Iterable[object]] = {
        "issues": (_issue(row) for group in GROUPS for row in ledger.rows(group)),
        "set_aside": map(_issue, ledger.rows("set-aside")),
        "duplicates": (
            [listing.source for _, listing in ledger.failing_with(failure)]
            for failure in ledger.shared_failures()
        ),
    }
    counts = ledger.totals()
    head = {"format": 1, "totals": {group: counts[group] for group in GROUPS}}
    yield safe_json(head).removesuffix("\n}")
    for key, items in lists.items():
        yield f',\n  "{key}": ['
        for number, item in enumerate(items):
            yield f"{',' * bool(number)}\n{textwrap.indent(safe_json(item), '    ')}"
        yield "\n  ]"
    yield "\n}\n"


def _write(path: Path, pieces: Iterable[str]) -> None:
    """The file is replaced whole, or left as it was."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(pieces)
        draft.replace(path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error


def write(ledger: Ledger, folder: Path, sources: Sequence[str], cut_short: str = "") -> None:
    """`cut_short` is why the listing lacks some issues."""
    _write(folder / PAGE, page_pieces(ledger, sources, cut_short))
    _write(folder / JSON, json_pieces(ledger))

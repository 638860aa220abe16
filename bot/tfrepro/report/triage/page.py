"""A triage as one page that needs no other file.

Every value is masked and escaped by default, and the page's policy lets only its own script and
style run, so a reporter's text stays text twice over.
"""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import islice
from typing import Literal

from jinja2 import Environment
from markupsafe import Markup

from tfrepro import templating
from tfrepro.judge.checks import described
from tfrepro.model.findings import Probe
from tfrepro.model.result import Comparison, Result
from tfrepro.report import wording as result_wording
from tfrepro.report.comment import files_of, steps_of
from tfrepro.report.markdown import inert
from tfrepro.report.triage import wording
from tfrepro.searches.triage.entries import SHELVES, Entry
from tfrepro.searches.triage.ledger import Ledger

_MAX_TEXT = 20_000
_MAX_DUPLICATES = 12


@dataclass(frozen=True)
class Cell:
    """One set of versions in an issue's strip."""

    role: str
    ran: Result | Comparison | Probe
    state: Literal["hit", "flaky", "clean", "unclear"]


def _cell(role: str, ran: Result | Comparison, is_clean: bool) -> Cell:
    if ran.hits:
        return Cell(role, ran, "hit" if ran.hits == ran.runs else "flaky")
    return Cell(role, ran, "clean" if is_clean else "unclear")


def strip(entry: Entry) -> list[Cell]:
    """Only what was run, and `clean` only where that is settled."""
    baseline, newest = entry.baseline, entry.newest
    if baseline is None:
        return []
    ran: list[tuple[str, Result | Comparison]] = [("said good", c) for c in baseline.comparisons]
    ran.append((wording.baseline_role(entry), baseline))
    cells = [_cell(role, one, one.verdict == "not-reproduced") for role, one in ran]
    cells += [Cell("fixed", entry.fix.after, "clean")] if entry.fix else []
    cells += [_cell("newest", newest, entry.shelf == "fixed")] if newest else []
    return [cell for cell in cells if cell.ran.runs]


def _shown(value: object) -> object:
    return value if isinstance(value, Markup) else inert(str(value), _MAX_TEXT)


def _address(url: str) -> str:
    """A saved issue may name any address, such as a script's."""
    return url if re.fullmatch(r"https?://[\w.:-]+/[\w./-]+", url, re.ASCII) else ""


def _prose(sentence: str) -> Markup:
    """Backticks mark code."""
    parts = re.split(r"`([^`]+)`", inert(sentence, _MAX_TEXT))
    shapes = (Markup("{}"), Markup("<code>{}</code>"))
    return Markup().join(shapes[at % 2].format(part) for at, part in enumerate(parts))


@cache
def _environment() -> Environment:
    templates = templating.environment().overlay(autoescape=True, finalize=_shown)
    templates.filters = templates.filters | {"address": _address, "prose": _prose}
    return templates


def _inline(name: str) -> tuple[Markup, str]:
    """One of our own files, and the hash by which the page's policy knows it."""
    text = templating.render(f"triage/{name}")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Markup(text), Markup(f"'sha256-{digest}'")


def page_pieces(ledger: Ledger, sources: Sequence[str], cut_short: str = "") -> Iterator[str]:
    template = _environment().get_template("triage/page.html.j2")
    return template.generate(
        sources=sources,
        cut_short=cut_short,
        today=date.today(),
        ledger=ledger,
        totals=ledger.totals(),
        shelves=SHELVES,
        style=_inline("page.css"),
        script=_inline("page.js"),
        words=wording,
        result_words=result_wording,
        strip=strip,
        described=described,
        files_of=files_of,
        steps_of=steps_of,
        # It is masked and bounded already, and must not be cut.
        reply=lambda entry: Markup.escape(wording.reply(entry)),
        alike=lambda entry: list(islice(ledger.failing_with(entry.failure), _MAX_DUPLICATES)),
    )

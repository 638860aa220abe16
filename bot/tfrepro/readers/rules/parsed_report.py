"""Sorts what the reporter wrote into inputs, outcome and wish, for drafts to be held against."""

from typing import Literal

from tfrepro.model.parsed_report import ParsedReport
from tfrepro.readers.rules.files.layout import Layout
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.symptoms.failures import is_of_a_good_run
from tfrepro.readers.rules.text.passage import Passage

Pile = Literal["code", "prose", "printed", "expected"]


def _pile(passage: Passage, files: set[Passage]) -> Pile:
    if passage.kind in ("shell", "console") or passage.name or passage in files:
        return "code"
    if passage.section == "expected" or is_of_a_good_run(passage):
        return "expected"
    if passage.kind == "prose":
        return "prose"
    if passage.kind == "output" or passage.section in ("actual", "output"):
        return "printed"
    return "code"


def sorted_by_shape(report: Report, layout: Layout) -> ParsedReport:
    files = {passage for stage in layout.stages for passage in stage.passages}
    # With no heading for it, what was expected is a clause among the rest.
    wishes = [one for one in report.sentences("expected") if one.passage.section != "expected"]
    wishes = [one for one in wishes if "Error" not in one.text][:50]
    piles: dict[Pile, list[str]] = {"code": [], "prose": [], "printed": [], "expected": []}
    for passage in report.own:
        # A block in a sentence, or a plan that files are rebuilt from, is still what it was.
        pile = _pile(passage, files if passage.kind in ("hcl", "text") else set())
        text = passage.text
        for wish in (one for one in wishes if one.passage is passage):
            text = text.replace(wish.text, "")
            piles["expected"].append(wish.text)
        piles[pile].append(text)
        # With no heading for it, a paste that is no file may as well be output.
        if pile == "code" and passage.kind == "text" and report.is_actual(passage):
            piles["printed"] += [] if passage.name or passage in files else [text]
    return ParsedReport(
        code=tuple(piles["code"]),
        prose="\n".join(piles["prose"]),
        printed=tuple(piles["printed"]),
        expected=tuple(piles["expected"]),
        versions="\n".join(
            f"{passage.caption}\n{passage.text}".lstrip()
            for passage in report.own
            if passage.section == "versions"
        ),
    )

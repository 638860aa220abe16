"""What a draft is held against: the report, or the folder that a maintainer vouches for."""

import difflib
import re
from itertools import takewhile

from tfrepro.fetch.folders import VENDOR
from tfrepro.hcl.statements import HCL_SUFFIXES
from tfrepro.model.parsed_report import ELIDED, ParsedReport
from tfrepro.model.repro import WAYS, Repro, Way
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.symptoms import NoCheck, Symptom
from tfrepro.model.thread import Thread
from tfrepro.repair import syntax

_HAS_CODE = re.compile(r'"\s*\{|\b(?:terraform|tofu) [a-z]|^> ', re.M)


def _marked(text: str) -> str:
    """Text that parses, with `ELIDED` wherever the reporter left something out."""
    pasted = syntax.plain_typography(text)
    old, new = pasted.split("\n"), syntax.without_elisions(pasted).split("\n")
    marked = [f"{ELIDED} {line}" if syntax.hints_at_elision(line) else line for line in new]
    for tag, first, _, at, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal" and at < len(new):
            pairs = zip(old[first], new[at], strict=False) if end > at and first < len(old) else ()
            same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            marked[at] = f"{new[at][:same]} {ELIDED} {new[at][same:]}"
    whole = "\n".join(marked)
    if (closed := syntax.balanced(whole)) != whole:
        return syntax.balanced(f"{whole}\n{ELIDED}\n")
    return closed


def _configurations(repro: Repro) -> list[dict[str, str]]:
    return [repro.files | variant for variant in ({}, *repro.variants)]


def with_gaps_marked(told: ParsedReport) -> ParsedReport:
    configurations = [
        {
            path: _marked(text) if path.endswith(HCL_SUFFIXES) else text
            for path, text in files.items()
        }
        for files in _configurations(told.read)
    ]
    return told.replace(configurations=configurations)


def parse_report(thread: Thread, way: Way | None = None) -> ParsedReport:
    from tfrepro.readers.rules.pipeline import parsed_report

    told = parsed_report(thread, way)
    # An outcome such as `size = 2` looks like code, and is no value that the reporter gave.
    outcomes = {text for text in (*told.printed, *told.expected) if not _HAS_CODE.search(text)}
    code = [text for text in told.code if text not in outcomes]
    return with_gaps_marked(told.replace(code=code, source=thread))


def as_if_read(told: ParsedReport, symptom: Symptom) -> ParsedReport:
    """With another symptom as the rules' own, and with all that the report then claims."""
    from tfrepro.readers.rules.report import Report
    from tfrepro.readers.rules.symptoms.claims import read_claims

    if told.source is None:
        return told
    other = told.replace(read=told.read.replace(symptom=symptom.replace(step=None)))
    return other.replace(claims=read_claims(Report(told.source), other))


def parse_saved_report(saved: SavedReport | None, repro: Repro) -> ParsedReport | None:
    """The modules that were fetched into a saved repro are the reporter's, who calls them."""
    if saved is None:
        return None
    told = parse_report(saved.thread, next((w for w in WAYS if repro.notes_about(w)), None))
    is_aligned = any(one.check == repro.symptom.replace(step=None) for one in told.claims.exhibits)
    if is_aligned and isinstance(told.read.symptom, NoCheck):
        told = as_if_read(told, repro.symptom)
    fetched = [text for path, text in repro.files.items() if path.startswith(f"{VENDOR}/")]
    return told.replace(code=(*told.code, *fetched), chosen=saved.chosen)


def vouched_for(repro: Repro) -> ParsedReport:
    """Only what is added to it afterwards is ours."""
    code = [text for _, text in repro.every_file()]
    return ParsedReport(code=code, configurations=_configurations(repro), read=repro, vouched=True)

"""Whether what a run showed is what the reporter says they saw. A draft's checks are not asked."""

import re
from collections.abc import Iterator, Sequence

from tfrepro.hcl.statements import spelling
from tfrepro.judge.checks import Checks, described
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.matching import find, same_particulars
from tfrepro.judge.phrases import Vocabulary, contains, fills_lines, words
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import (
    CrashSymptom,
    OutputSymptom,
    QuerySymptom,
    Symptom,
)
from tfrepro.output.text import plain

# Of an observed error's words, the share that has to be in a paste which matches it no better.
_PASTED_SHARE = 0.9
_SHORTEST_WORD = 4
_IN_ANY_REPORT = frozenset(
    """
    terraform opentofu provider resource error with this that from have value apply plan
    """.split()  # noqa: SIM905
)
_WANTED = "the output itself, pasted as text"


def _lines(hit: Hit) -> list[str]:
    """The whole lines in which a check's texts were found."""
    symptom = hit.repro.symptom
    if not (isinstance(symptom, OutputSymptom) and symptom.present and hit.is_value):
        return []
    return [line.strip(" +~") for line in hit.match.sample.splitlines() if line.strip()]


def _is_pasted(hit: Hit, parsed_report: ParsedReport, vocabulary: Vocabulary) -> bool:
    """For a paste that is too mangled to be a check, and yet holds all that was observed."""
    printed = plain("\n".join(parsed_report.printed))
    if error := hit.error:
        share = max(
            vocabulary.share(text, printed)
            for text in (error.message, error.detail or error.message)
            if len(words(text)) > 4 or text == error.message
        )
        return share >= _PASTED_SHARE and same_particulars(printed, "", error, vocabulary)
    return bool(lines := _lines(hit)) and all(fills_lines(printed, line) for line in lines)


def telling_words(text: str) -> set[str]:
    found = words(text.replace("_", " "))
    return {
        word[:5] for word in found if len(word) >= _SHORTEST_WORD and word not in _IN_ANY_REPORT
    }


def _query_fault(hit: Hit, query: QuerySymptom, parsed_report: ParsedReport) -> str | None:
    if not hit.repro.expected:
        return "a query with no check of the expected outcome beside it"
    if not re.search(r"\.\w|\.\[", query.jq):
        return "a query that does not look at its document"
    account, expected = spelling(parsed_report.prose), spelling(" ".join(parsed_report.expected))
    for compared in re.findall(r'==\s*("[^"]*"|[\d.]+)', query.jq):
        value, code = spelling(compared), spelling(" ".join(parsed_report.code))
        if value in expected and value not in account and value not in code:
            return f"a query for {compared}, which is what the reporter expected"
    return None


def _told_fault(hit: Hit, parsed_report: ParsedReport) -> str | None:
    """Only a reader can tie words to output, so this asks no more than that they meet."""
    symptom = hit.repro.symptom
    if isinstance(symptom, QuerySymptom):
        return _query_fault(hit, symptom, parsed_report)
    if isinstance(symptom, OutputSymptom) and hit.is_value:
        written_in = isinstance(hit.step, Shell) and any(
            t in hit.step.script for t in symptom.present
        )
        told = all(
            spelling(text.replace("*", " ")) in spelling(parsed_report.prose)
            for text in symptom.present
        )
        status = symptom.exit_status is not None and contains(
            parsed_report.prose, str(symptom.exit_status)
        )
        if written_in or not ((told and symptom.present) or status or hit.repro.expected):
            return f"a check for {described(symptom)}, which the report does not tell of"
        return None
    if hit.match.crash:
        return (
            None
            if re.search("(?i)panic|crash", parsed_report.text)
            else "a crash, of which the report says nothing"
        )
    observed = hit.error.message if hit.error else hit.match.change.text if hit.match.change else ""
    account = telling_words(
        " ".join((parsed_report.prose, *parsed_report.printed, *parsed_report.expected))
    )
    if observed and account.isdisjoint(telling_words(observed)):
        return f"a check for {described(symptom)}, which the report does not tell of"
    return None


def _passes_expected(hit: Hit, parsed_report: ParsedReport) -> bool:
    symptom, lines = hit.repro.symptom, _lines(hit)
    if not lines or not isinstance(symptom, OutputSymptom) or hit.repro.also:
        return False
    asks_more = symptom.absent or symptom.exit_status or symptom.in_order
    expected = plain("\n".join(parsed_report.expected))
    return not asks_more and all(fills_lines(expected, line) for line in lines)


def _is_shown(hit: Hit, shown: Sequence[Symptom], parsed_report: ParsedReport) -> bool:
    vocabulary = Checks(hit.repro).vocabulary
    steps = {hit.record.number, *(check.step for check in hit.repro.also)}
    records = [record for record in hit.observation.steps if record.number in steps]
    matches = (find(symptom, record, vocabulary) for symptom in shown for record in records)
    if any(match and (match.exact or match.but_for_paths) for match in matches):
        return True
    has_crash = any(isinstance(symptom, CrashSymptom) for symptom in shown)
    return not has_crash and _is_pasted(hit, parsed_report, vocabulary)


def other_symptom(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    symptom, read = hit.repro.symptom, parsed_report.read.symptom
    said = spelling(parsed_report.text)
    quotes = [check.quote for check in hit.repro.checks if check.quote != read.quote]
    if _passes_expected(hit, parsed_report):
        yield Cause("other-symptom", "a check that the expected outcome passes too", _WANTED)
    elif symptom.replace(step=None) == read.replace(step=None):
        return
    elif unsaid := [quote for quote in quotes if quote and spelling(quote) not in said]:
        yield Cause("other-symptom", f"a check for “{unsaid[0][:80]}”, which is not in the report")
    elif _is_shown(hit, shown := parsed_report.claims.shown, parsed_report):
        return
    elif shown:
        yield Cause(
            "other-symptom",
            f"a check for {described(symptom)}, while the report shows {described(shown[0])}",
        )
    elif fault := _told_fault(hit, parsed_report):
        yield Cause("other-symptom", fault, _WANTED)

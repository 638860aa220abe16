"""What a report shows as wrong, whichever step prints it. The lab looks for that in a run.

A paste alone is no symptom, since reporters also paste what works. Each rule here needs the
report to set something else against it.
"""

import re
from collections.abc import Iterator

from tfrepro.judge.phrases import contains
from tfrepro.model.claims import Exhibit
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import NoCheck, OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import diagnostics
from tfrepro.output.text import one_line
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.symptoms.failures import is_of_a_good_run
from tfrepro.readers.rules.symptoms.pastes import CONTRAST, pasted_output, telling_lines
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import code_spans, says_failure

_MAX_LINES = 40
_SPAN = r"`([^`\n]{1,500})`"
# For example: `max(1, 2)` => `2`
_RESULT = re.compile(rf"{_SPAN} *(?:=>|-+>|→|gives|returns|prints) *{_SPAN}")
_BARE_VALUE = re.compile(r"\b(?:true|false|null|\d+)\b")
_ASSIGNED = re.compile(r'[-+~ ]*"?([\w-]+)"? = (.*)')
_COMMAND = re.compile(rf"\b(?:{looks.SUBCOMMANDS})\b")


def _lines(lines: list[str], quote: str) -> OutputSymptom:
    return OutputSymptom(present=lines, whole_lines=True, in_order=len(lines) > 1, quote=quote)


def _results(report: Report) -> Iterator[Exhibit]:
    """Of some `expression` => `value` pairs, the one with the value that is complained of."""
    told = report.sentences("steps", "actual", "intro")
    pairs = {
        one_line(expression): (value, sentence)
        for sentence in told
        for expression, value in _RESULT.findall(sentence.text)
        if looks.like_expression(expression)
    }
    expected = report.said("expected")
    actual = " ".join(CONTRAST.split(one.text)[0] for one in report.sentences("actual", "title"))
    for expression in pairs:
        expected, actual = expected.replace(f"`{expression}`", ""), actual.replace(expression, "")
    wants_another = code_spans(expected) or _BARE_VALUE.search(expected) or says_failure(expected)
    wrong = [
        (expression, value, sentence)
        for expression, (value, sentence) in pairs.items()
        if contains(actual, value) and not contains(expected, value.strip('"'))
    ]
    if wants_another and len(wrong) == 1:
        expression, value, sentence = wrong[0]
        yield Exhibit(check=_lines([value], sentence.text), typed=expression, where=sentence.where)


def _is_silent_when_right(report: Report, paste: Passage) -> bool:
    """Expected holds nothing but the same command, with no output."""
    expected = [one_line(one.text) for one in report.own if one.section == "expected"]
    return expected == [one_line(paste.command)]


def _has_disputed_value(report: Report, lines: list[str]) -> bool:
    """Expected names something that the paste gives a value, and does not name that value."""
    expected = report.said("expected")
    names = {span.rpartition(".")[2] for span in code_spans(expected)}
    values = [found[2] for line in lines if (found := _ASSIGNED.match(line)) and found[1] in names]
    return bool(values) and not any(contains(expected, value.strip('"')) for value in values)


def _commands_named(report: Report) -> list[str]:
    return _COMMAND.findall(report.said("title", "actual").lower())


def _pastes(report: Report) -> Iterator[Exhibit]:
    """A paste that is all there is under Actual. With words beside it, they may be the point."""
    actual = [one for one in report.own if one.section == "actual" and one.kind != "shell"]
    shown = [one for one in actual if one.kind != "prose" or not _is_a_lead_in(one)]
    if len(shown) != 1 or (paste := shown[0]) not in pasted_output(report):
        return
    lines = telling_lines(paste)
    if is_of_a_good_run(paste) or diagnostics(paste.text) or not 0 < len(lines) <= _MAX_LINES:
        return
    if _is_silent_when_right(report, paste) or _has_disputed_value(report, lines):
        yield Exhibit(
            check=_lines(lines, paste.text[:2000]),
            typed=one_line(paste.command),
            commands=_commands_named(report),
            where=paste.where,
        )


def _is_a_lead_in(prose: Passage) -> bool:
    return prose.text.endswith(":") and len(prose.text.split()) <= 4


def _warning(report: Report, symptom: WarningSymptom) -> Iterator[Exhibit]:
    for paste in pasted_output(report):
        if any(one.summary == symptom.summary for one in diagnostics(paste.text)):
            typed, named = one_line(paste.command), _commands_named(report)
            yield Exhibit(check=symptom, typed=typed, commands=named, where=paste.where)
            return


def read_exhibits(report: Report, read: Repro) -> list[Exhibit]:
    """`read` is the first reading. An error, a crash or a diff leaves no room for another."""
    symptom = read.symptom
    if isinstance(symptom, WarningSymptom):
        return list(_warning(report, symptom))
    if isinstance(symptom, NoCheck):
        # An edit or a setting that we missed may be all that makes the paste wrong.
        is_sure = all(note.subject == "usual-steps" for note in read.notes if note.doubt)
        return [*_results(report), *(_pastes(report) if is_sure else ())]
    return list(_results(report)) if isinstance(symptom, OutputSymptom) else []

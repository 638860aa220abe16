"""What a report pastes as wrong, whichever step prints it.

A paste alone is no symptom, since reporters also paste what works. Each rule here needs the
report to set something else against it.
"""

import re
from collections.abc import Iterator

from tfrepro.hcl.outline import top_level_texts
from tfrepro.judge.checks import described
from tfrepro.judge.phrases import contains
from tfrepro.model.claims import Exhibit
from tfrepro.model.files import folder_of
from tfrepro.model.symptoms import Check, OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import outputs
from tfrepro.output.text import one_line
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.symptoms.failures import pastes_of_the_bad_run
from tfrepro.readers.rules.symptoms.messages import check_for
from tfrepro.readers.rules.symptoms.pastes import (
    CONTRAST,
    as_lines,
    only_wanted,
    pasted_output,
    telling_lines,
    wanted_output,
)
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import code_spans, quotations, says_failure

PRINT_OUTPUTS = ("apply", "output", "refresh")
_MAX_LINES = 40
_SPAN = r"`([^`\n]{1,500})`"
# For example: `max(1, 2)` => `2`
_RESULT = re.compile(rf"{_SPAN} *(?:=>|-+>|→|gives|returns|prints) *{_SPAN}")
_LITERAL = r'"[^"]*"|\b(?:true|false|null|\d+(?:\.\d+)?)\b'
# For example: local.size is "10"
_STATED = re.compile(
    rf'`?((?:var|local)\.[\w.\[\]"-]+)`? (?:is|equals|becomes|evaluates to) `?({_LITERAL})`?[. ]*'
)
_FORBIDDEN = re.compile(rf"(?:should|must) not (?:print|show|contain) {_SPAN}")
_FINISHED = re.compile(r"Success!|complete!|Plan: \d|Changes to Outputs|No changes|# .* be ")
_DRAWN = re.compile(r"\b(?:random_|tls_|uuid\(|timestamp\(|bcrypt\()|\.(?:id|arn)\b")
_OF_A_VALUE = re.compile(r"(?i)output|value|equal|same|return|result|print|instead|should be|wrong")
_ASSIGNED = re.compile(r'[-+~ ]*"?([\w-]+)"? = (.*)')


def _shown(
    script: Script, paste: Passage, check: Check, *expected: Check, doubt: bool = True
) -> Exhibit:
    """It is looked for at the paste's own command, or else at those that the complaint names."""
    named = re.findall(r"\w+", script.report.said("title", "actual").lower())
    text = f"tfrepro took the bug to be {described(check)}"
    return Exhibit(
        check=check,
        expected=expected,
        typed=one_line(paste.command),
        commands=[move.name for move in script.named(*named)],
        note=guess("pasted-output", text, paste.where, doubt=doubt),
    )


def _result(paste: Passage) -> str:
    """What the console printed, without the remarks beside its lines."""
    printed = paste.text.rstrip("\n> ").partition("\n\n")[0]
    return one_line(re.sub(r"(?:^|\s)(?:#|<-+|//) .*", "", printed))[:1000]


def console_result(script: Script) -> Iterator[Exhibit]:
    report = script.report
    wanted = {one_line(paste.command): _result(paste) for paste in wanted_output(report)}
    promised = code_spans(report.said("expected"))
    wrong = {
        one_line(paste.command): paste
        for paste in (pasted_output(report) if script.named("console") else ())
        if not looks.like_command(paste.command) and (paste.command or report.is_actual(paste))
        if _result(paste) not in (wanted.get(one_line(paste.command)), *promised)
    }
    # Of several results some are shown for contrast, and a healthy run prints those too.
    for typed, paste in reversed(wrong.items()):
        if len(wrong) == 1 or typed in wanted or typed in report.title:
            due = [as_lines([wanted[typed]])] if typed in wanted else []
            shown = _shown(script, paste, as_lines([_result(paste)]), *due, doubt=len(wrong) > 1)
            yield shown.replace(commands=() if typed else ("console",))


def told_result(script: Script) -> Iterator[Exhibit]:
    """Of some `expression` => `value` pairs, the one with the value that is complained of."""
    report = script.report
    pairs = {
        one_line(expression): (value, sentence)
        for sentence in report.sentences("steps", "actual", "intro")
        for expression, value in _RESULT.findall(sentence.text)
        if looks.like_expression(expression)
    }
    # "It should be true but is false" wishes only for the first.
    expected = " ".join(one.text.partition(" but ")[0] for one in report.sentences("expected"))
    actual = " ".join(CONTRAST.split(one.text)[0] for one in report.sentences("actual", "title"))
    for expression in pairs:
        expected, actual = expected.replace(f"`{expression}`", ""), actual.replace(expression, "")
    wants_another = re.search(r"`|\b(?:true|false|null|\d+)\b", expected) or says_failure(expected)
    wrong = [
        _shown(script, sentence.passage, as_lines([value], sentence.text)).replace(
            typed=expression, commands=()
        )
        for expression, (value, sentence) in pairs.items()
        if contains(actual, value) and not contains(expected, value.strip('"'))
    ]
    yield from wrong if wants_another and len(wrong) == 1 else ()


def stated_value(script: Script) -> Iterator[Exhibit]:
    """All that Actual says is the value of a variable or a local, and Expected gives it another."""
    said = script.report.sentences("actual")
    if len(said) == 1 and (found := _STATED.fullmatch(CONTRAST.split(said[0].text)[0])):
        reference, value = found.groups()
        wanted = re.findall(_LITERAL, script.report.said("expected").partition(reference)[2])
        if wanted and value not in wanted:
            shown = _shown(script, said[0].passage, as_lines([value], said[0].text))
            yield shown.replace(typed=reference, commands=())


def pasted_warning(script: Script) -> Iterator[Exhibit]:
    """A warning that is all there is under Actual, or that the report names as its subject."""
    report = script.report
    is_named = re.search(r"(?i)\bwarn|deprecat", report.said("title", "actual", "expected"))
    wanted = {one.summary for paste in wanted_output(report) for one in diagnostics(paste.text)}
    for paste in pasted_output(report):
        is_alone = paste.section == "actual" and not _FINISHED.search(paste.text)
        for found in diagnostics(paste.text) if is_named or is_alone else ():
            check = check_for(found, paste.text)
            if isinstance(check, WarningSymptom) and found.summary not in wanted:
                yield _shown(script, paste, check, doubt=False)


def missing_error(script: Script) -> Iterator[Exhibit]:
    """An error is pasted as expected, and a run that went through as what happened."""
    wanted = [error for paste in wanted_output(script.report) for error in errors(paste.text)]
    for paste in pasted_output(script.report) if wanted else ():
        if _FINISHED.search(paste.text):
            check = OutputSymptom(exit_status=0, quote=paste.text[:500])
            yield _shown(script, paste, check, check_for(wanted[0], wanted[0].text))


def _output_blocks(script: Script) -> dict[str, str]:
    """The root module's, by name. One that an edit took out may be the one that lingers."""
    return {
        entry.labels[0]: block
        for path, text in (*script.initial.items(), *script.files.items())
        if folder_of(path) == script.layout.root and path.endswith((".tf", ".tofu"))
        for entry, block in top_level_texts(text)
        if entry.name == "output" and entry.labels
    }


def output_names(script: Script) -> list[str]:
    return list(_output_blocks(script))


def values_in(pastes: list[Passage], names: list[str]) -> dict[str, str]:
    planned = (paste.text.rpartition("Changes to Outputs:")[2] for paste in reversed(pastes))
    found = (outputs(re.sub(r"(?m)^  [+~] (\w+) +=", r"\1 =", text)) for text in planned)
    return {name: one_line(one[name]) for one in found for name in one if name in names}


def wrong_outputs(script: Script) -> Iterator[Exhibit]:
    report, blocks = script.report, _output_blocks(script)
    pastes = [paste for paste in pasted_output(report) if values_in([paste], [*blocks])]
    seen, wanted = values_in(pastes, [*blocks]), values_in(wanted_output(report), [*blocks])
    said = report.said("expected", "actual", "title")
    promised = [span.strip('"') for span in code_spans(report.said("expected")) if len(seen) > 1]
    printed = " ".join(f"{name} = {value}" for name, value in seen.items())
    is_all = len(seen) == 1 and all(x.lstrip("+~ ") in printed for x in telling_lines(*pastes))
    names = [name for name in seen if wanted.get(name, seen[name]) != seen[name]]
    if not wanted and ((is_all and pastes[0].section == "actual") or _OF_A_VALUE.search(said)):
        names = [name for name in seen if f"`{name}`" in said] or list(seen)
    lines = [
        f"{name} = {seen[name]}"
        for name in names[:10]
        if seen[name].strip('"') not in promised and "..." not in seen[name]
        if not (_DRAWN.search(blocks[name]) and any(map(str.isdigit, seen[name])))
    ]
    if lines:
        is_planned = "Changes to Outputs:" in pastes[0].text and "\nOutputs:" not in pastes[0].text
        due = [f"{name} = {wanted[name]}" for name in names if name in wanted]
        doubt = is_planned or any(_DRAWN.search(blocks[name]) for name in names)
        shown = _shown(
            script, pastes[0], as_lines(lines), *[as_lines(due)] * bool(due), doubt=doubt
        )
        yield shown.replace(commands=("plan", "apply") if is_planned else PRINT_OUTPUTS)


def differing_lines(script: Script) -> Iterator[Exhibit]:
    """Expected and Actual are both pasted: what only one of them has tells them apart."""
    report = script.report
    wanted, lacking = telling_lines(*wanted_output(report)), only_wanted(report)[:5]
    for paste in [*filter(report.is_actual, pasted_output(report))][:1] if wanted else ():
        seen = telling_lines(paste)
        present = [line for line in seen[:200] if line not in " ".join(wanted)][:3]
        # Expected is often an excerpt, and a healthy run prints the rest too.
        is_excerpted = len(present) > 2 and len(seen) > 2 * len(wanted)
        if lacking or (present and not is_excerpted):
            quote = "\n".join(seen[:12])
            check = OutputSymptom(present=present or seen[:2], absent=lacking[:1], quote=quote)
            due = OutputSymptom(present=lacking, quote="\n".join(lacking))
            yield _shown(script, paste, check, *[due] * bool(lacking))


def forbidden_text(script: Script) -> Iterator[Exhibit]:
    """Expected names text that must not be printed, and the paste of what happened has it."""
    report = script.report
    for text in _FORBIDDEN.findall(report.said("expected")):
        for paste in filter(report.is_actual, pastes_of_the_bad_run(report)):
            if contains(paste.text, f"*{text}*"):
                check = OutputSymptom(present=(f"*{text}*",), quote=paste.text[:2000])
                yield _shown(script, paste, check)


def _is_disputed(report: Report, paste: Passage, lines: list[str]) -> bool:
    """Whether the paste holds the very thing that is objected to.

    Expected names something without its pasted value, or has the same command with no output.
    Or the complaint quotes a value from the paste, and Expected does not.
    """
    expected = report.said("expected")
    actual = " ".join(CONTRAST.split(one.text)[0] for one in report.sentences("actual", "title"))
    names = {span.rpartition(".")[2] for span in code_spans(expected)}
    pairs = [found.groups() for line in lines if (found := _ASSIGNED.match(line))]
    named = [value for name, value in pairs if name in names or ("_" in name and name in expected)]
    quoted = {text.strip('"()') for text in quotations(actual) if expected}
    values = named or [value for _, value in pairs if value.strip('"()') in quoted]
    whole = [one_line(one.text) for one in report.own if one.section == "expected"]
    is_wanted = any(contains(expected, value.strip('"()')) for value in values)
    return whole == [one_line(paste.command)] or (bool(values) and not is_wanted)


def whole_paste(script: Script) -> Iterator[Exhibit]:
    """The one paste of what happened. Every line that another machine would print has to occur."""
    report = script.report
    pastes = [one for one in pastes_of_the_bad_run(report) if report.is_actual(one)]
    for paste in pastes if len(pastes) == 1 and not diagnostics(pastes[0].text) else ():
        lines = telling_lines(paste)
        if 0 < len(lines) <= _MAX_LINES and _is_disputed(report, paste, lines):
            check = as_lines(lines, paste.text[:2000]).replace(in_order=len(lines) > 1)
            yield _shown(script, paste, check).replace(needs_sure_reading=True)

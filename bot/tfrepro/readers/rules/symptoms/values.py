"""Wrong values: in outputs, or at the console."""

import re

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.files import folder_of
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.plans import outputs
from tfrepro.output.text import one_line
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.steps.targets import targets
from tfrepro.readers.rules.symptoms.pastes import (
    CONTRAST,
    Seen,
    pasted_output,
    step_for,
    telling_lines,
    told_quote,
    typed_into,
    wanted_output,
)
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import NOT, code_spans, excerpt, quotations, words

_SAME = words(r"same|identical|equal|duplicates?|repeat(?:s|ed)?|alike")
_DIFFERENT = words(r"differ\w*|distinct|unique|own|independent\w*|separate|vary")
_RANDOM = re.compile(
    r'resource "(?:random_|tls_|time_(?:static|rotating))'
    r"|\b(?:uuid|timestamp|plantimestamp|bcrypt)\("
)
_LITERAL = re.compile(r'"[^"]*"|-?\d[\d.e+-]*|true|false|null|\[.*\]|\{.*\}|to\w+\(.*\)')


def _output_names(script: Script) -> list[str]:
    # One that an edit took out may be the one that lingers.
    root = [
        one
        for one in (*targets(script.initial), *targets(script.files))
        if folder_of(one.path) == script.layout.root
    ]
    names = (one.entry.labels[0] for one in root if one.entry.name == "output" and one.entry.labels)
    return list(dict.fromkeys(names))


def _values(passages: list[Passage], names: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for passage in passages:
        text = re.sub(
            r"(?m)^  [+~] (\w+) +=", r"\1 =", passage.text.rpartition("Changes to Outputs:")[2]
        )
        found = {name: value for name, value in outputs(text).items() if name in names} | found
    return found


def _outputs_step(script: Script, pasted: str = "") -> tuple[Script, Move] | None:
    """The step that prints all the outputs. An apply is added where the steps only plan."""
    plans = script.named("plan")
    if plans and "Changes to Outputs:" in pasted and "\nOutputs:" not in pasted:
        return script, plans[-1]
    for move in reversed(script.named("apply", "output", "refresh")):
        if move.name != "output" or str(move.step) == "terraform output":
            return script, move
    applied = script.adding(script.command("apply"))
    return (applied, applied.moves[-1]) if plans else None


def identical_values(script: Script) -> Seen | None:
    report, names = script.report, _output_names(script)
    actual, expected = report.said("actual", "title"), report.said("expected")
    if (
        not names
        or not _SAME.search(actual)
        or re.search(rf"(?i){NOT}(?: \w+)? (?:same|identical|equal)", actual)
    ):
        return None
    if not _RANDOM.search(script.layout.text) or (
        expected and not (_DIFFERENT.search(expected) or re.search(rf"(?i)\b{NOT}\b", expected))
    ):
        return None
    values = _values(pasted_output(report), names)
    twins = [name for name, value in values.items() if list(values.values()).count(value) > 1]
    lists = [name for name, value in values.items() if "\n" in value]
    chosen = twins or lists[:1] or names
    several = len(chosen) > 1 or lists or re.search(r"\bcount\b|for_each", script.layout.text)
    if not several or not (shown := _outputs_step(script)):
        return None
    text = f"checked for coming out the same: {', '.join(chosen)}"
    note = guess("identical-values", text, shown[1].where, doubt=not values)
    return Seen(OutputSymptom(identical=tuple(chosen), quote=told_quote(report)), *shown, note)


def _is_steady(script: Script, name: str) -> bool:
    """Whether an output can have the same value in another run."""
    blocks = (
        block
        for text in script.files.values()
        for entry, block in top_level_texts(text)
        if entry.address == f"output.{name}"
    )
    drawn = re.search(
        r"\b(?:random_|tls_|uuid\(|timestamp\(|bcrypt\()|\.(?:id|arn)\b", "".join(blocks)
    )
    return not drawn


def _is_all_that_is_pasted(shown: list[Passage], seen: dict[str, str]) -> bool:
    lines = telling_lines(*shown)
    printed = one_line(" ".join(f"{name} = {value}" for name, value in seen.items()))
    others = [line for line in lines if line.lstrip("+~ ") not in printed]
    return len(seen) == 1 and not others and shown[0].section == "actual"


def wrong_outputs(script: Script) -> Seen | None:
    report, names = script.report, _output_names(script)
    shown = [passage for passage in pasted_output(report) if _values([passage], names)]
    seen = _values(shown, names)
    wanted = _values(wanted_output(report), names)
    said = report.said("expected", "actual", "title")
    if wanted:
        seen = {
            name: value
            for name, value in seen.items()
            if one_line(wanted.get(name, value)) != one_line(value)
        }
    elif not _is_all_that_is_pasted(shown, seen) and not re.search(
        r"(?i)output|value|equal|same|return|result|print|instead|should be|wrong|incorrect"
        r"|evaluat",
        said,
    ):
        return None
    elif named := {name: value for name, value in seen.items() if f"`{name}`" in said}:
        seen = named
    promised = (
        {span.strip('"') for span in code_spans(report.said("expected"))}
        if len(seen) > 1
        else set()
    )
    lines = [
        one_line(f"{name} = {value}")
        for name, value in seen.items()
        if value.strip('"') not in promised
        and (_is_steady(script, name) or not re.search(r"\d", value))
        and "..." not in value
    ]
    if not lines or not (step := _outputs_step(script, shown[0].text)):
        return None
    unsteady = bool(_RANDOM.search(script.layout.text)) or step[1].name == "plan"
    text = f"taken as the wrong output: {excerpt('; '.join(lines))}"
    due = [one_line(f"{name} = {wanted[name]}") for name in seen if name in wanted]
    note = guess("wrong-output", text, shown[0].where, doubt=unsteady)
    return Seen(_lines(lines), *step, note, (_lines(due),) if due else ())


def _lines(lines: list[str]) -> OutputSymptom:
    whole = not any("..." in line or "*" in line for line in lines)
    return OutputSymptom(present=tuple(lines[:10]), whole_lines=whole, quote="\n".join(lines[:10]))


def _result(passage: Passage) -> str:
    """What the console printed, without a remark beside it."""
    return one_line(re.split(r"\n\n| (?:#|<-+|//) ", passage.text.rstrip("\n> "))[0])[:1000]


def console_result(script: Script) -> Seen | None:
    report = script.report
    wanted = {one_line(p.command): _result(p) for p in wanted_output(report)}
    promised = set(code_spans(report.said("expected")))
    typed = set(map(typed_into, script.named("console"))) - {""}
    wrong = {
        one_line(p.command): p
        for p in pasted_output(report)
        if any(text in one_line(p.command) for text in typed)
        or (typed and not p.command and report.is_actual(p))
        if _result(p) not in {wanted.get(one_line(p.command)), *promised}
    }
    # Of several results some are shown for contrast, and a healthy run prints those too.
    blamed = [text for text in wrong if len(wrong) == 1 or text in wanted or text in report.title]
    if not blamed or not (move := step_for(script, passage := wrong[blamed[-1]], "console")):
        return None
    text = f"taken as the wrong result: {excerpt(_result(passage))}"
    note = guess("console-result", text, passage.where, doubt=len(wrong) > 1)
    due = wanted.get(blamed[-1])
    return Seen(_lines([_result(passage)]), script, move, note, (_lines([due]),) if due else ())


def _as_printed(script: Script, span: str, move: Move) -> str | None:
    if " = " in span and span.partition(" = ")[0] in _output_names(script):
        return span
    if _RANDOM.search(script.layout.text):
        # Another run draws another value. Only an escape in it will come again.
        escape = re.search(r"\\(?:u00|x|[nt])", span)
        return f"*{escape[0]}*" if escape and escape[0] not in script.layout.text else None
    if not _LITERAL.fullmatch(span):
        return None
    if move.name == "console" or (move.name == "output" and len(str(move.step).split()) > 2):
        return span
    names = _output_names(script)
    return f"{names[0]} = {span}" if len(names) == 1 and span[0] not in "[{" else None


def quoted_value(script: Script) -> Seen | None:
    """A value in backticks under Actual, where Expected names no such value."""
    report = script.report
    expected = {text.strip('"') for text in quotations(report.said("expected"))}
    shown = step_for(script, None, "console", "output")
    if not (step := (script, shown) if shown else _outputs_step(script)):
        return None
    for sentence in report.sentences("actual"):
        for span in reversed(code_spans(CONTRAST.split(sentence.text)[0])):
            if span.strip('"') not in expected and (value := _as_printed(script, span, step[1])):
                text = f"taken as the wrong value: {excerpt(value)}"
                symptom = _lines([value]).replace(quote=told_quote(report))
                return Seen(symptom, *step, guess("told-value", text, sentence.where))
    return None

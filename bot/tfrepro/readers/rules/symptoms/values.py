"""Wrong values: in outputs, at the console, or in a file that the configuration writes."""

import re

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.files import folder_of
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.plans import outputs
from tfrepro.output.text import one_line
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.steps.targets import targets
from tfrepro.readers.rules.symptoms.pastes import (
    CONTRAST,
    Found,
    pasted_output,
    step_for,
    telling_lines,
    told_quote,
    typed_into,
)
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    NOT,
    code_spans,
    excerpt,
    quotations,
    words,
)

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


def _outputs_step(script: Script, passage: Passage | None) -> Move | None:
    planned = (
        passage is not None
        and "Changes to Outputs:" in passage.text
        and "\nOutputs:" not in passage.text
    )
    whole = [
        move
        for move in script.named("apply", "output", "refresh")
        if move.name != "output" or str(move.step) == "terraform output"
    ]
    if planned and script.named("plan"):
        return script.named("plan")[-1]
    return (
        whole[-1]
        if whole
        else script.add(script.command("apply"))
        if script.named("plan")
        else None
    )


def identical_values(script: Script) -> Found:
    reading, names = script.reading, _output_names(script)
    actual, expected = reading.said("actual", "title"), reading.said("expected")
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
    values = _values(pasted_output(reading), names)
    twins = [name for name, value in values.items() if list(values.values()).count(value) > 1]
    lists = [name for name, value in values.items() if "\n" in value]
    chosen = twins or lists[:1] or names
    several = len(chosen) > 1 or lists or re.search(r"\bcount\b|for_each", script.layout.text)
    if not several or not (move := _outputs_step(script, None)):
        return None
    text = f"checked for coming out the same: {', '.join(chosen)}"
    reading.guess("identical-values", text, move.where, doubt=not values)
    return OutputSymptom(identical=tuple(chosen), quote=told_quote(reading)), move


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
    lines = [line for passage in shown for line in telling_lines(passage.text)]
    printed = one_line(" ".join(f"{name} = {value}" for name, value in seen.items()))
    others = [line for line in lines if line.lstrip("+~ ") not in printed]
    return len(seen) == 1 and not others and shown[0].section == "actual"


def wrong_outputs(script: Script) -> Found:
    reading, names = script.reading, _output_names(script)
    shown = [passage for passage in pasted_output(reading) if _values([passage], names)]
    seen = _values(shown, names)
    wanted = _values(reading.passages(("output", "text"), "expected"), names)
    said = reading.said("expected", "actual", "title")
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
        {span.strip('"') for span in code_spans(reading.said("expected"))}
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
    if not lines or not (move := _outputs_step(script, shown[0])):
        return None
    unsteady = bool(_RANDOM.search(script.layout.text))
    reading.guess(
        "wrong-output",
        f"taken as the wrong output: {excerpt('; '.join(lines))}",
        shown[0].where,
        doubt=unsteady or move.name == "plan",
    )
    shown_lines = tuple(lines[:10])
    return OutputSymptom(present=shown_lines, whole_lines=True, quote="\n".join(shown_lines)), move


def console_result(script: Script) -> Found:
    reading = script.reading
    wanted = {
        (one_line(p.command), one_line(p.text)) for p in reading.passages(("output",), "expected")
    }
    promised = set(code_spans(reading.said("expected")))
    typed = set(map(typed_into, script.named("console"))) - {""}
    wrong = [
        passage
        for passage in pasted_output(reading)
        if any(text in one_line(passage.command) for text in typed)
        or (typed and not passage.command and reading.is_actual(passage))
        if (one_line(passage.command), one_line(passage.text)) not in wanted
        and one_line(passage.text) not in promised
    ]
    if not wrong or not (move := step_for(script, wrong[-1], "console")):
        return None
    value = one_line(re.split(r"\n\n| (?:#|<-+|//) ", wrong[-1].text.rstrip("\n> "))[0])[:1000]
    several = len({passage.command for passage in wrong}) > 1
    # Of several results some are shown for contrast, and a healthy run prints those too.
    if several:
        move, value = _contrasted(script, wrong) or (move, value)
    reading.guess(
        "console-result",
        f"taken as the wrong result: {excerpt(value)}",
        wrong[-1].where,
        doubt=several,
    )
    return OutputSymptom(present=(value,), whole_lines="..." not in value, quote=value), move


def _contrasted(script: Script, results: list[Passage]) -> tuple[Move, str] | None:
    """The result that a remark beside it or the title points at."""
    for passage in results:
        value, *remark = re.split(r" (?:#|<-+|//) ", passage.text.strip())
        blamed = re.search(
            r"(?i)wrong|should|expected|bug|incorrect|\?",
            " ".join([*remark, passage.command.partition("#")[2]]),
        )
        if (blamed or one_line(passage.command) in script.reading.title) and (
            move := step_for(script, passage, "console")
        ):
            return move, one_line(value)
    return None


def _file_shown(script: Script) -> Move | None:
    """A step that prints a file. It is added for a file that the configuration writes."""
    if shows := [move for move in script.moves if str(move.step).startswith("cat ")]:
        return shows[-1]
    said = script.reading.said("actual", "expected")
    written = re.findall(r'filename *= *"(?:\$\{path\.\w+\}/)?(\w[\w./-]*)"', script.layout.text)
    named = [name for name in written if name in said and name not in script.files]
    if not named or not script.named("apply"):
        return None
    return script.add(Shell(script=f"cat {named[0]}", directory=script.directory))


def told_value(script: Script) -> Found:
    """A value that a sentence says came out, where Expected names no such value."""
    reading, names = script.reading, _output_names(script)
    expected = {text.strip('"') for text in quotations(reading.said("expected"))}
    move = (
        step_for(script, None, "console", "output")
        or _file_shown(script)
        or (_outputs_step(script, None) if names else None)
    )
    for sentence in reading.sentences("actual") if move else ():
        text = CONTRAST.split(sentence.text)[0]
        for span in reversed(
            code_spans(text)
            or re.findall(r"^\w+ = \S.*", text)
            or [f'"{q}"' for q in quotations(text)]
            or re.findall(
                r"(?i)\b(?:is|get|got|returns?|prints?|gives?|shows?|as) "
                r"(-?\d[\d.]*(?<!\.)|true|false|null)\b",
                text,
            )
        ):
            if (
                move
                and span.strip('"') not in expected
                and (wanted := _as_printed(script, span, text, names, move))
            ):
                reading.guess(
                    "told-value", f"taken as the wrong value: {excerpt(wanted)}", sentence.where
                )
                whole = bool(move.name) and "*" not in wanted
                symptom = OutputSymptom(
                    present=(wanted,), whole_lines=whole, quote=told_quote(reading)
                )
                return symptom, move
    return None


def _as_printed(
    script: Script, span: str, sentence: str, names: list[str], move: Move
) -> str | None:
    if span.partition(" = ")[0] in names and " = " in span:
        return span
    if _RANDOM.search(script.layout.text):
        # Another run draws another value. Only an escape in it will come again.
        escape = re.search(r"\\(?:u00|x|[nt])", span)
        return f"*{escape[0]}*" if escape and escape[0] not in script.layout.text else None
    bare = not _LITERAL.fullmatch(span)
    if not move.name:
        return None if span in str(move.step) else span
    if bare and (
        span in script.layout.text or looks.like_expression(span) or looks.like_command(span)
    ):
        return None
    if move.name == "console" or (len(str(move.step).split()) > 2 and move.name == "output"):
        return span
    named = [name for name in names if re.search(rf"\b{re.escape(name)}\b", sentence)] or names * (
        len(names) == 1
    )
    old = (script.stated.chosen.get("terraform") or "1").startswith(("0.11", "0.12", "0.13"))
    value = span.strip('"') if old else f'"{span}"' if bare else span
    return f"{named[0]} = {value}" if named and span[0] not in "[{" else None

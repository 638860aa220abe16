"""Runs that succeed and are wrong: a value, a line that is missing, an exit status."""

import re

from tfrepro.extract.reading import Reading
from tfrepro.extract.steps.commands import run_line
from tfrepro.extract.steps.script import Move, Script
from tfrepro.extract.steps.targets import targets
from tfrepro.extract.text import looks
from tfrepro.extract.text.passage import Passage
from tfrepro.extract.text.prose import (
    NO_FAILURE,
    NOT,
    code_spans,
    excerpt,
    quotations,
    says_failure,
    unquoted,
    words,
)
from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.steps import Command, Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import outputs
from tfrepro.output.text import one_line, plain

Found = tuple[OutputSymptom, Move] | None

_STATUS = re.compile(
    r"(?i)(?:\bexit(?:s|ed|ing)?(?:[ -]?(?:code|status))?|\b(?:return|status) code"
    r"|\b(?:ends|returns) with (?:code|status)|\$\?|\brc)"
    r"(?:\W{1,3}(?:with|is|of|was|code|status|a|an|always|still|be)){0,3}\W{1,4}(\d{1,3}|zero)\b"
    r"(?!\.\d)"
)
_SAME = words(r"same|identical|equal|duplicates?|repeat(?:s|ed)?|alike")
_DIFFERENT = words(r"differ\w*|distinct|unique|own|independent\w*|separate|vary")
_RANDOM = re.compile(
    r'resource "(?:random_|tls_|time_(?:static|rotating))'
    r"|\b(?:uuid|timestamp|plantimestamp|bcrypt)\("
)
_VOLATILE = re.compile(
    r"\[id=|\bid +=|elapsed|after \d+|[0-9a-f]{12,}|\d{9,}|/(?:home|Users|tmp)/|[A-Z]:\\|\.\.\.|…"
    r"|xxx|\*"
)
# Printed by healthy runs too.
_ROUTINE = re.compile(
    r"(?:Terraform|OpenTofu) (?:will|used|has|v\d)|plan\. Resource|Initializing|Outputs:"
    r"|Changes to Outputs|Apply complete|Plan: |Do you want"
    r"|Only 'yes'|Enter a value|You can apply|Note: You didn't|state, without|guarantee to"
    r"|[-+~] (?:create|update|destroy)|# \(\d+ unchanged|- (?:Find|Install|Using|Reusing)"
    r"|An execution plan|Resource actions|on \w+_\w+$|\+ provider"
)
_OMITS = words(
    r"missing|omit\w*|left out|leaves out|lacks?|absent|dropp?(?:s|ed)|skipp?(?:s|ed)|ignored?s?"
    r"|hid(?:den|es)|swallow\w*",
    rf"{NOT}(?: \w+){{0,2}} (?:show|print|list|includ|appear|display|mention|contain|run|ran"
    r"|execut|fire|trigger|call|invok|emit)\w*",
)
_WANTS_FAILURE = words(
    r"(?:should|must|ought to|expect\w*|would)(?: \w+){0,5} "
    r"(?:fail|error|reject|refus|complain|caught|catch|detect|rais|flag|invalid)\w*",
    r"^\W*(?:an?|some) (?:\w+ ){0,3}error|(?:is|are|be|gets?) (?:rejected|refused)"
    r"|fails?(?= with| at| because|\W*$)",
)
_SUCCEEDS = words(
    r"succe\w+|pass(?:es|ed)?|accept\w+|silent\w*|valid|goes through|went through|happily|applies"
    r"|allowed|exits? (?:with )?0"
)
_LEAKS = words(
    r"leak\w*|expos\w+|reveal\w*|plain ?text|clear ?text|in the clear|unmasked|unredacted",
    rf"{NOT} (?:\w+ )?(?:masked|redacted|hidden)"
    r"|(?:is|are|gets?) (?:shown|printed|displayed|visible)",
)
_LOOKS = re.compile(
    r"(?:cat|ls|stat) |(?:terraform|tofu) (?:output|show|state (?:show|list)|providers|graph)"
)
_CONTRAST = re.compile(r"(?i)\b(?:instead of|rather than|and not|should)\b|, not\b")
_LEFT_ALONE = re.compile(
    rf"\b(\w{{1,80}}\.[\w-]{{1,80}})`? (?:\w+ ){{0,2}}{NOT} (?:\w+ )?(replaced|re-?created|updated)"
)
_LITERAL = re.compile(r'"[^"]*"|-?\d[\d.e+-]*|true|false|null|\[.*\]|\{.*\}|to\w+\(.*\)')


def _shown(reading: Reading) -> list[Passage]:
    found = reading.passages(("output", "text"), "actual", "steps", "output", "intro", "config")
    return [
        p
        for p in found
        if not p.name
        and (
            p.kind == "output"
            or (p.section in ("actual", "output") and not p.text.startswith("http"))
        )
    ]


def _step_for(script: Script, passage: Passage | None, *names: str) -> Move | None:
    """The last step that is the command which a paste follows, or else is one of `names`.

    A pasted command that only looks at the outcome is added if the steps lack it.
    """
    command = one_line(passage.command) if passage else ""
    if (
        passage
        and _LOOKS.match(command)
        and not any(command.endswith(str(m.step).removeprefix("terraform")) for m in script.moves)
    ):
        count = len(script.moves)
        run_line(script, command, passage.where)
        return script.moves[-1] if len(script.moves) > count else None
    typed = [m for m in script.moves if _typed(m) and _typed(m) in command]
    same = [
        m
        for m in script.moves
        if m.runs and (f" {m.name} " in f"{command} " if m.name else str(m.step) == command)
    ]
    found = typed or same or script.named(*names)
    return found[-1] if found else None if names else script.last_run


def _typed(move: Move) -> str:
    return one_line(move.step.stdin or "") if isinstance(move.step, Command) else ""


def _quote(reading: Reading) -> str:
    return reading.said("actual")[:500] or reading.title


def exit_status(script: Script) -> Found:
    reading = script.reading
    said = [_CONTRAST.split(s.text)[0] for s in reading.sentences("actual", "title", "intro")]
    echoed = [p.text.strip() for p in _shown(reading) if "$?" in p.command]
    told = [text.lower().replace("zero", "0") for text in _STATUS.findall("\n".join(said)) + echoed]
    seen = next((text for text in told if re.fullmatch(r"[0-9]{1,3}", text)), None)
    wanted = _STATUS.findall(reading.said("expected"))
    matters = wanted or re.search(r"(?i)exit|\bcode\b|status", reading.said("title", "expected"))
    detailed = [move for move in script.moves if "-detailed-exitcode" in str(move.step)]
    runs = detailed or [move for move in script.moves if move.name]
    # Status 1 is that of any error, ours too.
    if seen is None or seen in wanted or not matters or not runs or seen == "1":
        return None
    quiet = any("No changes." in passage.text for passage in _shown(reading))
    reading.read("exit-status", f"exit status {seen}", runs[-1].where)
    warned = [t for t in quotations(reading.said("actual", "intro")) if t.startswith("Warning: ")]
    present = ("No changes.",) if quiet else tuple(warned[:1])
    return OutputSymptom(exit_status=int(seen), present=present, quote=_quote(reading)), runs[-1]


def _output_names(script: Script) -> list[str]:
    root = [
        one
        for one in targets(script.files)
        if (one.path.rpartition("/")[0] or ".") == script.layout.root
    ]
    return [one.entry.labels[0] for one in root if one.entry.name == "output" and one.entry.labels]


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
    values = _values(_shown(reading), names)
    twins = [name for name, value in values.items() if list(values.values()).count(value) > 1]
    lists = [name for name, value in values.items() if "\n" in value]
    chosen = twins or lists[:1] or names
    several = len(chosen) > 1 or lists or re.search(r"\bcount\b|for_each", script.layout.text)
    if not several or not (move := _outputs_step(script, None)):
        return None
    text = f"checked for coming out the same: {', '.join(chosen)}"
    reading.guess("identical-values", text, move.where, doubt=not values)
    return OutputSymptom(identical=tuple(chosen), quote=_quote(reading)), move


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


def wrong_outputs(script: Script) -> Found:
    reading, names = script.reading, _output_names(script)
    shown = [passage for passage in _shown(reading) if _values([passage], names)]
    seen = _values(shown, names)
    wanted = _values(reading.passages(("output", "text"), "expected"), names)
    said = reading.said("expected", "actual", "title")
    if wanted:
        seen = {
            name: value
            for name, value in seen.items()
            if one_line(wanted.get(name, value)) != one_line(value)
        }
    elif not re.search(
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
        excerpt("; ".join(lines)),
        shown[0].where,
        doubt=unsteady or move.name == "plan",
    )
    return OutputSymptom(present=tuple(lines[:10]), quote="\n".join(lines[:10])), move


def console_result(script: Script) -> Found:
    reading = script.reading
    wanted = {
        (one_line(p.command), one_line(p.text)) for p in reading.passages(("output",), "expected")
    }
    promised = set(code_spans(reading.said("expected")))
    typed = set(map(_typed, script.named("console"))) - {""}
    wrong = [
        passage
        for passage in _shown(reading)
        if any(text in one_line(passage.command) for text in typed)
        or (typed and not passage.command and reading.is_actual(passage))
        if (one_line(passage.command), one_line(passage.text)) not in wanted
        and one_line(passage.text) not in promised
    ]
    if not wrong or not (move := _step_for(script, wrong[-1], "console")):
        return None
    value = one_line(re.split(r"\n\n| (?:#|<-+|//) ", wrong[-1].text.rstrip("\n> "))[0])[:1000]
    several = len({passage.command for passage in wrong}) > 1
    # Of several results some are shown for contrast, and a healthy run prints those too.
    if several:
        move, value = _contrasted(script, wrong) or (move, value)
    reading.guess("console-result", excerpt(value), wrong[-1].where, doubt=several)
    return OutputSymptom(present=(value,), quote=value), move


def _contrasted(script: Script, results: list[Passage]) -> tuple[Move, str] | None:
    """The result that a remark beside it or the title points at."""
    for passage in results:
        value, *remark = re.split(r" (?:#|<-+|//) ", passage.text.strip())
        blamed = re.search(
            r"(?i)wrong|should|expected|bug|incorrect|\?",
            " ".join([*remark, passage.command.partition("#")[2]]),
        )
        if (blamed or one_line(passage.command) in script.reading.title) and (
            move := _step_for(script, passage, "console")
        ):
            return move, one_line(value)
    return None


def skipped_provisioner(script: Script) -> Found:
    reading = script.reading
    said = reading.said("actual", "title", "intro")
    kinds = re.findall(
        r'provisioner\s+"([\w-]+)"', "\n".join(script.files.values()) or script.layout.text
    )
    move = _step_for(script, None, "apply", "destroy")
    if (
        not re.search(r"(?i)provisioner|local-exec", said + reading.said("expected"))
        or not _OMITS.search(said)
        or not move
    ):
        return None
    config = "\n".join(script.files.values()) if kinds else script.layout.text
    pasted = "\n".join(passage.text for passage in _shown(reading))
    blocks = re.split(r'provisioner\s+"', config)[1:]
    on_destroy = [block for block in blocks if re.search(r'when\s*=\s*"?destroy', block[:400])]
    echoes = [
        found[1].strip()
        for block in on_destroy or blocks
        if (found := re.search(r"""echo +\\?['"]?(\w[\w .:,!-]{2,80})""", block[:600]))
    ]
    marks = [text for text in echoes if text not in pasted] or ["Provisioning with"] * (
        len(blocks) == 1
    )
    if not marks:
        return None
    # Without the event that it is tied to, any provisioner is silent.
    event = "Destruction complete" if on_destroy else "Creation complete"
    reading.guess(
        "skipped-provisioner", f"{marks[0]!r} is not printed, though {event!r} is", move.where
    )
    return OutputSymptom(present=(event,), absent=(marks[0],), quote=_quote(reading)), move


def missed_change(script: Script) -> Found:
    """After an edit or a change by hand, the plan is empty."""
    reading = script.reading
    turn = next(
        (
            move
            for move in reversed(script.moves)
            if move.turns
            or (move.runs and not move.name and not getattr(move.step, "may_fail", False))
        ),
        None,
    )
    said = reading.said("actual", "title") + "".join(passage.text for passage in _shown(reading))
    unmoved = re.search(
        r"(?i)\bno (?:changes|diff)|nothing (?:to do|happens|changes|is planned)"
        r"|0 added, 0 changed, 0 destroyed|empty plan|plan is empty|up[- ]to[- ]date"
        rf"|{NOT}(?: \w+)? (?:detect|notic|pick|see|plan)",
        said,
    )
    later = (
        [move for move in script.moves[script.number(turn) :] if move.name in ("plan", "apply")]
        if turn
        else []
    )
    if (
        not unmoved
        or not later
        or script.incomplete
        or re.search(r"(?i)\bno changes", reading.said("expected"))
    ):
        return None
    old = (script.stated.chosen.get("terraform") or "1").startswith(
        ("0.11", "0.12", "0.13", "0.14")
    )
    text = "0 added, 0 changed, 0 destroyed" if old and later[0].name == "apply" else "No changes."
    reading.guess("missed-change", "the plan after the change is empty", later[0].where)
    return OutputSymptom(present=(text,), quote=_quote(reading)), later[0]


def unwanted_warning(script: Script) -> Found:
    reading = script.reading
    if not re.search(r"(?i)\bwarn|deprecat", reading.said("title", "actual", "expected")):
        return None
    for passage in _shown(reading):
        for warning in diagnostics(passage.text):
            if move := _step_for(script, passage, "validate", "plan", "apply", "init", "test"):
                opening = re.split(r"\.(?: |$)|\n", warning.detail)[0][:200]
                present = (
                    f"Warning: {warning.summary}",
                    *[opening] * bool(opening and not _VOLATILE.search(opening)),
                )
                reading.read("pasted-warning", excerpt(warning.summary), passage.where)
                return OutputSymptom(present=present, quote=warning.text[:1000]), move
    return None


def missing_error(script: Script) -> Found:
    reading = script.reading
    expected = reading.said("expected") or reading.said("title", "intro")
    actual = reading.said("actual", "title")
    pasted = any(errors(passage.text) for passage in reading.passages(("output",), "expected"))
    shown = "\n".join(passage.text for passage in _shown(reading))
    valid = "The configuration is valid" in shown
    wanted = (
        pasted
        or _WANTS_FAILURE.search(NO_FAILURE.sub("", expected))
        or (valid and "should" in expected)
    )
    finished = re.search(
        r"Success!|complete!|Plan: \d|Changes to Outputs|No changes|# .* be ", shown
    )
    if not wanted or not (finished or _SUCCEEDS.search(actual) or NO_FAILURE.search(actual)):
        return None
    runs = [move for move in script.moves if move.name not in ("", "output", "show")]
    named = [move for move in runs if move.name[:7] in expected.lower()]
    # "It only fails at apply" leaves the check to the earlier command that Expected names.
    candidates = named or ([] if says_failure(unquoted(reading.said("actual"))) else runs)
    if not candidates or script.incomplete:
        return None
    move = candidates[-1]
    reading.guess("missing-error", f"{move.name} succeeds where it should fail", move.where)
    return OutputSymptom(exit_status=0, quote=_quote(reading)), move


def missed_action(script: Script) -> Found:
    """A named resource is left alone by the plan that should replace or update it."""
    reading = script.reading
    turn = next((move for move in reversed(script.moves) if move.turns), None)
    later = (
        [m for m in script.moves[script.number(turn) :] if m.name in ("plan", "apply")]
        if turn
        else []
    )
    found = _LEFT_ALONE.search(reading.said("actual"))
    resources = {one.entry.address for one in targets(script.files) if one.entry.name == "resource"}
    if not found or found[1] not in resources or not later or script.incomplete:
        return None
    verbs = ("will be updated",) * found[2].startswith("updat") + (
        "will be replaced",
        "must be replaced",
    )
    reading.guess("missed-action", f"{found[1]} is not {found[2]}", later[0].where)
    absent = tuple(f"{found[1]}* {verb}" for verb in verbs)
    return OutputSymptom(absent=absent, quote=_quote(reading)), later[0]


def leaked_secret(script: Script) -> Found:
    reading = script.reading
    said = reading.said("title", "actual")
    if not _LEAKS.search(said) or not re.search(r"(?i)sensitive|secret|password|ephemeral", said):
        return None
    literals = re.findall(r'(?:= *|\()"([^"$\n]{4,80})"', script.layout.text)
    marked = re.findall(r'sensitive\("([^"$\n]{4,80})"', script.layout.text)
    secret = {
        one.owner.first
        for one in targets(script.files)
        if one.name == "sensitive" and one.value == "true"
    }
    marked += [
        one.value.strip('"')
        for one in targets(script.files)
        if one.value.strip('"') in literals
        and (
            (one.entry.name == "default" and one.owner.first in secret)
            or re.search("passw|secret|token", one.name)
        )
    ]
    shown = _shown(reading)
    passage = next((p for p in shown if any(text in p.text for text in marked)), None)
    leaked = [text for text in marked if text in (passage.text if passage else said)] or marked[
        :1
    ] * (len(set(marked)) == 1)
    if not leaked or not (move := _step_for(script, passage)):
        return None
    reading.guess("leaked-secret", "a sensitive value is printed", move.where)
    return OutputSymptom(present=(leaked[0],), quote=_quote(reading)), move


def _telling_lines(text: str) -> list[str]:
    # Of a listing of files, only the mode is the same on another machine.
    text = re.sub(r"(?m)^([-dl][-rwxst]{9})[@+.]? .*", r"\1", text)
    lines = (one_line(line) for line in plain(text).split("\n")[:2000])
    return [
        line
        for line in lines
        if re.search(r"\w", line)
        and len(line) < 300
        and not _ROUTINE.match(line)
        and not _VOLATILE.search(line)
    ]


def differing_lines(script: Script) -> Found:
    """Expected and Actual are both pasted: what only one of them has tells them apart."""
    reading = script.reading
    wanted = [
        line
        for p in reading.passages(("output", "text"), "expected")
        for line in _telling_lines(p.text)
    ]
    passage = next((p for p in _shown(reading) if reading.is_actual(p)), None)
    if not wanted or not passage or not (move := _step_for(script, passage)):
        return None
    seen = _telling_lines(passage.text)
    all_wanted, all_seen = " ".join(wanted), " ".join(seen)
    present = [line for line in seen[:200] if line not in all_wanted][:3]
    absent = [line for line in wanted[:200] if line not in all_seen][:1]
    if not absent and (not present or (len(present) > 2 and len(seen) > 2 * len(wanted))):
        return None
    reading.guess("differing-lines", excerpt("; ".join(present or absent)), passage.where)
    return OutputSymptom(
        present=tuple(present or seen[:2]), absent=tuple(absent), quote="\n".join(seen[:12])
    ), move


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
        _step_for(script, None, "console", "output")
        or _file_shown(script)
        or (_outputs_step(script, None) if names else None)
    )
    for sentence in reading.sentences("actual") if move else ():
        text = _CONTRAST.split(sentence.text)[0]
        for span in reversed(
            code_spans(text)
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
                reading.guess("told-value", excerpt(wanted), sentence.where)
                return OutputSymptom(present=(wanted,), quote=_quote(reading)), move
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


def omitted_text(script: Script) -> Found:
    """The output lacks something that Expected names, and the paste bears that out."""
    reading = script.reading
    passage = next((p for p in _shown(reading) if reading.is_actual(p)), None)
    if (
        not passage
        or not _OMITS.search(reading.said("actual", "title"))
        or not (move := _step_for(script, passage))
    ):
        return None
    complaint = reading.said("actual", "title")
    lacking = [
        span
        for span in code_spans(reading.said("expected"))
        if span not in passage.text
        and span in complaint
        and not looks.like_command(span)
        and span[:1] != "-"
    ]
    seen = _telling_lines(passage.text)
    if len(set(lacking)) != 1 or not seen:
        return None
    reading.guess("omitted-text", f"{lacking[0]!r} is not printed", passage.where)
    return OutputSymptom(present=tuple(seen[:2]), absent=(lacking[0],), quote=_quote(reading)), move


def singled_out_line(script: Script) -> Found:
    """A pasted line that holds the very words which the reporter quotes as wrong."""
    reading = script.reading
    if _OMITS.search(reading.said("actual")):
        return None
    expected = reading.said("expected")
    wanted = re.sub(rf"(?i)\b(?:{NOT}|no|without|instead of|rather than)\b.*", "", expected)
    quoted = [
        text
        for text in quotations(reading.said("actual", "title", "expected"))
        if len(text) > 3
        and text not in wanted
        and text not in script.layout.text
        and not looks.like_command(text)
    ]
    for passage in _shown(reading):
        lines = [
            line
            for line in _telling_lines(passage.text)
            if any(text in line for text in quoted[:20])
        ]
        if lines and reading.is_actual(passage) and (move := _step_for(script, passage)):
            reading.guess("singled-out-line", excerpt(lines[0]), passage.where)
            return OutputSymptom(present=tuple(lines[:2]), quote="\n".join(lines[:6])), move
    return None

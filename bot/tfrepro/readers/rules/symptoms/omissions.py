"""Something that should happen and does not: an error, a change, a provisioner, a line."""

import re

from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.steps.targets import targets
from tfrepro.readers.rules.symptoms.pastes import (
    OMITS,
    Found,
    pasted_output,
    step_for,
    telling_lines,
    told_quote,
)
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import (
    NO_FAILURE,
    NOT,
    code_spans,
    says_failure,
    unquoted,
    words,
)

_WANTS_FAILURE = words(
    r"(?:should|must|ought to|expect\w*|would)(?: \w+){0,5} "
    r"(?:fail|error|reject|refus|complain|caught|catch|detect|rais|flag|invalid)\w*",
    r"^\W*(?:an?|some) (?:\w+ ){0,3}error|(?:is|are|be|gets?) (?:rejected|refused)"
    r"|fails?(?=,| with| at| because| since| on |\W*$)",
)
_SUCCEEDS = words(
    r"succe\w+|pass(?:es|ed)?|accept\w+|silent\w*|valid|goes through|went through|happily|applies"
    r"|allowed|exits? (?:with )?0"
)
_LEFT_ALONE = re.compile(
    rf"\b(\w{{1,80}}\.[\w-]{{1,80}})`? (?:\w+ ){{0,2}}{NOT} (?:\w+ )?(replaced|re-?created|updated)"
)


def skipped_provisioner(script: Script) -> Found:
    reading = script.reading
    said = reading.said("actual", "title", "intro")
    move = step_for(script, None, "apply", "destroy")
    if (
        not re.search(r"(?i)provisioner|local-exec", said + reading.said("expected"))
        or not OMITS.search(said)
        or not move
    ):
        return None
    current = "\n".join(script.files.values())
    config = current if "provisioner" in current else script.layout.text
    pasted = "\n".join(passage.text for passage in pasted_output(reading))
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
    return OutputSymptom(present=(event,), absent=(marks[0],), quote=told_quote(reading)), move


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
    said = reading.said("actual", "title") + "".join(
        passage.text for passage in pasted_output(reading)
    )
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
        # With data sources alone, a healthy plan is empty too.
        or not re.search(r"\b(?:resource|output|module)\b", script.layout.text)
    ):
        return None
    old = (script.stated.chosen.get("terraform") or "1").startswith(
        ("0.11", "0.12", "0.13", "0.14")
    )
    text = "0 added, 0 changed, 0 destroyed" if old and later[0].name == "apply" else "No changes."
    reading.guess("missed-change", "the plan after the change is empty", later[0].where)
    return OutputSymptom(present=(text,), quote=told_quote(reading)), later[0]


def missing_error(script: Script) -> Found:
    reading = script.reading
    expected = reading.said("expected") or reading.said("title", "intro")
    actual = reading.said("actual", "title")
    pasted = any(errors(passage.text) for passage in reading.passages(("output",), "expected"))
    shown = "\n".join(passage.text for passage in pasted_output(reading))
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
    return OutputSymptom(exit_status=0, quote=told_quote(reading)), move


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
    return OutputSymptom(absent=absent, quote=told_quote(reading)), later[0]


def omitted_text(script: Script) -> Found:
    """The output lacks something that Expected names, and the paste bears that out."""
    reading = script.reading
    passage = next((p for p in pasted_output(reading) if reading.is_actual(p)), None)
    if (
        not passage
        or not OMITS.search(reading.said("actual", "title"))
        or not (move := step_for(script, passage))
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
    seen = telling_lines(passage.text)
    if len(set(lacking)) != 1 or not seen:
        return None
    reading.guess("omitted-text", f"{lacking[0]!r} is not printed", passage.where)
    return OutputSymptom(
        present=tuple(seen[:2]), absent=(lacking[0],), quote=told_quote(reading)
    ), move

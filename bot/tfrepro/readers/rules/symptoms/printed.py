"""An exit status or a line that should not be there, and lines in the wrong order."""

import re

from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.diagnostics import diagnostics
from tfrepro.output.text import plain
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.steps.targets import targets
from tfrepro.readers.rules.symptoms.pastes import (
    CONTRAST,
    LOOKS,
    OMITS,
    VOLATILE,
    Found,
    pasted_output,
    step_for,
    telling_lines,
    told_quote,
)
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import (
    NOT,
    code_spans,
    excerpt,
    quotations,
    words,
)

_STATUS = re.compile(
    r"(?i)(?:\bexit(?:s|ed|ing)?(?:[ -]?(?:code|status))?|\b(?:return|status) code"
    r"|\b(?:ends|returns) with (?:code|status)|\$\?|\brc)"
    r"(?:\W{1,3}(?:with|is|of|was|code|status|a|an|always|still|be)){0,3}\W{1,4}(\d{1,3}|zero)\b"
    r"(?!\.\d)"
)
_PROGRESS = re.compile(r"(?m)^(\S+): (Creating|Destroying|Modifying|Reading)\.\.\.")
_ONE_BY_ONE = re.compile(r"(?m)^\S+: \w+ing\.\.\..*\n(?:.*: Still .*\n)*.* complete after ")
_TOTALS = re.compile(
    r"\d+ (?:to add|added), \d+ (?:to change|changed), \d+ (?:to destroy|destroyed)"
)
_LEAKS = words(
    r"leak\w*|expos\w+|reveal\w*|plain ?text|clear ?text|in the clear|unmasked|unredacted",
    rf"{NOT} (?:\w+ )?(?:masked|redacted|hidden)"
    r"|(?:is|are|gets?) (?:shown|printed|displayed|visible)",
)


def exit_status(script: Script) -> Found:
    reading = script.reading
    said = [CONTRAST.split(s.text)[0] for s in reading.sentences("actual", "title", "intro")]
    echoed = [p.text.strip() for p in pasted_output(reading) if "$?" in p.command]
    told = [text.lower().replace("zero", "0") for text in _STATUS.findall("\n".join(said)) + echoed]
    seen = next((text for text in told if re.fullmatch(r"[0-9]{1,3}", text)), None)
    wanted = _STATUS.findall(reading.said("expected"))
    matters = wanted or re.search(
        r"(?i)exit|\bcode\b|status|return value", reading.said("title", "expected")
    )
    detailed = [move for move in script.moves if "-detailed-exitcode" in str(move.step)]
    runs = detailed or [move for move in script.moves if move.name]
    # Status 1 is that of any error, ours too.
    if seen is None or seen in wanted or not matters or not runs or seen == "1":
        return None
    quiet = any("No changes." in passage.text for passage in pasted_output(reading))
    reading.read("exit-status", f"exit status {seen}", runs[-1].where)
    warned = [t for t in quotations(reading.said("actual", "intro")) if t.startswith("Warning: ")]
    present = ("No changes.",) if quiet else tuple(warned[:1])
    return OutputSymptom(exit_status=int(seen), present=present, quote=told_quote(reading)), runs[
        -1
    ]


def unwanted_warning(script: Script) -> Found:
    reading = script.reading
    if not re.search(r"(?i)\bwarn|deprecat", reading.said("title", "actual", "expected")):
        return None
    for passage in pasted_output(reading):
        for warning in diagnostics(passage.text):
            if move := step_for(script, passage, "validate", "plan", "apply", "init", "test"):
                opening = re.split(r"\.(?: |$)|\n", warning.detail)[0][:200]
                present = (
                    f"Warning: {warning.summary}",
                    *[opening] * bool(opening and not VOLATILE.search(opening)),
                )
                reading.read("pasted-warning", excerpt(warning.summary), passage.where)
                return OutputSymptom(present=present, quote=warning.text[:1000]), move
    return None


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
    shown = pasted_output(reading)
    passage = next((p for p in shown if any(text in p.text for text in marked)), None)
    leaked = [text for text in marked if text in (passage.text if passage else said)] or marked[
        :1
    ] * (len(set(marked)) == 1)
    if not leaked or not (move := step_for(script, passage)):
        return None
    reading.guess("leaked-secret", "a sensitive value is printed", move.where)
    return OutputSymptom(present=(leaked[0],), quote=told_quote(reading)), move


def differing_lines(script: Script) -> Found:
    """Expected and Actual are both pasted: what only one of them has tells them apart."""
    reading = script.reading
    wanted = [
        line
        for p in reading.passages(("output", "text"), "expected")
        for line in telling_lines(p.text)
    ]
    wanted = wanted or [span for span in code_spans(reading.said("expected")) if " -> " in span]
    passage = next((p for p in pasted_output(reading) if reading.is_actual(p)), None)
    if not wanted or not passage or not (move := step_for(script, passage)):
        return None
    seen = telling_lines(passage.text)
    all_wanted, all_seen = " ".join(wanted), " ".join(seen)
    present = [line for line in seen[:200] if line not in all_wanted][:3]
    absent = [line for line in wanted[:200] if line not in all_seen][:1]
    if not absent and (not present or (len(present) > 2 and len(seen) > 2 * len(wanted))):
        return None
    reading.guess(
        "differing-lines",
        f"Actual differs from Expected in: {excerpt('; '.join(present or absent))}",
        passage.where,
    )
    return OutputSymptom(
        present=tuple(present or seen[:2]), absent=tuple(absent), quote="\n".join(seen[:12])
    ), move


def singled_out_line(script: Script) -> Found:
    """A pasted line that holds the very words which the reporter quotes as wrong."""
    reading = script.reading
    if OMITS.search(reading.said("actual")):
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
    for passage in pasted_output(reading):
        lines = [
            line
            for line in telling_lines(passage.text)
            if any(text in line for text in quoted[:20])
        ]
        if lines and reading.is_actual(passage) and (move := step_for(script, passage)):
            reading.guess(
                "singled-out-line", f"taken as the wrong line: {excerpt(lines[0])}", passage.where
            )
            return OutputSymptom(present=tuple(lines[:2]), quote="\n".join(lines[:6])), move
    return None


def wrong_order(script: Script) -> Found:
    reading = script.reading
    if not re.search(r"(?i)\border\b|ed before\b", reading.said("title", "expected")):
        return None
    for passage in reading.passages(("output",), "actual", "output", "intro", "context"):
        text = plain(passage.text)
        starts = [f"{address}: {verb}..." for address, verb in _PROGRESS.findall(text)]
        # Changes that overlap start in any order, in a healthy run too.
        in_turn = 1 < len(starts) == len(_ONE_BY_ONE.findall(text)) <= 6
        if in_turn and (move := step_for(script, passage, "apply", "destroy")):
            reading.guess(
                "wrong-order",
                f"taken as the wrong order: {excerpt(' '.join(starts))}",
                passage.where,
            )
            quote = "\n".join(starts)
            return OutputSymptom(present=tuple(starts), in_order=True, quote=quote), move
    return None


def pasted_result(script: Script) -> Found:
    """The steps end by looking at something, and the report pastes the few lines that it saw."""
    reading, move = script.reading, script.last_run
    pastes = [passage for passage in pasted_output(reading) if reading.is_actual(passage)]
    if not move or not LOOKS.match(str(move.step)) or len(pastes) != 1:
        return None
    lines = list(dict.fromkeys(telling_lines(pastes[0].text)))
    if not 0 < len(lines) <= 5 or OMITS.search(reading.said("actual", "title")):
        return None
    reading.guess(
        "pasted-result", f"taken as the wrong output: {excerpt('; '.join(lines))}", pastes[0].where
    )
    return OutputSymptom(present=tuple(lines), quote="\n".join(lines)), move


def pasted_totals(script: Script) -> Found:
    """Fewer resources change than should, and the plan's last line is all that is pasted."""
    reading = script.reading
    expected, actual = reading.said("expected"), reading.said("actual")
    pastes = [passage for passage in pasted_output(reading) if reading.is_actual(passage)]
    totals = [found for passage in pastes for found in _TOTALS.findall(passage.text)]
    runs = script.named("plan", "apply")
    if len(totals) != 1 or len(runs) < 2 or script.incomplete or telling_lines(pastes[0].text):
        return None
    due = re.search(r"(?i)\b(?:replaced|re-?created|updated|destroyed)\b", expected)
    if not due or not re.search(r"(?i)\b(?:only|none)\b", actual):
        return None
    reading.guess("pasted-totals", f"taken as the wrong plan: {totals[0]}", pastes[0].where)
    return OutputSymptom(present=(totals[0],), quote=totals[0]), runs[-1]

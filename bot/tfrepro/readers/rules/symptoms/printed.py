"""Runs that end without an error: their exit status, and the lines that they print or omit."""

import re

from tfrepro.model.symptoms import OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.readers.rules.findings import guess, read
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.symptoms.messages import detail_of, error_check
from tfrepro.readers.rules.symptoms.pastes import (
    CONTRAST,
    Seen,
    only_wanted,
    pasted_output,
    step_for,
    telling_lines,
    told_quote,
    wanted_output,
    with_look,
)
from tfrepro.readers.rules.text.prose import NOT, excerpt, words

EXIT_STATUS = re.compile(
    r"(?i)(?:\bexit(?:s|ed|ing)?(?:[ -]?(?:code|status))?|\b(?:return|status) code"
    r"|\b(?:ends|returns) with (?:code|status)|\$\?|\brc)"
    r"(?:\W{1,3}(?:with|is|of|was|code|status|a|an|always|still|be)){0,3}\W{1,4}(\d{1,3}|zero)\b"
    r"(?!\.\d)"
)
_FINISHED = re.compile(r"Success!|complete!|Plan: \d|Changes to Outputs|No changes|# .* be ")
_SKIPPED = words(rf"skipp?(?:s|ed)|ignored|{NOT}(?: \w+){{0,2}} (?:run|ran|execut|fire)\w*")


def exit_status(script: Script) -> Seen | None:
    report = script.report
    said = [CONTRAST.split(s.text)[0] for s in report.sentences("actual", "title", "intro")]
    echoed = [p.text.strip() for p in pasted_output(report) if "$?" in p.command]
    told = [
        text.lower().replace("zero", "0") for text in EXIT_STATUS.findall("\n".join(said)) + echoed
    ]
    seen = next((text for text in told if re.fullmatch(r"[0-9]{1,3}", text)), None)
    wanted = EXIT_STATUS.findall(report.said("expected"))
    matters = wanted or re.search(
        r"(?i)exit|\bcode\b|status|return value", report.said("title", "expected")
    )
    detailed = [move for move in script.moves if "-detailed-exitcode" in str(move.step)]
    runs = detailed or [move for move in script.moves if move.name]
    # Status 1 is that of any error, ours too.
    if seen is None or seen in wanted or not matters or not runs or seen == "1":
        return None
    quiet = any("No changes." in passage.text for passage in pasted_output(report))
    present = ("No changes.",) if quiet else ()
    symptom = OutputSymptom(exit_status=int(seen), present=present, quote=told_quote(report))
    return Seen(
        symptom, script, runs[-1], read("exit-status", f"exit status {seen}", runs[-1].where)
    )


def pasted_warning(script: Script) -> Seen | None:
    """A warning that is all there is under Actual, or that the report names as its subject."""
    report = script.report
    named = re.search(r"(?i)\bwarn|deprecat", report.said("title", "actual", "expected"))
    wanted = {one.summary for p in wanted_output(report) for one in diagnostics(p.text)}
    for passage in pasted_output(report):
        alone = passage.section == "actual" and not _FINISHED.search(passage.text)
        move = step_for(script, passage, "validate", "plan", "apply", "init", "test")
        for warning in diagnostics(passage.text) if move and (named or alone) else ():
            if warning.severity == "warning" and warning.summary not in wanted:
                symptom = WarningSymptom(
                    summary=warning.summary[:2000],
                    detail=detail_of(warning, passage.text),
                    address=warning.address,
                    quote=warning.text[:1000],
                )
                note = read("pasted-warning", excerpt(warning.summary), passage.where)
                return Seen(symptom, script, move, note)
    return None


def skipped_provisioner(script: Script) -> Seen | None:
    report = script.report
    said = report.said("actual", "title", "intro")
    move = step_for(script, None, "apply", "destroy")
    about = re.search(r"(?i)provisioner|local-exec", said + report.said("expected"))
    if not about or not _SKIPPED.search(said) or not move:
        return None
    current = "\n".join(script.files.values())
    config = current if "provisioner" in current else script.layout.text
    pasted = "\n".join(passage.text for passage in pasted_output(report))
    blocks = re.split(r'provisioner\s+"', config)[1:]
    on_destroy = [block for block in blocks if re.search(r'when\s*=\s*"?destroy', block[:400])]
    echo = re.compile(r"""echo +\\?['"]?(\w[\w .:,!-]{2,80})""")
    echoes = [found[1].strip() for one in on_destroy or blocks if (found := echo.search(one[:600]))]
    marks = [text for text in echoes if text not in pasted]
    if not marks and len(blocks) != 1:
        return None
    mark = marks[0] if marks else "Provisioning with"
    # Without the event that it is tied to, any provisioner is silent.
    event = "Destruction complete" if on_destroy else "Creation complete"
    note = guess("skipped-provisioner", f"{mark!r} is not printed, though {event!r} is", move.where)
    symptom = OutputSymptom(present=(event,), absent=(mark,), quote=told_quote(report))
    return Seen(symptom, script, move, note)


def missing_error(script: Script) -> Seen | None:
    """An error is pasted as expected, and a run that went through as what happened."""
    wanted = [error for p in wanted_output(script.report) for error in errors(p.text)]
    passage = next((p for p in pasted_output(script.report) if _FINISHED.search(p.text)), None)
    if not wanted or not passage or not (move := step_for(script, passage)):
        return None
    note = guess("missing-error", f"{move.name} succeeds where it should fail", move.where)
    symptom = OutputSymptom(exit_status=0, quote=passage.text[:500])
    return Seen(symptom, script, move, note, (error_check(wanted[0], wanted[0].text),))


def differing_lines(script: Script) -> Seen | None:
    """Expected and Actual are both pasted: what only one of them has tells them apart."""
    report = script.report
    wanted = telling_lines(*wanted_output(report))
    passage = next((p for p in pasted_output(report) if report.is_actual(p)), None)
    if not wanted or not passage:
        return None
    script = with_look(script, passage)
    seen, all_wanted, lacking = telling_lines(passage), " ".join(wanted), only_wanted(report)
    present = [line for line in seen[:200] if line not in all_wanted][:3]
    # Expected is often an excerpt, and a healthy run prints the rest too.
    excerpted = len(present) > 2 and len(seen) > 2 * len(wanted)
    move = step_for(script, passage)
    if not move or (not lacking and (not present or excerpted)):
        return None
    text = f"Actual differs from Expected in: {excerpt('; '.join(present or lacking))}"
    symptom = OutputSymptom(
        present=tuple(present or seen[:2]), absent=tuple(lacking[:1]), quote="\n".join(seen[:12])
    )
    check = OutputSymptom(present=tuple(lacking[:5]), quote="\n".join(lacking[:5]))
    note = guess("differing-lines", text, passage.where)
    return Seen(symptom, script, move, note, (check,) if lacking else ())

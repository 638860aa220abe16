"""Chooses the symptom and its step, and says whether it comes and goes."""

import re
from collections.abc import Callable

from tfrepro.model.symptoms import Check, NoCheck, OutputSymptom
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.findings import Found, read
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.symptoms import diffs, printed, values
from tfrepro.readers.rules.symptoms.failures import Failure
from tfrepro.readers.rules.symptoms.messages import error_check
from tfrepro.readers.rules.symptoms.pastes import Seen, only_wanted, telling_lines, wanted_output
from tfrepro.readers.rules.text.prose import NOT, excerpt, words

_COMES_AND_GOES = words(
    r"intermittent\w*|flak[ye]\w*|flap\w*|sporadic\w*|occasional\w*|heisenbug|non-?determinis\w+"
    r"|racy|race(?: condition)?",
    r"some ?times|randomly|at random|random (?:times|order|failures?)|now and (?:then|again)"
    r"|once in a while|from time to time|every so often",
    r"(?:some|most|half) of the time"
    r"|(?:some|other|most) (?:of (?:the|our|my) )?(?:runs|plans|applies|attempts)|often|rarely"
    r"|usually|frequently",
    rf"{NOT} (?:\w+ ){{0,2}}(?:always|(?:every|each) (?:run|time)|consistent\w*|reliabl\w+"
    r"|deterministic)|no reliable|unpredictabl\w+|luck|hit (?:and|or) miss",
    r"(?:\d+|one|two|three|once)(?: \w+){0,2} (?:in|out of)(?: every)? "
    r"(?:\d+|two|three|four|five|six|seven|eight|ten|twenty|fifty|a hundred)(?!\.?\d)|\d+ ?% of",
    r"(?:between|across) runs|(?:from )?run to run|depending on the run|comes and goes"
    r"|on (?:a )?retry|retrying (?:works|helps)",
)

# The surest checks come first.
RULES: tuple[Callable[[Script], Seen | None], ...] = (
    printed.exit_status,
    values.console_result,
    printed.skipped_provisioner,
    printed.pasted_warning,
    printed.missing_error,
    values.identical_values,
    diffs.unwanted_after_change,
    diffs.needs_another_apply,
    diffs.survives_apply,
    diffs.unwanted_action,
    values.wrong_outputs,
    printed.differing_lines,
    values.quoted_value,
)


def is_intermittent(script: Script) -> Found[bool]:
    said = script.report.sentences(
        "title", "actual", "steps", "output", "intro", "versions", "context"
    )
    for sentence in said:
        if _COMES_AND_GOES.search(sentence.text):
            return Found(True, (read("intermittent", excerpt(sentence.text), sentence.where),))
    return Found(script.loops)


def _failing_step(script: Script) -> Move | None:
    if script.guessed:
        return None
    said = [move for move in script.moves if move.name and move.fails]
    # Each expression has a console of its own, and any of them may be the one.
    if said and said[-1].name != "console":
        return said[-1]
    return next((move for move in reversed(script.after(script.last_turn)) if move.name), None)


def _instead_of_failing(script: Script) -> tuple[Check, ...]:
    """Only what Terraform itself would print. Expected may as well hold a file or a wish."""
    wanted = wanted_output(script.report)
    if error := next((error for passage in wanted for error in errors(passage.text)), None):
        return (error_check(error, error.text),)
    shown = telling_lines(*(passage for passage in wanted if passage.kind == "output"))
    lines = tuple(
        line
        for line in only_wanted(script.report)
        if line in shown or f'output "{line.partition(" = ")[0]}"' in script.layout.text
    )[:5]
    return (OutputSymptom(present=lines, exit_status=0, quote="\n".join(lines)),) if lines else ()


def _unchecked(report: Report) -> NoCheck:
    pasted = report.passages(("output", "text"), "actual")
    described = report.said("actual") or (pasted[0].text if pasted else "") or report.said("intro")
    return NoCheck(quote=re.sub(r"\n+", "\n", described)[:500] or report.title)


def read_symptom(script: Script, failure: Failure | None) -> Seen:
    if failure:
        expected = _instead_of_failing(script)
        # The same error under both headings is a slip of the reporter's.
        same = any(check.quote == failure.quote for check in expected)
        return Seen(failure, script, _failing_step(script), expected=() if same else expected)
    for seen in filter(None, (rule(script) for rule in RULES)):
        # Without the step that was not read, the output that is called wrong may well be right.
        if not (script.incomplete and isinstance(seen.symptom, OutputSymptom)):
            return seen
    return Seen(_unchecked(script.report), script)

"""Chooses the symptom and its step, and says whether it comes and goes."""

import re
from collections.abc import Callable

from tfrepro.model.symptoms import NoCheck, Symptom
from tfrepro.readers.rules.reading import Reading
from tfrepro.readers.rules.steps.implied import variable_flags
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.symptoms import diffs, omissions, printed, values
from tfrepro.readers.rules.symptoms.failures import Failure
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

_ONLY_AT_APPLY = re.compile(
    r"(?i)inconsistent (?:final plan|result after apply)|Error applying plan|provisioner error"
    r"|Error:? (?:creating|updating|deleting|modifying|waiting for)"
)

# The surest checks come first. Each gives a symptom and the step that shows it.
RULES: tuple[Callable[[Script], tuple[Symptom, Move] | None], ...] = (
    printed.exit_status,
    values.console_result,
    omissions.skipped_provisioner,
    printed.leaked_secret,
    printed.unwanted_warning,
    omissions.missing_error,
    printed.wrong_order,
    values.identical_values,
    omissions.missed_change,
    omissions.missed_action,
    diffs.unwanted_after_change,
    diffs.needs_another_apply,
    diffs.survives_apply,
    values.wrong_outputs,
    printed.differing_lines,
    values.told_value,
    omissions.omitted_text,
    printed.singled_out_line,
    printed.pasted_result,
    printed.pasted_totals,
)


def is_intermittent(script: Script) -> bool:
    reading = script.reading
    said = reading.sentences("title", "actual", "steps", "output", "intro", "versions", "context")
    sentence = next((one for one in said if _COMES_AND_GOES.search(one.text)), None)
    if sentence:
        reading.read("intermittent", excerpt(sentence.text), sentence.where)
    return script.loops or sentence is not None


def _failing_step(script: Script) -> Move | None:
    if script.guessed:
        return None
    runs = [move for move in script.moves if move.name]
    said = [move for move in runs if move.fails]
    # Each expression has a console of its own, and any of them may be the one.
    if said and said[-1].name != "console":
        return said[-1]
    turn = max((index for index, move in enumerate(script.moves) if move.turns), default=-1)
    later = [move for move in script.moves[turn + 1 :] if move.name]
    return later[-1] if later else None


def _apply_if_needed(script: Script, failure: Failure) -> None:
    """Some errors come only from an apply, though the steps stop at the plan before it."""
    last = script.last_run
    if not last or last.name != "plan" or not _ONLY_AT_APPLY.search(failure.quote):
        return
    turn = max((index for index, move in enumerate(script.moves) if move.turns), default=0)
    if not any(move.name == "apply" for move in script.moves[turn:]):
        script.add(script.command("apply", *variable_flags(last)))
        last.fails = False
        script.reading.guess("apply-added", "the error is one that only an apply gives")


def _unchecked(reading: Reading) -> NoCheck:
    pasted = reading.passages(("output", "text"), "actual")
    described = (
        reading.said("actual") or (pasted[0].text if pasted else "") or reading.said("intro")
    )
    return NoCheck(quote=re.sub(r"\n+", "\n", described)[:500] or reading.title)


def read_symptom(script: Script, failure: Failure | None) -> tuple[Symptom, Move | None]:
    if failure:
        _apply_if_needed(script, failure)
        return failure, _failing_step(script)
    moves, notes = list(script.moves), list(script.reading.notes)
    for rule in RULES:
        if found := rule(script):
            return found
        # A rule may have added a step for a check that it then could not make.
        script.moves, script.reading.notes = list(moves), list(notes)
    return _unchecked(script.reading), None

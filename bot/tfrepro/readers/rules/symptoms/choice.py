"""Chooses the symptom and its step, and says whether it comes and goes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from tfrepro.judge.exhibits import is_typed_as, steps_showing
from tfrepro.model.claims import Exhibit
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import Check, NoCheck, OutputSymptom
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import one_line
from tfrepro.readers.rules.findings import Found, read
from tfrepro.readers.rules.report import ACCOUNT, Report
from tfrepro.readers.rules.steps.commands import run_line
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.symptoms import diffs, exhibits, told
from tfrepro.readers.rules.symptoms.diffs import Seen
from tfrepro.readers.rules.symptoms.failures import pastes_of_the_bad_run, possible_errors
from tfrepro.readers.rules.symptoms.messages import check_for, quote_of
from tfrepro.readers.rules.symptoms.pastes import only_wanted, telling_lines, wanted_output
from tfrepro.readers.rules.text import looks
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

_LOOKS = re.compile(
    r"(?:cat|ls|stat|grep|jq) |(?:terraform|tofu) "
    r"(?:output|show|state (?:show|list)|providers|graph)"
)

Rule = Callable[[Script], Iterator[Exhibit]]
# The surest come first. A plan that holds an unwanted change ranks between these two groups.
_ABOVE_A_PLAN: tuple[Rule, ...] = (
    told.exit_status,
    exhibits.console_result,
    told.skipped_provisioner,
    exhibits.pasted_warning,
    exhibits.missing_error,
    told.identical_values,
)
_BELOW_A_PLAN: tuple[Rule, ...] = (
    exhibits.wrong_outputs,
    exhibits.differing_lines,
    exhibits.told_result,
    exhibits.stated_value,
    told.quoted_value,
)


def is_intermittent(script: Script) -> Found[bool]:
    said = script.report.sentences(
        "title", "actual", "steps", "output", "intro", "versions", "context"
    )
    for sentence in said:
        if _COMES_AND_GOES.search(sentence.text):
            return Found(True, (read("intermittent", excerpt(sentence.text), sentence.where),))
    return Found(script.loops)


def _console_that_printed(script: Script, failure: Check) -> Move | None:
    """Each expression has a console of its own, and the paste follows one of them."""
    pastes = pastes_of_the_bad_run(script.report)
    typed = [
        one_line(paste.command)
        for paste in pastes
        if any(quote_of(error.text) == failure.quote for error in errors(paste.text))
    ]
    consoles = (move for move in script.after(script.last_turn) if move.name == "console")
    return next((m for m in consoles if any(is_typed_as(m.step, t) for t in typed)), None)


def _failing_step(script: Script, failure: Check) -> Move | None:
    if script.guessed:
        return None
    if console := _console_that_printed(script, failure):
        return console
    said = [move for move in script.moves if move.name and move.fails]
    if said and said[-1].name != "console":
        return said[-1]
    return next((move for move in reversed(script.after(script.last_turn)) if move.name), None)


def _instead_of_failing(script: Script) -> tuple[Check, ...]:
    """Only what Terraform itself would print. Expected may as well hold a file or a wish."""
    wanted = wanted_output(script.report)
    if error := next((error for passage in wanted for error in errors(passage.text)), None):
        return (check_for(error, error.text),)
    shown = telling_lines(*(passage for passage in wanted if passage.kind == "output"))
    lines = tuple(
        line
        for line in only_wanted(script.report)
        if line in shown or f'output "{line.partition(" = ")[0]}"' in script.layout.text
    )[:5]
    return (OutputSymptom(present=lines, exit_status=0, quote="\n".join(lines)),) if lines else ()


def _unchecked(report: Report) -> NoCheck:
    pasted = report.passages(("output", "text"), "actual")
    described = report.said("actual") or "\n".join(paste.text for paste in pasted)
    return NoCheck(quote=re.sub(r"\n+", "\n", described or report.said("title", "intro"))[:500])


def _showing_what_fmt_changes(script: Script) -> Script:
    """By itself `fmt` prints only a file's name, which tells a maintainer nothing."""
    last = script.last_run
    if last and isinstance(last.step, Command) and last.step.args == ("fmt",):
        return script.swapping(last, replace(last, step=last.step.replace(args=("fmt", "-diff"))))
    return script


def _looking_up(script: Script, expression: str) -> Script:
    """A console stands for the report's commands only if it has their inputs and their scope."""
    runs = [move for move in script.moves if move.runs and move.name != "init"]
    steps = [move.step for move in runs if isinstance(move.step, Command)]
    inputs = {(*move.variable_flags, str(getattr(move.step, "env", ""))) for move in runs}
    is_plain = all(move.name in ("validate", "plan", "apply") for move in runs)
    if not (is_plain and steps and len(inputs) == 1) or 'module "' in script.layout.text:
        return script
    args = ("console", *runs[-1].variable_flags)
    return script.adding(steps[-1].replace(args=args, stdin=f"{expression}\n"))


def _with_its_step(script: Script, exhibit: Exhibit) -> Script:
    """The steps may lack a pasted command that only looks, or the apply that prints outputs."""
    is_known = any(is_typed_as(move.step, exhibit.typed) for move in script.moves)
    if _LOOKS.match(exhibit.typed) and exhibit.note.where and not is_known:
        script = run_line(script, exhibit.typed, exhibit.note.where)
    elif looks.like_expression(exhibit.typed) and not is_known:
        script = _looking_up(script, exhibit.typed)
    needs_an_apply = exhibit.commands == exhibits.PRINT_OUTPUTS and script.named("plan")
    if needs_an_apply and not script.named(*exhibit.commands):
        script = script.adding(script.command("apply"))
    return script


def _first(script: Script, rules: tuple[Rule, ...]) -> Seen | None:
    """The first exhibit that some step can show, at the likeliest one."""
    for exhibit in (one for rule in rules for one in rule(script)):
        check, whole = exhibit.check, _with_its_step(script, exhibit)
        steps = steps_showing(exhibit, [move.step for move in whole.moves], is_stated=True)
        # Without the step that was not read, the output that is called wrong may well be right.
        if steps and not (script.incomplete and isinstance(check, OutputSymptom)):
            move = whole.moves[steps[0] - 1]
            return Seen(check, whole, move, exhibit.note, exhibit.expected, (exhibit,))
    return None


def read_symptom(script: Script, failure: Check | None) -> Seen:
    if failure:
        expected = _instead_of_failing(script)
        # An error under both headings tells nothing apart.
        seen = [e for p in pastes_of_the_bad_run(script.report) for e in errors(p.text)]
        same = any(check.quote == quote_of(error.text) for check in expected for error in seen)
        is_told = failure.quote in script.report.said(*ACCOUNT)
        others = tuple(possible_errors(script.report)) if is_told else ()
        move = _failing_step(script, failure)
        return Seen(failure, script, move, None, expected * (not same), others)
    found = _first(script, _ABOVE_A_PLAN) or diffs.unwanted_plan(script)
    if found := found or _first(script, _BELOW_A_PLAN):
        return found
    # These become the symptom only once a run has printed them.
    shown = (
        *possible_errors(script.report),
        *exhibits.whole_paste(script),
        *exhibits.forbidden_text(script),
        *told.mere_outcome(script),
    )
    return Seen(_unchecked(script.report), _showing_what_fmt_changes(script), exhibits=shown)

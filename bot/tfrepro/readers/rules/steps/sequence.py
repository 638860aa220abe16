"""Reads the steps from the best source that a report offers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby

from tfrepro.model.steps import Command
from tfrepro.model.symptoms import CrashSymptom, HangSymptom, Symptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.files.layout import needs_no_files
from tfrepro.readers.rules.findings import guess, read
from tfrepro.readers.rules.limits import MAX_TOLD_EDITS
from tfrepro.readers.rules.steps import console, fragments, implied, outside, settings, upgrades
from tfrepro.readers.rules.steps.commands import run_line, type_in_console
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.steps.told import read_prose, refuse_many_edits
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage

_RUNS = re.compile(r"(?i)\b(?:init|plan|apply|destroy|import)\b")
# What follows a command is taken as its output, and may be another program's name.
_CALL = re.compile(r"(?!true|false|null|goroutine)[a-z][\w./-]*(?: [^= ]|\n|$)")
_USUAL_ORDER = ("init", "fmt", "validate", "import", "plan", "apply")
_ONLY_NOUNS = re.compile("state|providers|output|show|workspace|get|modules|test|graph|import")


def _follow(script: Script, passage: Passage) -> Script:
    stages = script.layout.stages
    if script.stages_left and passage in stages[script.reached + 1].passages:
        script = script.at_next_stage()
    if passage.kind == "shell":
        return run_line(script, passage.text, passage.where)
    typed = (
        passage.kind == "text" and script.named("console") and looks.like_expression(passage.text)
    )
    if passage.kind == "console" or typed:
        return type_in_console(script, passage.text, passage.where)
    if script.started and (edited := fragments.take_pasted(script, passage)):
        return edited
    if passage.kind == "output" and not (passage.section == "steps" and _CALL.match(passage.text)):
        return script.failing() if errors(passage.text) or crash_in(passage.text) else script
    if passage.section != "steps" or any(passage in stage.passages for stage in stages):
        return script
    if passage.kind == "prose" or _is_a_list(passage):
        return read_prose(script, passage)
    return script.skipping(passage.text, passage.where)


def _is_a_list(passage: Passage) -> bool:
    """Steps that were put in a fence, as prose."""
    return (
        passage.kind == "text"
        and not passage.name
        and "=" not in passage.text.partition("\n")[0]
        and "terraform " in passage.text
    )


def listed(script: Script) -> Script:
    steps = [passage for passage in script.report.own if passage.section == "steps"]
    steps = [passage for passage in steps if passage.where.post == steps[0].where.post]
    refuse_many_edits(p for p in steps if p.kind == "prose" or _is_a_list(p))
    return reduce(_follow, steps, script)


def _calls(passages: list[Passage]) -> int:
    typed = (passage.text for passage in passages if passage.kind == "shell")
    return sum(bool(re.search(r"(?:terraform|tofu|tf)\S* +(?!-*v\b|-*version)", t)) for t in typed)


def transcript(script: Script) -> Script:
    """Commands that were pasted with their output, in the one section that has the most."""
    sections = ("actual", "intro", "config", "output", "versions", "context")
    pasted = {s: [p for p in script.report.own if p.section == s and not p.url] for s in sections}
    best = max(sections, key=lambda section: _calls(pasted[section]))
    if not _calls(pasted[best]):
        return script
    script = reduce(_follow, pasted[best], script)
    if not script.named("apply"):
        distinct = (next(same) for _, same in groupby(script.moves, lambda move: move.step))
        script = replace(script, moves=tuple(distinct))
    text = "tfrepro found no list of commands, and so took those that were pasted"
    return script.noting(guess("transcript", text, doubt=best in ("output", "context")))


def procedure(script: Script) -> Script:
    """A numbered list of steps under another heading, or under none."""
    passages = script.report.passages(("prose", "hcl"), "intro", "config", "actual", "context")
    items = [p for p in passages if p.kind == "prose" and re.match(r"\s*\d[.)] ", p.text)]
    # A list under Actual mostly tells what Terraform did, unless it spells out the commands.
    items = [
        p for p in items if p.section != "actual" or re.search(r"`(?:terraform|tofu) ", p.text)
    ]
    if sum(bool(_RUNS.search(item.text)) for item in items) < 2:
        return script
    items = items[:MAX_TOLD_EDITS]
    refuse_many_edits(items)
    script = reduce(read_prose, items, script)
    text = "the steps are read from the description"
    return script.noting(guess("procedure", text, items[0].where)) if script.started else script


def narrative(script: Script) -> Script:
    """Commands that are only mentioned. Their order in the text is no guide."""
    report = script.report
    prose = report.passages(
        ("prose",), "intro", "versions", "config", "actual", "title", "expected"
    )
    opening = (passage for passage in prose[:40] if not passage.where.post)
    told = reduce(partial(read_prose, narrative=True), opening, replace(script, moves=()))
    said = report.said("intro", "actual", "title").replace("tofu", "terraform")
    mentioned: dict[str, Move] = {}
    for move in told.moves:
        if isinstance(step := move.step, Command) and (
            len(step.args) > 1 or not _ONLY_NOUNS.fullmatch(move.name) or f"`{step}`" in said
        ):
            known = mentioned.get(move.name, move)
            fullest = max(known.step, step, key=lambda one: len(str(one)))
            mentioned[move.name] = Move(fullest, known.where, known.fails or move.fails)
    order = {name: rank for rank, name in enumerate(_USUAL_ORDER)}
    moves = sorted(mentioned.values(), key=lambda move: order.get(move.name, len(order)))
    if not moves:
        return script
    text = "tfrepro found no list of commands, and so guessed them from the text"
    found = replace(script, moves=(*script.moves, *moves), env=told.env)
    return found.noting(guess("narrative", text, moves[-1].where))


def _stated(script: Script, *, fails: bool) -> Script:
    fragments.refuse_many_assignments(script.report.own)
    script = listed(script)
    for source in (transcript, procedure, narrative):
        # A failure and nothing but an `init` is an `init` that fails.
        if not script.started and not (script.named("init") and fails and not script.stages_left):
            script = source(script)
    shown = ((str(m.step).partition("\n")[0][:200], m.where) for m in script.moves if m.runs)
    return script.noting(*(read("step", text, where) for text, where in shown))


def read_steps(script: Script, failure: Symptom | None, *, perpetual: bool) -> Script:
    """The stated steps, and those implied by them and by the symptom that they have to reach."""
    script = _stated(script, fails=failure is not None)
    script = console.feed_console(script, crashes=isinstance(failure, CrashSymptom))
    if script.started and needs_no_files(script.report, script.layout):
        return script
    rules: Iterable[Callable[[Script], Script] | None] = (
        implied.leave_outer_modules,
        partial(implied.climb_ladder, hangs=isinstance(failure, HangSymptom)),
        implied.fill_bare_import,
        implied.place_stages,
        partial(upgrades.add_told_upgrade, diff=not failure and not perpetual),
        None if perpetual else implied.add_hinted_edit,
        upgrades.complete_upgrade,
        implied.add_last_apply,
        outside.create_for_import,
        implied.add_first_apply,
        implied.add_prior_state if failure else None,
        partial(implied.add_failing_apply, error=failure.quote) if failure else None,
        settings.pass_listed_values,
    )
    for rule in filter(None, rules):
        script = rule(script)
    return script

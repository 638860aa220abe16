"""Reads the steps from the best source that a report offers."""

import re
from dataclasses import replace
from itertools import takewhile

from tfrepro.model.steps import Command
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.reading import Sentence
from tfrepro.readers.rules.steps import fragments, implied, outside, upgrades
from tfrepro.readers.rules.steps.commands import run_line, type_in_console
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.steps.told import read_prose
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage

_RUNS = re.compile(r"(?i)\b(?:init|plan|apply|destroy|import)\b")
_APPLY_CHANGE_RUN = re.compile(
    r"(?i)\bappl(?:y|ied)\b.{0,80}(?:,|\bthen|\band) (?:I |we )?"
    r"(?:chang|set|increas|decreas|remov|renam|add|edit|bump|updat|(?:un)?comment|delet|switch)"
    r".{0,120}(?:,|\bthen|\band) .{0,30}\b(?:plan|appl|destroy)"
)
_THEN_RUN = re.compile(
    r"(?i)\bappl(?:y|ied)\b.{0,80}\b(?:then|followed by)\b.{0,30}\b(?:terraform|tofu) [a-z]"
)
_CARRIES_ON = re.compile(r"(?i)\W*(?:(?:and |I |we )?then|next,|after(?:wards| that)|now |finally)")
_USUAL_ORDER = ("init", "fmt", "validate", "import", "plan", "apply")
_ONLY_NOUNS = (
    "state",
    "providers",
    "output",
    "show",
    "workspace",
    "get",
    "modules",
    "test",
    "graph",
    "import",
)


def _follow(script: Script, passages: list[Passage]) -> None:
    for passage in passages:
        script.reach(passage)
        if passage.kind == "shell":
            run_line(script, passage.text, passage.where)
        elif passage.kind == "console":
            type_in_console(script, passage.text, passage.where)
        elif script.started and fragments.take_pasted(script, passage):
            continue
        elif passage.kind == "output":
            if script.last_run and (errors(passage.text) or crash_in(passage.text)):
                script.last_run.fails = True
        elif (
            passage.kind == "text"
            and script.named("console")
            and looks.like_expression(passage.text)
        ):
            type_in_console(script, passage.text, passage.where)
        elif passage.section == "steps" and (passage.kind == "prose" or _is_a_list(passage)):
            read_prose(script, passage)


def _is_a_list(passage: Passage) -> bool:
    """Steps that were put in a fence, as prose."""
    return (
        passage.kind == "text"
        and not passage.name
        and "=" not in passage.text.partition("\n")[0]
        and "terraform " in passage.text
    )


def listed(script: Script) -> None:
    steps = [passage for passage in script.reading.own if passage.section == "steps"]
    _follow(script, [passage for passage in steps if passage.where.post == steps[0].where.post])


def _distinct(moves: list[Move]) -> list[Move]:
    found: list[Move] = []
    for move in moves:
        if not found or move.step != found[-1].step:
            found.append(move)
    return found


def _calls(passages: list[Passage]) -> int:
    typed = (passage.text for passage in passages if passage.kind == "shell")
    return sum(bool(re.search(r"(?:terraform|tofu|tf)\S* +(?!-*v\b|-*version)", t)) for t in typed)


def transcript(script: Script) -> None:
    """Commands that were pasted with their output, in the one section that has the most."""
    sections = ("actual", "intro", "config", "output", "versions", "context")
    pasted = {s: [p for p in script.reading.own if p.section == s and not p.url] for s in sections}
    best = max(sections, key=lambda section: _calls(pasted[section]))
    if _calls(pasted[best]):
        _follow(script, pasted[best])
        if not script.named("apply"):
            script.moves = _distinct(script.moves)
        text = "the steps are the commands that were pasted"
        script.reading.guess("transcript", text, doubt=best in ("output", "context"))


def _story(said: list[Sentence]) -> list[Sentence]:
    """The first sentence that tells of an apply, and those that carry on from it."""
    for index, sentence in enumerate(said[:200]):
        if re.search(r"(?i)\bappl(?:y|ied)\b", sentence.text):
            sequel = list(takewhile(lambda s: _CARRIES_ON.match(s.text), said[index + 1 :]))
            in_order = _APPLY_CHANGE_RUN.search(sentence.text) or _THEN_RUN.search(sentence.text)
            if in_order or any(_RUNS.search(one.text) for one in sequel):
                return [sentence, *sequel]
    return []


def procedure(script: Script) -> None:
    """A list or a sentence outside any heading that tells the steps in their order."""
    passages = script.reading.passages(("prose", "hcl"), "intro", "config", "actual", "context")
    items = [p for p in passages if p.kind == "prose" and re.match(r"\s*\d[.)] ", p.text)]
    # A list under Actual mostly tells what Terraform did, unless it spells out the commands.
    items = [
        p for p in items if p.section != "actual" or re.search(r"`(?:terraform|tofu) ", p.text)
    ]
    if sum(bool(_RUNS.search(item.text)) for item in items) < 2:
        said = script.reading.sentences("intro", "config", "actual")
        items = [replace(one.passage, text=one.text) for one in _story(said)]
    for item in items:
        read_prose(script, item)
    if script.started:
        script.reading.guess("procedure", "the steps are read from the description", items[0].where)


def narrative(script: Script) -> None:
    """Commands that are only mentioned. Their order in the text is no guide."""
    kept = list(script.moves)
    for passage in script.reading.passages(
        ("prose",), "intro", "versions", "config", "actual", "title", "expected"
    )[:40]:
        if not passage.where.post:
            read_prose(script, passage, narrative=True)
    mentioned: dict[str, Move] = {}
    for move in script.moves[len(kept) :]:
        if isinstance(step := move.step, Command) and (
            len(step.args) > 1
            or move.name not in _ONLY_NOUNS
            or f"`{step}`"
            in script.reading.said("intro", "actual", "title").replace("tofu", "terraform")
        ):
            known = mentioned.setdefault(move.name, move)
            known.fails = known.fails or move.fails
            known.step = step if len(str(step)) > len(str(known.step)) else known.step
    order = {name: rank for rank, name in enumerate(_USUAL_ORDER)}
    script.moves = kept + sorted(
        mentioned.values(), key=lambda move: order.get(move.name, len(order))
    )
    if script.started:
        script.reading.guess(
            "narrative", "the steps are the commands that the text mentions", script.moves[-1].where
        )


SOURCES = (listed, transcript, procedure, narrative)


def read_steps(script: Script, *, fails: bool, hangs: bool, perpetual: bool) -> None:
    """`fails`, `hangs` and `perpetual` say what kind of symptom the steps have to reach."""
    for source in SOURCES:
        if not script.started and not (
            script.named("init") and source is not listed and fails and not script.stages_left
        ):
            source(script)
    for move in script.moves:
        if move.runs:
            script.reading.read("step", str(move.step).partition("\n")[0][:200], move.where)
    implied.feed_console(script)
    implied.climb_ladder(script, hangs=hangs)
    implied.place_stages(script)
    upgrades.switch_with_pins(script)
    upgrades.add_told_upgrade(script, diff=not fails and not perpetual)
    if not perpetual:
        implied.add_hinted_edit(script)
    upgrades.complete_upgrade(script)
    if script.moves and script.moves[-1].turns:
        script.add(script.command("apply"))
    outside.create_for_import(script)
    implied.add_first_apply(script)
    if fails:
        implied.add_prior_state(script)

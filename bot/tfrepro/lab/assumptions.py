"""Finds the replies and the starting state that a hit needs, and whether it may rest on them."""

from dataclasses import replace

from tfrepro.emulators.choice import is_remote
from tfrepro.judge.answers import stopped_by
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.replies import Evidence
from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.lab.auditor import FurtherRuns, Run
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.replies import Assumption, Reply
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Step
from tfrepro.runner.stages import needed_providers

_NO_REFRESH = "-refresh=false"


def _shows_symptom(facts: Facts) -> bool:
    """Also where that is no hit, because a store that answered may have caused it."""
    seen = facts.runs.observation
    if facts.hits or not seen:
        return bool(facts.hits)
    return not stopped_by(seen) and Judge(facts.repro).assess(seen.replace(improvised=False)).hit


def _met(facts: Facts) -> list[Reply]:
    exchanges = facts.runs.observation.exchanges if facts.runs.observation else ()
    numbers = {exchange.reply for exchange in exchanges}
    return [reply for number, reply in enumerate(facts.repro.replies, 1) if number in numbers]


def with_needed_replies(facts: Facts, request: Request, run: Run) -> Facts:
    """Takes each reply away in turn. If the symptom stays, the series is made anew without it."""
    repro, met = facts.repro, _met(facts)
    if not (repro.replies and facts.groups):
        return facts
    repro = repro.without_notes_about("unmet-reply")
    unmet = [reply for reply in repro.replies if reply not in met]
    if not facts.hits:
        texts = (
            f"The reply to `{reply.request}` met no request that it could answer" for reply in unmet
        )
        notes = (
            Note(kind="guess", rule="reply", subject="unmet-reply", text=text, doubt=True)
            for text in texts
        )
        return replace(facts, repro=repro.noted(*notes))
    told, further = request.parsed_report, FurtherRuns(result_of(facts), request, run)
    # A maintainer may keep a reply for a request that only another release makes.
    is_vouched = not told or told.vouched
    idle = [
        reply for reply in unmet if not (is_vouched or (told and reply in told.vouched_replies))
    ]
    for reply in met:
        if _shows_symptom(further.series(_without(repro, [*idle, reply]))):
            idle.append(reply)
    if not idle:
        return replace(facts, repro=repro)
    texts = (
        f"Dropped the reply to `{reply.request}`, which the symptom does not need" for reply in idle
    )
    notes = (Note(kind="repair", rule="reply", text=text) for text in texts)
    return run(_without(repro, idle).noted(*notes), request.replace(conditions=facts.conditions))


def _without(repro: Repro, replies: list[Reply]) -> Repro:
    return repro.replace(replies=[reply for reply in repro.replies if reply not in replies])


def with_assumptions(facts: Facts, request: Request, run: Run) -> Facts:
    """Adds what the hits assume, or else the causes for which they do not count."""
    seen, repro = facts.runs.observation, facts.repro
    if not (facts.hits and seen and (repro.replies or is_remote(needed_providers(repro)))):
        return facts
    told, further = request.parsed_report, FurtherRuns(result_of(facts), request, run)
    evidence = Evidence(Hit.of(repro, seen), told)
    found = [evidence.of_reply(n) for n in range(1, len(repro.replies) + 1) if evidence.met_by(n)]
    is_chosen = request.expect is not None or bool(told and told.chosen)
    if not found and not is_chosen:
        others = {reason.code for reason in facts.runs.circumstances.caveats} - {"emulated"}
        found += evidence.made_by_the_store(
            is_reported_release=request.is_as_reported and not others
        )
    elif not (is_chosen or evidence.is_tied_to_report or _has_cause(found)):
        found += _unless_clean_without_replies(repro, further)
    for path in evidence.states():
        files = {other: text for other, text in repro.files.items() if other != path}
        if not _shows_symptom(further.series(repro.replace(files=files))):
            found.append(evidence.of_state(path))
    if found and not (is_chosen or _has_cause(found)):
        found += evidence.other_diff()
    if _has_cause(found):
        return replace(facts, causes=tuple(one.note for one in found if isinstance(one, Cause)))
    return replace(facts, assumes=tuple(one for one in found if isinstance(one, Assumption)))


def _unless_clean_without_replies(repro: Repro, further: FurtherRuns) -> list[Cause]:
    """The replies may only have let the run go on to something that the store then caused."""
    if further.probe(repro.replace(replies=())).is_clean:
        return []
    what = "a store's answers, since the run fails without our replies too"
    return [Cause("store", what, "the stack trace, the error or the plan, pasted as text")]


def _has_cause(found: list[Assumption | Cause]) -> bool:
    return any(isinstance(one, Cause) for one in found)


def granting(parsed_report: ParsedReport, facts: Facts) -> ParsedReport:
    """The report with what is assumed, so that the other rules take that as the reporter's."""
    read, repro = parsed_report.read, facts.repro
    states = {one.file: repro.files[one.file] for one in facts.assumes if one.file}
    if states:
        read = _starting_from(read.replace(files=read.files | states), repro)
    return parsed_report.replace(read=read.replace(replies=repro.replies))


def _starting_from(read: Repro, repro: Repro) -> Repro:
    """A state takes the place of the steps that made it, and of reading it from the API."""
    is_frozen = any(isinstance(s, Command) and _NO_REFRESH in s.args for s in repro.steps)
    steps: list[Step] = []
    for number, step in enumerate(read.steps, 1):
        name = step.name if isinstance(step, Command) else ""
        if name in ("apply", "import") and number < read.last_running_step:
            continue
        if isinstance(step, Command) and name in ("plan", "apply") and is_frozen:
            step = step.replace(args=(*step.args, _NO_REFRESH))
        steps.append(step)
    return read.replace(steps=steps, symptom=read.symptom.replace(step=None), also=(), expected=())

"""Candidates that assume what the report shows of the API, once plain runs have had no hit."""

from collections.abc import Iterator, Sequence

from tfrepro.emulators.choice import is_remote
from tfrepro.judge.answers import unanswered
from tfrepro.lab.candidates import Candidate, Tried, best_of
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command

_STATE = "terraform.tfstate"


def _with_replies(base: Tried, report: ParsedReport) -> Iterator[Repro]:
    repro, seen = base.facts.repro, base.facts.runs.observation
    if not (seen and seen.exchanges):
        return
    from tfrepro.readers.rules.replies.derive import derived_replies

    for origin, replies in derived_replies(repro, report, seen.exchanges):
        text = f"Made the API answer as the report's {origin} shows, since no run hit otherwise"
        note = Note(kind="guess", rule="derived-reply", text=text, doubt=True)
        yield repro.replace(replies=replies).noted(note)


def _from_a_state(base: Tried, report: ParsedReport) -> Iterator[Repro]:
    """Only where we could not make the object, since a state shows less than a reply does."""
    repro, programs = base.facts.repro, base.facts.runs.setup.at_symptom
    providers = [program.name for program in programs[1:]]
    could_apply = any(group.run_outcome.reached for group in base.facts.groups)
    is_plain = all(isinstance(step, Command) and step.directory == "." for step in repro.steps)
    if could_apply or _STATE in repro.files or not (is_plain and is_remote(providers)):
        return
    from tfrepro.readers.rules.replies.derive import is_left_after_apply
    from tfrepro.readers.rules.replies.state import starting_state

    if is_left_after_apply(repro) and (
        state := starting_state(repro, report, providers, programs[0].version)
    ):
        text = "Built a starting state from the report's plan, as its object could not be made"
        seen = base.facts.runs.observation
        for request in unanswered(seen)[-1:] if seen else ():
            text += f": `{request}` went unanswered"
        yield repro.replace(
            files=repro.files | {_STATE: state},
            steps=(Command(args=("init",)), Command(args=("plan", "-refresh=false"))),
            symptom=repro.symptom.replace(step=None),
            also=(),
            expected=(),
        ).noted(Note(kind="guess", rule="derived-state", text=text, doubt=True))


def with_assumed_answers(tried: Sequence[Tried]) -> Iterator[Candidate]:
    """Only on the reported versions: an answer that is made to fit would also hit on a fix."""
    base = best_of(tried)
    request, report = base.candidate.request, base.parsed_report
    if not report or report.vouched or not request.is_as_reported:
        return
    if base.facts.hits or base.facts.repro.replies:
        return
    request = request.replace(parsed_report=report)
    for source in (_with_replies, _from_a_state):
        for repro in source(base, report):
            screening = None if repro.intermittent else request.replace(runs=1)
            yield Candidate(repro, request, screening=screening)

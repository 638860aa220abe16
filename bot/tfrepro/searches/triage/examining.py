"""Runs one report on the reported and the newest versions, no more often than its group needs."""

from datetime import date

from tfrepro.judge.absence import absence
from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE, runs_to_rule_out
from tfrepro.judge.tally import counts_disagreement
from tfrepro.lab.lab import Lab
from tfrepro.lab.sources import with_parsed_report
from tfrepro.lab.threads import with_attachments
from tfrepro.model.history import History
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.symptoms import HangSymptom, NoCheck
from tfrepro.searches import news
from tfrepro.searches.confidence import HITS_FOR_A_RATE
from tfrepro.searches.probing import remeasured
from tfrepro.searches.reruns import on_newest, reported_then_newest
from tfrepro.searches.triage.entries import Entry, Problem, Ticket

_USUAL_RUNS = runs_to_rule_out(STEADY_RATE)


def waits(repro: Repro) -> bool:
    """Whether its runs take minutes and no processor."""
    return isinstance(repro.symptom, HangSymptom)


def _first_runs(repro: Repro, request: Request) -> Request:
    """A few hits settle that the bug is there. Runs without one go on, as the next may hit."""
    if request.runs:
        return request
    if repro.intermittent:
        # The better its rate is known, the fewer clean runs it takes to call it gone.
        return request.replace(enough_hits=2 * HITS_FOR_A_RATE)
    can_hit = counts_disagreement(repro) or not isinstance(repro.symptom, NoCheck)
    return request.replace(
        enough_hits=1 if waits(repro) else MIN_RUNS, max_runs=_USUAL_RUNS if can_hit else MIN_RUNS
    )


def _as_reported(lab: Lab, repro: Repro, request: Request) -> Result:
    first = _first_runs(repro, request)
    result = lab.investigate(repro, first)
    codes = {reason.code for reason in result.reasons}
    if codes == {"may-be-rare"} and result.runs == first.max_runs:
        # It ran as written, so a rare hit is all that stands between it and `not-reproduced`.
        result = lab.investigate(repro, first.replace(max_runs=None))
    return remeasured(lab, result, request) if result.conditions else result


def _as_newest(lab: Lab, repro: Repro, history: History, request: Request) -> Result | None:
    baseline = history.baseline
    if not baseline or any(note.causes_symptom for note in repro.notes):
        # No release can give a hit to a repro whose symptom is our own doing.
        return None
    is_flaky = baseline.verdict == Verdict.FLAKY
    # One hit settles the group, but would pass a flaky bug off as a steady one.
    full = request.replace(runs=None, enough_hits=HITS_FOR_A_RATE if is_flaky else 1)
    if is_flaky and not request.runs:
        return on_newest(lab, repro, history, full)
    few = request if request.runs else full.replace(max_runs=MIN_RUNS)
    result = on_newest(lab, repro, history, few)
    if result.hits or not baseline.hits or absence(result) not in ("clean", "crash-gone"):
        return result
    if request.runs and news.standing(news.with_newest(history, result)) != "too-few-runs":
        return result
    return on_newest(lab, repro, history, full)


def _drafted(lab: Lab, ticket: Ticket, request: Request) -> tuple[Repro, Request]:
    if ticket.thread is None:
        return ticket.repro or Repro(), request
    thread = with_attachments(ticket.thread, lab.settings)
    repro, parsed_report = with_parsed_report(thread, saved_in=ticket.saved_in)
    return repro, request.replace(parsed_report=parsed_report)


def examine(lab: Lab, ticket: Ticket, request: Request) -> Entry:
    """`request.runs` is the least for each version: a fix takes as many as it takes."""
    entry = Entry(checked=date.today(), is_corrected=ticket.is_corrected)
    try:
        repro, request = _drafted(lab, ticket, request)
        checked = reported_then_newest(lab, repro, request, first=_as_reported, then=_as_newest)
        checkout = lab.modules.checkout if checked.baseline.module else None
    except Exception as error:
        # Not even a bug of ours may let one report stop the rest.
        return entry.replace(problem=Problem.of(error))
    return entry.replace(
        baseline=checked.baseline,
        newest=checked.newest,
        problem=checked.newest_error and Problem.of(checked.newest_error),
        module_ref=(checkout and checkout.ref) or None,
    )

"""Runs one report on the reported and the newest versions, no more often than its group needs."""

from datetime import date
from functools import partial

from tfrepro.judge.absence import absence
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.judge.tally import counts_disagreement
from tfrepro.lab.lab import Lab
from tfrepro.lab.parsed_report import parse_saved_report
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
from tfrepro.searches.reruns import fix_between, on_newest, reported_then_newest
from tfrepro.searches.triage.entries import (
    USUAL_RUNS,
    Entry,
    Problem,
    Ticket,
)


def waits(repro: Repro) -> bool:
    """Whether its runs take minutes and no processor."""
    return isinstance(repro.symptom, HangSymptom)


def _first_runs(repro: Repro, request: Request) -> Request:
    """A few hits show that the bug is there, but it takes the usual runs to call it steady."""
    if request.runs:
        return request
    if repro.intermittent:
        # The better its rate is known, the fewer clean runs it takes to call it gone.
        return request.replace(enough_hits=2 * HITS_FOR_A_RATE)
    can_hit = counts_disagreement(repro) or not isinstance(repro.symptom, NoCheck)
    return request.replace(max_runs=USUAL_RUNS if can_hit else MIN_RUNS)


def _as_reported(lab: Lab, repro: Repro, request: Request) -> Result:
    first = _first_runs(repro, request)
    result = lab.investigate(repro, first)
    resolvers = {reason.resolver for reason in result.reasons}
    if resolvers == {"budget"} and result.runs == first.max_runs == USUAL_RUNS:
        # It ran as written, so a rare hit is all that stands between it and `not-reproduced`.
        first = first.replace(max_runs=None, enough_hits=MIN_RUNS)
        result = lab.investigate(repro, first)
    return remeasured(lab, result, request) if result.conditions else result


def _as_newest(lab: Lab, repro: Repro, history: History, request: Request) -> Result | None:
    baseline = history.baseline
    if not baseline or any(note.causes_symptom for note in repro.notes):
        # No release can give a hit to a repro whose symptom is our own doing.
        return None
    run = partial(on_newest, lab, repro, history)
    full = request.replace(runs=None, enough_hits=HITS_FOR_A_RATE)
    if baseline.verdict == Verdict.FLAKY and not request.runs:
        return run(full)
    # A few runs come first, since a release that fails in another way needs no more.
    few = run(request if request.runs else full.replace(max_runs=MIN_RUNS))
    looks_fixed = baseline.hits and absence(few) in ("clean", "crash-gone")
    if request.runs:
        needs_more = looks_fixed and news.standing(news.with_newest(history, few)) == "too-few-runs"
    else:
        needs_more = looks_fixed or few.verdict == Verdict.REPRODUCED
    whole = run(full) if needs_more else few
    return few if few.hits and not whole.hits else whole


def _drafted(lab: Lab, ticket: Ticket, request: Request) -> tuple[Repro, Request]:
    if ticket.thread is None:
        repro = ticket.repro or Repro()
        return repro, request.replace(parsed_report=parse_saved_report(ticket.held_to, repro))
    thread = with_attachments(ticket.thread, lab.settings)
    repro, parsed_report = with_parsed_report(thread, saved_in=ticket.saved_in)
    return repro, request.replace(parsed_report=parsed_report)


def examine(lab: Lab, ticket: Ticket, request: Request) -> Entry:
    """`request.runs` is the least for each version: a fix takes as many as it takes."""
    entry = Entry(checked=date.today(), is_corrected=ticket.is_corrected)
    try:
        repro, request = _drafted(lab, ticket, request.replace(must_tell_steady=True))
        checked = reported_then_newest(lab, repro, request, first=_as_reported, then=_as_newest)
        sought = fix_between(lab, checked)
        checkout = lab.modules.checkout if checked.baseline.module else None
    except Exception as error:
        # Not even a bug of ours may let one report stop the rest.
        return entry.replace(problem=Problem.of(error))
    return entry.replace(
        baseline=checked.baseline,
        newest=checked.newest,
        fix=sought.fix,
        is_fix_unfinished=sought.is_unfinished,
        problem=checked.newest_error and Problem.of(checked.newest_error),
        module_ref=(checkout and checkout.ref) or None,
    )

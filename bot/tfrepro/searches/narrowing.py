"""The conditions that a search takes over from provoking: at one function, or at any."""

import math
from collections.abc import Sequence

from tfrepro.judge.provoking import HITS_TO_CHOOSE, best_conditions
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.symptoms import NoCheck


def at_one_function(attempts: Sequence[Attempt]) -> Conditions | None:
    """Those that hit most often, of all that name a function and have had enough hits."""
    narrow = (one for one in attempts if one.conditions.function and one.hits >= HITS_TO_CHOOSE)
    best = max(narrow, key=lambda attempt: attempt.hits / attempt.runs, default=None)
    return best.conditions if best else None


def at_any_function(conditions: Conditions, attempts: Sequence[Attempt]) -> Conditions:
    """For other releases, where another function may decide. Copies make up for the wider aim."""
    if not conditions.function:
        return conditions
    copies = (one.conditions.copies for one in attempts if one.hits and not one.lack)
    return conditions.replace(hold=True, copies=next(filter(None, copies), None))


def without_what_lacked(conditions: Conditions, result: Result) -> Conditions:
    """One step towards plain runs, for a release on which `conditions` could not be had."""
    if any(reason.code == "not-copied" for reason in result.reasons):
        return conditions.replace(copies=None)
    return conditions.replace(hold=bool(conditions.function))


def _is_rare(lab: Lab, first: Result, request: Request) -> bool:
    """A rare bug may have had its first hit early, before anything was provoked."""
    if not (first.misses or first.repro.intermittent) or isinstance(first.repro.symptom, NoCheck):
        return False
    runs = runs_to_rule_out(STEADY_RATE)
    enough = math.ceil(runs * STEADY_RATE)
    return lab.measure(first.repro, request.replace(runs=runs, enough_hits=enough)).hits < enough


def for_cuts(lab: Lab, first: Result, request: Request) -> Conditions:
    """For a repro that has hit once, and that is to be run in many forms on the same programs.

    Copies are the last resort: a cut could leave a race that only two copies have.
    """
    best, again = best_conditions(first), request.replace(expect=None, enough_hits=None)
    if request.conditions or request.runs or not lab.settings.provoke:
        return best
    if not (best.hold or best.copies) and (best or not _is_rare(lab, first, again)):
        return best
    narrowing = again.replace(conditions=Conditions(hold=True), narrowing=True)
    return at_one_function(lab.measure(first.repro, narrowing).attempts) or best

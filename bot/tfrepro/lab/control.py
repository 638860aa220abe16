"""Runs a repro that hit on the version that the report calls good."""

from collections.abc import Callable

from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Comparison, Verdict
from tfrepro.progress import doing
from tfrepro.settings import Settings

_BUDGET_SHARE = 0.25


def control_of(
    facts: Facts, request: Request, settings: Settings, run: Callable[[Repro, Request], Facts]
) -> Comparison | None:
    """None if the report names no good version, or if that very version cannot be run."""
    good = facts.repro.good
    if not good:
        return None
    result = result_of(facts)
    if not good.providers.keys() <= result.providers.keys():
        return None
    is_steady = result.verdict == Verdict.REPRODUCED
    on_good = Request(
        pins=good,
        # Another release may not have the function at which this one was held.
        conditions=result.conditions.replace(hold=bool(result.conditions.hold)),
        runs=min(result.runs, MIN_RUNS) if is_steady else request.runs,
        rate=None if is_steady else STEADY_RATE,
        budget=(request.budget or settings.budget) * _BUDGET_SHARE,
    )
    with doing("trying the version that the report calls good"):
        control = result_of(run(facts.repro, on_good))
    stood_in = {p for p in control.programs if p.stands_in_for} - set(result.programs)
    if not control.runs or stood_in or control.programs == result.programs:
        return None
    return control.as_comparison("control")

"""Which release fixed a bug that the reported versions show and the newest do not."""

from typing import NamedTuple

from tfrepro.errors import TfreproError
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import MODULE, Fix
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.progress import doing
from tfrepro.searches import axes
from tfrepro.searches.bisect import Walk, line_along
from tfrepro.searches.probing import Prober


class Sought(NamedTuple):
    fix: Fix | None = None
    # More time, or another try, might find one.
    is_unfinished: bool = False


def _state_on(axis: str, result: Result) -> str | None:
    if axis == MODULE:
        return result.module.commit if result.module else None
    return {result.tool: result.version, **result.providers}.get(axis)


def _sought(lab: Lab, prober: Prober, changed: list[str]) -> Sought:
    for axis in changed:
        if prober.seconds_left <= 0:
            return Sought(is_unfinished=True)
        line, known = line_along(lab, prober, axis)
        # Each release is a download, so one look at the newest comes before a whole search.
        newest = line.request(line.releases[-1]).replace(enough_hits=1)
        if changed[1:] and prober.more(newest, None, MIN_RUNS).hits:
            continue
        found = Walk(prober, axis, line, known, for_a_fix=True).bisection()
        if fix := found.fix:
            return Sought(fix)
        if found.out_of_time:
            return Sought(is_unfinished=True)
    return Sought()


def find_fix(lab: Lab, baseline: Result, newest: Result) -> Sought:
    """It varies one program at a time, and has the budget of one series for them all."""
    changed = [
        axis
        for axis in axes.axes_in_turn(baseline)
        if _state_on(axis, baseline) != _state_on(axis, newest)
    ]
    prober = Prober(lab, baseline.repro, Request(budget=lab.settings.budget), baseline=baseline)
    try:
        with doing("looking for the release that fixed it"):
            return _sought(lab, prober, changed)
    except TfreproError:
        # The bug is gone all the same, and that is worth saying.
        return Sought(is_unfinished=True)

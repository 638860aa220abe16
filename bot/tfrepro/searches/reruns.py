"""Runs a repro as it was reported, and then on the newest release.

The bot's answers, its schedule, sweeps and triage all do that here.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tfrepro.errors import TfreproError
from tfrepro.judge.statistics import STEADY_RATE
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import Fix
from tfrepro.model.history import History
from tfrepro.model.modules import AS_REPORTED, NEWEST
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins
from tfrepro.runner.stages import needed_providers
from tfrepro.searches import news
from tfrepro.searches.fixes import Sought, find_fix
from tfrepro.searches.probing import audited, remeasured


class Rerun(Value):
    """Results that are yet to be added to a history."""

    baseline: Result | None = None
    newest: Result | None = None
    # Where the symptom went, between the two.
    fix: Fix | None = None

    def added_to(self, history: History) -> History:
        if self.baseline:
            history = news.with_baseline(history, self.baseline)
        return news.with_newest(history, self.newest) if self.newest else history


@dataclass(frozen=True)
class Checked:
    baseline: Result
    # On the versions that a maintainer named in place of the reported ones.
    asked: Result | None = None
    newest: Result | None = None
    # Why the newest release could not be tried. The other results hold all the same.
    newest_error: TfreproError | None = None


def fix_between(lab: Lab, checked: Checked) -> Sought:
    """Looks for the release that fixed it, if it showed as reported and is gone on the newest."""
    baseline, newest = checked.baseline, checked.newest
    if checked.asked or not (baseline.hits and newest):
        return Sought()
    history = Rerun(baseline=baseline, newest=newest).added_to(History())
    return find_fix(lab, baseline, newest) if news.standing(history) == "gone" else Sought()


def can_run(result: Result) -> bool:
    """Whether another release might get further than, or as far as, this result did."""
    return result.verdict != Verdict.NEEDS_INFO and not result.repro.unavailable


def on_newest(lab: Lab, repro: Repro, history: History, request: Request) -> Result:
    """Run the very same files on the newest release of the tool and of each provider.

    The newest of the repository's own module is its default branch.
    """
    pins = Pins.newest(needed_providers(lab.modules.newest(repro)), request.pins.tool)
    rate = news.measured_rate(history) if history.sighting else None
    if not (request.runs or lab.settings.runs) and (rate or not repro.intermittent):
        # A bug that was seen every time still gets the usual runs: a release may make it rarer.
        rate = min(rate or STEADY_RATE, STEADY_RATE)
    request = request.replace(pins=pins, rate=rate, module_ref=NEWEST)
    if history.sighting:
        # The rate to rule out was measured under these.
        request = request.replace(conditions=history.sighting.conditions)
        request = request.replace(meanings_of_hit=history.sighting.meanings)
    result = lab.measure(repro, request)
    if history.sighting:
        return result
    return audited(lab, result, request)


def as_reported(lab: Lab, repro: Repro, request: Request) -> Result:
    """Later runs are held against its counts, which must not be those that chose conditions."""
    result = lab.investigate(repro, request)
    return remeasured(lab, result, request) if result.conditions else result


def reported_then_newest(
    lab: Lab,
    repro: Repro,
    request: Request,
    *,
    history: History | None = None,
    is_elsewhere: bool = False,
    first: Callable[[Lab, Repro, Request], Result] = as_reported,
    then: Callable[[Lab, Repro, History, Request], Result | None] = on_newest,
) -> Checked:
    """With `is_elsewhere`, the request's pins depart from the report, and are run in between.

    A caller that spends its runs in another way gives its own `first` or `then`.
    """
    baseline = first(lab, repro, request.replace(pins=Pins()) if is_elsewhere else request)
    asked = _as_asked(lab, baseline, request) if is_elsewhere else None
    shown = asked or baseline
    if not can_run(shown):
        return Checked(baseline, asked)
    history = news.with_baseline(history or History(), baseline)
    try:
        return Checked(baseline, asked, then(lab, shown.repro, history, request))
    except TfreproError as error:
        return Checked(baseline, asked, newest_error=error)


def _as_asked(lab: Lab, baseline: Result, request: Request) -> Result:
    request = request.replace(conditions=baseline.conditions, meanings_of_hit=baseline.meanings)
    if baseline.runs:
        asked = lab.measure(baseline.repro, request)
        asked = asked if baseline.hits else audited(lab, asked, request)
    else:
        # The reported versions cannot be had, so nothing has been repaired yet.
        asked = as_reported(lab, baseline.repro, request)
    return asked.replace(model=asked.model or baseline.model)


def _under_best_conditions(lab: Lab, repro: Repro, request: Request) -> Result:
    """Nobody reads a rerun's plain rate, and a higher rate takes fewer runs to rule out."""
    return remeasured(lab, lab.investigate(repro, request), request)


def rerun(lab: Lab, repro: Repro, history: History, report: ParsedReport | None = None) -> Rerun:
    """Check a saved repro, first on its own versions if it is new, edited or needs repairs."""
    if history.baseline and history.baseline.digest == news.digest(repro):
        return Rerun(newest=on_newest(lab, repro, history, Request(parsed_report=report)))
    request = Request(module_ref=AS_REPORTED, parsed_report=report)
    checked = reported_then_newest(
        lab, repro, request, history=history, first=_under_best_conditions
    )
    if checked.newest_error:
        raise checked.newest_error
    return Rerun(baseline=checked.baseline, newest=checked.newest)

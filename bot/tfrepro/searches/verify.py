"""Whether a local build, or a state of the module, is free of a bug that another one has."""

import math
from functools import partial

from tfrepro.errors import BadInput
from tfrepro.judge.statistics import CONFIDENCE
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import Probe, Verification
from tfrepro.model.modules import AS_REPORTED
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.searches.confidence import (
    HITS_FOR_A_RATE,
    MAX_RUNS_A_BUILD,
    Sample,
    clean_runs_needed,
    slip_chance,
)
from tfrepro.searches.probing import Prober, as_a_fix, probe_of, sample_of

# The runs aim this low, and `fixed` takes no less than the usual confidence.
_DOUBT = 0.01


def _measure(prober: Prober, base: Request) -> Sample:
    """Go on with the reported version until its rate can be leant on."""
    probe, before = prober.measured, 0
    while (
        probe.hits < HITS_FOR_A_RATE
        and before < sample_of(probe).runs < MAX_RUNS_A_BUILD
        and prober.seconds_left > 0
    ):
        before = sample_of(probe).runs
        request = base.replace(enough_hits=HITS_FOR_A_RATE - probe.hits)
        probe = prober.more(request, probe, MAX_RUNS_A_BUILD - before)
    return sample_of(probe)


def _try_build(prober: Prober, build: Request, needed: int) -> Probe:
    probe = prober.more(build, None, needed)
    while not probe.hits and 0 < probe.misses < needed and prober.seconds_left > 0:
        probe = prober.more(build, probe, needed - probe.misses)
    return probe


def _compared(prober: Prober, base: Request, build: Request) -> tuple[Sample, Probe]:
    measured = _measure(prober, base)
    needed = clean_runs_needed(measured, _DOUBT)
    return measured, _try_build(prober, build.replace(enough_hits=HITS_FOR_A_RATE), needed)


def verify(lab: Lab, repro: Repro, request: Request, base: Request | None = None) -> Verification:
    """The request names the build, and `base` one that has to fail in place of the reported one.

    The request's `runs` is for each side, and its budget for both.
    """
    is_local = bool(request.binary or request.provider_binaries)
    if not (is_local or request.module_ref):
        raise BadInput("name what to check, with --binary, --provider-binary or --module")
    if base and base.module_ref and not request.module_ref:
        # Or the build would be credited with what differs between two states of the module.
        request = request.replace(module_ref=base.module_ref)
    base = base or Request(module_ref=AS_REPORTED if request.module_ref else None)
    prober = Prober(lab, repro, request.replace(**base.build), narrow=True)
    baseline = prober.baseline
    if not baseline.hits:
        return Verification(outcome="no-baseline", seconds=prober.seconds, baseline=baseline)
    if not (is_local or baseline.module):
        raise BadInput("the repro does not use the repository's module, so no ref can fix it")
    if baseline.module:
        # Further runs are of the state that showed it, which may not be the first that was tried.
        base = base.replace(module_ref=baseline.module.commit)

    build = Request(**request.build)
    if request.runs:
        measured = sample_of(prober.measured)
        probe = probe_of(prober.run(build.replace(runs=request.runs)), Pins())
    else:
        measured, probe = prober.searched(partial(_compared, prober, base, build))
    probe = as_a_fix(probe, baseline.repro)
    found = Verification(
        outcome="unsure",
        build=probe,
        conditions=prober.conditions,
        seconds=prober.seconds,
        baseline=baseline,
    )
    if baseline.module and (checkout := lab.modules.checkout) and request.module_ref:
        found = found.replace(module=checkout.revision(request.module_ref, baseline.module.ref))
    if probe.hits:
        return found.replace(outcome="not-fixed")
    if not probe.misses:
        return found
    confidence = math.floor(1000 * (1 - slip_chance(measured, probe.misses))) / 1000
    gone = "fixed" if probe.state == "clean" or probe.crash_gone else "other-error"
    return found.replace(
        outcome=gone if confidence >= CONFIDENCE else "unsure", confidence=confidence
    )

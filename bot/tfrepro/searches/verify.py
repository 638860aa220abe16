"""Whether a local build is free of a bug that the reported version has."""

import math

from tfrepro.errors import BadInput
from tfrepro.judge.statistics import CONFIDENCE
from tfrepro.model.findings import Probe, Verification
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.reproduce.lab import Lab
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


def _measure(prober: Prober) -> Sample:
    """Go on with the reported version until its rate can be leant on."""
    probe, before = probe_of(prober.baseline, Pins()), 0
    while (
        probe.hits < HITS_FOR_A_RATE
        and before < sample_of(probe).runs < MAX_RUNS_A_BUILD
        and prober.seconds_left > 0
    ):
        before = sample_of(probe).runs
        request = Request(enough_hits=HITS_FOR_A_RATE - probe.hits)
        probe = prober.more(request, probe, MAX_RUNS_A_BUILD - before)
    return sample_of(probe)


def _try_build(prober: Prober, build: Request, needed: int) -> Probe:
    probe = prober.more(build, None, needed)
    while not probe.hits and 0 < probe.misses < needed and prober.seconds_left > 0:
        probe = prober.more(build, probe, needed - probe.misses)
    return probe


def verify(lab: Lab, repro: Repro, request: Request) -> Verification:
    """The request names the build. Its `runs` is for each side, and its budget for both."""
    if not request.binary and not request.provider_binaries:
        raise BadInput("name the build to check, with --binary or --provider-binary")
    prober = Prober(lab, repro, request.replace(binary=None, provider_binaries={}))
    baseline = prober.baseline
    if not baseline.hits:
        return Verification(outcome="no-baseline", seconds=prober.seconds, baseline=baseline)

    build = Request(binary=request.binary, provider_binaries=request.provider_binaries)
    if request.runs:
        measured = sample_of(probe_of(baseline, Pins()))
        probe = probe_of(prober.run(build.replace(runs=request.runs)), Pins())
    else:
        measured = _measure(prober)
        needed = clean_runs_needed(measured, _DOUBT)
        probe = _try_build(prober, build.replace(enough_hits=HITS_FOR_A_RATE), needed)
    probe = as_a_fix(probe, baseline.repro)
    found = Verification(outcome="unsure", build=probe, seconds=prober.seconds, baseline=baseline)
    if probe.hits:
        return found.replace(outcome="not-fixed")
    if not probe.misses:
        return found
    confidence = math.floor(1000 * (1 - slip_chance(measured, probe.misses))) / 1000
    gone = "fixed" if probe.state == "clean" or probe.crash_gone else "other-error"
    return found.replace(
        outcome=gone if confidence >= CONFIDENCE else "unsure", confidence=confidence
    )

"""Says how a series of runs differs from what the report describes. The judge weighs that."""

from collections.abc import Sequence

from tfrepro.emulators.choice import has_empty_backend, is_unserved
from tfrepro.emulators.declaration import Emulator
from tfrepro.judge.facts import Circumstances
from tfrepro.judge.statistics import INTERMITTENT_RATE, MIN_RUNS, STEADY_RATE, runs_to_rule_out
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Reason
from tfrepro.runner.stages import Staging
from tfrepro.sandbox.cores import own_cores


def usual_runs(repro: Repro, request: Request) -> int:
    """As many agreeing runs as rule out the rate that was measured, or that the report implies."""
    usual_rate = INTERMITTENT_RATE if repro.intermittent else STEADY_RATE
    return runs_to_rule_out(request.rate or usual_rate)


def thorough_runs(request: Request) -> int:
    """Where no rate was measured, clean runs go on until even a rare bug is ruled out."""
    return runs_to_rule_out(request.rate or INTERMITTENT_RATE)


def _caveats(staging: Staging, emulators: Sequence[Emulator]) -> tuple[Reason, ...]:
    imitations = [emulator.program for emulator in emulators if not emulator.is_real]
    programs = [*staging.programs, *(emulator.program for emulator in emulators)]
    unstated = [*staging.unstated, *(one.program for one in emulators if one.is_unstated)]
    return (
        *(Reason(code="emulated", subject=f"{p.name} {p.version}") for p in imitations),
        *(
            Reason(code="stand-in", subject=f"{p.name} {p.version} stood in for {p.stands_in_for}")
            for p in programs
            if p.stands_in_for
        ),
        *(Reason(code="unstated-version", subject=f"{p.name} {p.version}") for p in unstated),
    )


def _hindrances(request: Request, sandbox_cores: int) -> tuple[Reason, ...]:
    reasons = []
    # An engine's sandboxes may or may not share our own limits.
    if min(sandbox_cores, own_cores()) == 1:
        reasons.append(Reason(code="one-core"))
    # Untuned runs are the very ones that the reporter made.
    if request.conditions.replace(untuned=False):
        reasons.append(Reason(code="other-conditions", subject=str(request.conditions)))
    return tuple(reasons)


def circumstances_of(
    repro: Repro,
    request: Request,
    staging: Staging,
    emulators: Sequence[Emulator],
    sandbox_cores: int,
) -> Circumstances:
    has_rate = request.rate or repro.intermittent
    is_strangers = request.parsed_report and not request.parsed_report.vouched
    providers = [program.name for program in staging.at_symptom.programs[1:]]
    imitations = [emulator for emulator in emulators if not emulator.is_real]
    return Circumstances(
        enough_runs=usual_runs(repro, request) if has_rate else MIN_RUNS,
        runs_to_deny=thorough_runs(request) if is_strangers else 0,
        caveats=_caveats(staging, emulators),
        hindrances=_hindrances(request, sandbox_cores),
        unserved=is_unserved(repro, providers),
        logs_requests=bool(imitations) and all(emulator.site for emulator in imitations),
        backend_is_empty=has_empty_backend(repro, emulators),
    )

"""Finds the replay that shows the user's symptom in the sandbox, or says why none does."""

from collections.abc import Iterable

from tfrepro.capture.gathering import Gathered
from tfrepro.capture.replays import replays
from tfrepro.capture.symptom import failure_in
from tfrepro.errors import TfreproError
from tfrepro.judge.causes import tells_of_absence
from tfrepro.lab.lab import Lab
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.symptoms import Check, ErrorSymptom, NoCheck
from tfrepro.progress import doing


class NotCaptured(TfreproError):
    """The symptom was lost on the way, or the user keeps back what it needs."""

    exit_status = 1

    def __init__(self, why: str) -> None:
        super().__init__(f"{why}\nNothing was written.")


def ending_of(result: Result) -> str:
    """For the user's eyes only, as it may quote their project."""
    if not result.outcomes:
        return "; ".join(reason.subject or reason.code for reason in result.reasons)
    outcome = result.outcomes[0]
    if not outcome.exit_status:
        return f"{result.reached} of {result.runs} runs got to the end, and none showed it"
    return f"{outcome.label}\n{outcome.sample}"


def _lost(results: Iterable[Result]) -> NotCaptured:
    endings = dict.fromkeys(ending_of(result).replace("\n", "\n    ") for result in results)
    return NotCaptured(
        "the symptom does not show in the sandbox, which has no credentials and no network. "
        "The replays ended so:\n" + "\n".join(f"  - {ending}" for ending in endings)
    )


def _last_run(lab: Lab, repro: Repro, builds: Request) -> tuple[Result, Observation | None]:
    seen: list[Observation] = []
    with lab.watcher.overheard(lambda observation, _: seen.append(observation)):
        return lab.measure(repro, builds.replace(runs=1)), seen[-1] if seen else None


@doing("replaying the apply in the sandbox")
def failure_of_apply(lab: Lab, gathered: Gathered) -> Check:
    """The user's own apply is never run, so its symptom has to be found here."""
    results = []
    for repro in replays(gathered, NoCheck()):
        result, seen = _last_run(lab, repro, gathered.builds_for(repro))
        results.append(result)
        record = seen.step(len(repro.steps)) if seen and not seen.gaps else None
        failure = failure_in(record.output) if record and record.failed else None
        # No emulator has the user's objects.
        is_ours = isinstance(failure, ErrorSymptom) and bool(seen and seen.exchanges)
        if failure and not (is_ours and record and tells_of_absence(record.output)):
            return failure
    raise _lost(results)


@doing("confirming the symptom in the sandbox")
def confirmed(lab: Lab, gathered: Gathered, symptom: Check, seconds: float) -> Result:
    """A result with a hit. One run of each replay comes first, since most bugs are steady."""
    results: list[Result] = []
    for repro in replays(gathered, symptom):
        results.append(lab.investigate(repro, gathered.builds_for(repro).replace(runs=1)))
        if results[-1].hits:
            return results[-1]
    ended_well = (r for r in results if r.reached and not any(o.exit_status for o in r.outcomes))
    if clean := next(ended_well, None):
        flaky = clean.repro.replace(intermittent=True)
        request = gathered.builds_for(flaky).replace(budget=seconds, enough_hits=1)
        result = lab.investigate(flaky, request)
        if result.hits:
            return result
        results[results.index(clean)] = result
    raise _lost(results)

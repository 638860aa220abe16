"""Which conditions are worth a try, which get the next run, and what the runs then say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.judge.statistics import chance_of_so_few
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.result import Reason, Result
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.model.symptoms import HangSymptom

# Plain runs come first: this many if all are clean, and otherwise enough to tell a rare bug.
OPENING_RUNS = 10
# While nothing hits, and from the first hit on, to find the function.
MAX_PROVOKED_RUNS, MAX_NARROWING_RUNS = 150, 100
HITS_TO_CHOOSE = 8
# Other conditions replace plain runs that hit only if luck would do as well less often than this.
_LUCK = 0.05
THREADS = 16
# Each number of copies costs a control of its own.
_COPIES = 12
# These only shake the scheduler, which holds do better. They are tried where there can be none.
IN_PLACE_OF_HOLDS = {
    Conditions(gomaxprocs=THREADS, log=True): 0.6,
    Conditions(gogc=5): 0.4,
    Conditions(stall="providers"): 0.2,
    Conditions(gomaxprocs=THREADS, stall="terraform"): 0.1,
    Conditions(gomaxprocs=THREADS, load=True): 0.1,
}
# Each with the hits that it is credited with before any run, and so its share of the time.
CANDIDATES = {
    Conditions(hold=True): 1.0,
    Conditions(copies=_COPIES, hold=True): 1.0,
    Conditions(copies=_COPIES): 0.6,
    Conditions(stall="emulators"): 0.4,
    Conditions(untuned=True): 0.2,
    Conditions(gomaxprocs=THREADS, parallelism=64): 0.1,
    Conditions(parallelism=1): 0.1,
    **IN_PLACE_OF_HOLDS,
}
# What programs and their libraries print, or are told, when they wait only so long.
_TIME_OUT = re.compile(r"(?i:(?<![a-z_])time(?:d?[ -]|d)?outs?\b|deadline)|Timeout")


def _commands(repro: Repro) -> str:
    running = (step for step in repro.steps if isinstance(step, Command | Shell | Outside))
    return "\n".join(f"{step} {step.env}" for step in running)


def _waits(repro: Repro) -> bool:
    """Whether the symptom is, or the steps have, a limit on time."""
    checks = (repro.symptom, *repro.also)
    hangs = any(isinstance(check, HangSymptom) for check in checks)
    looked_for = "".join(check.model_dump_json(exclude={"quote"}) for check in checks)
    return hangs or bool(_TIME_OUT.search(f"{looked_for} {_commands(repro)}"))


def candidates(repro: Repro, *, providers: bool, emulators: bool) -> dict[Conditions, float]:
    """None of them undoes a setting that the reporter made."""
    commands = _commands(repro)
    timed = _waits(repro) or any(
        step.signal or step.during for step in repro.steps if isinstance(step, Command | Shell)
    )

    def suits(conditions: Conditions) -> bool:
        settings = [*conditions.variables, *["-parallelism"] * bool(conditions.parallelism)]
        return (
            not any(name in commands for name in settings)
            and not (timed and conditions.may_delay)
            and (providers or conditions.stall != "providers")
            and (emulators or conditions.stall != "emulators")
        )

    return {conditions: credit for conditions, credit in CANDIDATES.items() if suits(conditions)}


def without_our_delay(run_outcome: RunOutcome, repro: Repro, conditions: Conditions) -> RunOutcome:
    """A hang or a time-out in a run that we slowed down says nothing."""
    if not conditions.may_delay or run_outcome.kind == "clean" or run_outcome.has(Trait.VOID):
        return run_outcome
    if not (_TIME_OUT.search(run_outcome.sample) or (run_outcome.hit and _waits(repro))):
        return run_outcome
    return replace(run_outcome, hit=False, reason=Reason(code="our-delay", subject=str(conditions)))


def next_to_try(attempts: Sequence[Attempt], credits: Mapping[Conditions, float]) -> Conditions:
    """Time is shared out in proportion to hits and credit."""
    return min(attempts, key=lambda a: a.seconds / (a.hits + credits[a.conditions])).conditions


def _yield(attempt: Attempt) -> float:
    """Hits in a second. One lucky hit in a few runs must not beat several in many."""
    return max(attempt.hits - 0.5, 0) / max(attempt.seconds, 1e-6)


def best_attempt(attempts: Sequence[Attempt]) -> Attempt | None:
    """The conditions that show it sooner than the plain runs, which come first, if any do."""
    if len(attempts) < 2:
        return None
    plain, best = attempts[0], max(attempts[1:], key=_yield)
    luck = chance_of_so_few(plain.hits, plain.runs, best.hits, best.runs)
    return best if _yield(best) > _yield(plain) and (not plain.hits or luck < _LUCK) else None


def best_conditions(result: Result) -> Conditions:
    best = best_attempt(result.attempts)
    return best.conditions if best else result.conditions

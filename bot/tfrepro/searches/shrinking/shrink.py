"""The smallest repro that can be found within a budget, and its hit rate."""

import time
from collections.abc import Callable
from contextlib import suppress

from tfrepro.errors import Failure
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import Guard, Shrinkage, Size
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Outcome, Result, Verdict
from tfrepro.model.symptoms import NoCheck
from tfrepro.progress import doing
from tfrepro.runner.stages import needed_providers
from tfrepro.searches.narrowing import for_cuts
from tfrepro.searches.probing import BUDGETS
from tfrepro.searches.shrinking.checks import Checker
from tfrepro.searches.shrinking.cut_policy import CutPolicy
from tfrepro.searches.shrinking.cuts import without_backups
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint
from tfrepro.searches.shrinking.inventory import inventory_of
from tfrepro.searches.shrinking.layout import formatted, uncommented
from tfrepro.searches.shrinking.passes import OutOfTime, Shrinker

# Of the budget, for each of the first hit, the original's rate and the final rate.
_MEASURING_SHARE = 0.15
# If the smallest fails its last runs: how many kept repros to go back, at each try.
_RETREATS = (0, 1, 3, 7)
_MANY_BLOCKS = 100


def _telling_outcome(result: Result) -> Outcome:
    """Where runs merely disagree, it is the one that fails which has to stay."""
    failing = (o for o in result.outcomes if o.signature)
    return (isinstance(result.repro.symptom, NoCheck) and next(failing, None)) or result.outcomes[0]


def _settled(result: Result, request: Request, step: int) -> Repro:
    """With the step and the versions written in, so that no cut can change them."""
    repro = result.repro
    released = {n: v for n, v in result.providers.items() if n not in request.provider_binaries}
    versions = repro.versions.replace(providers=repro.versions.providers | released)
    if not request.binary:
        versions = versions.replace(tool=result.tool, version=result.version)
    text = "Shrunk, on the versions that were run. Other notes describe the repro as it was"
    notes = [note for note in repro.notes if note.kind != "read" or note.doubt or note.invented]
    return repro.replace(
        versions=versions, symptom=repro.symptom.replace(step=step), variants=(), notes=notes
    ).noted(Note(kind="repair", rule="shrunk", text=text))


def _finished(repro: Repro, flaky: bool) -> Repro:
    needed = needed_providers(repro)
    providers = {name: v for name, v in repro.versions.providers.items() if name in needed}
    return repro.replace(
        versions=repro.versions.replace(providers=providers),
        intermittent=repro.intermittent or flaky,
    )


def _is_small(repro: Repro) -> bool:
    return len(inventory_of(repro).texts) < _MANY_BLOCKS


def _policy(checker: Checker, fingerprint: FailureFingerprint, *, seeks_control: bool) -> CutPolicy:
    fault, is_steady = fingerprint.fault, checker.standard.is_steady
    guard: Guard = "evident"
    if not (fault and fault.is_evident):
        # Printed values change their form between releases, so for those a clean control proves
        # little.
        if seeks_control and is_steady and (fault or fingerprint.change):
            checker.find_control()
        guard = "control" if checker.control else "error" if fault else "subject"
    return CutPolicy(guard, fingerprint, whole_lines=not is_steady)


class _Job:
    def __init__(self, lab: Lab, request: Request, on_smaller: Callable[[Repro], None]) -> None:
        self._on_smaller = on_smaller
        self._lab = lab
        self._request = request
        self._began = time.monotonic()
        budget = request.budget or lab.settings.budget * BUDGETS
        self._share = min(lab.settings.budget, budget * _MEASURING_SHARE)
        self._last_cut = self._began + budget - self._share

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 2)

    def shrinkage(self, repro: Repro) -> Shrinkage:
        request = self._request.replace(budget=self._share)
        hits: list[Observation] = []
        with self._lab.watcher.overheard(lambda run, hit: hits.append(run) if hit else None):
            first = self._lab.investigate(repro, request.replace(enough_hits=1))
        if not first.hits:
            return Shrinkage(baseline=first)
        request = request.replace(conditions=for_cuts(self._lab, first, request))
        outcome = _telling_outcome(first)
        original = without_backups(_settled(first, request, outcome.step))
        # Many runs of a large project would cost more than all the cuts, so its slice is measured.
        may_be_steady = first.hits == first.runs and not (repro.intermittent or request.conditions)
        is_hasty = may_be_steady and not _is_small(original)
        checker = Checker(self._lab, request, outcome)
        if is_hasty and hits:
            checker.start_from_one_hit(original, first, hits[0])
        if not checker.fingerprint or not checker.standard.original.hits:
            is_hasty = False
            checker.start_from(original, request)
        if not checker.fingerprint or not checker.standard.original.hits:
            return Shrinkage(baseline=first)
        # The second series is the better count, but only the first knows what stood in for what.
        baseline = checker.baseline.replace(
            reported=first.reported,
            reasons=tuple(dict.fromkeys((*first.reasons, *checker.baseline.reasons))),
            repro=first.repro,
        )

        policy = _policy(checker, checker.fingerprint, seeks_control=not is_hasty)
        shrinker = Shrinker(original, policy, lambda smaller: self._keeps(checker, smaller))
        shrinker.slice()
        if is_hasty:
            shrinker.halve(until=_is_small)
            checker.start_from(shrinker.best, request)
            if not checker.standard.original.hits:
                return self.shrinkage(repro.replace(intermittent=True))
            shrinker.policy = _policy(checker, checker.fingerprint, seeks_control=True)
        finished = shrinker.shrink()
        result, cuts = self._confirmed(checker, shrinker.history)
        return Shrinkage(
            baseline=baseline,
            result=result,
            guard=shrinker.policy.guard,
            control=checker.control,
            tried=shrinker.tried,
            runs=first.runs + checker.runs,
            out_of_time=not finished,
            cuts=cuts,
            retreated=cuts < len(shrinker.history) - 1,
        )

    def _keeps(self, checker: Checker, repro: Repro) -> bool:
        pace = max(checker.baseline.seconds, 0.01) / checker.baseline.runs

        def affordable_runs() -> int:
            if (left := self._last_cut - time.monotonic()) <= 0:
                raise OutOfTime
            return 1 + int(left / pace)

        affordable_runs()
        # A cut may take away a bound. If the fault is ours, the last runs meet it too.
        with suppress(Failure), doing(f"trying a cut that leaves {Size.of(repro).lines:,} lines"):
            if checker.keeps(repro, affordable_runs):
                self._on_smaller(_finished(repro, not checker.standard.is_steady))
                return True
        return False

    def _confirmed(self, checker: Checker, history: list[Repro]) -> tuple[Result, int]:
        """The smallest that holds up in fresh runs, and the number of cuts that led to it."""
        flaky = checker.baseline.verdict == Verdict.FLAKY or bool(checker.baseline.conditions)
        for back in (back for back in _RETREATS if back < len(history)):
            plain = _finished(history[-1 - back], flaky)
            neat = formatted(self._lab, uncommented(plain), self._request)
            # The symptom may lie in the very layout.
            for repro in (neat, plain) if neat != plain and not back else (neat,):
                if result := checker.measured(repro, self._request.runs, self._share / (1 + back)):
                    return result, len(history) - 1 - back
        measured = checker.baseline.repro.files
        return checker.baseline, next((n for n, r in enumerate(history) if r.files == measured), 0)


def shrink(
    lab: Lab, repro: Repro, request: Request, on_smaller: Callable[[Repro], None] | None = None
) -> Shrinkage:
    """`request.runs` is for the rates before and after, and `request.budget` for all of it.

    `on_smaller` is given each repro that is kept, so that an interrupted caller has the smallest.
    """
    job = _Job(lab, request, on_smaller or (lambda _: None))
    return job.shrinkage(repro).replace(seconds=job.seconds)

"""What many runs say together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfrepro.judge.causes import is_api_reply
from tfrepro.judge.sighting import VOID
from tfrepro.judge.statistics import interval
from tfrepro.judge.tally import Group
from tfrepro.model.repro import Repro
from tfrepro.model.result import Outcome, Reason, ReasonCode, Result, Verdict
from tfrepro.model.symptoms import NoCheck

_MAX_OUTCOMES = 8
_FAILED: frozenset[ReasonCode] = frozenset({"other-error", "setup-failed"})


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """How the runs differed from what the report describes."""

    # Clean runs that it takes to say `not-reproduced`.
    enough_runs: int
    # Stand-in and unstated versions, and emulators that only imitate.
    caveats: tuple[Reason, ...] = ()


def unrun(repro: Repro) -> Result:
    """The result for a repro that lacks something, or needs what cannot be had."""
    reasons = [Reason(code="missing", subject=text) for text in repro.missing]
    reasons += [Reason(code="unavailable", subject=text) for text in repro.unavailable]
    return Result(
        verdict=Verdict.NEEDS_INFO if repro.missing else Verdict.UNSUPPORTED,
        tool=repro.versions.tool,
        reported=repro.versions,
        reasons=tuple(reasons),
        repro=repro,
    )


def counts_disagreement(repro: Repro) -> bool:
    return isinstance(repro.symptom, NoCheck) and (repro.intermittent or not repro.symptom.quote)


def with_hits_marked(repro: Repro, groups: Sequence[Group]) -> list[Group]:
    """Where disagreement is the symptom, every outcome but the commonest is a hit."""
    valid = [group for group in groups if group.sighting.kind not in VOID]
    rarer = valid[1:] if counts_disagreement(repro) else []
    return [
        Group(replace(g.sighting, hit=True, reached=True), g.count) if g in rarer else g
        for g in groups
    ]


def _without_hits(
    repro: Repro, groups: Sequence[Group], conditions: Conditions
) -> tuple[Verdict, list[Reason]]:
    reasons = [group.sighting.reason for group in groups if group.sighting.reason]
    codes = {reason.code for reason in reasons}
    clean = sum(group.count for group in groups if group.sighting.kind == "clean")
    asked = [Reason(code="missing", subject=note.asks) for note in repro.notes if note.asks]
    if asked or (not clean and "missing" in codes):
        return Verdict.NEEDS_INFO, asked or reasons
    if not clean and codes & {"needs-network", "emulator-gap"}:
        return Verdict.UNSUPPORTED, reasons

    doubts = [Reason(code="doubt", subject=note.text) for note in repro.notes if note.doubt]
    if isinstance(repro.symptom, NoCheck):
        doubts.insert(0, Reason(code="no-check", subject=repro.symptom.quote[:300]))
    said = [*reasons, *doubts, *conditions.caveats]
    if codes:
        caveats = {caveat.code for caveat in conditions.caveats}
        # The other failure has to be the report's own, and the symptom something that it is not.
        maybe_ours = (
            isinstance(repro.symptom, NoCheck)
            or any(note.doubt and note.kind != "read" for note in repro.notes)
            or not caveats.isdisjoint({"stand-in", "unstated-version"})
            or ("emulated" in caveats and any(is_api_reply(g.sighting.sample) for g in groups))
        )
        differs = codes <= _FAILED and not maybe_ours
        return Verdict.DIFFERENT_FAILURE if differs else Verdict.INCONCLUSIVE, said
    if clean < conditions.enough_runs:
        said.append(Reason(code="too-few-runs", subject=str(conditions.enough_runs)))
    return Verdict.INCONCLUSIVE if said else Verdict.NOT_REPRODUCED, said


def _outcome(group: Group) -> Outcome:
    seen = group.sighting
    return Outcome(
        hit=seen.hit,
        count=group.count,
        label=seen.label,
        step=seen.step,
        exit_status=seen.exit_status,
        sample=seen.sample,
        signature=seen.signature,
    )


def conclude(repro: Repro, groups: Sequence[Group], conditions: Conditions) -> Result:
    """The verdict and its counts. The caller adds what was run, and where."""
    groups = with_hits_marked(repro, groups)
    hits = sum(group.count for group in groups if group.sighting.hit)
    if hits:
        # A run that told us nothing must not turn a steady bug into a flaky one.
        void = [group for group in groups if group.sighting.kind in VOID]
        groups = [group for group in groups if group not in void]
        verdict = Verdict.REPRODUCED if all(g.sighting.hit for g in groups) else Verdict.FLAKY
        reasons = [Reason(code="runs-disagree")] if isinstance(repro.symptom, NoCheck) else []
        if void:
            reasons.append(Reason(code="void-runs", subject=str(sum(g.count for g in void))))
        reasons += [caveat for caveat in conditions.caveats if caveat.code == "stand-in"]
    else:
        verdict, reasons = _without_hits(repro, groups, conditions)
    runs = sum(group.count for group in groups)
    reached = [group for group in groups if group.sighting.reached]
    checked = counts_disagreement(repro) or not isinstance(repro.symptom, NoCheck)
    telling = [g for g in reached if checked and g.sighting.kind in ("clean", "other-error")]
    ranked = sorted(groups, key=lambda group: not group.sighting.hit)
    return Result(
        verdict=verdict,
        runs=runs,
        reached=sum(group.count for group in reached),
        hits=hits,
        misses=sum(group.count for group in telling),
        interval=interval(hits, runs),
        tool=repro.versions.tool,
        reported=repro.versions,
        reasons=tuple(dict.fromkeys(reasons)),
        outcomes=tuple(map(_outcome, ranked[:_MAX_OUTCOMES])),
        repro=repro,
    )


def is_clear_of_symptom(result: Result) -> bool:
    """Whether enough runs got to the symptom's step and all passed, for comparing builds.

    Guesses and stand-ins do not matter here, since they are the same for every build.
    """
    unsure = {"too-few-runs", "other-error"}
    clean = result.runs > 0 and result.misses == result.runs and not result.hits
    return clean and not any(reason.code in unsure for reason in result.reasons)

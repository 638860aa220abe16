"""What many runs say together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfrepro.judge.causes import is_api_reply, lacks_server, tells_of_absence
from tfrepro.judge.run_outcome import VOID, RunOutcome
from tfrepro.judge.statistics import interval
from tfrepro.judge.tally import Group
from tfrepro.model.repro import Note, Repro
from tfrepro.model.result import Outcome, Reason, ReasonCode, Result, Verdict
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import NoCheck
from tfrepro.output.text import one_line

_MAX_OUTCOMES = 8
_FAILED: frozenset[ReasonCode] = frozenset({"other-error", "setup-failed"})
_TELLING = ("clean", "other-error", "neither-outcome")


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """How the runs differed from what the report describes."""

    # Clean runs that it takes to say `not-reproduced`.
    enough_runs: int
    # Stand-in and unstated versions, and emulators that only imitate.
    caveats: tuple[Reason, ...] = ()
    # A provider needed a server, and nothing stood in for it.
    unserved: bool = False
    # A backend or a real server was set up by us, and lacks what the reporter's holds.
    furnished: bool = False
    # The verdict on a report takes this many, so that it does not hang on how that is worded.
    runs_to_deny: int = 0
    # What may keep a race from showing at all.
    hindrances: tuple[Reason, ...] = ()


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


def _quoted_names(run_outcome: RunOutcome) -> set[str]:
    """What an error blames, whichever instance it struck."""
    error = run_outcome.match.error if run_outcome.match else None
    message = re.sub(r'\["[^"]*"\]', "", error.message) if error else ""
    return set(re.findall(r'"([^"]*)"', message))


def _is_reworded(other: RunOutcome, hit: RunOutcome) -> bool:
    """Whether a run failed as a hit did, only in other words."""
    if not other.failure or (other.step, other.failure) != (hit.step, hit.failure):
        return False
    if other.failure != "error":
        return True
    return other.kind == "similar-error" and _quoted_names(other) == _quoted_names(hit)


def with_hits_marked(repro: Repro, groups: Sequence[Group]) -> list[Group]:
    """One failure in two wordings is a hit in both. Where disagreement is the symptom, so is
    every outcome but the commonest."""
    valid = [group for group in groups if group.run_outcome.kind not in VOID]
    hits = [group.run_outcome for group in valid if group.run_outcome.hit]
    more = [g for g in valid if any(_is_reworded(g.run_outcome, hit) for hit in hits)]
    if counts_disagreement(repro) and not any(note.causes_symptom for note in repro.notes):
        more = valid[1:]
    return [
        Group(replace(g.run_outcome, hit=True, reached=True), g.count) if g in more else g
        for g in groups
    ]


def uncounted(result: Result) -> Result:
    """With none of its hits, plain or provoked."""
    outcomes = tuple(outcome.replace(hit=False) for outcome in result.outcomes)
    return result.replace(
        verdict=Verdict.INCONCLUSIVE, hits=0, interval=None, outcomes=outcomes, attempts=()
    )


def disowned(result: Result, causes: Sequence[Note]) -> Result:
    """A result whose hits turned out to be our own doing."""
    return uncounted(result).replace(
        misses=0, reasons=_owning_up(causes), repro=result.repro.noted(*causes)
    )


def _owning_up(causes: Sequence[Note]) -> list[Reason]:
    reasons = [Reason(code="our-doing", subject=note.text) for note in causes]
    reasons += [Reason(code="missing", subject=note.asks) for note in causes if note.asks]
    return list(dict.fromkeys(reasons))


def _lacked_server(run_outcome: RunOutcome, circumstances: Circumstances) -> bool:
    error = run_outcome.match.error if run_outcome.match else None
    if not circumstances.unserved or not error:
        return False
    # An error at one argument is about the configuration. Any other may be the provider's call.
    return lacks_server(error) or not re.match(r"\s*[\w-]+\s*=", error.snippet)


def _may_be_the_servers(run_outcome: RunOutcome, circumstances: Circumstances) -> bool:
    emulated = any(caveat.code == "emulated" for caveat in circumstances.caveats)
    if circumstances.furnished and tells_of_absence(one_line(run_outcome.sample)):
        return True
    return _lacked_server(run_outcome, circumstances) or (
        emulated and is_api_reply(run_outcome.sample)
    )


def _failed_to_connect(repro: Repro, groups: Sequence[Group]) -> bool:
    """Whether a run failed where a backend is set up or a server's own client runs."""
    steps = (
        repro.steps[group.run_outcome.step - 1] for group in groups if group.run_outcome.failure
    )
    return any(not isinstance(step, Command) or step.name == "init" for step in steps)


def _crash_became_error(groups: Sequence[Group], circumstances: Circumstances) -> list[Reason]:
    """Said only if it accounts for every run that tells something and was not clean."""
    failed = [g for g in groups if g.run_outcome.kind != "clean" and g.run_outcome.kind not in VOID]
    if not failed or not all(
        g.run_outcome.replaces_crash and not _may_be_the_servers(g.run_outcome, circumstances)
        for g in failed
    ):
        return []
    match = failed[0].run_outcome.match
    said = f"{match.error.summary}: {match.error.detail}" if match and match.error else ""
    reasons = [Reason(code="crash-became-error", subject=one_line(said).strip(": ")[:500])]
    if sum(g.count for g in groups if g.run_outcome.kind in _TELLING) < circumstances.enough_runs:
        reasons.append(Reason(code="too-few-runs", subject=str(circumstances.enough_runs)))
    return [*reasons, *circumstances.hindrances]


def _without_hits(
    repro: Repro, groups: Sequence[Group], circumstances: Circumstances
) -> tuple[Verdict, list[Reason]]:
    reasons = [group.run_outcome.reason for group in groups if group.run_outcome.reason]
    codes = {reason.code for reason in reasons}
    clean = sum(group.count for group in groups if group.run_outcome.kind == "clean")
    if "our-doing" in codes:
        return Verdict.INCONCLUSIVE, _owning_up([n for n in repro.notes if n.causes_symptom])
    asked = [Reason(code="missing", subject=note.asks) for note in repro.notes if note.asks]
    if asked or (not clean and "missing" in codes):
        return Verdict.NEEDS_INFO, asked or reasons
    if not clean and codes & {"needs-network", "emulator-gap"}:
        return Verdict.UNSUPPORTED, reasons

    # Steps of our choosing have done their work once they have shown the expected outcome.
    settled = ("ladder",) if repro.expected and not codes else ()
    notes = [note for note in repro.notes if note.doubt and note.rule not in settled]
    doubts = [Reason(code="doubt", subject=note.text) for note in notes]
    if isinstance(repro.symptom, NoCheck):
        doubts.insert(0, Reason(code="no-check", subject=repro.symptom.quote[:300]))
    said = [*reasons, *doubts, *circumstances.caveats]
    if codes:
        caveats = {caveat.code for caveat in circumstances.caveats}
        # The other failure has to be the report's own, and the symptom something that it is not.
        maybe_ours = (
            isinstance(repro.symptom, NoCheck)
            or any(note.kind != "read" for note in notes)
            or not caveats.isdisjoint({"stand-in", "unstated-version"})
            or any(_may_be_the_servers(group.run_outcome, circumstances) for group in groups)
            or (circumstances.furnished and _failed_to_connect(repro, groups))
        )
        differs = codes <= _FAILED and not maybe_ours
        return Verdict.DIFFERENT_FAILURE if differs else Verdict.INCONCLUSIVE, said
    if isinstance(repro.symptom, NoCheck) and not counts_disagreement(repro):
        # No number of runs would settle it.
        return Verdict.INCONCLUSIVE, said
    said += circumstances.hindrances
    if clean < circumstances.enough_runs:
        said.append(Reason(code="too-few-runs", subject=str(circumstances.enough_runs)))
    elif clean < circumstances.runs_to_deny:
        said.append(Reason(code="may-be-rare", subject=str(circumstances.runs_to_deny)))
    return Verdict.INCONCLUSIVE if said else Verdict.NOT_REPRODUCED, said


def _outcome(group: Group) -> Outcome:
    seen = group.run_outcome
    return Outcome(
        hit=seen.hit,
        count=group.count,
        label=seen.label,
        step=seen.step,
        exit_status=seen.exit_status,
        sample=seen.sample,
        signature=seen.signature,
        failed_check="" if seen.hit else seen.failed_check,
    )


def conclude(repro: Repro, groups: Sequence[Group], circumstances: Circumstances) -> Result:
    """The verdict and its counts. The caller adds what was run, and where."""
    groups = with_hits_marked(repro, groups)
    hits = sum(group.count for group in groups if group.run_outcome.hit)
    if hits:
        # A run that told us nothing must not turn a steady bug into a flaky one.
        void = [group for group in groups if group.run_outcome.kind in VOID]
        groups = [group for group in groups if group not in void]
        verdict = Verdict.REPRODUCED if all(g.run_outcome.hit for g in groups) else Verdict.FLAKY
        reasons = [Reason(code="runs-disagree")] if isinstance(repro.symptom, NoCheck) else []
        if void:
            reasons.append(Reason(code="void-runs", subject=str(sum(g.count for g in void))))
        reasons += [caveat for caveat in circumstances.caveats if caveat.code == "stand-in"]
    else:
        verdict, reasons = _without_hits(repro, groups, circumstances)
        reasons += _crash_became_error(groups, circumstances)
    runs = sum(group.count for group in groups)
    reached = [group for group in groups if group.run_outcome.reached]
    checked = counts_disagreement(repro) or not isinstance(repro.symptom, NoCheck)
    telling = [g for g in reached if checked and g.run_outcome.kind in _TELLING]
    ranked = sorted(groups, key=lambda group: not group.run_outcome.hit)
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

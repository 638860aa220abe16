"""Decides whether a rerun on the newest release is news."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from tfrepro.judge.absence import absence
from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE, interval, runs_to_rule_out
from tfrepro.lab.stand_ins import may_need_secrets
from tfrepro.model.history import MAX_CHECKS, MAX_COUNT, Check, History, Obstacle
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result, Verdict

News = Literal["gone", "back"]
Standing = Literal["gone", "too-few-runs"] | Obstacle


def digest(repro: Repro) -> str:
    """Equal for repros that run alike, whatever their notes and titles."""
    # Without defaults, so that a field which a later tfrepro adds changes no stored digest.
    parts = {"files", "binaries", "steps", "symptom", "also", "expected", "versions", "module"}
    parts.add("replies")
    kinds = "".join(check.kind for check in repro.checks)
    runnable = kinds + repro.model_dump_json(include=parts, exclude_defaults=True)
    return hashlib.sha256(runnable.encode()).hexdigest()[:16]


def _cautious_rate(checks: list[Check]) -> float:
    """A hit rate that the bug is unlikely to be below."""
    hits, misses = sum(check.hits for check in checks), sum(check.misses for check in checks)
    rate = interval(hits, hits + misses)[0]
    # A flaky bug that only tuned runs have measured may never hit in the untuned half of a series.
    is_tuned_alone = misses and not all(check.untuned for check in checks)
    return rate / 2 if is_tuned_alone else rate


def _kept(history: History) -> list[Check]:
    kept = [check for check in (history.baseline, *history.checks) if check]
    if history.sighting and history.sighting not in kept:
        kept.append(history.sighting)
    return kept


def _runs_alike(check: Check, other: Check) -> bool:
    return (check.setup, check.conditions) == (other.setup, other.conditions)


def measured_rate(history: History) -> float:
    """The rate that clean runs must rule out: the lowest on any release that showed the symptom."""
    kept = _kept(history)
    seen = [[c for c in kept if _runs_alike(c, check)] for check in kept if check.hits]
    return max(min(map(_cautious_rate, seen), default=STEADY_RATE), 1 / MAX_COUNT)


def clean_runs_needed(history: History) -> int:
    return max(runs_to_rule_out(measured_rate(history)), MIN_RUNS)


def _is_steady(history: History) -> bool:
    return history.sighting is not None and history.sighting.verdict == Verdict.REPRODUCED


def _clean_runs(checks: Sequence[Check], history: History) -> int:
    """A check whose runs were all tuned does not speak against a flaky bug."""
    alike = (check for check in checks if _runs_alike(check, checks[-1]) and not check.obstacle)
    return sum(check.misses for check in alike if check.untuned or _is_steady(history))


def clean_runs_made(history: History) -> int:
    """On the last check's setup. They add up, as one budget may be too short for a rare bug."""
    return _clean_runs(history.checks, history)


def _check(result: Result) -> Check:
    hit = next((outcome for outcome in result.outcomes if outcome.hit), None)
    signature = hit.signature if hit else ""
    errors = (reason.subject for reason in result.reasons if reason.code == "crash-became-error")
    return Check(
        time=datetime.now(UTC).replace(microsecond=0),
        presence="present" if result.hits and result.verdict.shows_symptom else "unclear",
        module=result.module,
        conditions=result.conditions,
        digest=digest(result.repro),
        signature=signature and hashlib.sha256(signature.encode()).hexdigest()[:16],
        label=hit.label[:200] if hit else "",
        new_error=next(errors, "")[:500],
        misses=result.misses if result.hits or absence(result) else 0,
        untuned=result.untuned,
        meanings=result.meanings,
        **result.model_dump(
            include={"verdict", "runs", "reached", "hits", "tool", "version", "providers"}
        ),
    )


def _obstacle(check: Check, result: Result, history: History) -> Obstacle | None:
    # `latest` is an older release when the newest fails to download, or its source is down.
    if any(check.is_behind(earlier) for earlier in history.checks):
        return "older-release"
    if check.hits or not check.misses:
        return None
    if any(earlier.hits and earlier.setup == check.setup for earlier in _kept(history)):
        return "same-release"
    was_seen_with_others = history.sighting and history.sighting.digest != check.digest
    if was_seen_with_others and may_need_secrets(result.repro):
        return "stand-ins"
    if not _is_steady(history) and any(reason.code == "one-core" for reason in result.reasons):
        return "one-core"
    # A release that rejects the configuration may never get as far as the bug.
    found = absence(result)
    is_free = found == "clean" or (found == "crash-gone" and history.sighting)
    return None if is_free else "other-error"


def with_baseline(history: History, result: Result) -> History:
    """Add a result on the reported versions."""
    check = _check(result)
    return history.replace(
        baseline=check, sighting=check if check.presence == "present" else history.sighting
    )


def with_newest(history: History, result: Result) -> History:
    """Add a result on the newest release."""
    check = _check(result)
    if obstacle := _obstacle(check, result, history):
        check = check.replace(presence="unclear", obstacle=obstacle)
    elif check.misses and not check.hits:
        enough = _clean_runs((*history.checks, check), history) >= clean_runs_needed(history)
        check = check.replace(presence="absent" if enough else "unclear")
    return history.replace(
        checks=(*history.checks, check)[-MAX_CHECKS:],
        sighting=check if check.presence == "present" else history.sighting,
        presence=history.presence if check.presence == "unclear" else check.presence,
    )


def standing(history: History) -> Standing | None:
    """What the last check means for a symptom that was seen before, and that it did not show."""
    check, sighting = history.newest, history.sighting
    if not check or not sighting or check.hits or not check.misses:
        return None
    if check.presence != "absent":
        return check.obstacle or "too-few-runs"
    # A bug in a prerelease or in the other tool may never have been in this release.
    return None if check.tool != sighting.tool or check.is_behind(sighting) else "gone"


def news_between(before: History, after: History) -> News | None:
    """A first result on a newest release is no news: there is nothing to compare it with."""
    if before.presence == "present" and standing(after) == "gone":
        return "gone"
    never_seen = before.sighting is None and any(check.misses for check in before.checks)
    if after.presence == "present" and (before.presence == "absent" or never_seen):
        return "back"
    return None

"""Decides whether a rerun on the newest release is news."""

import hashlib
from datetime import UTC, datetime
from typing import Literal

from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE, interval, runs_to_rule_out
from tfrepro.model.history import MAX_CHECKS, MAX_COUNT, Check, History, Presence
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result, Verdict

News = Literal["gone", "back"]


def digest(repro: Repro) -> str:
    """Equal for repros that run alike, whatever their notes and titles."""
    runnable = repro.model_dump_json(include={"files", "steps", "symptom", "versions"})
    return hashlib.sha256(runnable.encode()).hexdigest()[:16]


def _cautious_rate(check: Check) -> float:
    """A hit rate that the bug is unlikely to be below."""
    if not check.misses:
        # As if the next run had missed. Three hits of three then take three clean runs.
        return check.hits / (check.hits + 1)
    return interval(check.hits, check.hits + check.misses)[0]


def measured_rate(history: History) -> float:
    """The rate that clean runs must rule out before the symptom is called absent."""
    seen = [check for check in (history.baseline, history.sighting) if check and check.hits]
    return max(min(map(_cautious_rate, seen), default=STEADY_RATE), 1 / MAX_COUNT)


def clean_runs_needed(history: History) -> int:
    return max(runs_to_rule_out(measured_rate(history)), MIN_RUNS)


def _presence(result: Result, history: History) -> Presence:
    if result.hits:
        return "present" if result.verdict in (Verdict.REPRODUCED, Verdict.FLAKY) else "unclear"
    return "absent" if result.misses >= clean_runs_needed(history) else "unclear"


def _check(result: Result, history: History) -> Check:
    hit = next((outcome for outcome in result.outcomes if outcome.hit), None)
    signature = hit.signature if hit else ""
    return Check(
        time=datetime.now(UTC).replace(microsecond=0),
        presence=_presence(result, history),
        signature=signature and hashlib.sha256(signature.encode()).hexdigest()[:16],
        label=hit.label[:200] if hit else "",
        **result.model_dump(
            include={"verdict", "runs", "reached", "hits", "misses", "tool", "version", "providers"}
        ),
    )


def with_baseline(history: History, result: Result) -> History:
    """Add a result on the reported versions."""
    check = _check(result, history)
    return history.replace(
        baseline=check,
        digest=digest(result.repro),
        sighting=check if check.presence == "present" else history.sighting,
    )


def with_newest(history: History, result: Result) -> History:
    """Add a result on the newest release."""
    check = _check(result, history)
    return history.replace(
        checks=(*history.checks, check)[-MAX_CHECKS:],
        sighting=check if check.presence == "present" else history.sighting,
        presence=history.presence if check.presence == "unclear" else check.presence,
    )


def news_between(before: History, after: History) -> News | None:
    """A first result on a newest release is no news: there is nothing to compare it with."""
    if after.presence == "absent" and before.presence == "present":
        return "gone"
    never_seen = before.sighting is None and any(check.misses for check in before.checks)
    if after.presence == "present" and (before.presence == "absent" or never_seen):
        return "back"
    return None

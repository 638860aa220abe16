"""Writes facts out as a `Result`: the table's verdict, with the counts that go with it."""

from tfrepro.judge.answers import only_logged_in, unanswered
from tfrepro.judge.crash_site import crash_site
from tfrepro.judge.difference import meanings_of_hit
from tfrepro.judge.facts import Facts, Setup
from tfrepro.judge.statistics import interval
from tfrepro.judge.tally import Group, counts_disagreement
from tfrepro.judge.verdict import decide
from tfrepro.model.repro import Repro
from tfrepro.model.result import Outcome, Result
from tfrepro.model.symptoms import NoCheck

_MAX_OUTCOMES = 8
_MAX_UNANSWERED = 20


def _outcome(group: Group, setup: Setup, *, hits_count: bool) -> Outcome:
    seen = group.run_outcome
    site = crash_site(seen, setup)
    return Outcome(
        hit=seen.hit and hits_count,
        count=group.count,
        label=seen.label,
        step=seen.step,
        exit_status=seen.exit_status,
        sample=site.trace if site else seen.sample,
        signature=seen.signature,
        failed_check="" if seen.hit else seen.failed_check,
        kept=group.kept,
    )


def _misses(facts: Facts) -> int:
    """No run speaks against a symptom that nothing checks for, or that is our own doing."""
    has_check = counts_disagreement(facts.repro) or not isinstance(facts.repro.symptom, NoCheck)
    if facts.causes or not has_check:
        return 0
    return sum(g.count for g in facts.groups if g.run_outcome.reached and g.run_outcome.is_miss)


def _unanswered(facts: Facts) -> list[str]:
    requests = unanswered(facts.runs.observation) if facts.runs.observation else []
    return list(dict.fromkeys(map(str, requests)))[:_MAX_UNANSWERED]


def result_of(facts: Facts) -> Result:
    verdict, reasons, row = decide(facts)
    repro, setup = facts.repro, facts.runs.setup
    hits = facts.hits if verdict.shows_symptom else 0
    are_rejected = hits != facts.hits
    runs = sum(group.count for group in facts.groups)
    # Provoked runs have no plain rate to state.
    has_rate = runs and not (are_rejected or facts.provoked_by)
    hits_first = sorted(facts.groups, key=lambda group: not group.run_outcome.hit)
    seen = facts.runs.observation
    cli = setup.at_symptom[0] if setup.at_symptom else None
    site = crash_site(hits_first[0].run_outcome, setup) if hits_first else None
    return Result(
        verdict=verdict,
        reasons=reasons,
        decided_by=row,
        runs=runs,
        reached=sum(group.count for group in facts.groups if group.run_outcome.reached),
        hits=hits,
        misses=_misses(facts),
        untuned=0 if facts.provoked_by else facts.runs.untuned,
        interval=interval(hits, runs) if has_rate else None,
        conditions=facts.conditions,
        attempts=() if are_rejected else facts.runs.attempts,
        frame=site.frame if site else None,
        outcomes=[
            _outcome(group, setup, hits_count=not are_rejected)
            for group in hits_first[:_MAX_OUTCOMES]
        ],
        meanings=meanings_of_hit(repro, seen, facts.version) if hits and seen else (),
        comparisons=[facts.control] if facts.control else [],
        assumes=facts.assumes if hits else (),
        unanswered=_unanswered(facts),
        asked_no_api=bool(facts.runs.circumstances.logs_requests and seen and only_logged_in(seen)),
        tool=cli.name if cli else repro.versions.tool,
        version=cli.version if cli else None,
        providers={provider.name: provider.version for provider in setup.at_symptom[1:]},
        module=facts.module,
        programs=setup.programs,
        emulators=setup.emulators,
        sandbox=setup.sandbox,
        platform=setup.platform,
        reported=repro.versions,
        # The notes keep any later run of this repro from counting the same hit.
        repro=repro.noted(*facts.causes),
    )


def unrun(repro: Repro) -> Result:
    """The result for a repro that lacks something, or needs what cannot be had."""
    return result_of(Facts(repro=repro))

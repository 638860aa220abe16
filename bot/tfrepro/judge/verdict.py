"""Turns facts into a verdict. No other code sets or changes one.

`TABLE`, at the end of this file, is read from top to bottom, and the first row that fits gives the
verdict and its reasons. A new row has to keep these invariants:

- The verdict follows from `Facts` alone. Whoever learns more, as the evidence check and the
  control do, adds a fact and asks again.
- A hit that rests on a part of ours is no hit, so that row stands above the rows that count hits.
- `reproduced` and `flaky` are given exactly when a hit counts.
- `different-failure` and `not-reproduced` speak against the report. They are given only when
  nothing of ours could account for what happened. Otherwise the result is `inconclusive`.
- Only `not-reproduced` has no condition of its own. It is what remains when no row above objects.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from tfrepro.judge.difference import only_printing_differs
from tfrepro.judge.facts import Facts
from tfrepro.judge.servers import failed_to_connect, may_be_the_servers
from tfrepro.judge.tally import counts_disagreement
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Note
from tfrepro.model.result import Reason, Verdict
from tfrepro.model.symptoms import NoCheck
from tfrepro.output.text import one_line

# The caveats that are worth saying beside a hit.
_ABOUT_HITS = ("stand-in", "not-copied", "not-held")


class Decision(NamedTuple):
    verdict: Verdict
    reasons: tuple[Reason, ...]
    row: str


class Row(NamedTuple):
    # A result gives this as `decided_by`.
    name: str
    verdict: Verdict
    fits: Callable[[Facts], object]
    why: Callable[[Facts], list[Reason]]


def decide(facts: Facts) -> Decision:
    row = next(row for row in TABLE if row.fits(facts))
    reasons = [*row.why(facts), *_error_in_place_of_crash(facts)]
    return Decision(row.verdict, tuple(dict.fromkeys(reasons)), row.name)


def _requests_in(notes: Iterable[Note]) -> list[Reason]:
    return [Reason(code="missing", subject=note.asks) for note in notes if note.asks]


def _model_has_a_question(facts: Facts) -> bool:
    return bool(facts.question)


def _models_question(facts: Facts) -> list[Reason]:
    """It takes the place of what we would have asked for."""
    others = [r for r in decide(replace(facts, question="")).reasons if r.code != "missing"]
    return [Reason(code="missing", subject=facts.question), *others]


def _too_little_to_run(facts: Facts) -> bool:
    return not facts.groups and bool(facts.repro.missing) and not facts.unavailable


def _nothing_could_run(facts: Facts) -> bool:
    return not facts.groups


def _why_nothing_ran(facts: Facts) -> list[Reason]:
    if facts.unavailable:
        return [Reason(code="unavailable", subject=facts.unavailable)]
    return [
        *(Reason(code="missing", subject=text) for text in facts.repro.missing),
        *(Reason(code="unavailable", subject=text) for text in facts.repro.unavailable),
    ]


def _symptom_is_our_doing(facts: Facts) -> bool:
    """The evidence check found that now, or found it earlier and left a note in the repro."""
    was_found_earlier = any(reason.code == "our-doing" for reason in facts.run_reasons)
    return bool(facts.causes) or (was_found_earlier and not facts.hits)


def _what_it_rests_on(facts: Facts) -> list[Reason]:
    causes = facts.causes or [note for note in facts.repro.notes if note.causes_symptom]
    return [*(Reason(code="our-doing", subject=n.text) for n in causes), *_requests_in(causes)]


def _guess_hits_on_good_version(facts: Facts) -> bool:
    """What a good version shows too, in a repro that we had to guess at, is likely our doing."""
    return facts.control_hit and any(n.doubt and n.kind != "read" for n in facts.repro.notes)


def _every_plain_run_hit(facts: Facts) -> bool:
    return not facts.provoked_by and all(group.run_outcome.hit for group in facts.groups)


def _some_run_hit(facts: Facts) -> bool:
    return facts.hits > 0


def _remarks_on_hits(facts: Facts) -> list[Reason]:
    reasons = [Reason(code="control-hit")] if facts.control_hit else []
    if isinstance(facts.repro.symptom, NoCheck):
        reasons.append(Reason(code="runs-disagree"))
    if facts.void_runs:
        reasons.append(Reason(code="void-runs", subject=str(facts.void_runs)))
    return reasons + [c for c in facts.runs.circumstances.caveats if c.code in _ABOUT_HITS]


def _same_in_other_words(facts: Facts) -> list[Reason]:
    seen = facts.runs.observation
    is_same = seen and only_printing_differs(
        facts.repro, seen, facts.version, facts.meanings_of_hit
    )
    return [Reason(code="only-reworded")] if is_same else []


def _what_the_report_lacks(facts: Facts) -> list[Reason]:
    """What a stub stood for, or else the part whose absence kept every run from ending well."""
    lacks_a_part = any(reason.code == "missing" for reason in facts.run_reasons)
    is_stopped = lacks_a_part and not facts.clean_runs
    return _requests_in(facts.repro.notes) or (facts.run_reasons if is_stopped else [])


def _what_we_failed_to_read(facts: Facts) -> list[Reason]:
    """What seems to be lacking may be in there."""
    is_lacking = _too_little_to_run(facts) or _what_the_report_lacks(facts)
    unread = facts.repro.notes_about("unread-files") if is_lacking and not facts.hits else []
    return [Reason(code="unread", subject=note.text) for note in unread]


def _what_the_sandbox_lacks(facts: Facts) -> list[Reason]:
    is_lacking = any(reason.has(Trait.WE_LACK) for reason in facts.run_reasons)
    return facts.run_reasons if is_lacking and not facts.clean_runs else []


def _doubtful_notes(facts: Facts) -> list[Note]:
    # Steps of our choosing have done their work once they have shown the expected outcome.
    went_as_expected = facts.repro.expected and not facts.run_reasons
    doubtful = (note for note in facts.repro.notes if note.doubt)
    return [note for note in doubtful if not (went_as_expected and note.subject == "usual-steps")]


def _fails_by_itself(facts: Facts) -> bool:
    """Whether the runs failed in another way, and nothing of ours could have caused that."""
    circumstances = facts.runs.circumstances
    may_be_ours = (
        bool(_doubtful_notes(facts))
        or any(caveat.has(Trait.OTHER_VERSION) for caveat in circumstances.caveats)
        or any(may_be_the_servers(group.run_outcome, circumstances) for group in facts.groups)
        or failed_to_connect(facts)
    )
    return (
        bool(facts.run_reasons)
        and all(reason.has(Trait.OTHER_FAILURE) for reason in facts.run_reasons)
        # With nothing to check for, this failure may be the very one that was reported.
        and not isinstance(facts.repro.symptom, NoCheck)
        and not may_be_ours
    )


def _objections(facts: Facts) -> list[Reason]:
    """Every reason not to say `not-reproduced`. A new one belongs in this list."""
    symptom, reasons = facts.repro.symptom, facts.run_reasons
    if isinstance(symptom, NoCheck):
        reasons.append(Reason(code="no-check", subject=symptom.quote[:300]))
    reasons += [Reason(code="doubt", subject=note.text) for note in _doubtful_notes(facts)]
    reasons += facts.runs.circumstances.caveats
    can_hit = not isinstance(symptom, NoCheck) or counts_disagreement(facts.repro)
    more_runs_would_help = can_hit and not facts.run_reasons
    return reasons + _shortfalls(facts) if more_runs_would_help else reasons


def _shortfalls(facts: Facts) -> list[Reason]:
    """Why a rare bug may have slipped through these clean runs."""
    circumstances = facts.runs.circumstances
    reasons = list(circumstances.hindrances)
    if facts.clean_runs < circumstances.enough_runs:
        reasons.append(Reason(code="too-few-runs", subject=str(circumstances.enough_runs)))
    elif facts.clean_runs < circumstances.runs_to_deny:
        reasons.append(Reason(code="may-be-rare", subject=str(circumstances.runs_to_deny)))
    return reasons


def _error_in_place_of_crash(facts: Facts) -> list[Reason]:
    """This changes no verdict. It is said if it accounts for every run that failed and counts."""
    circumstances = facts.runs.circumstances
    outcomes = (group.run_outcome for group in facts.groups)
    failed = [one for one in outcomes if one.kind != "clean" and not one.has(Trait.VOID)]
    if not failed or not all(
        one.replaces_crash and not may_be_the_servers(one, circumstances) for one in failed
    ):
        return []
    error = failed[0].match.error if failed[0].match else None
    said = f"{error.summary}: {error.detail}" if error else ""
    reasons = [Reason(code="crash-became-error", subject=one_line(said).strip(": ")[:500])]
    if sum(g.count for g in facts.groups if g.run_outcome.is_miss) < circumstances.enough_runs:
        reasons.append(Reason(code="too-few-runs", subject=str(circumstances.enough_runs)))
    return [*reasons, *circumstances.hindrances]


TABLE = (
    # The lab passes a question on only where the result would otherwise say nothing.
    Row("model-asks", Verdict.NEEDS_INFO, _model_has_a_question, _models_question),
    Row("unread", Verdict.INCONCLUSIVE, _what_we_failed_to_read, _what_we_failed_to_read),
    # Nothing ran.
    Row("too-little", Verdict.NEEDS_INFO, _too_little_to_run, _why_nothing_ran),
    Row("nothing-ran", Verdict.UNSUPPORTED, _nothing_could_run, _why_nothing_ran),
    # The symptom showed, and does not count.
    Row("our-doing", Verdict.INCONCLUSIVE, _symptom_is_our_doing, _what_it_rests_on),
    Row("control-hit", Verdict.INCONCLUSIVE, _guess_hits_on_good_version, _remarks_on_hits),
    # The symptom showed, and counts.
    Row("all-hit", Verdict.REPRODUCED, _every_plain_run_hit, _remarks_on_hits),
    Row("some-hit", Verdict.FLAKY, _some_run_hit, _remarks_on_hits),
    # The symptom did not show.
    Row("reworded", Verdict.INCONCLUSIVE, _same_in_other_words, _same_in_other_words),
    Row("report-lacks", Verdict.NEEDS_INFO, _what_the_report_lacks, _what_the_report_lacks),
    Row("we-lack", Verdict.UNSUPPORTED, _what_the_sandbox_lacks, _what_the_sandbox_lacks),
    Row("other-failure", Verdict.DIFFERENT_FAILURE, _fails_by_itself, _objections),
    Row("objections", Verdict.INCONCLUSIVE, _objections, _objections),
    Row("all-clean", Verdict.NOT_REPRODUCED, fits=lambda facts: True, why=lambda facts: []),
)

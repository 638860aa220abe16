"""Which conditions get the next provoked run, and when no more runs are wanted."""

from collections.abc import Mapping

from tfrepro.judge.provoking import (
    HITS_TO_CHOOSE,
    IN_PLACE_OF_HOLDS,
    MAX_NARROWING_RUNS,
    MAX_PROVOKED_RUNS,
    next_to_try,
)
from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.judge.suspects import Suspects
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.observation import Holding
from tfrepro.model.reasons import Trait

# A suspect has the next runs, without copies first: fewer conditions serve more releases.
_SUSPECTS_CREDIT, _WITH_COPIES = 8, 0.25
# Of this many hits under copies, one counts towards their own share of the time.
_KEPT = 2
# A function that hits less often may only be harmless, where holds at others hide the race.
_DECISIVE_RATE = 0.6


def _is_decisive(attempt: Attempt) -> bool:
    return bool(attempt.conditions.function) and attempt.hits >= _DECISIVE_RATE * attempt.runs


class Campaign:
    """Time goes to conditions in proportion to their hits, until one has enough of them.

    Holds go on beyond that for a while, since they get better as their suspects get fewer. Once
    one function leads, holding it alone is among the conditions. It is for one thread at a time.
    """

    def __init__(
        self, credits: Mapping[Conditions, float], suspects: Suspects, enough_hits: int | None
    ) -> None:
        self._credits = dict(credits)
        self._suspects = suspects
        self._enough_hits = min(enough_hits or HITS_TO_CHOOSE, HITS_TO_CHOOSE)
        self._attempts = {conditions: Attempt(conditions=conditions) for conditions in credits}
        has_holds = any(conditions.hold for conditions in credits)
        self._waiting = set(IN_PLACE_OF_HOLDS) if has_holds else set()
        self._closed: set[Conditions] = set()
        self._runs_left = MAX_PROVOKED_RUNS

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for attempt in self._attempts.values() if attempt.runs or attempt.lack]

    @property
    def runs_left(self) -> int:
        return self._runs_left if self._open() else 0

    def _open(self) -> list[Attempt]:
        leader = self._suspects.leader
        attempts = [
            attempt
            for conditions, attempt in self._attempts.items()
            if conditions not in self._closed | self._waiting
            and conditions.function in (None, leader)
            and not (conditions.hold and self._suspects.has_none)
        ]
        done = [attempt for attempt in attempts if attempt.hits >= self._enough_hits]
        if not done:
            return attempts
        # Whoever asks for few hits wants them soon, and no more than that.
        if self._enough_hits < HITS_TO_CHOOSE or any(map(_is_decisive, done)):
            return []
        return [
            attempt
            for attempt in attempts
            if attempt.conditions.hold is True or (attempt.conditions.hold and attempt not in done)
        ]

    def _as_credited(self, attempts: list[Attempt]) -> list[Attempt]:
        """Holds without copies get the credit for most of the hits of those with them.

        Copies hit often whatever is held, so each of their hits says little of the function.
        """
        if not any(one.conditions.hold is True and not one.conditions.copies for one in attempts):
            return attempts
        lent = sum(one.hits for one in self._attempts.values() if one.conditions.copies)

        def hits(attempt: Attempt) -> int:
            conditions = attempt.conditions
            if conditions.function or not (conditions.hold or conditions.copies):
                return attempt.hits
            return attempt.hits // _KEPT if conditions.copies else attempt.hits + lent

        return [attempt.replace(hits=hits(attempt)) for attempt in attempts]

    def begin(self, seconds: float) -> Conditions | None:
        """The run is charged `seconds` in advance, or every worker would take the same one."""
        if self.runs_left <= 0:
            return None
        self._runs_left -= 1
        conditions = next_to_try(self._as_credited(self._open()), self._credits)
        attempt = self._attempts[conditions]
        self._attempts[conditions] = attempt.replace(seconds=attempt.seconds + seconds)
        return conditions

    def count(
        self, conditions: Conditions, ending: RunOutcome, holding: Holding | None, seconds: float
    ) -> None:
        """`seconds` are those beyond what was charged."""
        if ending.hit and not any(attempt.hits for attempt in self._attempts.values()):
            self._runs_left = max(self._runs_left, MAX_NARROWING_RUNS)
        attempt, is_void = self._attempts[conditions], ending.has(Trait.VOID)
        lack = ending.reason.subject if ending.reason and ending.has(Trait.UNPROVOKED) else ""
        self._attempts[conditions] = attempt.replace(
            runs=attempt.runs + (not is_void),
            hits=attempt.hits + ending.hit,
            seconds=round(max(attempt.seconds + seconds, 0), 3),
            lack=attempt.lack or lack,
        )
        # What ends at a limit would do so again, and may take minutes to.
        if is_void and ending.kind != "lost-output":
            self._closed.add(conditions)
            if conditions == Conditions(hold=True):
                self._waiting.clear()
        elif holding and not is_void:
            self._suspects.count(holding, ending.hit, copied=bool(conditions.copies))
            self._add_leader()

    def _add_leader(self) -> None:
        if not (leader := self._suspects.leader):
            return
        for wide in [c for c in self._attempts if c.hold is True and c not in self._closed]:
            narrow = wide.replace(hold=leader)
            self._attempts.setdefault(narrow, Attempt(conditions=narrow))
            self._credits[narrow] = _SUSPECTS_CREDIT * (_WITH_COPIES if wide.copies else 1)

"""What our answer remembers beside its record, and also where the record cannot be stored."""

from typing import Self

from tfrepro.model.correction import Correction
from tfrepro.model.value import Value

MAX_CORRECTIONS = 30


class Given(Value):
    # The command's comment. None for a manual run.
    comment: int | None = None
    # None where it is too large to store. It is then read from the comment.
    correction: Correction | None = None


class Memory(Value):
    # Since the last `/repro reset`, oldest first.
    given: tuple[Given, ...] = ()
    # The comments of those before it, which are no part of the report either.
    withdrawn: tuple[int, ...] = ()
    # Our note of the follow-up that this answer came from, if it came from one.
    followup: int | None = None

    @property
    def corrections(self) -> list[Correction]:
        return [one.correction for one in self.given if one.correction]

    @property
    def comments(self) -> tuple[int, ...]:
        return (*self.withdrawn, *(one.comment for one in self.given if one.comment))

    @property
    def last_check(self) -> Correction:
        """Of `expect` and checks in a block, the later holds."""
        checks = (one for one in self.corrections[::-1] if one.expect or "checks" in one.parts)
        return next(checks, Correction())

    @property
    def parts(self) -> tuple[str, ...]:
        parts = [part for one in self.corrections for part in one.parts]
        return tuple(dict.fromkeys(parts + ["checks"] * bool(self.last_check.expect)))

    def reset(self) -> Self:
        return self.replace(given=(), withdrawn=self.comments[-10 * MAX_CORRECTIONS :])

    def agrees_with(self, other: Self) -> bool:
        """Whether both are of the same corrections, whichever of them could be stored."""
        ours, theirs = ([one.comment or one for one in m.given] for m in (self, other))
        return (ours, self.withdrawn) == (theirs, other.withdrawn)

"""Every reason that a result can give, and what follows from it.

To add a reason, name it in `ReasonCode`, give it a row in `MEANINGS`, and write its sentence in
`templates/reasons.j2`. Then give it where its fact is known, as `docs/architecture.md` says.
Code that treats several reasons alike asks for a trait or a resolver, and keeps no list of codes.
"""

from enum import Flag, auto
from typing import Literal, NamedTuple

ReasonCode = Literal[
    "missing",
    "unread",
    "unavailable",
    "needs-network",
    "needs-program",
    "emulator-gap",
    "emulated",
    "bad-reply",
    "improvised",
    "stand-in",
    "unstated-version",
    "doubt",
    "too-few-runs",
    "no-check",
    "runs-disagree",
    "other-error",
    "similar-error",
    "only-reworded",
    "early-symptom",
    "setup-failed",
    "repair-error",
    "time-limit",
    "output-limit",
    "void-runs",
    "lost-output",
    "control-hit",
    "our-doing",
    "weak-check",
    "partly-seen",
    "neither-outcome",
    "unanswered",
    "step-unmet",
    "may-be-rare",
    "crash-became-error",
    "our-delay",
    "one-core",
    "other-conditions",
    "not-copied",
    "not-held",
]

# Who can make a reason go away:
# - `reporter`: the report lacks something that only they have;
# - `draft`: a better reading of the report, by a model or by a maintainer's correction;
# - `budget`: more runs;
# - `maintainer`: another machine, a higher limit, the real release or the real service.
Resolver = Literal["reporter", "draft", "budget", "maintainer"]


class Trait(Flag):
    NONE = 0

    # These describe a run that ended for the reason.

    # The run says nothing for or against the symptom.
    VOID = auto()
    # The run got to the symptom's step and ended badly, but surely without the symptom.
    MISS = auto()
    # A step failed with an error that is not the reported one.
    OTHER_FAILURE = auto()
    # The sandbox lacks something that the run needed.
    WE_LACK = auto()
    # The run ended with an error that a repair may mend.
    REPAIRABLE = auto()
    # A made-up answer of a store could have ended the run in this way.
    STORE_MAY_CAUSE = auto()
    # The run already says what was lacking, whatever requests the store left unanswered.
    NAMES_A_LACK = auto()
    # The run did not show what the reporter expected either.
    NOT_AS_EXPECTED = auto()

    # These describe a result that gives the reason.

    # Some run showed the symptom or something like it, so the other runs prove nothing.
    NEAR_HIT = auto()
    # The reported output appeared, and may not count.
    REJECTED_HIT = auto()
    # The clean runs are too weak to clear a release or a build.
    CLEARS_NOTHING = auto()
    # The runs lacked a condition that was asked for, so no rate measured under it holds for them.
    UNPROVOKED = auto()
    # Not the reporter's own version ran, so another failure may be that version's.
    OTHER_VERSION = auto()
    # The report ran as it is written, so a model's draft could do no better.
    BEYOND_A_DRAFT = auto()
    # It qualifies the result. It is shown as fine print, unless there is no other reason.
    FINE_PRINT = auto()
    # It is about the number of runs, and is always shown as fine print.
    STATISTICS = auto()


class Meaning(NamedTuple):
    resolver: Resolver
    traits: Trait = Trait.NONE


MEANINGS: dict[ReasonCode, Meaning] = {
    # Something is lacking.
    "missing": Meaning("reporter", Trait.REPAIRABLE | Trait.NAMES_A_LACK),
    "unread": Meaning("draft", Trait.REPAIRABLE | Trait.NAMES_A_LACK),
    "no-check": Meaning("draft"),
    "unavailable": Meaning("maintainer"),
    "needs-network": Meaning("maintainer", Trait.VOID | Trait.WE_LACK | Trait.REPAIRABLE),
    "needs-program": Meaning("maintainer", Trait.VOID | Trait.WE_LACK | Trait.REPAIRABLE),
    "emulator-gap": Meaning(
        "maintainer", Trait.VOID | Trait.WE_LACK | Trait.REPAIRABLE | Trait.NAMES_A_LACK
    ),
    # A run was cut short, or did not go as planned.
    "time-limit": Meaning("maintainer", Trait.VOID),
    "output-limit": Meaning("maintainer", Trait.VOID),
    "lost-output": Meaning("maintainer", Trait.VOID),
    "step-unmet": Meaning("draft", Trait.VOID),
    "unanswered": Meaning("draft", Trait.VOID | Trait.NOT_AS_EXPECTED),
    "repair-error": Meaning("draft", Trait.VOID | Trait.REPAIRABLE),
    "bad-reply": Meaning("draft", Trait.VOID | Trait.NAMES_A_LACK),
    # A run ended in another way than the report says.
    "other-error": Meaning(
        "draft",
        Trait.MISS
        | Trait.OTHER_FAILURE
        | Trait.REPAIRABLE
        | Trait.STORE_MAY_CAUSE
        | Trait.NOT_AS_EXPECTED,
    ),
    "setup-failed": Meaning(
        "draft", Trait.OTHER_FAILURE | Trait.REPAIRABLE | Trait.STORE_MAY_CAUSE
    ),
    "neither-outcome": Meaning("draft", Trait.MISS | Trait.STORE_MAY_CAUSE | Trait.NOT_AS_EXPECTED),
    "crash-became-error": Meaning("draft"),
    "runs-disagree": Meaning("draft"),
    # A run came close to the symptom, or showed it in a way that does not count.
    "similar-error": Meaning("draft", Trait.NEAR_HIT | Trait.REPAIRABLE | Trait.STORE_MAY_CAUSE),
    "only-reworded": Meaning("maintainer", Trait.NEAR_HIT),
    "early-symptom": Meaning("draft", Trait.NEAR_HIT),
    "partly-seen": Meaning("draft", Trait.NEAR_HIT | Trait.NOT_AS_EXPECTED),
    "improvised": Meaning("draft", Trait.VOID | Trait.NEAR_HIT | Trait.REPAIRABLE),
    "our-delay": Meaning("maintainer", Trait.VOID | Trait.NEAR_HIT),
    "our-doing": Meaning("draft", Trait.VOID | Trait.NEAR_HIT | Trait.REJECTED_HIT),
    "control-hit": Meaning("draft", Trait.NEAR_HIT | Trait.REJECTED_HIT),
    "weak-check": Meaning(
        "draft", Trait.VOID | Trait.NEAR_HIT | Trait.REJECTED_HIT | Trait.NOT_AS_EXPECTED
    ),
    # What ran differs from what the reporter ran.
    "doubt": Meaning("draft", Trait.FINE_PRINT),
    "emulated": Meaning("maintainer", Trait.FINE_PRINT),
    "unstated-version": Meaning("draft", Trait.FINE_PRINT | Trait.OTHER_VERSION),
    "stand-in": Meaning("maintainer", Trait.OTHER_VERSION | Trait.BEYOND_A_DRAFT),
    "one-core": Meaning("maintainer", Trait.CLEARS_NOTHING),
    "other-conditions": Meaning("maintainer"),
    "not-copied": Meaning("maintainer", Trait.VOID | Trait.CLEARS_NOTHING | Trait.UNPROVOKED),
    "not-held": Meaning("maintainer", Trait.VOID | Trait.CLEARS_NOTHING | Trait.UNPROVOKED),
    # There were not enough runs that count.
    "too-few-runs": Meaning(
        "budget", Trait.STATISTICS | Trait.CLEARS_NOTHING | Trait.BEYOND_A_DRAFT
    ),
    "may-be-rare": Meaning("budget", Trait.STATISTICS | Trait.BEYOND_A_DRAFT),
    "void-runs": Meaning("maintainer", Trait.STATISTICS),
}

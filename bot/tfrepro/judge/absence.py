"""What a result with no hit says for a fix. Every comparison of versions or builds asks here.

Guesses and stand-ins do not matter for that, since they are the same on both sides.
"""

from typing import Literal

from tfrepro.model.reasons import Trait
from tfrepro.model.result import Result
from tfrepro.model.versions import is_exact

# `crash-gone`: an ordinary error stands where the crash was. `other-end`: the runs got to the
# step, and ended neither as reported nor well.
Absence = Literal["clean", "crash-gone", "other-end"]


def absence(result: Result) -> Absence | None:
    """None if the runs say nothing against the symptom."""
    if result.hits or not result.misses or result.has(Trait.NEAR_HIT | Trait.UNPROVOKED):
        return None
    if any(reason.code == "crash-became-error" for reason in result.reasons):
        return "crash-gone"
    return "other-end" if result.has(Trait.MISS) else "clean"


def failure_quote(result: Result) -> str:
    """The lines of the commonest way in which the runs did not end well."""
    failed = (outcome for outcome in result.outcomes if outcome.exit_status)
    return next((outcome.sample for outcome in (*failed, *result.outcomes)), "")


def is_elsewhere(result: Result) -> bool:
    """Whether it ran on a build or a release that was chosen in place of the reported one."""
    stated = {result.reported.tool: result.reported.version, **result.reported.providers}
    ran = {result.tool: result.version, **result.providers}
    stand_ins = {program.name for program in result.programs if program.stands_in_for}
    return (
        result.tool != result.reported.tool
        or any(program.origin == "local build" for program in result.programs)
        or any(
            version and is_exact(version) and ran.get(name, version) != version
            for name, version in stated.items()
            if name not in stand_ins
        )
    )


def is_clear_of_symptom(result: Result) -> bool:
    """Whether enough runs were made, and every one of them speaks for a fix."""
    if result.misses < result.runs or result.has(Trait.CLEARS_NOTHING):
        return False
    found = absence(result)
    # On the reported versions, an error in place of the crash is only another failure.
    return found == "clean" or (found == "crash-gone" and is_elsewhere(result))

"""What went wrong in a run, as a check for other runs."""

from collections.abc import Callable, Sequence

from tfrepro.capture.gathering import Gathered, is_unprepared
from tfrepro.errors import BadInput
from tfrepro.judge.causes import is_defect
from tfrepro.judge.phrases import contains
from tfrepro.model.symptoms import (
    Check,
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    OutputSymptom,
    WarningSymptom,
)
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.plans import Change, changes, forcing_attributes
from tfrepro.output.text import plain
from tfrepro.readers.rules.symptoms.failures import CONSEQUENCE

_MAX_ATTRIBUTES = 20
_MAX_LISTED = 20
_MAX_PARAGRAPHS = 3

# Asks the user which is the unwanted one.
Pick = Callable[[Sequence[Change]], Change]


def failure_in(output: str, expect: str = "") -> Check | None:
    """The crash, or else the most telling error. Text that is expected may also pick a warning."""
    crash = crash_in(output)
    if crash and (not expect or contains(f"{crash.message} {crash.text}", f"*{expect}*")):
        return CrashSymptom(message=crash.message, frames=crash.frames, origin=crash.origin)
    found = errors(output)
    if expect:
        every = diagnostics(output)
        found = [d for d in every if contains(f"{d.severity.title()}: {d.message}", f"*{expect}*")]
    if not found:
        return None
    return check_of(max(found, key=lambda d: (is_defect(d), not CONSEQUENCE.search(d.message))))


def check_of(found: Diagnostic) -> Check:
    kind = ErrorSymptom if found.severity == "error" else WarningSymptom
    detail = "\n".join(found.detail.split("\n")[:_MAX_PARAGRAPHS])
    return kind(summary=found.summary, detail=detail, address=found.address)


def unwanted(change: Change) -> DiffSymptom:
    is_in_place = change.action in ("update", "drift")
    names = change.attributes if is_in_place else forcing_attributes(change.text)
    return DiffSymptom(
        address=change.address, action=change.action, attributes=names[:_MAX_ATTRIBUTES]
    )


def listing(planned: Sequence[Change]) -> str:
    lines = [f"  {change.address} ({change.action})" for change in planned[:_MAX_LISTED]]
    more = len(planned) - len(lines)
    return "\n".join(lines + [f"  and {more} more"] * bool(more))


def _named(planned: Sequence[Change], address: str) -> Change:
    exact = [change for change in planned if change.address == address]
    found = exact or [change for change in planned if change.address.startswith(f"{address}[")]
    if not found:
        others = f". It has these:\n{listing(planned)}" if planned else ""
        raise BadInput(f"the plan has no change to {address}{others}")
    # Drift is printed before the change that follows from it.
    return min(found, key=lambda change: change.action == "drift")


def symptom_of(
    gathered: Gathered, expect: str | None, change: str | None, pick: Pick | None
) -> Check | None:
    """None where only an apply in the sandbox can tell."""
    printed = gathered.printed
    if expect is not None:
        if not expect.strip("* \t\n"):
            raise BadInput("the text to expect is empty")
        return failure_in(printed.output, expect) or OutputSymptom(present=(f"*{expect}*",))
    if is_unprepared(printed):
        raise BadInput(
            "the command needs a value, or an init, first. If this is the very bug, name its "
            f"words with --expect:\n{plain(printed.output).strip()}"
        )
    planned = changes(printed.output)
    if change:
        return unwanted(_named(planned, change))
    if printed.status:
        if failure := failure_in(printed.output):
            return failure
        said = plain(printed.output).strip()[-2000:]
        raise BadInput(f"the command failed with no error that can be read. Use --expect:\n{said}")
    if gathered.invocation.applies:
        return None
    if planned and pick:
        return unwanted(pick(planned))
    ways = "Name the wrong text, or words of an error that comes and goes, with --expect TEXT"
    if planned:
        ways += f", or one of these changes with --change ADDRESS:\n{listing(planned)}"
    raise BadInput(f"the command did not fail. {ways}")

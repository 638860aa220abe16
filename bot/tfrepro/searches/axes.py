"""What a bisection can vary, and the releases along it."""

import datetime

from tfrepro.errors import BadInput
from tfrepro.model.findings import MODULE
from tfrepro.model.result import Result
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.model.versions import TOOLS, Pins, Tool, order
from tfrepro.toolchain.eras import cli_date

_ALIASES = {"tofu": "opentofu"}


def named_axis(text: str, baseline: Result) -> str:
    """The axis that a user's word means. A provider may go by its short name."""
    word = text.strip().lower()
    if word == MODULE and baseline.runs and not baseline.module:
        raise BadInput(
            "the report does not use the repository's own module: "
            "name that with --module ADDRESS=PATH"
        )
    used = [MODULE] * (word == MODULE or bool(baseline.module)) + list(baseline.providers)
    for axis in (*TOOLS, *used):
        if _ALIASES.get(word, word) in (axis, axis.partition("/")[2] or axis):
            return axis
    raise BadInput(
        f"the axis {text[:80]!r} is none of {', '.join((*TOOLS, *used))}: "
        "it has to be a CLI, or a provider or module that the configuration uses"
    )


def is_suspect(axis: str, baseline: Result) -> bool:
    """Whether the report itself points at this program."""
    if axis == MODULE:
        return True
    repro = baseline.repro
    good = repro.good or Pins()
    origin = repro.symptom.origin if isinstance(repro.symptom, CrashSymptom) else None
    if axis in TOOLS:
        return origin == "core" or good.version is not None
    program = f"terraform-provider-{axis.partition('/')[2]}"
    printed = " ".join(outcome.sample for outcome in baseline.outcomes if outcome.hit)
    sole = origin == "provider" and len(baseline.providers) == 1
    return sole or axis in good.providers or program in f"{repro.source} {printed}"


def axes_in_turn(baseline: Result) -> list[str]:
    """Suspects first. Then the CLI, whose releases are the smaller downloads."""
    every = [MODULE] * bool(baseline.module) + [baseline.tool, *baseline.providers]
    return sorted(every, key=lambda axis: not is_suspect(axis, baseline))


def pins_for(axis: str, version: str) -> Pins:
    tool = next((tool for tool in TOOLS if tool == axis), None)
    return Pins(tool=tool, version=version) if tool else Pins(providers={axis: version})


def footholds(releases: list[str], axis: str, tool: Tool, version: str) -> list[str]:
    """Where to look first for a symptom that was seen on the other tool.

    The two number their releases apart, so the nearest in time comes first, then both ends.
    """

    def day(name: str, release: str) -> datetime.date:
        return cli_date(name, release) or datetime.date.max

    nearest = sorted(releases, key=lambda release: abs(day(axis, release) - day(tool, version)))
    return list(dict.fromkeys(nearest[:1] + releases[-1:] + releases[:1]))


def unlisted_between(older: str, newer: str) -> list[str]:
    """Releases that the numbering says lie between two neighbours of a list."""
    (major, minor, patch), (to_major, to_minor, to_patch) = order(older)[0], order(newer)[0]
    minors = range(minor + 1 if major == to_major else 0, to_minor)
    patches = range(patch + 1 if (major, minor) == (to_major, to_minor) else 0, to_patch)
    return [
        *(f"{number}.x" for number in range(major + 1, to_major)),
        *(f"{to_major}.{number}.x" for number in minors),
        *(f"{to_major}.{to_minor}.{number}" for number in patches),
    ]

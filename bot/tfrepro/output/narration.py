"""Tells what Terraform says in any healthy run from what it says about the configuration."""

import re

from tfrepro.output.diagnostics import diagnostics
from tfrepro.output.plans import outputs
from tfrepro.output.text import plain

NARRATING = ("init", "validate", "plan", "apply", "destroy", "refresh", "import", "workspace")

_GREETING = re.compile(
    r"^\w+ has been successfully initialized!$(?s:\s+You may now begin .{0,600}? if necessary\.)?",
    re.M,
)
_BANNER = re.compile(r"^(?:Success|(?:Apply|Destroy) complete|Import successful)!", re.M)
# A line of a plan, an output, or a provisioner's.
_DATA = re.compile(r"\s.*|\S+ = .*|\S+ \((?:local|remote)-exec\): .*")


def without_greeting(raw: str) -> str:
    """Less the paragraphs that every good `init` ends in."""
    return _GREETING.sub("", plain(raw))


def without_banners(raw: str) -> str:
    """For a script, whose own lines look like any other."""
    return _BANNER.sub("", without_greeting(raw))


def without_narration(raw: str) -> str:
    """The values, changes and warnings that one of the `NARRATING` commands printed."""
    lines = [line for line in plain(raw).splitlines() if _DATA.fullmatch(line)]
    values = outputs(raw).values() if "Outputs:" in raw else ()
    long_values = [value for value in values if "\n" in value]
    return "\n".join([*lines, *long_values, *(one.text for one in diagnostics(raw))])

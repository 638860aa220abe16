"""How a repro is to be run."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.modules import AS_REPORTED
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins, ProviderName

# The most seconds that a command in a comment may ask for.
MAX_COMMENT_BUDGET = 3600


def step_named(text: str) -> int | str:
    if re.fullmatch(r"[1-9][0-9]{0,2}", text):
        return int(text)
    if not re.fullmatch(r"[a-z][a-z-]{0,19}", text.lower()):
        raise ValueError("takes a step's number, or a command's name such as plan")
    return text.lower()


class Request(Value):
    # These replace the versions at the symptom's step.
    pins: Pins = Pins()
    binary: Path | None = None
    provider_binaries: dict[ProviderName, Path] = {}
    # The state of the repository's own module: any git revision, `NEWEST` or `AS_REPORTED`.
    module_ref: Annotated[str | None, Field(exclude=True)] = None
    # Text to look for, in place of the extracted symptom.
    expect: str | None = None
    # Where to look for it: a step's number, or a command's name.
    step: PositiveInt | str | None = None
    # Exactly this many runs, whatever the budget. Both default to the settings.
    runs: PositiveInt | None = None
    budget: PositiveFloat | None = None
    # Or at most this many, within the budget.
    max_runs: Annotated[PositiveInt | None, Field(exclude=True)] = None
    # Every run is made under these, and so none is provoked.
    conditions: Conditions = PLAIN
    # Spend the budget on finding the function at which a hold decides. See the result's attempts.
    narrowing: Annotated[bool, Field(exclude=True)] = False
    # Give each observation its trace, which the conditions have to log.
    traced: Annotated[bool, Field(exclude=True)] = False
    # Run under `strace`, and give each observation the paths and addresses that it reached for.
    with_accesses: Annotated[bool, Field(exclude=True)] = False
    # Keep a run of each outcome, with its state and plan.
    keep_runs: Annotated[bool, Field(exclude=True)] = False
    # The hit rate that clean runs are to rule out, where one has been measured.
    rate: Annotated[float, Field(gt=0, le=1)] | None = None
    # What a hit on other versions meant. A run that means the same is no fix.
    meanings_of_hit: Annotated[tuple[str, ...], Field(exclude=True)] = ()
    # Stop early once this many runs have hit.
    enough_hits: PositiveInt | None = None
    # But while no run has missed, go on for as many runs as it takes to call a bug steady.
    must_tell_steady: Annotated[bool, Field(exclude=True)] = False
    # The report that the repro claims to reproduce. With none, a maintainer vouches for it.
    parsed_report: Annotated[ParsedReport | None, Field(exclude=True, repr=False)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, fields: object) -> object:
        """The requests in older comments have a key `explore`, which is always true."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if name != "explore"}

    @property
    def build(self) -> dict[str, object]:
        """The fields that name local programs, or a state of the module."""
        return {name: getattr(self, name) for name in ("binary", "provider_binaries", "module_ref")}

    @property
    def report_to_save(self) -> SavedReport | None:
        """What a folder that is written from this request has to be held to."""
        told = self.parsed_report
        if not (told and told.source) or told.vouched:
            return None
        return SavedReport(thread=told.source, chosen=told.chosen or self.expect is not None)

    @property
    def is_as_reported(self) -> bool:
        other_module = self.module_ref not in (None, AS_REPORTED)
        return not (self.pins or self.binary or self.provider_binaries or other_module)

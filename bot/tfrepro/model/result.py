"""What the runs came to."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from tfrepro.model.conditions import PLAIN, Attempt, Conditions
from tfrepro.model.drafting import Drafting
from tfrepro.model.go_source import Frame
from tfrepro.model.modules import Revision
from tfrepro.model.observation import KeptRun
from tfrepro.model.reasons import MEANINGS, ReasonCode, Resolver, Trait
from tfrepro.model.replies import Assumption
from tfrepro.model.repro import Repro
from tfrepro.model.value import Value
from tfrepro.model.versions import Tool, Versions


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    FLAKY = "flaky"
    NOT_REPRODUCED = "not-reproduced"
    DIFFERENT_FAILURE = "different-failure"
    INCONCLUSIVE = "inconclusive"
    NEEDS_INFO = "needs-info"
    UNSUPPORTED = "unsupported"

    @property
    def shows_symptom(self) -> bool:
        return self in (Verdict.REPRODUCED, Verdict.FLAKY)


class Reason(Value):
    """Why the verdict is what it is. The subject may hold untrusted text."""

    code: ReasonCode
    subject: str = ""

    @property
    def resolver(self) -> Resolver:
        return MEANINGS[self.code].resolver

    def has(self, traits: Trait) -> bool:
        """Whether it has any of these traits."""
        return bool(MEANINGS[self.code].traits & traits)


class Program(Value):
    """A program that really ran."""

    # `terraform`, `opentofu`, a provider's `namespace/name`, or an emulator's name.
    name: str
    version: str
    # A host, `conda-forge` or `local build`.
    origin: str
    # The version asked for, when it could not be had and this one took its place.
    stands_in_for: str | None = None
    # What is weak about a signature that was accepted, as Terraform accepts it.
    weak_signature: str | None = None


class Outcome(Value):
    """Runs that ended alike."""

    hit: bool
    count: NonNegativeInt
    # One line, such as "plan: Error: Cycle". It is the same for every run of the group.
    label: str
    step: int
    exit_status: int | None
    # The lines that matter, from one run of the group.
    sample: str
    # Equal for the same crash or error, also across repros. Empty for other outcomes.
    signature: str = ""
    # For a miss, what was looked for and not found. The sample then has the lines that decided it.
    failed_check: str = ""
    # The run that the sample is from, if the request was to keep runs.
    kept: Annotated[KeptRun | None, Field(exclude=True, repr=False)] = None


class Comparison(Value):
    """The same repro on other versions."""

    role: Literal["control", "newest"]
    verdict: Verdict
    runs: NonNegativeInt
    reached: NonNegativeInt
    hits: NonNegativeInt
    tool: Tool
    version: str | None
    providers: dict[str, str]
    module: Revision | None = None


class Result(Value):
    format: Literal[1] = 1
    verdict: Verdict
    runs: NonNegativeInt = 0
    # Runs that got to the symptom's step.
    reached: NonNegativeInt = 0
    hits: NonNegativeInt = 0
    # Runs that got to the symptom's step, did not show it, and told us so reliably: they met no
    # limit, network failure, emulator gap or error that is nearly the reported one.
    misses: NonNegativeInt = 0
    # Runs that were made without our speed tuning, which can hide a race.
    untuned: NonNegativeInt = 0
    # The exact 95% interval of the hit rate.
    interval: tuple[float, float] | None = None
    # What the counts above are of: plain runs, unless others were asked for, or only others hit.
    conditions: Conditions = PLAIN
    # If it was provoked: the plain runs, and then those under each set of conditions.
    attempts: tuple[Attempt, ...] = ()
    # As really run at the symptom's step. `version` is None when nothing ran.
    tool: Tool
    version: str | None = None
    providers: dict[str, str] = {}
    # Of the repository's own module, if the repro uses it.
    module: Revision | None = None
    reported: Versions
    programs: tuple[Program, ...] = ()
    emulators: tuple[Program, ...] = ()
    sandbox: str | None = None
    platform: str | None = None
    reasons: tuple[Reason, ...] = ()
    # The row of the table in `judge/verdict.py` that gave the verdict.
    decided_by: str = ""
    # The replies and the starting state that the hits rest on.
    assumes: tuple[Assumption, ...] = ()
    # The requests of one run that no reply, emulator or store had an answer to. Untrusted text.
    unanswered: tuple[str, ...] = ()
    # An emulator stood ready, and the runs asked it for nothing but a login.
    asked_no_api: bool = False
    # Of the first outcome, if that is a crash: the first frame that is no library's.
    frame: Frame | None = None
    # Hits first, then the commonest.
    outcomes: tuple[Outcome, ...] = ()
    # Digests of what a hit meant, apart from its wording. Runs on other versions are held to them.
    meanings: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    seconds: float = 0
    # None unless a language model was asked.
    model: Drafting | None = None
    # With every repair that was made to run it.
    repro: Repro

    def has(self, traits: Trait) -> bool:
        """Whether any of its reasons has any of these traits."""
        return any(reason.has(traits) for reason in self.reasons)

    def as_comparison(self, role: Literal["control", "newest"]) -> Comparison:
        shared = Comparison.model_fields.keys() - {"role"}
        return Comparison(role=role, **{name: getattr(self, name) for name in shared})

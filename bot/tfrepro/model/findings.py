"""What a bisection, a matrix, the check of a fix, shrinking and explaining come to."""

from typing import Annotated, Final, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from tfrepro.model.conditions import PLAIN, Attempt, Conditions
from tfrepro.model.go_names import FunctionName
from tfrepro.model.go_source import Frame
from tfrepro.model.modules import Hash, Revision
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins, ProviderName, Tool, is_version, numbers

MAX_CELLS = 24

# What a bisection varies.
Axis = Tool | Literal["module"] | ProviderName
MODULE: Final = "module"
# A program's version, or a module's tag, branch or short hash.
Release = Annotated[str, Field(min_length=1, max_length=200)]
Chance = Annotated[float, Field(ge=0, le=1)]
# `other-error` got to the symptom's step and failed there in another way. `untestable` did not
# get there, or told nothing. `unavailable` could not be had, and `not-run` came after the budget.
State = Literal["shows", "clean", "other-error", "untestable", "unavailable", "not-run"]
# What keeps a cut from making the symptom deserved. `evident`: nothing deserves it. `control`:
# other versions stay clean. `error`: what it names stays. `subject`: its blocks stay whole.
Guard = Literal["evident", "control", "error", "subject"]
Cause = Literal["concurrency", "chance", "steady", "unknown"]


class Probe(Value):
    """All the runs on one set of versions."""

    # As really run, or as asked for if nothing ran.
    tool: Tool
    version: str | None
    providers: dict[str, str] = {}
    module: Revision | None = None
    state: State
    runs: NonNegativeInt = 0
    hits: NonNegativeInt = 0
    misses: NonNegativeInt = 0
    # The other error, or why the runs tell nothing. This is untrusted text.
    quote: str = ""
    # The other error is an ordinary one in place of the reported crash, which has thus gone.
    crash_gone: bool = False
    # It rejects the configuration for a syntax, an argument or a function that it does not know.
    lacks_a_feature: bool = False

    @property
    def is_free_of_it(self) -> bool:
        """Any other error may hide the symptom, and so is no fix."""
        return not self.hits and self.misses > 0 and (self.state == "clean" or self.crash_gone)


class ChangelogLine(Value):
    release: Release
    # Untrusted text.
    text: str


class Edge(Value):
    """One end of the unbroken run of releases that show the symptom."""

    # The farthest release that was seen to show it.
    bad: Release
    # The nearest beyond that to reach the symptom's step and not show it.
    good: Release | None = None
    # False if the search stopped before it had found the end and made enough runs there.
    settled: bool
    # Releases beyond `bad`, as far as `good`: those that told nothing, those that could not be
    # had, and those that were left alone. `1.4.x` stands for a whole series.
    untestable: tuple[str, ...] = ()
    unavailable: tuple[str, ...] = ()
    untried: tuple[str, ...] = ()
    # What the releases between `bad` and `good` say of the resource, the function or the error.
    changelog: tuple[ChangelogLine, ...] = ()

    @property
    def untested(self) -> tuple[str, ...]:
        return *self.unavailable, *self.untestable, *self.untried


class Fix(Value):
    """Two releases that ran the same repro, of which the older showed it and the newer did not."""

    axis: Axis
    # The first that was seen to be free of the symptom, and the last that was seen to show it.
    release: Release
    last_bad: Release
    # Those between the two, any of which may have the fix already.
    untested: tuple[Release, ...] = ()
    # The source has only some releases, so the series of `last_bad` may go on past it.
    may_skip_patches: bool = False
    before: Probe
    after: Probe

    @model_validator(mode="after")
    def _is_a_difference(self) -> Self:
        if not (self.before.hits and self.after.is_free_of_it):
            raise ValueError("the runs show no fix")
        if self.axis != MODULE and not (is_version(self.release) and is_version(self.last_bad)):
            raise ValueError("a release is not a version")
        return self

    @property
    def may_be_earlier(self) -> bool:
        return bool(self.untested) or self.may_skip_patches

    @property
    def is_released(self) -> bool:
        """A module may have the fix on its default branch alone."""
        return is_version(self.release)


class Change(Value):
    """The commit of a module at which the symptom comes or goes."""

    commit: Hash
    subject: str
    # Commits just before it that told nothing, and may be the cause instead.
    untested: tuple[Release, ...] = ()


class Bisection(Value):
    format: Literal[1] = 1
    kind: Literal["bisection"] = "bisection"
    # None if there was no hit to start from, and no axis was named.
    axis: Axis | None = None
    first_bad: Release | None = None
    first_fixed: Release | None = None
    # Along a module's tags, the commits between them that did it.
    first_bad_commit: Change | None = None
    first_fixed_commit: Change | None = None
    # That chance has misplaced neither of the two. None if there is neither.
    confidence: Chance | None = None
    # Both are None if no release on the axis was seen to show the symptom.
    older: Edge | None = None
    newer: Edge | None = None
    # By release, oldest first.
    probes: dict[Release, Probe] = {}
    # Releases inside the run that were not tried, and are taken to show it too.
    assumed: NonNegativeInt = 0
    # With no axis named: the others that were searched, and those that were not.
    searched: tuple[Axis, ...] = ()
    unsearched: tuple[Axis, ...] = ()
    # Of every probe.
    conditions: Conditions = PLAIN
    out_of_time: bool = False
    seconds: float = 0
    baseline: Result

    @model_validator(mode="after")
    def _programs_have_versions(self) -> Self:
        ends = (end for edge in (self.older, self.newer) if edge for end in (edge.bad, edge.good))
        named = filter(None, (*self.probes, *ends, self.first_bad, self.first_fixed))
        if self.axis != MODULE and not all(map(is_version, named)):
            raise ValueError("a release is not a version")
        return self

    @property
    def fix(self) -> Fix | None:
        edge, release = self.newer, self.first_fixed
        if not (self.axis and edge and release and self.probes[release].is_free_of_it):
            return None
        origins = {one.origin for one in self.baseline.programs if one.name == self.axis}
        is_partial = "conda-forge" in origins
        return Fix(
            axis=self.axis,
            release=release,
            last_bad=edge.bad,
            untested=edge.untested,
            may_skip_patches=is_partial and numbers(edge.bad)[:2] != numbers(release)[:2],
            before=self.probes[edge.bad],
            after=self.probes[release],
        )

    @property
    def too_old(self) -> Release | None:
        """The release before the first that shows it, if that cannot parse the configuration."""
        if not (self.older and self.older.settled):
            return None
        earlier = list(self.probes)[: list(self.probes).index(self.older.bad)]
        ran = [release for release in earlier if self.probes[release].runs]
        # A release that ran clean had the feature, whatever a later one made of it.
        if not ran or any(self.probes[release].state == "clean" for release in ran):
            return None
        return ran[-1] if self.probes[ran[-1]].lacks_a_feature else None


class Matrix(Value):
    format: Literal[1] = 1
    kind: Literal["matrix"] = "matrix"
    # What was asked for in each row and each column. Empty pins mean the reported versions.
    clis: tuple[Pins, ...]
    providers: tuple[Pins, ...]
    # By row and then by column. There are none if the report cannot run on any version.
    cells: tuple[tuple[Probe, ...], ...] = ()
    seconds: float = 0
    baseline: Result


class Verification(Value):
    format: Literal[1] = 1
    kind: Literal["verification"] = "verification"
    outcome: Literal["fixed", "not-fixed", "other-error", "unsure", "no-baseline"]
    # That a build which still had the bug would have shown it in these runs.
    confidence: Chance | None = None
    # None if the reported version showed no hit.
    build: Probe | None = None
    # The state of the module that was checked, if that is what differs.
    module: Revision | None = None
    # Of both sides.
    conditions: Conditions = PLAIN
    seconds: float = 0
    baseline: Result


class Size(Value):
    files: NonNegativeInt
    # Of every version of every file.
    lines: NonNegativeInt
    steps: NonNegativeInt

    @classmethod
    def of(cls, repro: Repro) -> Self:
        return cls(
            files=len(dict(repro.every_file())),
            lines=sum(len(text.splitlines()) for _, text in repro.every_file()),
            steps=len(repro.steps),
        )


class Shrinkage(Value):
    format: Literal[1] = 1
    kind: Literal["shrinkage"] = "shrinkage"
    # Fresh runs of the smaller repro, which it holds. None if there was no hit to keep.
    result: Result | None = None
    guard: Guard | None = None
    control: Probe | None = None
    # Smaller repros that were tried, those that were kept, and all the runs that were made.
    tried: NonNegativeInt = 0
    cuts: NonNegativeInt = 0
    runs: NonNegativeInt = 0
    # A smaller repro than this one was kept, and then failed its fresh runs.
    retreated: bool = False
    out_of_time: bool = False
    seconds: float = 0
    baseline: Result

    @property
    def before(self) -> Size:
        return Size.of(self.baseline.repro)

    @property
    def after(self) -> Size:
        return Size.of((self.result or self.baseline).repro)


class Moment(Value):
    """Something that an operation in Terraform's graph did. Both are untrusted text."""

    address: str
    what: str


class Ordering(Value):
    """The order of operations that best tells hits from misses, in runs that were traced."""

    hits: NonNegativeInt
    in_hits: NonNegativeInt
    misses: NonNegativeInt
    in_misses: NonNegativeInt
    # Those operations, in one run of each sort.
    hit: tuple[Moment, ...]
    miss: tuple[Moment, ...]
    # The moments of `hit`, counted from 1, whose order it is.
    deciding: Annotated[tuple[int, ...], Field(min_length=2, max_length=3)]


class Difference(Value):
    """The lines that decided a hit and a miss, less those in common. They are untrusted text."""

    hit: tuple[str, ...]
    miss: tuple[str, ...]


class DecidingHold(Value):
    """The counts for and against one function."""

    # The runs that were held at it alone, at others and not at it, and at none.
    there: Attempt
    elsewhere: Attempt
    nowhere: Attempt
    # None for a library's function.
    source: Frame | None = None


class Explanation(Value):
    format: Literal[1] = 1
    kind: Literal["explanation"] = "explanation"
    cause: Cause
    # Whether `-parallelism=1` avoids it. None if the runs do not tell.
    workaround: bool | None = None
    # The usual runs, then those with one operation at a time, then those with one thread too.
    counts: tuple[Attempt, ...] = ()
    # Where a hold decides the race, as `--under hold=` takes it.
    function: FunctionName | None = None
    hold: DecidingHold | None = None
    ordering: Ordering | None = None
    difference: Difference | None = None
    out_of_time: bool = False
    seconds: float = 0
    baseline: Result


Finding = Annotated[
    Bisection | Matrix | Verification | Shrinkage | Explanation, Field(discriminator="kind")
]

"""What is known about one repro. The runner and the lab gather it, and `verdict.py` reads it."""

from dataclasses import dataclass, field
from functools import cached_property

from tfrepro.judge.provoking import best_attempt
from tfrepro.judge.tally import Group, with_hits_marked
from tfrepro.model.conditions import PLAIN, Attempt, Conditions
from tfrepro.model.modules import Revision
from tfrepro.model.observation import Observation
from tfrepro.model.reasons import Trait
from tfrepro.model.replies import Assumption
from tfrepro.model.repro import Note, Repro
from tfrepro.model.result import Comparison, Program, Reason
from tfrepro.model.symptoms import NoCheck


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """How the runs differed from what the report describes."""

    # The clean runs that it takes to say `not-reproduced` of any repro.
    enough_runs: int = 0
    # A stranger's report takes this many, since it may not say that its bug comes and goes.
    runs_to_deny: int = 0
    # Stand-in and unstated versions, and emulators that only imitate. Any rules out a denial.
    caveats: tuple[Reason, ...] = ()
    # What may keep a race from showing at all. These are said only where every run was clean.
    hindrances: tuple[Reason, ...] = ()
    # A provider needed a server, and nothing stood in for it.
    unserved: bool = False
    # Whatever imitates a service stands behind the proxy, which logs each request to it.
    logs_requests: bool = False
    # We set up a backend or a real server, and it lacks what the reporter's holds.
    backend_is_empty: bool = False


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What the runs were made on."""

    # The CLI and then the providers, at the symptom's step.
    at_symptom: tuple[Program, ...] = ()
    # Those of every step.
    programs: tuple[Program, ...] = ()
    emulators: tuple[Program, ...] = ()
    sandbox: str | None = None
    platform: str | None = None


@dataclass(frozen=True, kw_only=True)
class Runs:
    """All that the runner returns for one series."""

    # The runs under the conditions that were asked for, grouped by how they ended.
    groups: tuple[Group, ...] = ()
    conditions: Conditions = PLAIN
    # How many of them were made without our speed tuning.
    untuned: int = 0
    # If the runner provoked: the counts under each set of conditions, and the runs of the best.
    attempts: tuple[Attempt, ...] = ()
    provoked: tuple[Group, ...] = ()
    # The first run that hit, or else the first of all.
    observation: Observation | None = None
    circumstances: Circumstances = field(default_factory=Circumstances)
    setup: Setup = field(default_factory=Setup)


@dataclass(frozen=True, kw_only=True)
class Facts:
    # With every repair that was made to run it.
    repro: Repro
    # The state of the repository's own module, if the repro uses it.
    module: Revision | None = None
    # Empty if nothing could be run.
    runs: Runs = field(default_factory=Runs)
    # A program or a module that this try could not get. Another version may yet run the repro.
    unavailable: str = ""
    # The parts of ours that the evidence check found a hit to rest on.
    causes: tuple[Note, ...] = ()
    # The replies and the starting state that the hits need, and may rest on.
    assumes: tuple[Assumption, ...] = ()
    # The same files on the version that the report calls good.
    control: Comparison | None = None
    # What a model found the report to lack.
    question: str = ""
    # What a hit on other versions meant, if this series is to be compared with one.
    meanings_of_hit: tuple[str, ...] = ()

    @property
    def version(self) -> str:
        return next((cli.version for cli in self.runs.setup.at_symptom), "")

    @cached_property
    def provoked_by(self) -> Conditions | None:
        """The conditions that showed the symptom, if the plain runs never did."""
        plain = with_hits_marked(self.repro, self.runs.groups)
        best = best_attempt(self.runs.attempts)
        return best.conditions if best and not any(g.run_outcome.hit for g in plain) else None

    @property
    def conditions(self) -> Conditions:
        return self.provoked_by or self.runs.conditions

    @cached_property
    def _all_groups(self) -> list[Group]:
        groups = self.runs.provoked if self.provoked_by else self.runs.groups
        return with_hits_marked(self.repro, groups)

    @property
    def hits(self) -> int:
        """The runs that showed the symptom, whether or not they count."""
        return sum(group.count for group in self._all_groups if group.run_outcome.hit)

    @property
    def groups(self) -> list[Group]:
        """The runs that the result is about. A void run must not make a steady bug look flaky."""
        if not self.hits:
            return self._all_groups
        return [group for group in self._all_groups if not group.run_outcome.has(Trait.VOID)]

    @property
    def void_runs(self) -> int:
        return sum(group.count for group in self._all_groups if group.run_outcome.has(Trait.VOID))

    @property
    def clean_runs(self) -> int:
        return sum(group.count for group in self.groups if group.run_outcome.kind == "clean")

    @property
    def run_reasons(self) -> list[Reason]:
        """Why runs that did not hit were not simply clean."""
        return [group.run_outcome.reason for group in self.groups if group.run_outcome.reason]

    @property
    def control_hit(self) -> bool:
        """With nothing to check for, the control's own disagreement says nothing about ours."""
        has_check = not isinstance(self.repro.symptom, NoCheck)
        return bool(self.control and self.control.hits and has_check)

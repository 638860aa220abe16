"""One run that showed the symptom, and the parts of the configuration that the symptom is about."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tfrepro.hcl.statements import (
    OF_A_PROVIDER,
    Configuration,
    Statement,
    handle_of,
    references_in,
)
from tfrepro.hcl.syntax import text_of
from tfrepro.judge import causes
from tfrepro.judge.answers import has_replied
from tfrepro.judge.matching import Match
from tfrepro.judge.phrases import contains
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.model.observation import Actor, Observation, StepRecord
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Shell, Step
from tfrepro.model.symptoms import OutputSymptom, QuerySymptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.plans import outputs
from tfrepro.output.text import one_line, unboxed, uncoloured

_ASSIGNED = re.compile(r'(?m)^[ +~-]*"?([\w-]+)"? += ')
_PROVISIONER_LINE = re.compile(r"(?m)^\S+ \((?:local|remote)-exec\): .*")
_SHORTEST_QUOTE = 4
_STEERING = ("count", "for_each", "depends_on")
_READS_A_FILE = re.compile(r"file\w*|templatefile")


@dataclass(frozen=True)
class Hit:
    repro: Repro
    observation: Observation
    record: StepRecord
    match: Match

    @classmethod
    def of(cls, repro: Repro, observation: Observation) -> Self:
        """A run that is no hit is taken at its other failure, or else at the symptom's step."""
        outcome = Judge(repro).assess(observation)
        is_placed = outcome.hit or outcome.has(Trait.OTHER_FAILURE)
        record = observation.step(outcome.step if is_placed else symptom_step(repro))
        match = outcome.match if is_placed and outcome.match else Match(True, "", "")
        return cls(repro, observation, record or observation.steps[-1], match)

    @property
    def step(self) -> Step:
        return self.repro.steps[self.record.number - 1]

    @cached_property
    def error(self) -> Diagnostic | None:
        """The diagnostic that matched, also where the check asked only for some text."""
        if self.match.error or not isinstance(self.repro.symptom, OutputSymptom):
            return self.match.error
        wanted = self.repro.symptom.present
        found = diagnostics(self.record.output) if wanted else errors(self.record.output)
        return next((e for e in found if all(contains(e.text, t) for t in wanted[:1])), None)

    @property
    def is_value(self) -> bool:
        return isinstance(self.repro.symptom, OutputSymptom | QuerySymptom) and not self.error

    @property
    def is_a_programs_failure(self) -> bool:
        """Whether a script or a provisioner's command failed, and not Terraform itself."""
        return causes.is_from_a_program(self.error) if self.error else self.record.failed

    @cached_property
    def proves_itself(self) -> bool:
        """Whether it is a panic of the program itself, or a diagnostic that only a defect gives."""
        if self.error and causes.is_defect(self.error):
            # One wrong answer makes a healthy provider "inconsistent".
            return not has_replied(self.observation)
        if not (self.match.crash or (self.error and causes.lost_plugin(self.error.text))):
            return False
        # `console` ends well after a panic that it has caught.
        return (self.record.failed or bool(errors(self.record.output))) and self.has_own_panic

    @cached_property
    def has_own_panic(self) -> bool:
        """Whether Terraform or a provider panicked, and not a program that they ran."""
        own = _PROVISIONER_LINE.sub("", "\n".join(map(unboxed, uncoloured(self.record.output))))
        for error in filter(causes.is_relayed, errors(self.record.output)):
            own = own.replace(error.text, "")
        return crash_in(own) is not None

    @cached_property
    def configuration(self) -> Configuration:
        return Configuration(self.repro.files_at(self.record.number).items())

    @cached_property
    def block(self) -> Statement | None:
        """The block of a provider's that an error is about, where it names no one argument."""
        place = self._place
        return place if place and not place.value and place.top.name in OF_A_PROVIDER else None

    @cached_property
    def _place(self) -> Statement | None:
        if not self.error:
            return None
        if self.error.file and self.error.line:
            directory = self.step.directory if isinstance(self.step, Command | Shell) else "."
            path = posixpath.normpath(posixpath.join(directory, self.error.file))
            if found := self.configuration.at(path, self.error.line):
                return found
        handle = handle_of(self.error.address)
        return next((s for s in self.configuration.statements if s.handle == handle != ""), None)

    def names(self, statement: Statement) -> bool:
        """Whether the error speaks of this argument or block by its name."""
        message = self.error.message if self.error else ""
        quoted = rf"[\"`'(.,]{re.escape(statement.name)}[\"`').,]"
        # A name that is a plain word may be in any sentence.
        return bool(re.search(quoted, message)) or (
            "_" in statement.name and contains(message, statement.name)
        )

    def quotes(self, statement: Statement) -> bool:
        """Whether the error repeats a value of this argument's."""
        values = (one_line(text_of(node)) for node in statement.literals)
        message = self.error.message if self.error else ""
        return any(len(value) >= _SHORTEST_QUOTE and value in message for value in values)

    def _roots_of_error(self, error: Diagnostic) -> list[Statement]:
        configuration, place = self.configuration, self._place
        if place is None:
            named = [s for r in references_in(error.message) for s in configuration.read_by(r)]
            commands = [s for s in configuration.statements if "provisioner" in "".join(s.trail)]
            return commands if causes.is_relayed(error) else [s for s in named if not s.parent]
        if place.value:
            # A condition's message is its neighbour.
            beside = causes.is_relayed(error) and place.parent
            return configuration.within(beside) if beside else [place]
        if self.block and not causes.is_relayed(error):
            inside = configuration.within(place)
            return [place, *(s for s in inside if self.names(s) or self._quotes_behind(s))]
        return configuration.within(place) + configuration.read_by(place.handle) * (
            place.name == "variable"
        )

    def _quotes_behind(self, statement: Statement) -> bool:
        return any(map(self.quotes, self.configuration.behind([statement])))

    def _roots_of_value(self) -> list[Statement]:
        symptom, step = self.repro.symptom, self.step
        names = set(_ASSIGNED.findall(self.match.sample))
        asked: list[str] = []
        if isinstance(symptom, QuerySymptom):
            names = set(re.findall(r"[\w-]+", symptom.jq))
        elif isinstance(symptom, OutputSymptom):
            names = set(symptom.identical) or (names if symptom.present else set())
        if isinstance(step, Command):
            names |= set(step.args[1:]) if step.name == "output" else set()
            asked = references_in(step.stdin or "") if step.name == "console" else []
        every = self.configuration.statements
        roots = [s for s in every if s.top.name == "output" and s.handle[7:] in names]
        roots = roots or [s for s in every if s.top.name == "resource" and s.name in names]
        roots += [s for reference in asked for s in self.configuration.read_by(reference)]
        if roots or not (isinstance(symptom, OutputSymptom) and symptom.present):
            return roots
        # The text is part of some value, or is printed by some command.
        printers = [s for s in every if s.top.name == "output" and s.value]
        printed = "\n".join(outputs(self.record.output).values())
        return printers if any(contains(printed, text) for text in symptom.present) else []

    @cached_property
    def sources(self) -> list[Statement]:
        """What the error or the value is computed from. Empty where that cannot be told."""
        if self.error:
            return self.configuration.behind(self._roots_of_error(self.error))
        return self.configuration.behind(self._roots_of_value()) if self.is_value else []

    @cached_property
    def changing(self) -> list[Statement]:
        """For a planned change, what the changing attributes are computed from."""
        change = self.match.change
        if not change:
            return []
        handle = handle_of(change.address)
        own = (s for s in self.configuration.statements if s.handle == handle and s.parent)
        return self.configuration.behind(s for s in own if s.name in change.attributes)

    @cached_property
    def upstream(self) -> list[Statement] | None:
        """All that has a say in the symptom. None where that cannot be told."""
        change, configuration = self.match.change, self.configuration
        tops = {statement.top for statement in (*self.sources, *self.changing)}
        if change:
            tops |= {s for s in configuration.statements if s.handle == handle_of(change.address)}
        steering = [s for s in configuration.statements if s.parent in tops and s.name in _STEERING]
        return configuration.behind([*self.sources, *self.changing, *steering]) or None

    def is_downstream_of(self, actor: Actor) -> bool:
        """Whether the symptom may come from what this kind of process did outside Terraform."""
        everything = self.configuration.statements
        upstream = self.upstream or everything
        if actor == "provider":
            return any(s.top.name in OF_A_PROVIDER and not _is_built_in(s) for s in upstream)
        # What a provisioner leaves behind reaches whatever depends on its resource.
        tops = {statement.top for statement in upstream}
        is_own_error = self.error and self._place and not causes.is_relayed(self.error)
        if is_own_error and self._place:
            tops.discard(self._place.top)
        inside = [*upstream, *(s for s in everything if s.top in tops)]
        if any(s.name in ("provisioner", "program") for s in inside):
            return True
        if actor == "terraform":
            return any(_READS_A_FILE.fullmatch(name) for s in upstream for name, _ in s.calls)
        return any(isinstance(step, Shell) for step in self.repro.steps[: self.record.number])


def _is_built_in(statement: Statement) -> bool:
    return statement.handle.startswith("terraform_data.")

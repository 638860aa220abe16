"""A repro together with the files that the module's checkout has added to it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from tfrepro.judge.facts import Facts
from tfrepro.model.modules import Revision
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.progress import doing
from tfrepro.runner.stages import needed_providers


@dataclass(frozen=True)
class Served:
    repro: Repro
    # None if the repro does not use the module.
    revision: Revision | None = None
    # What was added, with the modules that it calls in turn.
    files: dict[str, str] = field(default_factory=dict)
    binaries: dict[str, str] = field(default_factory=dict)

    def in_progress(self) -> AbstractContextManager[object]:
        return doing(f"using the module at {self.revision}") if self.revision else nullcontext()

    def fitting(self, request: Request) -> Request:
        """The request, as it applies to this state of the module."""
        if not self.revision:
            return request
        if told := request.parsed_report:
            # The maintainer's module and examples are no more ours than the report is.
            told = told.replace(code=(*told.code, *self.files.values()))
        pins = request.pins
        if request.module_ref:
            # This state of the module may do without a provider that the reported one has.
            pins = pins.only_for(needed_providers(self.repro))
        return request.replace(parsed_report=told, pins=pins)

    def taken_out_of(self, facts: Facts) -> Facts:
        """The facts with a ref in place of the files. An example's file that was repaired stays."""
        if not self.revision:
            return facts
        ran = facts.repro
        repro = ran.replace(
            files={p: text for p, text in ran.files.items() if self.files.get(p) != text},
            binaries={p: data for p, data in ran.binaries.items() if p not in self.binaries},
        )
        control = facts.control and facts.control.replace(module=self.revision)
        return replace(facts, repro=repro, module=self.revision, control=control)

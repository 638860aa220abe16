"""Copy remote modules into a repro, and point their calls at the copies."""

import posixpath
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from tfrepro.fetch.addresses import is_remote, without_password
from tfrepro.fetch.calls import Call, Target, calls_in, pointed_at
from tfrepro.fetch.folders import resolved, within_limits
from tfrepro.fetch.hosts import TURNED_OFF, Hosts, NotFetched, NotFetchedNow
from tfrepro.model.diffs import diff_of
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Edit, Outside, Step
from tfrepro.settings import Settings

if TYPE_CHECKING:
    from tfrepro.fetch.packages import Module, Packages


class Vendor:
    def __init__(self, repro: Repro, settings: Settings, hosts: Hosts) -> None:
        self._repro = repro
        self._hosts = hosts
        self._settings = settings
        self._modules: dict[Call, Module | NotFetched] = {}
        self._notes: dict[Note, None] = {}
        self._problems: list[str] = []

    def vendored(self) -> Repro:
        repro = self._repro
        files = self._with_modules(repro.files, {})
        steps = tuple(self._step(step, files) for step in repro.steps)
        unavailable = tuple(dict.fromkeys((*repro.unavailable, *self._problems)))
        # These come after, so that a rival which cannot be had does not stop the main one.
        variants = tuple(self._with_modules(variant, files) for variant in repro.variants)
        changed = repro.replace(
            files=files, steps=steps, variants=variants, unavailable=unavailable
        )
        return changed.noted(*self._notes)

    def _step(self, step: Step, base: Mapping[str, str]) -> Step:
        if isinstance(step, Edit | Outside):
            return step.replace(files=self._with_modules(step.files, base))
        return step

    def _with_modules(self, own: Mapping[str, str], base: Mapping[str, str]) -> dict[str, str]:
        """`own` with its calls rewritten, and the modules that `base` does not already hold."""
        files, pending = dict(own), list(own)
        while pending:
            path = pending.pop(0)
            found = {}
            for call in dict.fromkeys(calls_in(path, files[path])):
                if self._is_remote(call, path) and (
                    module := self._add(call, files, base, pending)
                ):
                    found[call] = module
            if found:
                files[path] = self._rewritten(path, files[path], found)
        return files

    def _is_remote(self, call: Call, path: str) -> bool:
        # Terraform 0.11 reads `modules/aws/vpc` as a folder, if there is one.
        folder = resolved(posixpath.dirname(path), call.source) + "/"
        return is_remote(call.source) and not any(p.startswith(folder) for p in self._repro.files)

    def _add(
        self, call: Call, files: dict[str, str], base: Mapping[str, str], pending: list[str]
    ) -> "Module | None":
        subject = f"the module {without_password(call.source)[:200]}"
        try:
            module = self._module(call)
            new = {p: text for p, text in module.files.items() if p not in files and p not in base}
            within_limits({**base, **files, **new})
        except NotFetched as error:
            self._problems.append(f"{subject} could not be fetched: {error}")
            return None
        except NotFetchedNow as error:
            raise NotFetchedNow.of(subject, error) from error
        files |= new
        pending += new
        return module

    def _module(self, call: Call) -> "Module":
        if not self._settings.fetch:
            raise NotFetched(TURNED_OFF)
        if call not in self._modules:
            try:
                self._modules[call] = self._packages.module(call)
            except NotFetched as error:
                self._modules[call] = error
        if isinstance(outcome := self._modules[call], NotFetched):
            raise outcome
        return outcome

    @cached_property
    def _packages(self) -> "Packages":
        from tfrepro.fetch.packages import Packages
        from tfrepro.fetch.web import Web

        registry = self._hosts.registry(self._repro.versions.tool)
        return Packages(
            Web(self._hosts), registry if "official" in self._settings.sources else None
        )

    def _rewritten(self, path: str, text: str, found: "Mapping[Call, Module]") -> str:
        targets = {call: Target(one.folder, one.from_registry) for call, one in found.items()}
        rewritten = pointed_at(path, text, targets)
        labels = ", ".join(dict.fromkeys(module.label for module in found.values()))
        summary = f"Fetched {labels}, and pointed {path} at the copy."
        loose = not all(module.pinned for module in found.values())
        if loose:
            summary += " No exact version was given, so the reporter may have had another."
        diff = diff_of({path: without_password(text)}, {path: without_password(rewritten)})
        doubt = loose or self._symptom_is_in_fetching()
        note = Note(kind="repair", rule="vendor-module", text=summary, diff=diff, doubt=doubt)
        self._notes[note] = None
        return rewritten

    def _symptom_is_in_fetching(self) -> bool:
        """A bug in how Terraform installs modules cannot show with a local copy."""
        number = self._repro.symptom.step
        step = self._repro.steps[number - 1] if number else None
        return isinstance(step, Command) and step.name in ("init", "get")

"""Which programs each step runs on."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from tfrepro.errors import Unavailable
from tfrepro.hcl.requirements import CLI, provider_name, provider_sources, requirements
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.steps import Edit, Shell, Switch
from tfrepro.model.versions import Pins, Versions, allows, is_exact
from tfrepro.runner.blame import NULL_PROVIDER, lies_in_a_provider
from tfrepro.toolchain.together import side_by_side
from tfrepro.toolchain.toolchain import Installed, Toolchain

REGISTRIES = ("registry.terraform.io", "registry.opentofu.org")

_IN_STATE = re.compile(r'provider(?:\[\\"([\w./-]+)\\"\]|\.([\w-]+))')


@dataclass(frozen=True)
class Stage:
    cli: Installed
    providers: tuple[Installed, ...]

    @property
    def programs(self) -> tuple[Program, ...]:
        return tuple(installed.program for installed in (self.cli, *self.providers))

    @property
    def versions(self) -> dict[str, str]:
        """Keyed as `hcl.requirements` keys its constraints."""
        providers = {p.program.name: p.program.version for p in self.providers}
        return {CLI: self.cli.program.version, **providers}


@dataclass(frozen=True)
class Staging:
    # One for each step.
    stages: tuple[Stage, ...]
    at_symptom: Stage
    # Programs of the symptom's step whose version nobody named.
    unstated: tuple[Program, ...]

    @property
    def programs(self) -> tuple[Program, ...]:
        return tuple(dict.fromkeys(program for stage in self.stages for program in stage.programs))

    def __str__(self) -> str:
        return ", ".join(f"{program.name} {program.version}" for program in self.programs)


def needed_providers(repro: Repro) -> list[str]:
    """Every step gets them all, since state outlives the blocks that made it."""
    scripts = [("script.tf", step.script) for step in repro.steps if isinstance(step, Shell)]
    names = set(requirements([*repro.every_file(), *scripts])) - {CLI}
    for path, text in repro.files.items():
        if path.endswith(".tfstate"):
            names |= {provider_name(new or old) for new, old in _IN_STATE.findall(text)}
    # A script may write configuration in ways that cannot be read from outside.
    for name in repro.versions.providers:
        if any(f"{name.partition('/')[2]}_" in script for _, script in scripts):
            names.add(name)
    return sorted(names - {"builtin/terraform", "hashicorp/terraform"})


def private_hosts(repro: Repro) -> dict[str, str]:
    """The providers that come from a registry of the reporter's own, with its host."""
    sources = (
        s for folder in provider_sources(repro.every_file()).values() for s in folder.values()
    )
    hosts = {provider_name(s): s.lower().split("/")[0] for s in sources if s.count("/") == 2}
    return {name: host for name, host in hosts.items() if host not in (*REGISTRIES, "terraform.io")}


def _reported(repro: Repro) -> list[Versions]:
    found, current = [], repro.versions
    for step in repro.steps:
        if isinstance(step, Switch):
            current = repro.versions.pinned(step)
        found.append(current)
    return found


def _with_pins(versions: Versions, at_symptom: Versions, pins: Pins) -> Versions:
    """Pins replace the versions of the symptom's step, but not where an upgrade starts from."""
    same_cli = (versions.tool, versions.version) == (at_symptom.tool, at_symptom.version)
    providers = {
        name: version
        for name, version in pins.providers.items()
        if versions.providers.get(name) == at_symptom.providers.get(name)
    }
    return versions.pinned(
        pins.replace(providers=providers) if same_cli else Pins(providers=providers)
    )


class _Chooser:
    def __init__(self, repro: Repro, toolchain: Toolchain, local: Mapping[str, Installed]) -> None:
        self._repro = repro
        self._toolchain = toolchain
        self._local = local
        self._providers = needed_providers(repro)
        self._private = private_hosts(repro)
        self._final = requirements(repro.files_at(symptom_step(repro)).items())

    def stage(self, number: int, reported: Versions, final: Versions, pins: Pins) -> Stage:
        versions = _with_pins(reported, final, pins)
        constraints = self._final | requirements(self._repro.files_at(number).items())

        def choice(name: str, own: str | None, last: str | None) -> tuple[bool, str]:
            """Whether an upgrade starts here, by a switch or by an edit of a constraint."""
            constraint = constraints.get(name, "")
            edited = constraint != self._final.get(name, constraint)
            shut_out = bool(last and is_exact(last) and not allows(constraint, last))
            return own == last and edited and shut_out, constraint

        by_edit, constraint = choice(CLI, reported.version, final.version)
        upgrading = by_edit or (reported.tool, reported.version) != (final.tool, final.version)
        wanted = None if by_edit else versions.version
        # A CLI that was asked for by name, or that an upgrade starts from, is the point of the run.
        is_incidental = not (upgrading or pins.version or pins.tool not in (None, reported.tool))
        cli = (None if upgrading else self._local.get(CLI)) or self._toolchain.cli(
            versions.tool,
            wanted,
            constraint=constraint,
            date=self._repro.date,
            since=None if wanted or self._repro.date else self._providers_date,
            any_minor=is_incidental
            and lies_in_a_provider(self._repro, self._providers, self._known),
            preferred=versions.stand_ins.get(versions.tool),
        )

        def provider(name: str) -> Installed:
            own, last = reported.providers.get(name), final.providers.get(name)
            by_edit, constraint = choice(name, own, last)
            wanted = None if by_edit else versions.providers.get(name)
            local = None if by_edit or own != last else self._local.get(name)
            return local or self._provider(name, wanted, constraint, cli.program)

        return Stage(cli, tuple(side_by_side(partial(provider, name) for name in self._providers)))

    @cached_property
    def _known(self) -> dict[str, str]:
        """The providers whose version the report states, or its files pin."""
        stated = self._repro.versions.providers
        found = {name: stated.get(name) or self._pinned(name) for name in self._providers}
        return {name: version for name, version in found.items() if version}

    @cached_property
    def _providers_date(self) -> datetime.date | None:
        """A report is no older than the providers that it names."""
        dates = [
            self._toolchain.release_date(name, version, self._repro.versions.tool)
            for name, version in self._known.items()
            if name not in self._private and name != NULL_PROVIDER
        ]
        return max(filter(None, dates), default=None)

    def _pinned(self, name: str) -> str | None:
        clauses = (clause.strip(" =") for clause in self._final.get(name, "").split(","))
        return next(filter(is_exact, clauses), None)

    def _provider(self, name: str, wanted: str | None, constraint: str, cli: Program) -> Installed:
        if host := self._private.get(name):
            raise Unavailable(f"the provider {name} comes from the private registry {host}")
        return self._toolchain.provider(
            name,
            wanted,
            cli=cli,
            constraint=constraint,
            date=self._repro.date,
            preferred=self._repro.versions.stand_in_for(name),
        )

    def unstated(self, stage: Stage, versions: Versions) -> list[Program]:
        def is_stated(name: str, wanted: str | None) -> bool:
            return bool(wanted or self._pinned(name)) or name in (*self._local, NULL_PROVIDER)

        programs = [] if is_stated(CLI, versions.version) else [stage.cli.program]
        providers = stage.programs[1:]
        return programs + [
            p for p in providers if not is_stated(p.name, versions.providers.get(p.name))
        ]


def stage_programs(
    repro: Repro, pins: Pins, toolchain: Toolchain, local: Mapping[str, Installed]
) -> Staging:
    """`local` holds builds of the user's own, under `CLI` or a provider's name."""
    chooser = _Chooser(repro, toolchain, local)
    reported = _reported(repro)
    index = symptom_step(repro) - 1
    stages: list[Stage] = []
    for number, step in enumerate(repro.steps, 1):
        if not stages or isinstance(step, Edit | Switch):
            stages.append(chooser.stage(number, reported[number - 1], reported[index], pins))
        else:
            stages.append(stages[-1])
    unstated = chooser.unstated(stages[index], reported[index].pinned(pins))
    return Staging(tuple(stages), stages[index], tuple(unstated))

"""The flags of every command that runs one report, as one value."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from tfrepro.cli import options

if TYPE_CHECKING:
    from tfrepro.api.workbench import Workbench
    from tfrepro.model.repro import Repro
    from tfrepro.model.request import Request
    from tfrepro.settings import Settings

Command = Callable[..., None]


@dataclass(frozen=True)
class Shared:
    source: options.Source
    json: options.Json = False
    jobs: options.Jobs = None
    terraform: options.Terraform = None
    tofu: options.Tofu = None
    provider: options.Provider = None
    binary: options.Binary = None
    provider_binary: options.ProviderBinary = None
    expect: options.Expect = None
    step: options.Step = None
    under: options.Under = None
    provoke: options.Provoke = None
    report: options.Report = None
    model: options.Model = None
    module: options.Module = None
    sandbox: options.Sandbox = None
    tuning: options.Tuning = None

    @property
    def words(self) -> tuple[str, ...]:
        """SOURCE and the flags that choose what is run, for another command on the same."""
        flags = ("report", "terraform", "tofu", "expect", "step", "module", "model", "under")
        given = [(flag, getattr(self, flag)) for flag in flags]
        given += [("provider", provider) for provider in self.provider or ()]
        if self.binary:
            given.append(("binary", str(self.binary)))
        given += [("provider-binary", binary) for binary in self.provider_binary or ()]
        return self.source, *(word for f, value in given if value for word in (f"--{f}", value))

    def settings(self, runs: int | None, budget: float | None) -> "Settings":
        """`--runs` and `--budget` mean something else to each command, which so has its own."""
        from tfrepro.settings import load_settings

        return load_settings(
            runs=runs,
            budget=budget,
            jobs=self.jobs,
            sandbox=self.sandbox,
            tuning=self.tuning,
            provoke=self.provoke,
            model=self.model,
            module=self.module,
        )

    def request(self) -> "Request":
        return options.request_from(
            self.terraform,
            self.tofu,
            self.provider,
            self.binary,
            self.provider_binary,
            self.expect,
            self.step,
            self.under,
        )

    @contextmanager
    def opened(
        self, settings: "Settings", request: "Request"
    ) -> Iterator[tuple["Workbench", "Repro", "Request"]]:
        """Reads the source, and gives the request the report that its hits are held to."""
        from tfrepro.api.reading import load_with_report

        repro, parsed_report = load_with_report(self.source, settings, self.report)
        with options.watched_workbench(settings) as workbench:
            yield workbench, repro, request.replace(parsed_report=parsed_report)

    @contextmanager
    def searching(
        self, runs: int | None, budget: float | None, request: "Request | None" = None
    ) -> Iterator[tuple["Workbench", "Repro", "Request"]]:
        """As `opened`, for a search, whose request has the budget of all its series together."""
        settings = self.settings(runs, budget)
        request = (request or self.request()).replace(runs=settings.runs, budget=budget)
        with self.opened(settings, request) as opened:
            yield opened


def with_shared_flags(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Shows Typer the fields of `Shared` in place of a command's first parameter.

    A command's own parameter takes the place of a shared one of the same name.
    """

    def decorate(command: Command) -> Command:
        _, *own = inspect.signature(command).parameters.values()
        left_out = {*without, *(parameter.name for parameter in own)}
        fields = inspect.signature(Shared).parameters.values()
        source, *flags = (field for field in fields if field.name not in left_out)

        @wraps(command)
        def expanded(**given: Any) -> None:
            shared = Shared(**{field.name: given.pop(field.name) for field in (source, *flags)})
            command(shared, **given)

        parameters = [source, *own, *flags]
        expanded.__annotations__ = {one.name: one.annotation for one in parameters}
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return expanded

    return decorate

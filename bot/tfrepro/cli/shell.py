"""`tfrepro shell`: a shell in the sandbox."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from tfrepro.cli import options
from tfrepro.errors import BadInput
from tfrepro.progress import doing

if TYPE_CHECKING:
    from tfrepro.model.repro import Repro
    from tfrepro.runner.terminal.opening import Opened


def _greet(repro: "Repro", opened: "Opened", on_terminal: bool) -> None:
    from tfrepro.output.text import printable
    from tfrepro.report.logs import run_as_text

    lines = [f"The report lacks {what}" for what in repro.missing]
    lines += [f"The sandbox lacks {what}" for what in repro.unavailable]
    lines += [
        f"{p.name} {p.version} stands in for {p.stands_in_for}"
        for p in opened.programs
        if p.stands_in_for
    ]
    done = opened.before.steps[-1].number if opened.before.steps else 0
    if done and (last := opened.before.steps[-1]).failed:
        lines.append(run_as_text(opened.before.replace(steps=(last,), gaps=())))
    if on_terminal:
        lines.append(", ".join(f"{p.name} {p.version}" for p in opened.programs))
        lines += [
            f"{'done' if number <= done else '    '} {number}. {step}"
            for number, step in enumerate(repro.steps, 1)
        ]
        lines.append("There is no network, and nothing is kept. `exit` or Ctrl-] leaves.")
    for line in lines:
        typer.echo(printable(line), err=True)


def shell(
    source: options.Source,
    after: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="First run the steps up to N. By default, the opening init."
        ),
    ] = None,
    terraform: options.Terraform = None,
    tofu: options.Tofu = None,
    provider: options.Provider = None,
    binary: options.Binary = None,
    provider_binary: options.ProviderBinary = None,
    module: options.Module = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
) -> None:
    """Open a shell in the sandbox, with a repro's files, programs and emulators ready."""
    from tfrepro.api.reading import load
    from tfrepro.api.workbench import Workbench
    from tfrepro.cli.console import attend
    from tfrepro.settings import load_settings

    if source == "-":
        raise BadInput("standard input is for the shell: give the report as a file")
    settings = load_settings(sandbox=sandbox, tuning=tuning, module=module)
    request = options.request_from(terraform, tofu, provider, binary, provider_binary)
    repro = load(source, settings)
    on_terminal = os.isatty(0)
    with ExitStack() as stack:
        with doing("preparing the shell"):
            workbench = stack.enter_context(Workbench(settings))
            repro = workbench.with_every_module(repro)
            opened = stack.enter_context(
                workbench.shell(repro, request, after, on_terminal=on_terminal)
            )
        _greet(repro, opened, on_terminal)
        status = attend(opened.session, on_terminal=on_terminal)
    raise typer.Exit(status)

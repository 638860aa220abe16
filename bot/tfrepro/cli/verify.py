"""`tfrepro verify`: say whether a local build, or a commit of the module, fixes a bug."""

from typing import Annotated

import typer

from tfrepro.cli import findings, options
from tfrepro.cli.run import CANNOT_TELL

_STATUSES = {"fixed": 0, "not-fixed": 1}


def verify(
    source: options.Source,
    binary: options.Binary = None,
    provider_binary: options.ProviderBinary = None,
    module: options.Module = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="The state of the module that has to fail first."),
    ] = None,
    json: options.Json = False,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make exactly N runs on each side.")
    ] = None,
    budget: findings.WholeBudget = None,
    jobs: options.Jobs = None,
    terraform: options.Terraform = None,
    tofu: options.Tofu = None,
    provider: options.Provider = None,
    expect: options.Expect = None,
    step: options.Step = None,
    under: options.Under = None,
    provoke: options.Provoke = None,
    report: options.Report = None,
    model: options.Model = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit 0 if fixed, 1 if not, 125 if it cannot tell.")
    ] = False,
) -> None:
    """Say whether a build or a module's ref fixes a bug. The reported version has to fail first."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.model.request import Request
    from tfrepro.searches.verify import verify as check
    from tfrepro.settings import load_settings

    settings = load_settings(
        runs=runs,
        budget=budget,
        jobs=jobs,
        sandbox=sandbox,
        tuning=tuning,
        provoke=provoke,
        model=model,
        module=module,
    )
    # Version flags are for the side that has to fail, so they may come with a build.
    failing = options.request_from(terraform, tofu, provider)
    request = options.request_from(
        binary=binary, provider_binary=provider_binary, expect=expect, step=step, under=under
    )
    request = request.replace(pins=failing.pins, runs=settings.runs, budget=budget)
    repro, parsed_report = load_with_report(source, settings, report)
    request = request.replace(parsed_report=parsed_report)
    with options.watched_lab(settings) as lab:
        if checkout := lab.modules.checkout:
            is_local = binary or provider_binary
            request = request.replace(module_ref=checkout.ref or (None if is_local else "HEAD"))
        found = check(lab, repro, request, Request(module_ref=base) if base else None)
    findings.show(found, json)
    if exit_code:
        raise typer.Exit(_STATUSES.get(found.outcome, CANNOT_TELL))

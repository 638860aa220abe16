"""`tfrepro bisect`: find the releases that brought a bug in and took it out."""

from typing import Annotated

import typer

from tfrepro.cli import findings, options


def bisect(
    source: options.Source,
    axis: Annotated[
        str | None,
        typer.Option(
            metavar="terraform|opentofu|module|NS/NAME",
            help="What to vary. By default, whichever turns out to decide.",
        ),
    ] = None,
    json: options.Json = False,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Begin with N runs of the reported version.")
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
    module: options.Module = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
) -> None:
    """Find the release that brought a bug, and the one that fixed it."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.searches.bisect import bisect as search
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
    request = options.request_from(terraform, tofu, provider, expect=expect, step=step, under=under)
    repro, parsed_report = load_with_report(source, settings, report)
    request = request.replace(parsed_report=parsed_report)
    with options.watched_lab(settings) as lab:
        found = search(lab, repro, request.replace(runs=settings.runs, budget=budget), axis)
    findings.show(found, json)

"""`tfrepro shrink`: write a smaller repro with the same symptom."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.cli import findings, options


def shrink(
    source: options.Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The repro folder to write.")
    ],
    json: options.Json = False,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Measure the rate in N runs, before and after.")
    ] = None,
    budget: findings.WholeBudget = None,
    jobs: options.Jobs = None,
    terraform: options.Terraform = None,
    tofu: options.Tofu = None,
    provider: options.Provider = None,
    binary: options.Binary = None,
    provider_binary: options.ProviderBinary = None,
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
    """Cut a repro down to what its symptom needs."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.model.folder import check_vacant, write_folder
    from tfrepro.searches.shrinking.shrink import shrink as search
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
    request = options.request_from(
        terraform, tofu, provider, binary, provider_binary, expect, step, under
    )
    check_vacant(output)
    repro, parsed_report = load_with_report(source, settings, report)
    request = request.replace(parsed_report=parsed_report)
    with options.watched_lab(settings) as lab:
        found = search(lab, repro, request.replace(runs=settings.runs, budget=budget))
    findings.show(found, json)
    if found.result:
        write_folder(found.result.repro, output)
        typer.echo(f"wrote {output}", err=True)

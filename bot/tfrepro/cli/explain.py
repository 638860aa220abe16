"""`tfrepro explain`: say why a bug comes and goes."""

from typing import Annotated

import typer

from tfrepro.cli import findings, options


def explain(
    source: options.Source,
    json: options.Json = False,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make N runs under each set of conditions.")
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
    report: options.Report = None,
    model: options.Model = None,
    module: options.Module = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
) -> None:
    """Say whether a flaky bug is concurrency or chance, and what differs when it hits."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.searches.explaining.explain import explain as inquire
    from tfrepro.settings import load_settings

    settings = load_settings(
        runs=runs,
        budget=budget,
        jobs=jobs,
        sandbox=sandbox,
        tuning=tuning,
        model=model,
        module=module,
    )
    request = options.request_from(
        terraform, tofu, provider, binary, provider_binary, expect, step, under
    )
    repro, parsed_report = load_with_report(source, settings, report)
    request = request.replace(parsed_report=parsed_report, runs=settings.runs, budget=budget)
    with options.watched_lab(settings) as lab:
        found = inquire(lab, repro, request)
    findings.show(found, json)

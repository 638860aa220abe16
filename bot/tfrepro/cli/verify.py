"""`tfrepro verify`: say whether a local build fixes a bug."""

from typing import Annotated

import typer

from tfrepro.cli import findings, options


def verify(
    source: options.Source,
    binary: options.Binary = None,
    provider_binary: options.ProviderBinary = None,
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
    report: options.Report = None,
    model: options.Model = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
) -> None:
    """Say how sure it is that a build fixes a bug. The reported version has to fail first."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.searches.verify import verify as check
    from tfrepro.settings import load_settings

    settings = load_settings(
        runs=runs, budget=budget, jobs=jobs, sandbox=sandbox, tuning=tuning, model=model
    )
    # Version flags are for the side that has to fail, so they may come with a build.
    failing = options.request_from(terraform, tofu, provider)
    request = options.request_from(binary=binary, provider_binary=provider_binary, expect=expect)
    request = request.replace(pins=failing.pins, runs=settings.runs, budget=budget)
    repro, testimony = load_with_report(source, settings, report)
    request = request.replace(testimony=testimony)
    with options.watched_lab(settings) as lab:
        found = check(lab, repro, request)
    findings.show(found, json)

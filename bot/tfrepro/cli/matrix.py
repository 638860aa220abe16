"""`tfrepro matrix`: compare chosen versions in one table."""

from collections.abc import Iterable
from typing import Annotated

import typer

from tfrepro.cli import findings, options
from tfrepro.errors import BadInput


def _split(flag: str, texts: Iterable[str] | None) -> list[str]:
    versions = [version for text in texts or () for version in text.replace(",", " ").split()]
    if texts and not versions:
        raise BadInput(f"{flag} takes versions, with commas between them")
    return versions


def matrix(
    source: options.Source,
    terraform: Annotated[
        list[str] | None, typer.Option(metavar="V,V", help="Terraform versions, a row each.")
    ] = None,
    tofu: Annotated[
        list[str] | None, typer.Option(metavar="V,V", help="OpenTofu versions, a row each.")
    ] = None,
    provider: Annotated[
        list[str] | None,
        typer.Option(metavar="NS/NAME=V,V", help="Versions of a provider, a column each."),
    ] = None,
    json: options.Json = False,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make exactly N runs in each cell.")
    ] = None,
    budget: findings.WholeBudget = None,
    jobs: options.Jobs = None,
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
    """Run CLI versions against provider versions. The table holds at most 24 hit rates."""
    from tfrepro.cli.sources import load_with_report
    from tfrepro.searches.matrix import matrix as compare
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
    clis = [options.request_from(terraform=v).pins for v in _split("--terraform", terraform)]
    clis += [options.request_from(tofu=v).pins for v in _split("--tofu", tofu)]
    providers = [
        options.request_from(provider=[f"{name}={version}"]).pins
        for text in provider or ()
        for name, versions in options.assignments("--provider", [text]).items()
        for version in _split("--provider", [versions])
    ]
    if not clis and not providers:
        raise BadInput("name the versions to compare, with --terraform, --tofu or --provider")
    request = options.request_from(expect=expect, step=step, under=under)
    request = request.replace(runs=settings.runs, budget=budget)
    repro, parsed_report = load_with_report(source, settings, report)
    request = request.replace(parsed_report=parsed_report)
    with options.watched_lab(settings) as lab:
        found = compare(lab, repro, request, clis, providers)
    findings.show(found, json)

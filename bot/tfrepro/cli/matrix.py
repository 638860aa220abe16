"""`tfrepro matrix`: compare chosen versions in one table."""

from collections.abc import Iterable
from typing import Annotated

import typer

from tfrepro.cli import findings, options
from tfrepro.cli.shared import Shared, with_shared_flags
from tfrepro.errors import BadInput


def _split(flag: str, texts: Iterable[str] | None) -> list[str]:
    versions = [version for text in texts or () for version in text.replace(",", " ").split()]
    if texts and not versions:
        raise BadInput(f"{flag} takes versions, with commas between them")
    return versions


@with_shared_flags(without=("binary", "provider_binary"))
def matrix(
    shared: Shared,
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
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make exactly N runs in each cell.")
    ] = None,
    budget: findings.WholeBudget = None,
) -> None:
    """Run CLI versions against provider versions. The table holds at most 24 hit rates."""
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
    with shared.searching(runs, budget) as (workbench, repro, request):
        found = workbench.matrix(repro, request, clis, providers)
    findings.show(found, shared.json, shared.words)

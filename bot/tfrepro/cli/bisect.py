"""`tfrepro bisect`: find the releases that brought a bug in and took it out."""

from typing import Annotated

import typer

from tfrepro.cli import findings
from tfrepro.cli.shared import Shared, with_shared_flags


@with_shared_flags(without=("binary", "provider_binary"))
def bisect(
    shared: Shared,
    axis: Annotated[
        str | None,
        typer.Option(
            metavar="terraform|opentofu|module|NS/NAME",
            help="What to vary. By default, whichever turns out to decide.",
        ),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Begin with N runs of the reported version.")
    ] = None,
    budget: findings.WholeBudget = None,
) -> None:
    """Find the release that brought a bug, and the one that fixed it."""
    with shared.searching(runs, budget) as (workbench, repro, request):
        found = workbench.bisect(repro, request, axis)
    findings.show(found, shared.json, shared.words)

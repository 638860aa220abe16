"""`tfrepro explain`: say why a bug comes and goes."""

from typing import Annotated

import typer

from tfrepro.cli import findings
from tfrepro.cli.shared import Shared, with_shared_flags


@with_shared_flags(without=("provoke",))
def explain(
    shared: Shared,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make N runs under each set of conditions.")
    ] = None,
    budget: findings.WholeBudget = None,
) -> None:
    """Say whether a flaky bug is concurrency or chance, and what differs when it hits."""
    with shared.searching(runs, budget) as (workbench, repro, request):
        found = workbench.explain(repro, request)
    findings.show(found, shared.json, shared.words)

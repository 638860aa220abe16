"""`tfrepro shrink`: write a smaller repro with the same symptom."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.cli import findings
from tfrepro.cli.shared import Shared, with_shared_flags


@with_shared_flags()
def shrink(
    shared: Shared,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The repro folder to write.")
    ],
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Measure the rate in N runs, before and after.")
    ] = None,
    budget: findings.WholeBudget = None,
) -> None:
    """Cut a repro down to what its symptom needs."""
    from tfrepro.model.folder import check_vacant, write_folder

    check_vacant(output)
    with shared.searching(runs, budget) as (workbench, repro, request):
        found = workbench.shrink(repro, request)
    findings.show(found, shared.json, shared.words)
    if found.result:
        write_folder(found.result.repro, output)
        typer.echo(f"wrote {output}", err=True)

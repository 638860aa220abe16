"""`tfrepro verify`: say whether a local build, or a commit of the module, fixes a bug."""

from dataclasses import replace
from typing import Annotated

import typer

from tfrepro.cli import findings, options
from tfrepro.cli.run import CANNOT_TELL
from tfrepro.cli.shared import Shared, with_shared_flags

_STATUSES = {"fixed": 0, "not-fixed": 1}


@with_shared_flags()
def verify(
    shared: Shared,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="The state of the module that has to fail first."),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="Make exactly N runs on each side.")
    ] = None,
    budget: findings.WholeBudget = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit 0 if fixed, 1 if not, 125 if it cannot tell.")
    ] = False,
) -> None:
    """Say whether a build or a module's ref fixes a bug. The reported version has to fail first."""
    from tfrepro.model.request import Request

    # Version flags are for the side that has to fail, so they may come with a build.
    failing = options.request_from(shared.terraform, shared.tofu, shared.provider)
    build = replace(shared, terraform=None, tofu=None, provider=None).request()
    asked = build.replace(pins=failing.pins)
    with shared.searching(runs, budget, asked) as (workbench, repro, request):
        if checkout := workbench.checkout:
            is_local = shared.binary or shared.provider_binary
            request = request.replace(module_ref=checkout.ref or (None if is_local else "HEAD"))
        found = workbench.verify(repro, request, Request(module_ref=base) if base else None)
    findings.show(found, shared.json, shared.words)
    if exit_code:
        raise typer.Exit(_STATUSES.get(found.outcome, CANNOT_TELL))

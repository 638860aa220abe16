"""What `bisect`, `matrix`, `verify` and `shrink` share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tfrepro.model.findings import Finding

WholeBudget = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="Start no run after this long. The default is ten times `run`'s."
    ),
]


def show(finding: "Finding", json: bool) -> None:
    from tfrepro.report.findings import as_json, as_text

    typer.echo(as_json(finding) if json else as_text(finding))

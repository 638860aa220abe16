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


def show(finding: "Finding", json: bool, words: tuple[str, ...] = ("SOURCE",)) -> None:
    from tfrepro.report.commands import Commands
    from tfrepro.report.findings import as_json, as_text

    typer.echo((as_json if json else as_text)(finding, Commands(words)))

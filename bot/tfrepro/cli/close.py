"""`tfrepro close`: close the issues that a triage found fixed."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.errors import BadInput, Failure


def close(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a triage.")],
    issues: Annotated[
        list[str],
        typer.Argument(metavar="ISSUE...", help="Each as OWNER/REPO#123, its URL or its number."),
    ],
) -> None:
    """Close the named issues that a triage found fixed, each with its evidence."""
    from tfrepro.github.triage import closing
    from tfrepro.output.text import printable
    from tfrepro.searches.triage.ledger import LEDGER, open_ledger
    from tfrepro.settings import load_settings

    if not (folder / LEDGER).is_file():
        raise BadInput(f"{folder} has no {LEDGER}: name the folder that `tfrepro triage` wrote")
    failed = 0
    with open_ledger(folder) as ledger:
        for done in closing.close(ledger, issues, load_settings()):
            typer.echo(printable(f"{done.issue} {done.outcome}"))
            failed += done.failed
    if failed:
        raise Failure(f"{failed} could not be closed. It does no harm to repeat the command")

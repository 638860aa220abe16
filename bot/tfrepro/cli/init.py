"""`tfrepro init`: install the bot in a repository."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    root: Annotated[Path, typer.Argument(metavar="DIR", help="The repository's root.")] = Path(),
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPO@REF", help="Where the workflow takes the action from."),
    ] = None,
    commit_history: Annotated[
        bool,
        typer.Option("--commit-history", help="Let the bot commit the history of saved repros."),
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace existing workflows.")] = False,
) -> None:
    """Write the bot's workflows and settings into a repository."""
    from tfrepro.github.install import default_action, install, is_pinned, module_at
    from tfrepro.templating import render

    action = action or default_action()
    written = install(root, action, commit_history, force)
    values = {"action": action, "pinned": is_pinned(action), "commit_history": commit_history}
    said = render("github/installed.txt.j2", written=written, module=module_at(root), **values)
    typer.echo(said, nl=False)

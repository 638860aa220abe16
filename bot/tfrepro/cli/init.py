"""`tfrepro init`: install the bot in a repository."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    root: Annotated[Path, typer.Argument(metavar="DIR", help="The repository's root.")] = Path(),
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPO@REF", help="The copy of tfrepro whose jobs are called."),
    ] = None,
    commit_history: Annotated[
        bool,
        typer.Option("--commit-history", help="Let the bot commit the history of saved repros."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace existing workflows, and save copies of them.")
    ] = False,
) -> None:
    """Write the bot's workflows and settings into a repository."""
    from tfrepro.github.install import default_action, install, is_pinned, module_at
    from tfrepro.templating import render

    action = action or default_action()
    done = install(root, action, commit_history, force)
    values = {"action": action, "pinned": is_pinned(action), "module": module_at(root)}
    said = render("github/installed.txt.j2", done=done, **values)
    typer.echo(said, nl=False)

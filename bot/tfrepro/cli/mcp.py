"""`tfrepro mcp`: serve agents."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tfrepro.errors import BadInput


def mcp(
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Let agents save repros here. Else nothing is saved."),
    ] = None,
) -> None:
    """Serve agents over the Model Context Protocol, on standard input and output."""
    if not find_spec("mcp"):
        raise BadInput("this needs the extra `mcp`: in a clone, pip install '.[mcp]'")
    from tfrepro.mcp.server import serve
    from tfrepro.settings import load_settings

    # A mistake in them would fail every call.
    load_settings()
    if folder:
        # A client starts its servers with no shell.
        folder = folder.expanduser().resolve()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"cannot use {folder} as a folder: {error.strerror}") from error
    serve(folder)

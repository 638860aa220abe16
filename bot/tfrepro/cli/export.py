"""`tfrepro export`: write a script that needs only Terraform."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.cli import options
from tfrepro.errors import BadInput


def _create(path: Path, content: bytes) -> None:
    """Write a new program, or leave nothing: half a file would block the next try."""
    path.touch(exist_ok=False)
    try:
        path.write_bytes(content)
        path.chmod(0o755)
    except BaseException:
        path.unlink()
        raise


def export(
    source: options.Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write run.sh in.")
    ],
) -> None:
    """Write a repro as one run.sh. It needs only Terraform, and has no sandbox."""
    from tfrepro.cli.sources import load
    from tfrepro.fetch.modules import vendor_if_possible
    from tfrepro.report.standalone import standalone
    from tfrepro.settings import load_settings

    settings = load_settings()
    script = standalone(vendor_if_possible(load(source, settings), settings))
    path = output / "run.sh"
    try:
        output.mkdir(parents=True, exist_ok=True)
        _create(path, script.encode(errors="replace"))
    except FileExistsError as error:
        raise BadInput(f"{error.filename} exists: remove it, or name another folder") from error
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    typer.echo(f"wrote {path}, which runs a stranger's code with no sandbox", err=True)

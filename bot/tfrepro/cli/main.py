"""The command's entry point, where every failure becomes a message and an exit status."""

import atexit
import gc
import io
import signal
import sys
import traceback
from types import FrameType
from typing import Annotated, NoReturn

import typer

from tfrepro.cli import (
    bisect,
    cache,
    capture,
    close,
    doctor,
    explain,
    export,
    extract,
    github,
    init,
    matrix,
    mcp,
    run,
    schema,
    shell,
    shrink,
    skill,
    sweep,
    triage,
    verify,
)
from tfrepro.cli.examples import examples
from tfrepro.errors import BadInput, Failure, TfreproError
from tfrepro.output.text import printable
from tfrepro.report.live import showing_progress

_OBJECTS_BETWEEN_COLLECTIONS = 20_000

app = typer.Typer(
    no_args_is_help=True,
    epilog=examples("tfrepro"),
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    run.run,
    triage.triage,
    close.close,
    extract.extract,
    shell.shell,
    bisect.bisect,
    matrix.matrix,
    verify.verify,
    explain.explain,
    shrink.shrink,
    capture.capture,
    export.export,
    sweep.sweep,
    github.github,
    mcp.mcp,
    skill.skill,
    init.init,
    schema.schema,
    doctor.doctor,
):
    app.command(epilog=examples(command.__name__))(command)
app.add_typer(cache.app, name="cache", epilog=examples("cache"))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"tfrepro {version('tfrepro')}")
        raise typer.Exit


@app.callback()
def tfrepro(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn a Terraform or OpenTofu bug report into a measured verdict."""


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    # Clearing up takes a moment, and a second signal must not cut it short.
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.SIG_IGN)
    sys.exit(128 + number)


def _status(failure: int) -> int:
    # `git bisect run` would take our 2 or 3 for a commit that has the bug.
    return run.CANNOT_TELL if "--exit-code" in sys.argv else failure


def _fail(message: str, status: int) -> NoReturn:
    typer.echo(printable(message), err=True)
    sys.exit(_status(status))


def main() -> None:
    # Python would search the imported modules for garbage many times over, and again as it exits.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, _stop)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal that is not UTF-8 lacks some of a report's characters.
            stream.reconfigure(errors="backslashreplace")
    try:
        with showing_progress():
            app(prog_name="tfrepro")
    except SystemExit as ending:
        # Typer has said what is wrong with the flags, and ends by itself.
        sys.exit(
            _status(BadInput.exit_status) if ending.code == BadInput.exit_status else ending.code
        )
    except TfreproError as error:
        _fail(f"tfrepro: {error}", error.exit_status)
    except OSError as error:
        _fail(f"tfrepro: {error}", Failure.exit_status)
    except Exception:
        _fail(f"tfrepro has a bug:\n{traceback.format_exc()}", Failure.exit_status)

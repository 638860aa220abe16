"""`tfrepro capture`: a small repro, with no private word, from the user's own project."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfrepro.cli import options
from tfrepro.errors import BadInput
from tfrepro.output.text import printable

if TYPE_CHECKING:
    from tfrepro.capture.disguise.search import Original
    from tfrepro.output.plans import Change


def _say(text: str) -> None:
    typer.echo(printable(text), err=True)


def _pick(planned: "Sequence[Change]") -> "Change":
    _say("The command did not fail. Its plan has these changes:")
    for number, change in enumerate(planned, 1):
        names = f": {', '.join(change.attributes[:5])}" * (change.action == "update")
        _say(f"{number:4}  {change.address} ({change.action}{names})")
    _say("For an error that comes and goes, press Ctrl-C, and give its words with --expect.")
    while True:
        chosen: int = typer.prompt("Which one is wrong", type=int, err=True)
        if 1 <= chosen <= len(planned):
            return planned[chosen - 1]


def _agrees(originals: "Sequence[Original]") -> bool:
    _say("The symptom goes if these are replaced:")
    for original in originals:
        _say(f"  {original.text}  (in {', '.join(original.places)})")
    return typer.confirm("May they be written as they are?", err=True)


def _typed() -> str:
    text: str = typer.prompt("The expression", err=True) if sys.stdin.isatty() else sys.stdin.read()
    if not text.strip():
        raise BadInput("console needs an expression on standard input")
    return f"{text.strip()}\n"


def capture(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The command that goes wrong.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The repro folder to write.")
    ],
    expect: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The wrong output, or words of the error to keep."),
    ] = None,
    change: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="The resource whose change is unwanted.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="Let this original stay, if the symptom needs it."),
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=1,
            help="Stop shrinking after this long. The default is ten times `run`'s.",
        ),
    ] = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = None,
) -> None:
    """Make a small repro, with no private word, from your own project."""
    from tfrepro.api.capturing import Wishes, capture_into
    from tfrepro.capture.pasting import REPORT
    from tfrepro.settings import load_settings
    from tfrepro.templating import render

    settings = load_settings(jobs=jobs, sandbox=sandbox)
    on_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    wishes = Wishes(
        expect=expect,
        change=change,
        keep=keep or (),
        budget=budget,
        typed=_typed,
        pick=_pick if on_terminal else None,
        agrees=_agrees if on_terminal else None,
    )
    # Here Ctrl-C only ends a search, and the work goes on with what that has found.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    captured = capture_into(output, command, wishes, settings)
    summary = render(
        "capture/summary.txt.j2", captured=captured, folder=output, report=output / REPORT
    )
    typer.echo(printable(summary), nl=False)

"""`tfrepro run`: give the verdict."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfrepro.cli import options
from tfrepro.cli.shared import Shared, with_shared_flags
from tfrepro.errors import BadInput

if TYPE_CHECKING:
    from tfrepro.model.request import Request
    from tfrepro.model.result import Result

# The statuses that `git bisect run` reads as good, bad and skip.
_GOOD, _BAD, CANNOT_TELL = 0, 1, 125


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"


def _show(result: "Result", output_format: Format, shared: Shared) -> None:
    from tfrepro.judge.provoking import best_attempt
    from tfrepro.model.files import SAVED_REPORT
    from tfrepro.report.commands import Commands

    command = None
    # A command can name releases only.
    if best_attempt(result.attempts) and all(p.origin != "local build" for p in result.programs):
        from tfrepro.report.comment import record_of, rerun_command

        command = rerun_command(record_of(result, shared.source, shared.expect, shared.report))
    saved = Path(shared.source, SAVED_REPORT)
    is_held = not shared.report and saved.is_file()
    commands = Commands(shared.words, saved_report=str(saved) if is_held else "")
    if output_format == Format.json:
        from tfrepro.report.json import as_json

        typer.echo(as_json(result, command, commands))
    elif output_format == Format.markdown:
        from tfrepro.report.comment import as_markdown

        typer.echo(as_markdown(result, shared.source, shared.expect, shared.report))
    else:
        from tfrepro.report.terminal import show_result

        show_result(result, command=command, commands=commands)


def _check_folders(output: Path | None, logs: Path | None) -> None:
    from tfrepro.model.folder import check_vacant
    from tfrepro.report.logs import check_replaceable

    if output:
        check_vacant(output)
    if logs:
        check_replaceable(logs)
    if output and logs and _are_nested(output.resolve(), logs.resolve()):
        raise BadInput("-o and --logs need two folders, with neither inside the other")


def _are_nested(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _save(result: "Result", request: "Request", output: Path | None, logs: Path | None) -> None:
    from tfrepro.model.folder import write_folder
    from tfrepro.report.logs import write_logs

    if output:
        write_folder(result.repro, output, request.report_to_save)
        typer.echo(f"wrote {output}", err=True)
    if logs:
        write_logs(result, logs)
        typer.echo(f"wrote {logs}", err=True)


@with_shared_flags()
def run(
    shared: Shared,
    output_format: Annotated[Format, typer.Option("--format", help="How to print.")] = Format.text,
    runs: options.Runs = None,
    budget: options.Budget = None,
    logs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep a run of each outcome: output, state and plan."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write the repro as it was run."),
    ] = None,
    post: Annotated[bool, typer.Option("--post", help="Post the result on the issue.")] = False,
    exit_code: Annotated[
        bool,
        typer.Option("--exit-code", help="Exit 0 if clean, 1 on a hit, 125 if it cannot tell."),
    ] = False,
) -> None:
    """Run a report many times in a sandbox, and give the verdict."""
    from tfrepro.judge.absence import is_clear_of_symptom
    from tfrepro.tracker.reference import parse_reference

    settings = shared.settings(runs, budget)
    asked = shared.request().replace(keep_runs=logs is not None)
    reference = parse_reference(shared.report or shared.source)
    if post and reference is None:
        raise BadInput("--post needs an issue as SOURCE: its URL, or owner/repo#123")
    _check_folders(output, logs)
    with shared.opened(settings, asked) as (workbench, repro, request):
        result = workbench.run(repro, request)
        if result.module and workbench.checkout and workbench.checkout.ref:
            # What is posted must not pass for a result on the reported version.
            request = request.replace(module_ref=workbench.checkout.ref)
    _show(result, Format.json if shared.json else output_format, shared)
    _save(result, request, output, logs)
    if post and reference:
        from tfrepro.github.posting import post_result

        typer.echo(f"posted {post_result(reference, result, settings, request)}", err=True)
    if exit_code:
        without_hits = _GOOD if is_clear_of_symptom(result) else CANNOT_TELL
        raise typer.Exit(_BAD if result.hits else without_hits)

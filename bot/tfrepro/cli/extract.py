"""`tfrepro extract`: show what was understood, and save it."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.cli import options


def extract(
    source: options.Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write a repro folder.")
    ] = None,
    json: options.Json = False,
    module: options.Module = None,
) -> None:
    """Read a report and show what was understood. Nothing is run."""
    from tfrepro.api.reading import load_with_report, pointed_at_module
    from tfrepro.fetch.modules import vendor_if_possible
    from tfrepro.model.folder import write_folder
    from tfrepro.model.request import Request
    from tfrepro.output.text import safe_json
    from tfrepro.report.terminal import show_repro
    from tfrepro.settings import load_settings

    settings = load_settings(module=module)
    repro, parsed_report = load_with_report(source, settings)
    repro = pointed_at_module(repro, parsed_report, settings)
    if output:
        repro = vendor_if_possible(repro, settings)
        write_folder(repro, output, Request(parsed_report=parsed_report).report_to_save)
    if json:
        typer.echo(safe_json(repro.model_dump(mode="json")))
    else:
        show_repro(repro)
    if output:
        typer.echo(f"wrote {output}", err=True)

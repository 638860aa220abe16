"""`tfrepro export`: write a script or a regression test that needs only Terraform."""

import base64
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tfrepro.cli import options
from tfrepro.errors import BadInput

if TYPE_CHECKING:
    from tfrepro.settings import Settings


def _create(files: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """Write new files, or leave none: half of them would block the next try."""
    with ExitStack() as undo:
        for path, content in files.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode, exist_ok=False)
                undo.callback(path.unlink)
                path.write_bytes(content)
            except FileExistsError as error:
                advice = "remove it, or name another folder"
                raise BadInput(f"{error.filename} exists: {advice}") from error
            except OSError as error:
                raise BadInput(f"cannot write {path}: {error.strerror}") from error
        undo.pop_all()


def _script(source: str, output: Path, settings: "Settings") -> None:
    from tfrepro.api.reading import load
    from tfrepro.report.standalone import standalone

    repro = load(source, settings)
    with options.watched_workbench(settings) as workbench:
        repro = workbench.with_every_module(repro)
    script, path = standalone(repro, settings.profiles), output / "run.sh"
    _create({path: script.encode(errors="replace")}, 0o755)
    typer.echo(f"wrote {path}, which runs a stranger's code with no sandbox", err=True)


def _test(
    source: str, output: Path, settings: "Settings", report: str | None, good: list[str]
) -> None:
    from tfrepro.api.reading import load_with_report
    from tfrepro.emulators.choice import is_remote
    from tfrepro.model.request import Request
    from tfrepro.output.hiding import without_secrets
    from tfrepro.output.text import printable
    from tfrepro.searches.regression.examining import ran_on
    from tfrepro.templating import render

    repro, parsed_report = load_with_report(source, settings, report)
    request = Request(runs=settings.runs, parsed_report=parsed_report)
    with options.watched_workbench(settings) as workbench:
        found = workbench.regression_test(repro, request, good)
    files = {
        output / path: text.encode(errors="replace") for path, text in found.test.files.items()
    }
    files |= {output / path: base64.b64decode(data) for path, data in found.test.binaries.items()}
    _create(files)
    checked = render(
        "export/checked.txt.j2",
        found=found,
        paths=sorted(files),
        folder=output / found.test.folder,
        cli="tofu" if found.bad.tool == "opentofu" else "terraform",
        expects=bool(repro.expected),
        remote=is_remote(found.bad.providers),
        has_secret=without_secrets(found.test.files) != found.test.files,
        ran_on=ran_on,
    )
    typer.echo(printable(checked), nl=False)


def export(
    source: options.Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write in.")
    ],
    kind: Annotated[
        Literal["sh", "tftest"],
        typer.Option("--as", help="A run.sh, or a test for `terraform test`, which is run first."),
    ] = "sh",
    good: Annotated[
        list[str] | None,
        typer.Option(
            metavar="V|TAG|NS/NAME=V", help="The test has to pass on this version or module tag."
        ),
    ] = None,
    module: options.Module = None,
    runs: options.Runs = None,
    jobs: options.Jobs = None,
    report: options.Report = None,
    model: options.Model = None,
    sandbox: options.Sandbox = None,
) -> None:
    """Write a repro as one run.sh, or as a regression test. Neither needs tfrepro."""
    from tfrepro.settings import load_settings

    settings = load_settings(module=module, runs=runs, jobs=jobs, model=model, sandbox=sandbox)
    if kind == "tftest":
        _test(source, output, settings, report, good or [])
    elif any((good, runs, jobs, report, model, sandbox)):
        raise BadInput("a run.sh is written without any run: those flags go with --as tftest")
    else:
        _script(source, output, settings)

"""`tfrepro doctor`: say which sandboxes and sources work here."""

import typer

from tfrepro.errors import Failure


def doctor() -> None:
    """Say which sandboxes and sources of programs work on this machine."""
    from tfrepro.runner.checkup import sandbox_problem
    from tfrepro.sandbox.choice import SANDBOXES
    from tfrepro.settings import load_settings
    from tfrepro.templating import render
    from tfrepro.toolchain.toolchain import Toolchain

    settings = load_settings()
    sandboxes = {name: sandbox_problem(settings, name) for name in SANDBOXES}
    sources = Toolchain(settings, "amd64").check_sources()
    report = render(
        "terminal/doctor.txt.j2", sandboxes=sandboxes, sources=sources, settings=settings
    )
    typer.echo(report, nl=False)
    if all(sandboxes.values()):
        raise typer.Exit(Failure.exit_status)

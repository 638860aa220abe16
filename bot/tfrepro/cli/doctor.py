"""`tfrepro doctor`: say which sandboxes and sources work here."""

from typing import Annotated

import typer

from tfrepro.errors import Failure
from tfrepro.progress import doing


def doctor(
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Read every cached file through, to find damage.")
    ] = False,
) -> None:
    """Say which sandboxes and sources of programs work here, and check the cache."""
    from tfrepro.api.workbench import Workbench
    from tfrepro.sandbox.choice import SANDBOXES
    from tfrepro.settings import load_settings
    from tfrepro.templating import render
    from tfrepro.toolchain.cache import Cache, CacheUnusable
    from tfrepro.toolchain.toolchain import Toolchain

    settings = load_settings()
    cache, no_room = Cache(settings), None
    # First, since trying a sandbox would mend its own programs without a word.
    with doing("checking the cache"):
        damaged = cache.remove_damaged(thorough=thorough)
    try:
        cache.check_room()
    except CacheUnusable as error:
        no_room = str(error)
    sandboxes = {
        name: "it needs room in the cache" if no_room else Workbench(settings).sandbox_problem(name)
        for name in SANDBOXES
    }
    sources = Toolchain(settings, "amd64").check_sources()
    report = render(
        "terminal/doctor.txt.j2",
        sandboxes=sandboxes,
        sources=sources,
        settings=settings,
        damaged=damaged,
        no_room=no_room,
    )
    typer.echo(report, nl=False)
    if all(sandboxes.values()):
        raise typer.Exit(Failure.exit_status)

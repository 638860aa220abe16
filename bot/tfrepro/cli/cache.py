"""`tfrepro cache`: list the downloaded programs, or remove some."""

from typing import Annotated

import typer

from tfrepro.progress import doing

app = typer.Typer(invoke_without_command=True)


@app.callback()
def cache(context: typer.Context) -> None:
    """List the downloaded programs, least recently used first."""
    if context.invoked_subcommand:
        return
    from tfrepro.settings import load_settings
    from tfrepro.templating import render
    from tfrepro.toolchain.cache import Cache

    store = Cache(load_settings())
    typer.echo(render("cache/list.txt.j2", cache=store, entries=store.entries()), nl=False)


@app.command()
def prune(
    everything: Annotated[
        bool, typer.Option("--all", help="Remove all that no running tfrepro is using.")
    ] = False,
) -> None:
    """Remove the least recently used programs, until the cache is within its limit."""
    from tfrepro.settings import load_settings
    from tfrepro.templating import render
    from tfrepro.toolchain.cache import Cache

    store = Cache(load_settings())
    with doing("removing programs from the cache"):
        store.clear_leftovers()
        if everything:
            store.forget_lists()
        removed = store.prune(0 if everything else store.limit)
    report = render("cache/pruned.txt.j2", removed=removed, left=store.entries(), all=everything)
    typer.echo(report, nl=False)

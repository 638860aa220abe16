"""`tfrepro sweep`: rerun saved repros, and say what changed."""

from pathlib import Path
from typing import Annotated

import typer

from tfrepro.cli import options
from tfrepro.errors import BadInput

ShardOption = Annotated[
    str | None, typer.Option("--shard", metavar="I/N", help="Take share I of N of the backlog.")
]


def sweep(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A folder of repros. Default: repros")
    ] = None,
    json: options.Json = False,
    runs: options.Runs = None,
    budget: options.Budget = None,
    jobs: options.Jobs = None,
    module: options.Module = None,
    sandbox: options.Sandbox = None,
    shard: ShardOption = None,
) -> None:
    """Rerun saved repros on the newest release, and say what changed."""
    from tfrepro.github.runner import add_summary
    from tfrepro.report.summary import show_sweep, sweep_json, sweep_summary
    from tfrepro.searches.shards import Shard
    from tfrepro.searches.sweep import saved_folders
    from tfrepro.settings import load_settings

    settings = load_settings(runs=runs, budget=budget, jobs=jobs, sandbox=sandbox, module=module)
    share, root = Shard.parse(shard), folder or settings.repros_dir
    folders = saved_folders(root)
    if not folders:
        raise BadInput(f"{root} holds no repro: `tfrepro extract SOURCE -o {root}/NAME` saves one")
    ours = [path for path in folders if share.holds(path.name)]
    with options.watched_workbench(settings) as workbench:
        rows = list(workbench.sweep(ours))
    add_summary(sweep_summary(rows))
    if json:
        typer.echo(sweep_json(rows))
    else:
        show_sweep(rows)
    raise typer.Exit(max((row.exit_status for row in rows), default=0))

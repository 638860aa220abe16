"""`tfrepro github`: handle one event of GitHub Actions."""

import os
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from tfrepro.cli.sweep import ShardOption
from tfrepro.errors import Failure, TfreproError


def github(
    stage: Annotated[
        Literal["collect", "run", "verify", "post", "cache", "page"] | None,
        typer.Option(help="Do this stage alone. By default all but cache are done in turn."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--dir", metavar="DIR", help="Where the stages hand over, and the logs go."),
    ] = None,
    shard: ShardOption = None,
    triage: Annotated[
        bool, typer.Option("--triage", help="The event starts the triage workflow.")
    ] = False,
) -> None:
    """Handle one event of GitHub Actions. It is a comment, a schedule or a manual run."""
    from tfrepro.github import runner
    from tfrepro.github.stages import handle
    from tfrepro.searches.shards import Shard

    with tempfile.TemporaryDirectory(prefix="tfrepro-") as scratch:
        lasting = Path(os.environ.get("RUNNER_TEMP", ""), "tfrepro-handover")
        # Any error may quote a report, and the runner obeys what it reads in the log.
        folder = folder or (lasting if stage else Path(scratch))
        try:
            if triage or stage == "page":
                from tfrepro.github.triage.stages import handle_triage

                handle_triage(stage, folder, Shard.parse(shard))
            else:
                handle(stage, folder, Shard.parse(shard))
        except TfreproError as error:
            runner.log(str(error))
            raise typer.Exit(error.exit_status) from error
        except Exception as error:
            runner.log_traceback()
            raise typer.Exit(Failure.exit_status) from error

"""`tfrepro triage`: sort a backlog."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tfrepro.cli import options
from tfrepro.cli.numbers import with_repository
from tfrepro.errors import BadInput, Failure


def triage(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="OWNER/REPO, a folder of reports, the output of `gh issue list --json`, "
            "or whatever `run` takes.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Where the page and the progress go.")
    ] = Path("tfrepro-triage"),
    label: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only issues with this label.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only issues opened on or after this day.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="Only issues opened on or before this day.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="At most N issues.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Run again what DIR has results for.")] = False,
    post: Annotated[bool, Option("--post", help="Post each result on its issue.")] = False,
    json: options.Json = False,
    runs: Annotated[
        int | None, Option(metavar="N", help="Make N runs on each version, and more for a fix.")
    ] = None,
    budget: options.Budget = None,
    jobs: options.Jobs = None,
    model: options.Model = None,
    module: options.Module = None,
    sandbox: options.Sandbox = None,
    tuning: options.Tuning = None,
) -> None:
    """Sort many reports: still broken, fixed since, ask the reporter, needs a maintainer."""
    from tfrepro.api.workbench import Workbench
    from tfrepro.cli.backlogs import Backlog, check_source
    from tfrepro.github.triage.listing import Lister, filters_from
    from tfrepro.github.triage.posting import check_postable, post_all
    from tfrepro.report.triage import files, progress, table
    from tfrepro.searches.shards import Shard
    from tfrepro.searches.triage.ledger import open_ledger
    from tfrepro.searches.triage.outdating import forget_outdated
    from tfrepro.settings import load_settings

    settings = load_settings(
        runs=runs,
        budget=budget,
        jobs=jobs,
        sandbox=sandbox,
        tuning=tuning,
        model=model,
        module=module,
    )
    filters = filters_from(tuple(label or ()), since, until, limit)
    sources = [with_repository(source) for source in sources]
    for source in sources:
        check_source(source)
    files.check_replaceable(output)
    with open_ledger(output) as ledger:
        with progress.following(ledger) as view:
            lister = Lister(ledger, settings, filters, fresh=fresh)
            backlog = Backlog(lister, output)
            for source in sources:
                backlog.add(source)
            if not ledger.listed:
                raise BadInput(f"found no report to triage in {', '.join(sources)}")
            if post:
                check_postable(ledger, settings)
            forget_outdated(ledger, settings)
            view.listed()
            Workbench(settings).triage(ledger, view, Shard())
        files.write(ledger, output, sources, lister.cut_short)
        unposted = post_all(ledger, settings) if post else None
        if json:
            for piece in files.json_pieces(ledger):
                typer.echo(piece, nl=False)
        else:
            table.show(ledger)
        typer.echo(f"wrote {output / files.PAGE}", err=True)
        if unposted:
            raise Failure(f"{unposted}: the same command goes on with those")
        if lister.cut_short:
            raise Failure(f"{lister.cut_short}. The same command goes on from here")
        if ledger.failures == ledger.listed:
            raise Failure("no report could be checked")

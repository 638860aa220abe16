"""A triage as the jobs of a workflow. Only `collect` and `post` have a token, and run nothing."""

import json
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Literal

from tfrepro.errors import BadInput, Failure
from tfrepro.fetch.checkout import parcel
from tfrepro.github import runner
from tfrepro.github.handover import MAX_ANSWER_BYTES
from tfrepro.github.stages import MAX_JOBS, TASKS_PER_SHARD
from tfrepro.github.triage.listing import Lister, filters_from
from tfrepro.github.triage.posting import check_postable, post_all
from tfrepro.model.value import Value
from tfrepro.report.record import PossibleResult
from tfrepro.searches.shards import Shard
from tfrepro.searches.triage.entries import Entry, Listing, Problem
from tfrepro.searches.triage.ledger import LEDGER, Ledger, open_ledger
from tfrepro.settings import load_settings

_ORDERS = "triage.json"
_LOST = Problem(text="its job ended without a usable result", is_ours=True)


class _Orders(Value):
    format: Literal[1] = 1
    # The run stage has no checkout to read them from.
    settings: dict[str, Any]


class _Answer(Entry):
    """From a job that ran a stranger's code. Which issue it is for, only the ledger says."""

    baseline: PossibleResult | None = None
    newest: PossibleResult | None = None


def _collect(folder: Path) -> None:
    settings = load_settings()
    inputs = {name: str(value or "") for name, value in runner.event()[1].inputs.items()}
    labels = tuple(filter(None, map(str.strip, inputs.get("labels", "").split(","))))
    filters = filters_from(labels, inputs.get("since"), inputs.get("until"), inputs.get("limit"))
    with open_ledger(folder / "orders") as ledger:
        Lister(ledger, settings, filters, fresh=True).add_repository(runner.repository())
        count = min(math.ceil(ledger.listed / TASKS_PER_SHARD), MAX_JOBS)
        runner.log(f"issues to triage: {ledger.listed}")
    handed = settings.model_dump(mode="json", exclude_unset=True, exclude={"cache_dir"})
    (folder / "orders" / _ORDERS).write_text(_Orders(settings=handed).model_dump_json(), "utf-8")
    parcel.pack(settings.module, folder / "orders/module")
    runner.set_output("shards", json.dumps([str(Shard(n + 1, count)) for n in range(count)]))
    runner.set_output("post", json.dumps(count > 0))
    if settings.model:
        runner.set_output("model", "true")


@contextmanager
def _own_ledger(folder: Path) -> Iterator[Ledger]:
    """A copy, so that each stage starts from the orders."""
    if not (orders := folder / "orders" / LEDGER).is_file():
        raise BadInput(f"{orders} is missing: `--stage collect` writes it")
    with tempfile.TemporaryDirectory(prefix="tfrepro-") as scratch:
        shutil.copy(orders, scratch)
        with open_ledger(Path(scratch)) as ledger:
            yield ledger


def _answer_file(folder: Path, position: int) -> Path:
    return folder / "answers" / f"triage-{position}.json"


def _run(folder: Path, shard: Shard) -> None:
    # Only this stage loads what reads and runs a stranger's code.
    from tfrepro.searches.triage.lanes import Progress, triage

    class Answering(Progress):
        def done(self, position: int, listing: Listing, entry: Entry) -> None:
            _answer_file(folder, position).write_text(entry.model_dump_json(), "utf-8")
            runner.log(f"{listing.source}: {entry.shelf}")

    with _own_ledger(folder) as ledger:
        (folder / "answers").mkdir(exist_ok=True)
        handed = _Orders.model_validate_json((folder / "orders" / _ORDERS).read_bytes()).settings
        with parcel.unpacked(folder / "orders/module", handed.get("module")) as module:
            triage(ledger, load_settings(**handed | {"module": module}), Answering(), shard)


def _merge(ledger: Ledger, folder: Path) -> None:
    for position, _ in ledger.pending(Shard()):
        path = _answer_file(folder, position)
        try:
            if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_ANSWER_BYTES:
                raise FileNotFoundError(path)
            answer = _Answer.model_validate_json(path.read_bytes())
            if not (answer.baseline or answer.aside or answer.problem):
                raise ValueError("it is empty")
            ledger.record(position, answer)
        except (OSError, ValueError):
            ledger.record(position, Entry(checked=date.today(), problem=_LOST))


def _page(folder: Path) -> None:
    from tfrepro.report.triage import files, table

    with _own_ledger(folder) as ledger:
        _merge(ledger, folder)
        files.write(ledger, folder / "page", [runner.repository()])
        runner.add_summary(f"{table.totals(ledger)}. The artifact `tfrepro-triage` has the page.\n")


def _post(folder: Path) -> None:
    settings = load_settings()
    with _own_ledger(folder) as ledger:
        check_postable(ledger, settings)
        _merge(ledger, folder)
        if unposted := post_all(ledger, settings):
            raise Failure(f"{unposted} could not be posted: run this job again")


def handle_triage(stage: str | None, folder: Path, shard: Shard) -> None:
    if stage == "collect":
        _collect(folder)
    elif stage == "run":
        _run(folder, shard)
    elif stage == "page":
        _page(folder)
    elif stage == "post":
        _post(folder)
    else:
        raise BadInput("--triage takes --stage collect, run, page or post")

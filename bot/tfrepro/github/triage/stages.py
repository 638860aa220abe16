"""A triage as the jobs of a workflow. Only `collect` and `post` have a token, and run nothing.

progress/   page and post -> the next start's collect: the ledger, by way of the Actions cache
orders/     collect -> the other stages: the ledger with the present listing, and the settings
answers/    run -> page and post: an entry for each issue, and untrusted
"""

import json
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Literal
from uuid import UUID, uuid4

from pydantic import Field

from tfrepro.errors import BadInput, Failure, TfreproError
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
from tfrepro.searches.triage.outdating import forget_outdated
from tfrepro.settings import load_settings

_ORDERS = "triage.json"
_LOST = Problem(text="its job gave no usable result, so the next start runs it", is_ours=True)


class _Orders(Value):
    format: Literal[1] = 1
    # The run stage has no checkout to read them from.
    settings: dict[str, Any]
    cut_short: str = ""
    # Answers name issues by their position, which holds for this one listing.
    listing: UUID = Field(default_factory=uuid4)


class _Answer(Entry):
    """From a job that ran a stranger's code. Which issue it is for, only the ledger says."""

    baseline: PossibleResult | None = None
    newest: PossibleResult | None = None


def _start_from_progress(folder: Path) -> None:
    for name in ("orders", "answers"):
        shutil.rmtree(folder / name, ignore_errors=True)
    if not (folder / "progress" / LEDGER).is_file():
        return
    (folder / "progress").rename(folder / "orders")
    (folder / "orders" / _ORDERS).unlink(missing_ok=True)
    try:
        with open_ledger(folder / "orders"):
            pass
    except TfreproError as error:
        # Nobody could mend it in the cache, and it holds nothing that cannot be had again.
        runner.log(f"starting afresh: {error}")
        shutil.rmtree(folder / "orders")


def _collect(folder: Path) -> None:
    settings = load_settings()
    inputs = {name: str(value or "") for name, value in runner.event()[1].inputs.items()}
    labels = tuple(filter(None, map(str.strip, inputs.get("labels", "").split(","))))
    filters = filters_from(labels, inputs.get("since"), inputs.get("until"), inputs.get("limit"))
    _start_from_progress(folder)
    with open_ledger(folder / "orders") as ledger:
        lister = Lister(ledger, settings, filters, fresh=inputs.get("fresh", "").lower() == "true")
        lister.add_repository(runner.repository())
        forget_outdated(ledger, settings)
        listed, pending = ledger.listed, ledger.listed - ledger.totals().total()
    runner.log(f"issues to triage: {listed}, {listed - pending} of them done earlier")
    # A matrix may not be empty, even where only the posting is left.
    count = min(max(math.ceil(pending / TASKS_PER_SHARD), 1), MAX_JOBS) if listed else 0
    handed = settings.model_dump(mode="json", exclude_unset=True, exclude={"cache_dir"})
    orders = _Orders(settings=handed, cut_short=lister.cut_short)
    (folder / "orders" / _ORDERS).write_text(orders.model_dump_json(), "utf-8")
    parcel.pack(settings.module, folder / "orders/module")
    runner.set_output("shards", json.dumps([str(Shard(n + 1, count)) for n in range(count)]))
    runner.set_output("post", json.dumps(count > 0))
    if settings.model:
        runner.set_output("model", "true")


def _ordered(folder: Path, name: str) -> Path:
    if not (path := folder / "orders" / name).is_file():
        raise BadInput(f"{path} is missing: `--stage collect` writes it")
    return path


def _orders(folder: Path) -> _Orders:
    return _Orders.model_validate_json(_ordered(folder, _ORDERS).read_bytes())


@contextmanager
def _ledger_in(place: Path, folder: Path) -> Iterator[Ledger]:
    """A copy of the orders' ledger, unless an earlier job has left one of the same listing."""
    orders, copy = _ordered(folder, _ORDERS), place / _ORDERS
    if not (copy.is_file() and copy.read_bytes() == orders.read_bytes()):
        shutil.rmtree(place, ignore_errors=True)
        place.mkdir()
        for name in (LEDGER, _ORDERS):
            shutil.copy(_ordered(folder, name), place)
    with open_ledger(place) as ledger:
        yield ledger


def _answer_file(folder: Path, position: int) -> Path:
    return folder / "answers" / f"triage-{position}.json"


def _run(folder: Path, shard: Shard) -> None:
    # Only this stage loads what reads and runs a stranger's code.
    from tfrepro.api.workbench import Workbench
    from tfrepro.searches.triage.lanes import Progress

    class Answering(Progress):
        def done(self, position: int, listing: Listing, entry: Entry) -> None:
            _answer_file(folder, position).write_text(entry.model_dump_json(), "utf-8")
            runner.log(f"{listing.source}: {entry.shelf}")

    handed = _orders(folder).settings
    (folder / "answers").mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="tfrepro-") as scratch,
        _ledger_in(Path(scratch), folder) as ledger,
        parcel.unpacked(folder / "orders/module", handed.get("module")) as module,
    ):
        settings = load_settings(**handed | {"module": module})
        Workbench(settings).triage(ledger, Answering(), shard, 60 * settings.triage_minutes)


def _merge(ledger: Ledger, folder: Path) -> None:
    # A job that died may have been run again since the last merge.
    ledger.forget_failures()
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

    cut_short = _orders(folder).cut_short
    with _ledger_in(folder / "progress", folder) as ledger:
        _merge(ledger, folder)
        files.write(ledger, folder / "page", [runner.repository()], cut_short)
        runner.add_summary(f"{table.totals(ledger)}. The artifact `tfrepro-triage` has the page.\n")
        if cut_short:
            runner.add_summary(f"\nStart the workflow again to go on, since {cut_short}.\n")
        if ledger.failures:
            runner.add_summary(f"\nThe next start runs the {ledger.failures} with no result.\n")
    # `tfrepro close` reads the evidence from beside the page.
    shutil.copy(folder / "progress" / LEDGER, folder / "page")


def _post(folder: Path) -> None:
    settings = load_settings()
    with _ledger_in(folder / "progress", folder) as ledger:
        check_postable(ledger, settings)
        _merge(ledger, folder)
        if unposted := post_all(ledger, settings):
            raise Failure(f"{unposted}: start the workflow again, and it goes on from here")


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

"""One event through the three stages, in one process or in three jobs."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from tfrepro.errors import BadInput
from tfrepro.fetch.checkout import parcel
from tfrepro.github import runner
from tfrepro.github.collect import collect
from tfrepro.github.handover import Handover, Orders, Question
from tfrepro.github.post import post
from tfrepro.github.pulls.commits import pack
from tfrepro.github.trouble import failure_told
from tfrepro.searches.shards import Shard
from tfrepro.settings import Settings, load_settings
from tfrepro.tracker.client import Client

Stage = Literal["collect", "run", "verify", "post", "cache"]

TASKS_PER_SHARD = 20
# GitHub's free plan runs 20 jobs at once. A triage and a schedule together leave 6 of them.
MAX_JOBS = 7


def _client(settings: Settings) -> Client:
    client = Client(runner.repository(), settings)
    if not client.is_logged_in:
        raise BadInput("GITHUB_TOKEN is not set, and nor are `app_id` and TFREPRO_APP_KEY")
    return client


@contextmanager
def _handed_settings(orders: Orders, handover: Handover) -> Iterator[Settings]:
    """With the module that `collect` packed, for a job that has no checkout."""
    with parcel.unpacked(handover.module, orders.settings.get("module")) as module:
        yield load_settings(**orders.settings | {"module": module})


def _run(orders: Orders, handover: Handover, shard: Shard) -> None:
    if orders.tasks:
        # Only this stage loads what reads and runs a stranger's code.
        from tfrepro.github.work import work

        with _handed_settings(orders, handover) as settings:
            work(orders, handover, settings, shard)


def _verify(orders: Orders, handover: Handover) -> None:
    if orders.pull:
        from tfrepro.github.pulls.checking import check_pull

        check_pull(orders.pull, handover, load_settings(**orders.settings))


def _announce(orders: Orders, settings: Settings) -> None:
    """Tell the workflow which jobs to start."""
    count = min(math.ceil(len(orders.tasks) / TASKS_PER_SHARD), MAX_JOBS)
    shards = [Shard(index, count) for index in range(1, count + 1)]
    busy = [str(s) for s in shards if any(s.holds(task.shard_key) for task in orders.tasks)]
    runner.set_output("shards", json.dumps(busy))
    is_news = any((orders.tasks, orders.pull, orders.reply, orders.left_out))
    runner.set_output("post", json.dumps(is_news))
    if orders.pull:
        runner.set_output("verify", "true")
    if any(isinstance(task, Question) and task.may_ask_model(settings) for task in orders.tasks):
        runner.set_output("model", "true")


def _with_token(stage: Stage | None, handover: Handover, shard: Shard, settings: Settings) -> None:
    client = _client(settings)
    if stage == "post":
        post(client, handover.read_orders(), handover, settings)
        return
    orders = collect(client, settings, shard)
    handover.write_orders(orders)
    if orders.pull:
        pack(orders.pull, handover.commits, client.token)
    if orders.tasks:
        parcel.pack(settings.module, handover.module)
    if stage == "collect":
        _announce(orders, settings)
        return
    # The orders hold this shard's tasks alone already.
    _run(orders, handover, Shard())
    _verify(orders, handover)
    post(client, orders, handover, settings)


def handle(stage: Stage | None, folder: Path, shard: Shard) -> None:
    handover = Handover(folder)
    if stage == "run":
        _run(handover.read_orders(), handover, shard)
    elif stage == "verify":
        _verify(handover.read_orders(), handover)
    elif stage == "cache":
        from tfrepro.github.prefetch import prefetch

        orders = handover.read_orders()
        with _handed_settings(orders, handover) as settings:
            prefetch(orders, settings)
    else:
        # Settings that cannot be read are told under the token's login, with no others.
        with failure_told(lambda: _client(Settings.model_construct())):
            settings = load_settings()
        with failure_told(lambda: _client(settings)):
            _with_token(stage, handover, shard, settings)

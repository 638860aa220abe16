"""Works through a ledger, several issues at once."""

import math
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import copy_context
from datetime import date
from functools import partial

from tfrepro.lab.lab import Lab
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.progress import check, doing, until
from tfrepro.readers.rules.reader import Rules
from tfrepro.runner.stages import needed_providers
from tfrepro.searches.shards import Shard
from tfrepro.searches.triage.entries import Entry, Listing, Problem, Ticket, limits_of
from tfrepro.searches.triage.examining import examine, waits
from tfrepro.searches.triage.ledger import Ledger
from tfrepro.settings import Settings

# Room for a large provider and its emulator.
_LANE_MEMORY_MB = 2000
_BUSY, _WAITING = "busy", "waiting"


class Progress:
    """Hears how a triage is going, from any thread."""

    def done(self, position: int, listing: Listing, entry: Entry) -> None:
        """Its entry is on disk."""


def _programs(repro: Repro) -> str:
    """Providers come first: they decide the emulators, which are the slowest to start."""
    versions, providers = repro.versions, needed_providers(repro)
    return repr((providers, sorted(versions.providers.items()), versions.tool, versions.version))


def _plan(ticket: Ticket) -> Entry | tuple[str, str]:
    """The entry of a ticket that is not to be run, or else its queue and its programs."""
    entry = Entry(checked=date.today(), problem=ticket.problem)
    try:
        if aside := ticket.aside:
            return entry.replace(aside=aside)
        repro = Rules().draft(ticket.thread) if ticket.thread else ticket.repro
        return (_WAITING if waits(repro) else _BUSY, _programs(repro)) if repro else entry
    except Exception as error:
        return entry.replace(problem=Problem.of(error))


def _room(settings: Settings) -> tuple[int, int]:
    """The sandboxes that may be busy, and those that may wait beside them.

    What would fail every issue fails here, once.
    """
    if settings.model:
        from tfrepro.readers.llm.endpoint import Endpoint

        Endpoint.named(settings.model)
    with Lab(settings) as lab:
        if settings.module:
            _ = lab.modules.checkout
        backend = lab.runner.resources.backend
        busy = max(1, min(backend.cores, backend.memory_mb // _LANE_MEMORY_MB))
    return (settings.jobs, 0) if settings.jobs else (busy, busy)


class _Lanes:
    """Each keeps its sandboxes and emulators from one issue to the next."""

    def __init__(
        self, ledger: Ledger, settings: Settings, progress: Progress, deadline: float
    ) -> None:
        self._deadline = deadline
        self._ledger = ledger
        self._settings = settings
        self._progress = progress
        self._stopping = threading.Event()

    @property
    def _may_go_on(self) -> bool:
        return not self._stopping.is_set() and time.monotonic() < self._deadline

    def _work(self, lab: Lab, queue: str) -> None:
        request, held = Request(runs=self._settings.runs), ""
        with lab:
            while self._may_go_on and (taken := self._ledger.take(queue)):
                position, programs, ticket = taken
                if programs != held:
                    lab.release()
                held = programs
                with until(self._stopping), doing(ticket.listing.source):
                    entry = examine(lab, ticket, request).replace(limits=limits_of(self._settings))
                    # Runs that were cut short tell nothing.
                    check()
                self._ledger.record(position, entry)
                self._progress.done(position, ticket.listing, entry)
                if entry.problem:
                    lab.close()

    def run(self, counts: Counter[str], sandboxes: int) -> None:
        jobs = sandboxes // max(counts[_BUSY], 1)
        # With a share of the sandboxes, a series gets as much of their time as it does in `run`.
        budget = self._settings.budget * sandboxes / jobs
        lanes = []
        for queue in counts.elements():
            own = {"jobs": jobs if queue == _BUSY else 1, "runs": None, "budget": budget}
            lanes.append((Lab(self._settings.model_copy(update=own)), queue))
        with ThreadPoolExecutor(len(lanes)) as pool:
            try:
                working = [
                    pool.submit(copy_context().run, partial(self._work, *lane)) for lane in lanes
                ]
                for ended in wait(working, return_when=FIRST_EXCEPTION).done:
                    ended.result()
            finally:
                self._stopping.set()
                for lab, _ in lanes:
                    lab.close()


def triage(
    ledger: Ledger, settings: Settings, progress: Progress, shard: Shard, seconds: float = math.inf
) -> None:
    """Give an entry to each listed issue that has none, and start on none after `seconds`."""
    deadline = time.monotonic() + seconds
    queued: Counter[str] = Counter()
    room = None
    for position, ticket in ledger.pending(shard):
        if isinstance(plan := _plan(ticket), Entry):
            ledger.record(position, plan)
            progress.done(position, ticket.listing, plan)
            continue
        room = room or _room(settings)
        queue = plan[0] if room[1] else _BUSY
        ledger.enqueue(position, queue, plan[1])
        queued[queue] += 1
    if room:
        counts = queued & Counter({_BUSY: room[0], _WAITING: room[1]})
        _Lanes(ledger, settings, progress, deadline).run(counts, room[0])

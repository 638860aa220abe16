"""Keeps a triage on disk, so that a kill loses no finished issue and memory holds only one."""

import math
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tfrepro.errors import BadInput, Failure
from tfrepro.searches.shards import Shard
from tfrepro.searches.triage.entries import Entry, Listing, Shelf, Ticket
from tfrepro.searches.triage.old_secrets import remove_secrets

LEDGER = "triage.sqlite"
FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE issues (
    source TEXT PRIMARY KEY,
    position INTEGER,  -- in the present listing, and NULL for an issue that has left it
    stamp TEXT,        -- when GitHub last saw it change
    digest TEXT,       -- of the ticket and the settings
    queue TEXT,        -- where it waits to be run
    programs TEXT,
    shelf TEXT,
    failure TEXT,
    retry INTEGER DEFAULT 0,
    posted INTEGER DEFAULT 0,  -- when, in seconds since the epoch
    listing TEXT,
    ticket TEXT,
    entry TEXT
);
CREATE INDEX by_position ON issues (position);
CREATE INDEX by_queue ON issues (queue, programs, position);
CREATE INDEX by_failure ON issues (failure, position);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_FORGET = "UPDATE issues SET entry = NULL, shelf = NULL, failure = NULL, retry = 0, posted = 0"


@dataclass(frozen=True)
class Row:
    position: int
    listing: Listing
    entry: Entry


class Ledger:
    """Each change is committed by itself. Any thread may call."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._lock = threading.RLock()
        self.listed: int = self._ask("SELECT count(position) FROM issues")[0][0]

    def _ask(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def _each(self, columns: str, condition: str, *values: object) -> Iterator[Any]:
        """Listed issues in order, one at a time. `columns` starts with the position."""
        query = f"SELECT {columns} FROM issues WHERE {condition} AND position > ? ORDER BY position"
        position = 0
        while found := self._ask(f"{query} LIMIT 1", *values, position):
            yield found[0]
            position = found[0][0]

    def begin(self, *, fresh: bool) -> None:
        """Start a new listing. What is known of its issues stays, but for our own failures."""
        self._ask("UPDATE issues SET position = NULL, queue = NULL")
        self._ask(f"{_FORGET} WHERE ?", fresh)
        self.forget_failures()
        self.listed = 0

    def forget_failures(self) -> None:
        self._ask(f"{_FORGET} WHERE retry")

    def forget(self, position: int) -> None:
        self._ask(f"{_FORGET} WHERE position = ?", position)

    def is_listed(self, source: str) -> bool:
        return bool(self._ask("SELECT 1 FROM issues WHERE source = ? AND position", source))

    def unchanged(self, source: str, stamp: str) -> Ticket | None:
        """The stored ticket, if the issue has not been touched since."""
        found = self._ask("SELECT ticket FROM issues WHERE source = ? AND stamp = ?", source, stamp)
        return Ticket.model_validate_json(found[0][0]) if found else None

    def add(self, ticket: Ticket, terms: str, stamp: str | None = None) -> None:
        """Its entry is kept if neither the ticket nor the `terms` of the runs have changed."""
        source, digest = ticket.listing.source, f"{ticket.digest} {terms}"
        self.listed += 1
        self._ask(f"{_FORGET} WHERE source = ? AND digest != ?", source, digest)
        self._ask(
            "INSERT INTO issues (source, position, stamp, digest, listing, ticket) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE "
            "SET position = ?2, stamp = ?3, digest = ?4, listing = ?5, ticket = ?6",
            source,
            self.listed,
            None if ticket.problem else stamp,
            digest,
            ticket.listing.model_dump_json(),
            ticket.model_dump_json(),
        )

    def listings(self) -> Iterator[Listing]:
        for _, listing in self._each("position, listing", "TRUE"):
            yield Listing.model_validate_json(listing)

    def pending(self, shard: Shard) -> Iterator[tuple[int, Ticket]]:
        for position, ticket in self._each("position, ticket", "entry IS NULL"):
            if shard.holds(position):
                yield position, Ticket.model_validate_json(ticket)

    def enqueue(self, position: int, queue: str, programs: str) -> None:
        query = "UPDATE issues SET queue = ?, programs = ? WHERE position = ?"
        self._ask(query, queue, programs, position)

    def take(self, queue: str) -> tuple[int, str, Ticket] | None:
        """The next to run and its programs. Those with the same come one after another."""
        with self._lock:
            for position, programs, ticket in self._ask(
                "SELECT position, programs, ticket FROM issues WHERE queue = ? "
                "ORDER BY programs, position LIMIT 1",
                queue,
            ):
                self._ask("UPDATE issues SET queue = NULL WHERE position = ?", position)
                return position, programs, Ticket.model_validate_json(ticket)
        return None

    def record(self, position: int, entry: Entry) -> None:
        self._ask(
            "UPDATE issues SET entry = ?, shelf = ?, failure = ?, retry = ? WHERE position = ?",
            entry.model_dump_json(),
            entry.shelf,
            entry.failure,
            bool(entry.problem and entry.problem.is_ours),
            position,
        )

    def mark_posted(self, position: int, moment: float) -> None:
        self._ask("UPDATE issues SET posted = ? WHERE position = ?", math.ceil(moment), position)

    def posting_times(self) -> list[int]:
        """The earliest first."""
        return [row[0] for row in self._ask("SELECT posted FROM issues WHERE posted ORDER BY 1")]

    def rows(self, shelf: Shelf, *, unposted: bool = False) -> Iterator[Row]:
        condition = "shelf = ? AND NOT posted" if unposted else "shelf = ?"
        for position, listing, entry in self._each("position, listing, entry", condition, shelf):
            yield Row(
                position, Listing.model_validate_json(listing), Entry.model_validate_json(entry)
            )

    def totals(self) -> Counter[str]:
        query = "SELECT shelf, count(*) FROM issues WHERE position AND shelf NOT NULL GROUP BY 1"
        return Counter(dict(self._ask(query)))

    @property
    def failures(self) -> int:
        """Of our own."""
        return int(self._ask("SELECT count(*) FROM issues WHERE position AND retry")[0][0])

    def shared_failures(self) -> Iterator[str]:
        """Those that more than one issue has."""
        others = "SELECT 1 FROM issues o WHERE o.failure = issues.failure AND o.position"
        is_first = f"NOT EXISTS ({others} < issues.position)"
        is_shared = f"EXISTS ({others} > issues.position)"
        for _, failure in self._each("position, failure", f"{is_first} AND {is_shared}"):
            yield failure

    def failing_with(self, failure: str | None) -> Iterator[tuple[int, Listing]]:
        for position, listing in self._each("position, listing", "failure = ?", failure):
            yield position, Listing.model_validate_json(listing)


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    try:
        stored = database.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        raise BadInput(f"{path} is damaged ({error}): remove it to start again") from error
    if stored not in (0, FORMAT):
        raise BadInput(f"{path} has format {stored}, which takes a later tfrepro")
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    if not stored:
        database.executescript(_SCHEMA)
    remove_secrets(database)


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    path = folder / LEDGER
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".triage.lock", timeout=0))
            # It holds the reports, which may be private.
            path.touch(0o600)
        except Timeout as error:
            raise BadInput(f"another triage is at work in {folder}") from error
        except OSError as error:
            raise BadInput(f"cannot write {folder}: {error.strerror}") from error
        try:
            database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            _prepare(stack.enter_context(closing(database)), path)
            yield Ledger(database)
        except sqlite3.Error as error:
            raise Failure(f"cannot use {path}: {error}") from error

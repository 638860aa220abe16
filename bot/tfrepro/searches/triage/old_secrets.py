"""Takes the secrets out of a triage that was stored with its reports as they were written."""

import sqlite3

from tfrepro.output.hiding import without_secrets
from tfrepro.searches.triage.entries import Entry, Ticket

# SQLite keeps this number in the file's header. It says that the file has stand-ins throughout.
_HAS_STAND_INS = 0x74667270


def _rewrite(database: sqlite3.Connection, source: str) -> None:
    query = "SELECT ticket, entry FROM issues WHERE source = ?"
    ticket_json, entry_json = database.execute(query, (source,)).fetchone()
    old = (
        Ticket.model_validate_json(ticket_json),
        entry_json and Entry.model_validate_json(entry_json),
    )
    ticket, entry = without_secrets(old)
    if (ticket, entry) != old:
        # The digests would confirm a guess at a secret. Without its own, the report is run again.
        database.execute(
            "UPDATE issues SET digest = '', failure = ?, listing = ?, ticket = ?, entry = ? "
            "WHERE source = ?",
            (
                entry and entry.failure,
                ticket.listing.model_dump_json(),
                ticket.model_dump_json(),
                entry and entry.model_dump_json(),
                source,
            ),
        )


def remove_secrets(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] == _HAS_STAND_INS:
        return
    if sources := database.execute("SELECT source FROM issues").fetchall():
        for (source,) in sources:
            _rewrite(database, source)
        # The old text would stay in the file's free pages, and in its log.
        database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
    database.execute(f"PRAGMA application_id = {_HAS_STAND_INS}")

"""Replies that a report lists as `repro.toml` would, as those of `tfrepro capture` do."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tfrepro.model.replies import MAX_REPLIES, Reply

_HEADER = "[[replies]]"
# An edit is a program, and states nothing about what the API answered.
_STATING = ("on", "action", "sent", "status", "body")


def listed_replies(texts: Sequence[str]) -> Iterator[Reply]:
    """Each is its own quote. Raises `ValidationError` for one that is past a limit."""
    entries = [
        entry
        for text in texts
        if text.lstrip().startswith(_HEADER)
        for entry in text.split(_HEADER)[1:]
    ]
    for entry in entries[:MAX_REPLIES]:
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            fields = tomllib.loads(entry)
            stated = {name: fields[name] for name in _STATING if name in fields}
            yield Reply(**stated, quote=entry.strip())

"""The hidden last line of our comments.

The verdict's comment ends in `<!-- tfrepro:state FORMAT DATA -->`, where DATA is its record as
compressed JSON in base64. Replies and news end in `<!-- tfrepro:note KEY -->`. Only a comment's
last line is read, and no reported text can stand there. Just above the state, an answer may have
`<!-- tfrepro:memory FORMAT DATA -->`, which lasts even if the record cannot be stored.
"""

import base64
import re
import zlib
from typing import TypeVar

from tfrepro.errors import BadInput
from tfrepro.github.conversation.memory import Given, Memory
from tfrepro.model.value import Value
from tfrepro.output.hiding import without_secrets
from tfrepro.report.record import Record
from tfrepro.searches.news import digest
from tfrepro.tracker.markers import NOTE, STATE, has_state, last_line

V = TypeVar("V", bound=Value)

FORMAT = 1
MAX_STORED = 36_000
MAX_REMEMBERED = 12_000
MAX_INFLATED = 2_000_000

_WITH_SECRETS = "with-secrets"
_MEMORY = re.compile(r"<!-- tfrepro:memory ([0-9]{1,3}) (\S*) -->")
_VERDICT = re.compile(r"\*\*`([a-z-]+)`")


class TooLarge(Exception):
    """The record does not fit in a comment."""


def _with_stand_ins(value: V) -> V:
    """A digest of a repro with its real secrets would confirm a guess at them, so that goes too."""
    hidden = without_secrets(value)
    if not (isinstance(value, Record) and isinstance(hidden, Record)):
        return hidden
    if (real := digest(value.result.repro)) == digest(hidden.result.repro):
        return hidden
    return hidden.model_validate_json(hidden.model_dump_json().replace(real, _WITH_SECRETS))


def note_marker(key: str) -> str:
    return f"<!-- tfrepro:note {key} -->"


def note_key(body: str) -> str:
    match = NOTE.fullmatch(last_line(body))
    return match[1] if match else ""


def verdict_in(body: str) -> str:
    """Of an answer, which opens with it whether or not it stores a record."""
    match = _VERDICT.match(body)
    return match[1] if match else ""


def _packed(document: str) -> str:
    return base64.b64encode(zlib.compress(document.encode(), 9)).decode()


def has_note(body: str, key: str) -> bool:
    return last_line(body) == note_marker(key)


def state_marker(record: Record | None) -> str:
    """A repro is stored whole or not at all: a cut one is another experiment."""
    data = ""
    if record:
        if len(record.model_dump_json().encode()) > MAX_INFLATED:
            raise TooLarge
        # A maintainer's folder runs as it is written, but its secrets are not for a comment.
        data = _packed(_with_stand_ins(record).model_dump_json())
        if len(data) > MAX_STORED:
            raise TooLarge
    return f"<!-- tfrepro:state {FORMAT} {data} -->"


def _unpacked(match: re.Match[str], kind: type[V], name: str, remedy: str) -> V:
    if int(match[1]) != FORMAT:
        raise BadInput(f"the stored {name} has format {match[1]}, and this tfrepro reads {FORMAT}")
    inflater = zlib.decompressobj()
    try:
        document = inflater.decompress(base64.b64decode(match[2], validate=True), MAX_INFLATED)
        if inflater.eof:
            # An earlier release may have stored a secret, which must go no further.
            return _with_stand_ins(kind.model_validate_json(document))
    except (ValueError, zlib.error):
        pass
    raise BadInput(f"the {name} stored in our comment is damaged or too large: {remedy}")


def read_state(body: str) -> Record | None:
    """The record that a comment of ours stores, if it stores one."""
    match = STATE.fullmatch(last_line(body))
    return _unpacked(match, Record, "repro", "`/repro` renews it") if match and match[2] else None


def memory_marker(memory: Memory) -> str:
    """Of a correction that is too large, only the comment's id is kept."""
    room, given = MAX_REMEMBERED, []
    for one in memory.given:
        size = len(_packed(one.model_dump_json()))
        if size <= room:
            given.append(one)
            room -= size
        elif one.comment:
            given.append(Given(comment=one.comment))
    kept = memory.replace(given=given)
    marker = f"<!-- tfrepro:memory {FORMAT} {_packed(kept.model_dump_json())} -->"
    return "" if kept == Memory() else marker


def memory_marker_in(body: str) -> str:
    line = last_line(body.rstrip().rpartition("\n")[0])
    return line if has_state(body) and _MEMORY.fullmatch(line) else ""


def read_memory(body: str) -> Memory:
    match = _MEMORY.fullmatch(memory_marker_in(body))
    return _unpacked(match, Memory, "correction", "`/repro reset` drops it") if match else Memory()

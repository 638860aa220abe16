"""Edits that make our answers hold the values that the report shows."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import JsonValue

from tfrepro.model.observation import Exchange
from tfrepro.model.replies import Reply
from tfrepro.readers.rules.replies.differences import Difference
from tfrepro.readers.rules.replies.requests import is_read, naming, reply_to

_MAX_REQUESTS = 3
_STRING = r'(?<!\\)"(?:[^"\\]|\\.)*+"'
_SCALAR = rf"(?:{_STRING}|[\w.+-]+)"
# An answer is cut short in the log, so it is searched and not parsed.
_MEMBER = re.compile(rf"({_STRING})\s*:\s*({_SCALAR}|\[(?:\s*{_SCALAR}\s*,?)*+\s*\]|\{{\}})?")
_ELEMENT = re.compile(r"<([\w:]{1,100})>([^<]*)</\1>")
# A shorter text may be in any field by chance.
_TELLING_LENGTH = 4
_THE_OBJECT = 'first(.. | objects | select(has("id") or has("name")))'


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def as_jq(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def _member(key: str) -> str:
    return f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else f".{as_jq(key)}"


def _bare(name: str) -> str:
    """The same for `max_size`, `maxSize` and `MaxSize`."""
    return re.sub(r"[\W_]", "", name.lower())


def members(answer: str) -> Iterator[tuple[str, JsonValue, str]]:
    """Each field's name, value and text. An object counts as a null."""
    if answer.lstrip().startswith("<"):
        yield from ((m[1], html.unescape(m[2]), m[0]) for m in _ELEMENT.finditer(answer))
        return
    for found in _MEMBER.finditer(answer):
        with suppress(ValueError):
            yield json.loads(found[1]), json.loads(found[2] or "null"), found[0]


def _is_same(one: JsonValue, other: JsonValue) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return sorted(map(as_text, one)) == sorted(map(as_text, other))
    return as_text(one) == as_text(other) or not (one or other)


def field_with(value: JsonValue, name: str, answer: str) -> tuple[str, JsonValue, str] | None:
    """The field that holds an attribute's value. An API may have another name for it."""
    found = [member for member in members(answer) if _is_same(member[1], value)]
    named = [member for member in found if _bare(member[0]) == _bare(name)]
    alike = [m for m in found if _bare(m[0]) in _bare(name) or _bare(name) in _bare(m[0])]
    is_telling = (
        bool(value) and not isinstance(value, int) and len(as_text(value)) >= _TELLING_LENGTH
    )
    others = found if is_telling and len({member[0] for member in found}) == 1 else []
    return next(iter(named or (alike if value else []) or others), None)


def _changing(difference: Difference, answer: str) -> str:
    """The edit that changes the field which holds the configured value. Empty if none does."""
    if not (field := field_with(difference.configured, difference.names[-1], answer)):
        return ""
    (key, value, text), held = field, difference.held
    if text.startswith("<"):
        new = "" if held is None else f"<{key}>{html.escape(as_text(held), quote=False)}</{key}>"
        return f"split({as_jq(text)}) | join({as_jq(new)})"
    if value is None:
        return ""
    place = f".. | objects | select({_member(key)} == {as_jq(value)}) | {_member(key)}"
    if held is None:
        return f"del({place})"
    return f"({place}) = {as_jq(as_text(held) if isinstance(value, str) else held)}"


def _adding(difference: Difference, answer: str) -> str:
    """The edit that adds what the configuration leaves out, spelt as the answer's names are."""
    keys = {_bare(key): key for key, _, _ in members(answer)}
    is_camel = any(re.search(r"[a-z][A-Z]", key) for key in keys.values())
    added, names = difference.held, list(difference.names)
    while names and (len(names) == len(difference.names) or _bare(names[-1]) not in keys):
        name = names.pop()
        added = {re.sub(r"_(\w)", lambda m: m[1].upper(), name) if is_camel else name: added}
    # Azure keeps all but a few fields under `properties`.
    if parent := keys.get(_bare(names[-1]) if names else "properties"):
        return f"(.. | objects | {_member(parent)} | objects) *= {as_jq(added)}"
    return f"{_THE_OBJECT} *= {as_jq(added)}"


def _own_read(kind: str, reads: Sequence[Exchange]) -> Exchange | None:
    """The read of one object whose address has most of the words of the resource's type."""

    def likeness(exchange: Exchange) -> tuple[int, int]:
        address = _bare(exchange.path.partition("?")[0] + exchange.action)
        return sum(word in address for word in kind.split("_")[1:]), -len(address)

    objects = [one for one in reads if one.answer.lstrip().startswith("{") and '"' in one.answer]
    return max(objects, key=likeness, default=None)


def editing_replies(
    found: Sequence[Difference], kind: str, exchanges: Sequence[Exchange], *, also_writes: bool
) -> list[Reply]:
    """`kind` is the resource's type. A provider may read its result from the answer to a write."""
    usable = [one for one in exchanges if one.status < 400 and (also_writes or is_read(one))]
    own = _own_read(kind, list(filter(is_read, usable)))
    edits: dict[tuple[str, str], tuple[Exchange, dict[str, Difference]]] = {}
    for difference in found:
        made = [(one, edit) for one in usable if (edit := _changing(difference, one.answer))]
        if own and not (made or difference.configured):
            alike = (one for one in usable if one is own or not is_read(one))
            made = [(one, _adding(difference, one.answer)) for one in alike if '"' in one.answer]
        for exchange, edit in made:
            edits.setdefault(naming(exchange), (exchange, {}))[1][edit] = difference
    replies = []
    for exchange, parts in list(edits.values())[-_MAX_REQUESTS:]:
        ends = [end for difference in parts.values() for end in difference.span]
        quote = found[0].paste[min(ends) : max(ends)].strip()
        replies.append(reply_to(exchange, edit=" | ".join(parts), quote=quote))
    return replies

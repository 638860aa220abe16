"""JSON files as values, and the places in them that can be cut."""

import json
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_WIDTH = 100
_MAX_DEPTH = 40


class Place(NamedTuple):
    path: str
    keys: Keys


def members(value: Any) -> Iterator[tuple[Any, Any]]:
    """The keys of an object or the positions in a list, each with its value."""
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)


def _is_shallow(document: Any) -> bool:
    level = [document]
    for _ in range(_MAX_DEPTH):
        level = [
            one for value in level for _, one in members(value) if isinstance(one, dict | list)
        ]
    return not level


@lru_cache(maxsize=4)
def document_in(text: str) -> Any:
    """None if it is not JSON, or too deep to recurse into. The value is shared: only read it."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return document if _is_shallow(document) else None


def packed(document: Any) -> str:
    return json.dumps(document, separators=(",", ":")) + "\n"


def laid_out(value: Any, indent: str = "", taken: int = 0) -> str:
    """Indented, with what fits on a line on one line."""
    line = json.dumps(value)
    if len(indent) + taken + len(line) < _WIDTH or not (value and isinstance(value, dict | list)):
        return line
    is_object, inner = isinstance(value, dict), f"{indent}  "
    labelled = ((f"{json.dumps(key)}: " if is_object else "", one) for key, one in members(value))
    lines = ",\n".join(inner + label + laid_out(one, inner, len(label)) for label, one in labelled)
    return f"{line[0]}\n{lines}\n{indent}{line[-1]}"


def keys_at(value: Any, depth: int) -> list[Keys]:
    if not depth:
        return [()]
    return [(key, *rest) for key, one in members(value) for rest in keys_at(one, depth - 1)]


def without_keys(value: Any, gone: Collection[Keys]) -> Any:
    if not gone:
        return value
    below: dict[str | int, list[Keys]] = {}
    for key, *rest in gone:
        below.setdefault(key, []).append(tuple(rest))
    left = {
        key: without_keys(one, below.get(key, ()))
        for key, one in members(value)
        if () not in below.get(key, ())
    }
    return left if isinstance(value, dict) else list(left.values())

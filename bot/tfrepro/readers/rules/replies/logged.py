"""Replies from a debug log's answers.

A log is never echoed. A reply takes from it a status, an error's code, the shape of a body, or a
value that the report's plan or error shows anyway.
"""

import json
import re
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from tfrepro.judge.answers import fields_in
from tfrepro.judge.evidence.replies import is_same_request
from tfrepro.model.observation import Exchange
from tfrepro.model.replies import MAX_EDIT_CHARACTERS, Reply
from tfrepro.readers.rules.replies.differences import Difference
from tfrepro.readers.rules.replies.edits import as_jq, field_with
from tfrepro.readers.rules.replies.logs import Pair
from tfrepro.readers.rules.replies.requests import fixed_reply, is_read, naming, reply_to

# A pair of the log, with our own requests of that kind.
Shared = tuple[Pair, list[Exchange]]

_MAX_PAIRS = 300
_MAX_SHAPES = 3
_CODES = ("code", "__type")
_CODE = re.compile(r"[\w.#:]{1,100}")
# An XML tag's name, the slash of an empty element, and any code that follows the tag.
_TAG = re.compile(rf"<(/?[\w:]++)[^<>]{{0,300}}?(/?)>({_CODE.pattern}(?=<))?")
# Gives our answer the fields that the log's has, and keeps our value wherever both have one.
_LIKE = (
    'def like($log): if type == "object" and ($log | type) == "object" '
    "then . as $ours | $log | with_entries(. as $f | .value = ($ours[$f.key] | like($f.value))) "
    'elif type == "array" and ($log | type) == "array" and length > 0 and $log != [] '
    "then map(like($log[0])) "
    "elif $log == [] or type != ($log | type) then $log else . end; like"
)


def _is_same(pair: Pair, exchange: Exchange, code: str) -> bool:
    if exchange.action:
        return exchange.action == pair.action
    return is_same_request((pair.method, pair.path), exchange, code)


def shared_with(pairs: Sequence[Pair], exchanges: Sequence[Exchange], code: str) -> list[Shared]:
    """The log's last answer to each kind of request that our run made too, the latest first."""
    found: dict[tuple[str, str], Shared] = {}
    for pair in reversed(pairs[-_MAX_PAIRS:]):
        if same := [one for one in exchanges if _is_same(pair, one, code)]:
            found.setdefault(naming(same[0]), (pair, same))
    return list(found.values())


def _blanked(value: JsonValue, key: str = "") -> JsonValue:
    if isinstance(value, dict):
        return {name: _blanked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_blanked(item) for item in value[:1]]
    if not value or isinstance(value, bool):
        return value
    if key.lower() in _CODES and _CODE.fullmatch(str(value)):
        return value
    return "madeup" if isinstance(value, str) else 1


def _shape(body: str) -> str:
    """The body with none of its values but an error's code. Empty if it is no XML or whole JSON."""
    if body.startswith("<"):
        tags = _TAG.findall(body)
        return "".join(f"<{name}{end}>{text * (name == 'Code')}" for name, end, text in tags)
    try:
        return as_jq(_blanked(json.loads(body)))
    except (ValueError, RecursionError):
        return ""


def logged_refusals(shared: Sequence[Shared]) -> Iterator[Reply]:
    for pair, same in shared:
        if pair.status >= 400 and same[-1].status < 400:
            yield fixed_reply(same, pair.status, _shape(pair.body), pair.status_text)


def _setting(difference: Difference, pair: Pair) -> tuple[str, str] | None:
    """The edit that puts the held value where the log has it, and the log's words for that."""
    if not difference.held:
        return None
    if not (field := field_with(difference.held, difference.names[-1], pair.body)):
        return None
    key, value, text = field
    if text.startswith("<"):
        return f"sub({as_jq(f'<{key}>[^<]*</{key}>')}; {as_jq(text)})", text
    paths = (one.path for one in fields_in(pair.body) if one.name == key)
    if not (path := next(paths, None)):
        return None
    end = len(path) - path[::-1].index(key)
    return f"setpath({json.dumps(path[:end])}; {as_jq(value)})", text


def logged_values(found: Sequence[Difference], shared: Sequence[Shared]) -> Iterator[Reply]:
    """One value for each request, since a quote of several would take in what lies between."""
    for pair, same in shared:
        settings = filter(None, (_setting(difference, pair) for difference in found))
        if pair.status < 400 and is_read(same[-1]) and (setting := next(settings, None)):
            yield reply_to(same[-1], edit=setting[0], quote=setting[1])


def logged_shapes(shared: Sequence[Shared]) -> list[Reply]:
    """A panic mostly comes of a field that is absent, null or empty."""
    replies = []
    for pair, same in shared[:_MAX_SHAPES]:
        shape = _shape(pair.body)
        if pair.status >= 400 or not shape.startswith(("{", "[")):
            continue
        if same[-1].status >= 400:
            replies.append(fixed_reply(same, pair.status, shape, ""))
        elif len(edit := f"{_LIKE}({shape})") <= MAX_EDIT_CHARACTERS:
            replies.append(reply_to(same[-1], edit=edit))
    return replies

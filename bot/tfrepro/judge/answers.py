"""Reads the requests of one run and their answers: what is in them, and what nobody could give."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from tfrepro.model.observation import Exchange, Observation

# An element with only text in it, as in `<Name>main</Name>`.
_XML_TEXT = re.compile(r"<([\w:.-]{1,100})[^<>]{0,500}>([^<]+)</")
# What providers ask as they start, whatever the configuration holds.
_LOGIN_ACTIONS = ("GetCallerIdentity", "DescribeAccountAttributes")
_LOGIN_PATHS = ("/token", "/userinfo", "/user")
_EMPTY = ("", "null", "[]", "{}", "false", "0")


class Field(NamedTuple):
    """One value in a body."""

    # The keys and positions that lead to it.
    path: tuple[str | int, ...]
    # A string as it is, and anything else as JSON.
    value: str

    @property
    def name(self) -> str:
        return next((key for key in self.path[::-1] if isinstance(key, str)), "")

    @property
    def is_empty(self) -> bool:
        return self.value in _EMPTY


def _walk(value: object, path: tuple[str | int, ...]) -> Iterator[Field]:
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(item, (*path, key))
    else:
        yield Field(path, value if isinstance(value, str) else json.dumps(value))


def fields_in(body: str) -> list[Field]:
    """The values of JSON or XML. Any other text is one value."""
    try:
        return list(_walk(json.loads(body), ()))
    except (ValueError, RecursionError):
        elements = _XML_TEXT.findall(body) if body.lstrip().startswith("<") else [("", body)]
        filled = [(name, html.unescape(text)) for name, text in elements if text.strip()]
        places: defaultdict[str, Iterator[int]] = defaultdict(count)
        return [Field((name, next(places[name])), text) for name, text in filled]


def changed_fields(before: str, after: str) -> list[Field]:
    """What is new in the second body. A field that is gone counts as a null."""
    old, new = fields_in(before), fields_in(after)
    kept = {field.path[:end] for field in new for end in range(len(field.path) + 1)}
    gone = [Field(field.path, "null") for field in old if field.path not in kept]
    known = set(old)
    return [field for field in new if field not in known] + gone


def has_replied(observation: Observation) -> bool:
    """Whether one of the repro's replies gave or changed an answer."""
    return any(exchange.reply for exchange in observation.exchanges)


def only_logged_in(observation: Observation) -> bool:
    """Whether the run asked an API for nothing, but perhaps for a token or whose account it is."""
    return all(
        one.action in _LOGIN_ACTIONS or one.path.partition("?")[0].endswith(_LOGIN_PATHS)
        for one in observation.exchanges
    )


def _place(exchange: Exchange) -> tuple[str, str, str]:
    return exchange.host, exchange.path.partition("?")[0], exchange.action


def unanswered(observation: Observation) -> list[Exchange]:
    """A look for an object that the provider then went on to create is left out."""
    exchanges = observation.exchanges
    last_answered = {_place(one): at for at, one in enumerate(exchanges) if one.is_answered}
    return [
        one
        for at, one in enumerate(exchanges)
        if not one.is_answered and last_answered.get(_place(one), -1) < at
    ]


def stopped_by(observation: Observation) -> list[Exchange]:
    """The unanswered requests that no write or reply followed. The run may rest on them."""
    exchanges = observation.exchanges
    went_on = (
        at
        for at, one in enumerate(exchanges)
        if one.reply or (one.is_answered and one.method in ("POST", "PUT", "PATCH"))
    )
    return unanswered(observation.replace(exchanges=exchanges[max(went_on, default=0) :]))

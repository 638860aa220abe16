"""Reads from a provider's refusal of a value what it would take instead."""

import re

from tfrepro.repair.guesses import Guess, by_name, made_up_word
from tfrepro.repair.uses import of_type

_KIND = r"(?:list|set|map|object|tuple|number|bool|string)"
_NEEDS_KIND = re.compile(
    rf"\b({_KIND}(?: of {_KIND})*)(?: of [\w ]{{1,40}})? (?:is )?required"
    rf"|must be an? (?:whole )?({_KIND})"
)
# As in `to be one of [A B]`, `must be one of: ["" "a"]` or `valid values are "a", "b"`.
_OFFERED = re.compile(
    r"""(?i)(?:be one of|(?:valid|allowed|possible) values(?: are)?|be either)[\s:\["'`]+"""
    r"""([^\s"'`,\]]+)"""
)
# Azure's providers print an id of the right form.
_EXAMPLE = re.compile(r"> (/subscriptions/\S+)")
# The least that is allowed, as in `in the range (1 - 10)`, `between 3 and 24` or `at least (1)`.
_LEAST = re.compile(r"(?:in the range|between|at least) \(?(\d{1,9})")
_MOST = re.compile(r"(?:at most|(?:longer|more|greater) than) \(?(\d{1,9})")
_OF_LENGTH = re.compile(r"(?i)length|characters")
_MAX_LENGTH = 200
_FORMS: tuple[tuple[str, Guess], ...] = (
    (r"\b[UG]UID\b", by_name("uuid")),
    (r"\bCIDR\b", by_name("cidr")),
    (r"\bIP(?:v4)?\b", by_name("ip")),
    (r"\bARN\b", by_name("arn")),
    (r"\bURL\b|have a host|url with schema", by_name("url")),
    (r"\bJSON\b", "{}"),
    (r"RFC ?3339", "2030-01-01T00:00:00Z"),
    (r"YYYY-MM-DD", "2030-01-01"),
    (r"strconv\.(?:ParseInt|Atoi)", "4711"),
    (r"base-?64", "bWFkZXVw"),
    (r"\be-?mail\b", by_name("email")),
    (r"\bduration\b", by_name("duration")),
)


def _offered(message: str, name: str) -> Guess | None:
    if (first := _OFFERED.search(message)) and re.search(rf"got {re.escape(first[1])}$", message):
        # Older providers put no quotes round a value of several words, so that was half of one.
        return message[first.start(1) :].partition("]")[0].split()[-1]
    if example := _OFFERED.search(message) or _EXAMPLE.search(message):
        return example[1]
    if bound := _LEAST.search(message) or _MOST.search(message):
        if not _OF_LENGTH.search(message):
            return int(bound[1])
        length = min(int(bound[1]) or 1, _MAX_LENGTH)
        return made_up_word(name).ljust(length, "0")[:length]
    return next((guess for form, guess in _FORMS if re.search(form, message, re.I)), None)


def accepted_value(message: str, name: str, *, is_list: bool) -> Guess | None:
    """A value for the argument `name` that meets the objection. None if it says too little."""
    if kind := _NEEDS_KIND.search(message):
        return of_type((kind[1] or kind[2]).replace(" of ", "("), name, by_name(name))
    offered = _offered(message, name)
    return [offered] if is_list and offered is not None else offered

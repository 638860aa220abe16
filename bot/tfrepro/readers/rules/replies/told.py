"""Answers that an error or a sentence spells out, as in `GET https://host/path: 404 Not Found`."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tfrepro.judge.evidence.replies import is_same_request
from tfrepro.model.observation import Exchange
from tfrepro.model.replies import Reply
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.replies.requests import fixed_reply

_MAX_ANSWERS = 20
_METHOD = r"\b(?P<method>GET|HEAD|POST|PUT|PATCH|DELETE)"
_PATH = r"[\"'`]?(?:https?://[^/\s]+)?(?P<path>/[^\s?\"'`\]]*+)\S*+"
_STATUS = r"(?<![\w.])(?P<status>[245]\d\d)\b"
# Grafana's client prints `[GET /path][404]`.
_ANSWER = re.compile(
    rf"{_METHOD} (?:(?:request|API call) to )?"
    rf"(?:(?P<bracketed>/[^\s\]]*+)\]|{_PATH})[^\d/]{{0,40}}?{_STATUS}"
)
_BODY_START = re.compile(r"[^{\[]{0,60}?(?:^|(?i:body)\W{0,3}?|: | )(?=[{\[])")
# Clients print an answer's message after its status, and GitHub's then prints a list of details.
_MESSAGE = re.compile(r"[\]:\s]*(?:\(request \S+ )?(?:\{\w+: )?(?P<text>[^\[\]{}`]{0,300})")


def _body(rest: str, *, is_refusal: bool) -> tuple[str, int]:
    """The body that follows a status, and where it ends."""
    if start := _BODY_START.match(rest):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(rest, start.end())
            if not is_refusal or isinstance(value, dict):
                return rest[start.end() : end], end
    message = _MESSAGE.match(rest)
    assert message
    return (
        (json.dumps({"message": message["text"].strip()}), message.end()) if is_refusal else ("", 0)
    )


def told_replies(texts: Sequence[str], exchanges: Sequence[Exchange], code: str) -> Iterator[Reply]:
    """For those of the requests that our run made too. `code` is the configuration."""
    paragraphs = (one_line(part) for text in texts for part in plain(text).split("\n\n"))
    answers = [found for paragraph in paragraphs for found in _ANSWER.finditer(paragraph)]
    for found in answers[:_MAX_ANSWERS]:
        request, status = (
            (found["method"], found["path"] or found["bracketed"]),
            int(found["status"]),
        )
        same = [one for one in exchanges if is_same_request(request, one, code)]
        body, end = _body(found.string[found.end() :], is_refusal=status >= 400)
        if same and body:
            yield fixed_reply(same, status, body, found.string[found.start() : found.end() + end])

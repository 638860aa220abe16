"""The requests of our own run, and how a reply names them."""

import re
from collections.abc import Sequence

from tfrepro.model.observation import Exchange
from tfrepro.model.replies import Reply

# A segment with an id or a made-up name in it may be another in the next run.
_VARYING = re.compile(r"(?!v\d)[^/]*(?:\d|madeup)[^/]*")
_READING_ACTIONS = ("Describe", "Get", "List")


def is_read(exchange: Exchange) -> bool:
    return exchange.method == "GET" or exchange.action.startswith(_READING_ACTIONS)


def naming(exchange: Exchange) -> tuple[str, str]:
    """The `on` and the `action` of a reply to this request."""
    segments = exchange.path.partition("?")[0].split("/")
    path = "/".join("*" if _VARYING.fullmatch(one) else one for one in segments)
    return f"{exchange.method} {path}", exchange.action


def reply_to(exchange: Exchange, **answer: object) -> Reply:
    """Raises `ValidationError` where the answer is past a limit."""
    on, action = naming(exchange)
    return Reply.model_validate({"on": on, "action": action, **answer})


def fixed_reply(same: Sequence[Exchange], status: int, body: str, quote: str) -> Reply:
    """`same` are our requests of one kind. A look for an object that is yet to be made passes."""
    after = next((at for at, one in enumerate(same) if one.status < 400), 0)
    return reply_to(same[after], status=status, body=body, quote=quote, after=after)

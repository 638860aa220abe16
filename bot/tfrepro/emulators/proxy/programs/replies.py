"""A repro's replies, which stand in front of every site. `model/replies.py` explains the keys."""

import fnmatch
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.log import action_of, target_of

# As in `https://api.example.com/v2/domains/*?page=2`, of which the host and the query may lack.
_PARTS = re.compile(r"(?:https?://(?P<host>[^/]*))?(?P<path>[^?]*)\??(?P<query>.*)")


def _fits(pattern: str, text: str) -> bool:
    """Only `*` is special."""
    return fnmatch.fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def _squeezed(text: str) -> str:
    return "".join(text.split())


@dataclass(frozen=True)
class Reply:
    on: str
    action: str = ""
    sent: str = ""
    after: int = 0
    times: int | None = None
    status: int = 200
    body: str = ""
    edit: str = ""

    def covers(self, request: Request) -> bool:
        method, _, pattern = self.on.partition(" ")
        wanted = _PARTS.fullmatch(pattern)
        assert wanted
        target = unquote(target_of(request).partition("?")[0])
        # A closing slash is ignored, unless a `*` stands for the empty name behind it.
        ending = "/" if target.endswith("/") and wanted["path"].endswith("*") else ""
        query = parse_qsl(wanted["query"], keep_blank_values=True)
        return (
            method in ("*", request.method)
            and _fits((wanted["host"] or "*").lower(), request.host.lower())
            and _fits(unquote(wanted["path"]).rstrip("/"), target.rstrip("/") + ending)
            and all(any(_fits(v, given) for given in request.args.getlist(k)) for k, v in query)
            and self.action in ("", action_of(request))
            and self._is_sent(request)
        )

    def _is_sent(self, request: Request) -> bool:
        body = request.get_data(as_text=True) if self.sent else ""
        return any(_squeezed(self.sent) in _squeezed(text) for text in (body, unquote(body)))

    def fixed_answer(self) -> Response:
        is_xml = self.body.lstrip().startswith("<")
        return Response(
            self.body, self.status, mimetype=f"application/{'xml' if is_xml else 'json'}"
        )


class Replies:
    """Those of one run."""

    def __init__(self, replies: Sequence[Reply] = ()) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._met: Counter[int] = Counter()

    def take(self, request: Request) -> tuple[int, Reply] | None:
        """The first whose turn it is, with its number. Each that fits counts the request."""
        fitting = [(n, reply) for n, reply in enumerate(self._replies, 1) if reply.covers(request)]
        with self._lock:
            self._met.update(number for number, _ in fitting)
            for number, reply in fitting:
                turn = self._met[number] - reply.after
                if 0 < turn <= (reply.times or turn):
                    return number, reply
        return None

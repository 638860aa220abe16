"""The requests of one run, with the keys of `model.observation.Exchange`. It holds no headers."""

import re
import threading
from typing import Any

from werkzeug.wrappers import Request

_MAX_EXCHANGES = 1000
_MAX_PATH = 500
_MAX_BODY = 2000
_MAX_EDITED = 1_000_000
_QUERIED_ACTION = re.compile(rb"(?:^|&)Action=(\w{1,100})")


def target_of(request: Request) -> str:
    """The path and the query, as they were sent. A proxy may be sent the whole address."""
    return re.sub(r"^https?://[^/]*", "", request.environ["RAW_URI"])


def action_of(request: Request) -> str:
    """Most of AWS's services take every call at one path, and are told its name apart from that."""
    if target := request.headers.get("X-Amz-Target", ""):
        return target.rpartition(".")[2][:100]
    found = _QUERIED_ACTION.search(request.query_string + b"&" + request.get_data()[: 1 << 20])
    return found[1].decode() if found else ""


def _start_of(body: bytes) -> str:
    if len(body) > _MAX_BODY:
        # The cut falls between words, since half of a secret is not recognised as one.
        end = max(body.rfind(separator, 0, _MAX_BODY) for separator in b' ",&<')
        body = body[: end + 1] + "…".encode()
    return body.decode(errors="replace")


class Log:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.exchanges: list[dict[str, Any]] = []
        # Whether it lacks something that a reply did, which the judge has to see.
        self.is_incomplete = False
        self._edits: set[tuple[object, ...]] = set()

    def add(self, request: Request, status: int, answer: bytes, **more: object) -> None:
        exchange: dict[str, Any] = {
            "method": request.method[:20],
            "host": request.host[:_MAX_PATH],
            "path": target_of(request)[:_MAX_PATH],
            "action": action_of(request),
            "sent": _start_of(request.get_data()),
            "status": status,
            "answer": _start_of(answer),
            **more,
        }
        with self._lock:
            if "edited" in exchange and not self._is_new_edit(exchange):
                del exchange["edited"]
            self.exchanges.append(exchange)
            if len(self.exchanges) > _MAX_EXCHANGES:
                # The first requests and the last tell most.
                self.is_incomplete |= "reply" in self.exchanges.pop(_MAX_EXCHANGES // 2)

    def _is_new_edit(self, exchange: dict[str, Any]) -> bool:
        edit = (exchange["reply"], *exchange["edited"])
        if edit in self._edits or self.is_incomplete:
            return False
        self._edits.add(edit)
        self.is_incomplete = sum(len(str(one)) for one in self._edits) > _MAX_EDITED
        return True

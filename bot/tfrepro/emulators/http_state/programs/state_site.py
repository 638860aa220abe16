"""Keeps states and their locks in memory, at the reporter's own addresses and methods."""

import json
import os
import re
import threading
from urllib.parse import unquote, urlsplit
from wsgiref.types import WSGIEnvironment

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.site import UNANSWERED, Site


def place_of(address: str) -> str:
    """Without the query, to which a client adds the lock's id."""
    url = urlsplit(address)
    return f"{url.hostname}/{unquote(url.path).strip('/')}"


class StateSite(Site):
    hosts = re.compile(r"(?!)")

    def __init__(self, calls: list[list[str]]) -> None:
        self._calls: dict[tuple[str, str], tuple[str, str]] = {}
        for *_, state in calls:
            self._calls["GET", place_of(state)] = ("get", place_of(state))
            self._calls["DELETE", place_of(state)] = ("delete", place_of(state))
        for method, address, action, state in calls:
            self._calls[method, place_of(address)] = (action, place_of(state))
        self._turn = threading.Lock()
        self._states: dict[str, bytes] = {}
        self._locks: dict[str, bytes] = {}
        self._lacking: dict[str, None] = {}

    def respond(self, environ: WSGIEnvironment) -> Response:
        request = Request(environ)
        body, call = request.get_data(), (request.method, place_of(request.base_url))
        with self._turn:
            if call not in self._calls:
                self._lacking[" ".join(call)] = None
                environ[UNANSWERED] = True
                return Response(status=400)
            return self._answer(*self._calls[call], body)

    def _answer(self, action: str, state: str, body: bytes) -> Response:
        if action == "get":
            return Response(self._states.get(state), 200 if state in self._states else 404)
        if action == "lock" and state in self._locks:
            return Response(self._locks[state], 423)
        held = self._locks if action in ("lock", "unlock") else self._states
        if action in ("lock", "update"):
            held[state] = body
        else:
            held.pop(state, None)
        return Response()

    def reset(self) -> None:
        for record in (self._states, self._locks, self._lacking):
            record.clear()

    def gaps(self) -> list[str]:
        return list(self._lacking)


SITE = StateSite(json.loads(os.environ["TFREPRO_STATE_CALLS"]))

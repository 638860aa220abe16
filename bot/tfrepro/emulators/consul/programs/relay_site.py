"""Hands what is sent to the reporter's own Consul to the agent on loopback."""

import os
import re
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from wsgiref.types import WSGIEnvironment

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.site import Site


class RelaySite(Site):
    hosts = re.compile(r"(?!)")

    def __init__(self, agent: str) -> None:
        self._agent = agent

    def respond(self, environ: WSGIEnvironment) -> Response:
        request = Request(environ)
        # A proxy is sent the whole address.
        target = re.sub(r"^https?://[^/]*", "", environ["RAW_URI"])
        try:
            with closing(HTTPConnection(self._agent)) as agent:
                agent.request(request.method, target, request.get_data())
                reply = agent.getresponse()
                kept = [pair for pair in reply.getheaders() if pair[0].startswith("X-Consul-")]
                return Response(reply.read(), reply.status, kept, "application/json")
        except (OSError, HTTPException):
            return Response("connection refused", 502)

    def reset(self) -> None:
        """The agent holds everything."""

    def gaps(self) -> list[str]:
        return []


SITE = RelaySite(os.environ["TFREPRO_CONSUL_ADDRESS"])

"""The proxy. Beside CONNECT and plain requests, it takes RESET, REPLIES and ACCOUNT from tfrepro.

Arguments: the port, where to leave the authority's certificate, and for each site a JSON object
with the arguments of `Proxy.add`.
"""

import functools
import io
import json
import logging
import os
import re
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast
from wsgiref.types import WSGIApplication, WSGIEnvironment

import trustme
from werkzeug.serving import ThreadedWSGIServer
from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.jq import EditFailed, edited
from tfrepro.emulators.proxy.programs.log import Log
from tfrepro.emulators.proxy.programs.replies import Replies, Reply
from tfrepro.emulators.proxy.programs.site import GUESSED, UNANSWERED, Site, Tunnel

AUTHORITY = trustme.CA(organization_name="tfrepro")
MAX_GAPS = 5


@contextmanager
def piped(blob: trustme.Blob) -> Iterator[str]:
    """Python reads keys only from files, and the scratch folder may be wiped at any time."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(blob.bytes())
    with os.fdopen(reading, "rb"):
        yield f"/proc/self/fd/{reading}"


def identity_of(host: str) -> str:
    """A wildcard, since a first label such as the bucket `my--logs` is no valid IDNA."""
    parent = host.partition(".")[2]
    return f"*.{parent}" if "." in parent and not host[-1].isdigit() else host


@functools.lru_cache(256)
def tls_for(identity: str) -> ssl.SSLContext:
    leaf = AUTHORITY.issue_cert(identity)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with piped(leaf.cert_chain_pems[0]) as certificate, piped(leaf.private_key_pem) as key:
        context.load_cert_chain(certificate, key)
    return context


class Handler(Tunnel):
    server: "Proxy"

    def make_environ(self) -> WSGIEnvironment:
        return {**super().make_environ(), "wsgi.url_scheme": "http"}

    def do_CONNECT(self) -> None:
        self.close_connection = True
        host = self.path.rpartition(":")[0]
        if not (site := self.server.site_at(host)):
            # Clients quote these words, which are what they would have said with no proxy.
            self.wfile.write(b"HTTP/1.1 502 network is unreachable\r\n\r\n")
            return
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with tls_for(identity_of(host)).wrap_socket(self.connection, server_side=True) as inner:
            site.tunnel(inner, self.client_address, self.server)

    def do_RESET(self) -> None:
        self.server.reset()
        self.wfile.write(b"ok\n")

    def do_REPLIES(self) -> None:
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.replies = Replies([Reply(**reply) for reply in given])
        self.wfile.write(b"ok\n")

    def do_ACCOUNT(self) -> None:
        self.wfile.write(b"ok\n" + json.dumps(self.server.account()).encode())


class Proxy(ThreadedWSGIServer):
    def __init__(self, port: int, certificate: Path) -> None:
        super().__init__("127.0.0.1", port, cast(WSGIApplication, self._dispatch), Handler)
        self._certificate = certificate
        self._names: dict[Site, str] = {}
        self._own_hosts: dict[str, Site] = {}
        self._unknown: dict[str, None] = {}
        self._for_any_host: Site | None = None
        self._log = Log()
        self.replies = Replies()

    def add(
        self, name: str, module: str, profile: object, places: list[str | int], takes_any_host: bool
    ) -> None:
        """`places` are the site's beside its usual hosts: host names, and ports of loopback."""
        program = import_module(module)
        site = program.SITE if profile is None else program.STORE(profile)
        self._names[site] = name
        if takes_any_host:
            self._for_any_host = site
        for place in places:
            if isinstance(place, str):
                self._own_hosts[place] = site
            else:
                self._listen(place, site)

    def _listen(self, port: int, site: Site) -> None:
        """A port that cannot be had is left to refuse connections."""
        respond = cast(WSGIApplication, functools.partial(self._answer, site))
        # werkzeug exits where it cannot listen.
        with suppress(SystemExit):
            server = ThreadedWSGIServer("127.0.0.1", port, respond, Tunnel)
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def reset(self) -> None:
        for site in self._names:
            site.reset()
        self._unknown.clear()
        self._log = Log()
        self.replies = Replies()
        self._certificate.parent.mkdir(exist_ok=True)
        AUTHORITY.cert_pem.write_to_path(self._certificate)

    def account(self) -> dict[str, Any]:
        """With the keys of `model.observation.Account`."""
        gaps = (*(gap for site in self._names for gap in site.gaps()), *self._unknown)
        gaps += ("room in its log for all that replies changed",) * self._log.is_incomplete
        return {
            "gaps": [re.sub(r"[^ -~]", "?", gap)[:120] for gap in gaps[:MAX_GAPS]],
            "improvised": any(site.has_improvised() for site in self._names)
            or any("reply" in exchange for exchange in self._log.exchanges),
            "exchanges": self._log.exchanges,
        }

    def site_at(self, host: str) -> Site | None:
        usual = (site for site in self._names if site.hosts.fullmatch(host))
        # S3 puts the bucket's name in front of an endpoint.
        own = (site for name, site in self._own_hosts.items() if host.endswith(f".{name}"))
        named = self._own_hosts.get(host.lower()) or next(usual, None) or next(own, None)
        return named or self._for_any_host

    def _dispatch(self, environ: WSGIEnvironment) -> Response:
        host = environ.get("HTTP_HOST", "").partition(":")[0]
        if site := self.site_at(host):
            return self._answer(site, environ)
        # A refusal in plain HTTP looks like the host's own answer.
        self._unknown[f"the host {host}"] = None
        return Response(status=400)

    def _answer(self, site: Site, environ: WSGIEnvironment) -> Response:
        request = Request(dict(environ))
        own = {**environ, "wsgi.input": io.BytesIO(request.get_data())}
        number, reply = self.replies.take(request) or (None, None)
        facts: dict[str, object] = {}
        if reply and not reply.edit:
            response, facts = reply.fixed_answer(), {"reply": number}
        else:
            response = site.respond(own)
            facts["by"] = "" if own.get(UNANSWERED) else self._names[site]
            facts["is_guess"] = GUESSED in own
            if reply and facts["by"] and response.status_code < 300:
                facts |= {"reply": number, **_edit(response, reply.edit, request)}
        if "reply" in facts:
            site.overhear(response.get_data())
        self._log.add(request, response.status_code, response.get_data(), **facts)
        return response


def _edit(response: Response, program: str, request: Request) -> dict[str, object]:
    """Changes the response, and returns what the log is to say of that."""
    before = response.get_data()
    try:
        response.set_data(edited(before, program, request.get_data()))
    except EditFailed as error:
        return {"fault": str(error)}
    return {"edited": [text.decode(errors="replace") for text in (before, response.get_data())]}


def main(port: str, certificate: str, *sites: str) -> None:
    proxy = Proxy(int(port), Path(certificate))
    for site in sites:
        proxy.add(**json.loads(site))
    # The log is for a failure to start, and must not fill the scratch folder later.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    logging.disable()
    proxy.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The proxy. It answers CONNECT, and RESET, GAPS and IMPROVISED in lines that end with a dot.

Arguments: the port, where to leave the authority's certificate, and the sites' modules with commas.
TFREPRO_ROUTES is JSON: for each module, further host names and ports of loopback that are its own.
"""

import functools
import json
import logging
import os
import re
import ssl
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import trustme
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler
from werkzeug.wrappers import Response

from tfrepro.emulators.proxy.programs.site import Site, Tunnel

AUTHORITY = trustme.CA(organization_name="tfrepro")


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


class Handler(WSGIRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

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
        for site in self.server.sites:
            site.reset()
        self.server.unknown.clear()
        self.server.certificate.parent.mkdir(exist_ok=True)
        AUTHORITY.cert_pem.write_to_path(self.server.certificate)
        self.wfile.write(b".\n")

    def do_GAPS(self) -> None:
        gaps = (gap for site in self.server.sites for gap in site.gaps())
        for line in (*gaps, *self.server.unknown, "."):
            self.wfile.write(re.sub(r"[^ -~]", "?", line)[:120].encode() + b"\n")

    def do_IMPROVISED(self) -> None:
        is_so = any(site.has_improvised() for site in self.server.sites)
        self.wfile.write(b"yes\n.\n" if is_so else b".\n")


class Proxy(ThreadedWSGIServer):
    def __init__(self, port: int, certificate: Path, sites: Sequence[Site]) -> None:
        super().__init__("127.0.0.1", port, self._dispatch, Handler)
        self.certificate = certificate
        self.sites = sites
        self.unknown: dict[str, None] = {}
        self._own_hosts: dict[str, Site] = {}

    def route(self, place: str | int, site: Site) -> None:
        """A port that cannot be had is left to refuse connections."""
        if isinstance(place, str):
            self._own_hosts[place] = site
            return
        # werkzeug exits where it cannot listen.
        with suppress(SystemExit):
            server = ThreadedWSGIServer(
                "127.0.0.1", place, lambda env, start: site.respond(env)(env, start), Tunnel
            )
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def site_at(self, host: str) -> Site | None:
        usual = (site for site in self.sites if site.hosts.fullmatch(host))
        # S3 puts the bucket's name in front of an endpoint.
        own = (site for name, site in self._own_hosts.items() if host.endswith(f".{name}"))
        return self._own_hosts.get(host.lower()) or next(usual, None) or next(own, None)

    def _dispatch(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        host = environ.get("HTTP_HOST", "").partition(":")[0]
        if not (site := self.site_at(host)):
            # A refusal in plain HTTP looks like the host's own answer.
            self.unknown[f"the host {host}"] = None
        response = site.respond(environ) if site else Response(status=400)
        return response(environ, start)


def main(port: str, certificate: str, modules: str) -> None:
    sites = [import_module(module).SITE for module in modules.split(",")]
    proxy = Proxy(int(port), Path(certificate), sites)
    for module, places in json.loads(os.environ["TFREPRO_ROUTES"]).items():
        for place in places:
            proxy.route(place, import_module(module).SITE)
    # The log is for a failure to start, and must not fill the scratch folder later.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    logging.disable()
    proxy.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])

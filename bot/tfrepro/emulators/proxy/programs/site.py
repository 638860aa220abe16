"""What the proxy asks of an emulator behind it."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import cast
from wsgiref.types import WSGIEnvironment

from werkzeug.serving import WSGIRequestHandler
from werkzeug.wrappers import Request, Response

# A site sets this in a request's environment where it has no true answer.
UNANSWERED = "tfrepro.unanswered"
# It sets this where it knows little more of the API than what most APIs do.
GUESSED = "tfrepro.guessed"


class Tunnel(WSGIRequestHandler):
    """Reads the requests that come through one connection, and keeps it open between them."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def make_environ(self) -> WSGIEnvironment:
        return {**super().make_environ(), "wsgi.url_scheme": "https"}

    def run_wsgi(self) -> None:
        """werkzeug's own closes the connection, and a TLS handshake costs more than an answer."""
        environ = self.make_environ()
        environ["wsgi.input"] = io.BytesIO(Request(dict(environ)).get_data())
        respond = cast(Callable[[WSGIEnvironment], Response], self.server.app)
        response = respond(environ)
        parts, _, headers = response.get_wsgi_response(environ)
        body = b"".join(parts)
        self.send_response(response.status_code)
        for name, value in headers:
            if name.lower() != "content-length" or self.command == "HEAD":
                self.send_header(name, value)
        if self.command != "HEAD" and response.status_code not in (204, 304):
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Site(ABC):
    # The host names that it answers for.
    hosts: re.Pattern[str]
    tunnel: type[Tunnel] = Tunnel

    @abstractmethod
    def respond(self, environ: WSGIEnvironment) -> Response:
        """Called from many threads at once."""

    @abstractmethod
    def reset(self) -> None:
        """Leave nothing of the last run."""

    @abstractmethod
    def gaps(self) -> list[str]:
        """The calls since the reset that it does not have."""

    def overhear(self, answer: bytes) -> None:  # noqa: B027
        """Called with each answer that a reply has given or changed in its place."""

    def has_improvised(self) -> bool:
        """Whether it has made an answer up since the reset, beyond those to a login."""
        return False

"""What the proxy asks of an emulator behind it."""

import re
from abc import ABC, abstractmethod
from wsgiref.types import WSGIEnvironment

from werkzeug.serving import WSGIRequestHandler
from werkzeug.wrappers import Response


class Tunnel(WSGIRequestHandler):
    """Reads the requests that come through one TLS connection."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def make_environ(self) -> WSGIEnvironment:
        return {**super().make_environ(), "wsgi.url_scheme": "https"}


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

    def has_improvised(self) -> bool:
        """Whether it has made an answer up since the reset, beyond those to a login."""
        return False

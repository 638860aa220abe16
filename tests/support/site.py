"""A web server on loopback that answers from a table, and remembers what it was asked."""

import io
import json
import socket
import tarfile
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Page:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    # Promise the whole body, and hang up halfway.
    cut_off: bool = False
    # Send half of the body, and the rest once this is set.
    gate: threading.Event | None = None
    # Send the body a byte at a time, with this pause after each.
    trickle: float = 0
    # Say nothing for so many seconds.
    delay: float = 0


# GitHub's reply to an address that has used up its anonymous requests.
RATE_LIMITED = Page(
    b'{"message":"API rate limit exceeded for 192.0.2.1."}', 403, {"X-RateLimit-Remaining": "0"}
)


def redirect(url):
    return Page(status=302, headers={"Location": url})


class Site:
    """A value of `pages` is a Page, bytes, a dict for JSON, or a list of those to give in turn."""

    def __init__(self, tls=None):
        self.pages = {}
        self.asked = []
        self.headers = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def page(self, path):
        page = self.pages.get(path, Page(status=404))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        if isinstance(page, dict):
            return Page(json.dumps(page).encode(), headers={"Content-Type": "application/json"})
        return Page(page) if isinstance(page, bytes) else page


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._begin()

    def do_GET(self):
        self.server.site.asked.append(self.path)
        self.server.site.headers.append(dict(self.headers))
        with suppress(ConnectionError):
            self._send(self._begin())

    def _begin(self):
        page = self.server.site.page(self.path)
        time.sleep(page.delay)
        self.send_response(page.status)
        for name, value in {"Content-Length": str(len(page.body)), **page.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return page

    def _send(self, page):
        half = len(page.body) // 2
        self.wfile.write(page.body[:half])
        if page.gate:
            page.gate.wait(20)
        if page.trickle:
            for byte in page.body[half:]:
                self.wfile.write(bytes([byte]))
                time.sleep(page.trickle)
        elif not page.cut_off:
            self.wfile.write(page.body[half:])

    def log_message(self, *_):
        pass


@contextmanager
def dead_address():
    """A port that is ours, and where nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def zipped(files, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression="gz", links=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", compresslevel=1) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()

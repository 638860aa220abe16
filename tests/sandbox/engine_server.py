"""Stands in for a container engine at its HTTP API. It runs nothing, and gives set answers."""

import json
import socketserver
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

DOCKER = {
    "OSType": "linux",
    "Architecture": "x86_64",
    "NCPU": 2,
    "MemTotal": 8 << 30,
    "DockerRootDir": "/var/lib/docker",
    "CgroupDriver": "systemd",
    "CgroupVersion": "2",
}
# What inspection.sh prints where all is in force.
CONFINED = {
    "Uid": "65534",
    "CapBnd": "0" * 16,
    "NoNewPrivs": "1",
    "memory": "1048576",
    "processes": "10",
    "writable": "",
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        answers = {
            "/version": {"ApiVersion": "1.41"},
            "/info": self.server.facts,
            "/images/json": [{"RepoTags": self.server.tags}],
            "/containers/json": [],
        }
        self.reply(answers[urlsplit(self.path).path.removeprefix("/v1.41")])

    def do_DELETE(self):
        self.server.removed += 1
        self.reply({})

    def do_POST(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if address.path.endswith("/attach"):
            return self.attach(query)
        if address.path.endswith("/containers/create"):
            self.server.created.append(json.loads(body))
        elif address.path.endswith("/start"):
            self.server.started.release()
        elif "repo" in query:
            self.server.tags.append(f"{self.server.registry}{query['repo']}:{query['tag']}")
        return self.reply({"Id": "one"})

    def attach(self, streams):
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
        self.server.started.acquire(timeout=30)
        if self.server.complaint:
            if "stderr" in streams:
                self.frame(2, self.server.complaint)
            return
        while request := self.rfile.readline():
            _, token, length = request.decode().split()
            self.rfile.read(int(length))
            lines = "".join(f"{name} {value}\n" for name, value in self.server.inside.items())
            self.frame(1, f"{lines}\n{token} 000\n")

    def frame(self, stream, text):
        self.wfile.write(struct.pack(">B3xI", stream, len(text)) + text.encode())


@contextmanager
def engine_at(path, facts=(), inside=(), complaint="", registry=""):
    with socketserver.ThreadingUnixStreamServer(str(path), _Handler) as server:
        server.daemon_threads = True
        server.facts, server.inside = DOCKER | dict(facts), CONFINED | dict(inside)
        server.complaint, server.registry = complaint, registry
        server.tags, server.created, server.removed = [], [], 0
        server.started = threading.Semaphore(0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

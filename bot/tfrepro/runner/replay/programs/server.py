"""Answers Terraform's questions about a provider's schema from a recording.

At the first other call it has the real provider started and sends Terraform there, so it never
stands between the two.

Arguments: the port to listen on, and a folder for sockets.
"""

import functools
import itertools
import signal
import socket
import socketserver
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection

# For each recorded method, the fields of its reply that are maps by resource type.
RECORDED = {b"GetSchema": (2, 3, 8), b"GetResourceIdentitySchemas": (1,)}
# Terraform opens these as it connects, and they stay silent until there is a provider.
SILENT = (b"StartStream", b"StreamStdio")
GRPC = (b"content-type", b"application/grpc")
EMPTY_MESSAGE = bytes(5)
serial = itertools.count()

# A message, and the headers that hold its status.
Reply = tuple[bytes, list[tuple[bytes, bytes]]]


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def trimmed(message: bytes, maps: Collection[int], types: Collection[bytes]) -> bytes:
    """A gRPC message without the resource types that the repro never names."""
    kept, start = bytearray(), len(EMPTY_MESSAGE)
    while start < len(message):
        tag, at = varint(message, start)
        # In these replies every field is a message, and a map's entry starts with its key.
        size, at = varint(message, at)
        if tag >> 3 in maps:
            length, key = varint(message, at + 1)
        if tag >> 3 not in maps or message[key : key + length] in types:
            kept += message[start : at + size]
        start = at + size
    return b"\0" + len(kept).to_bytes(4) + kept


def happenings(line: socket.socket, http: H2Connection) -> Iterator[events.Event]:
    """What the other side does, until it hangs up."""
    line.sendall(http.data_to_send())
    while received := line.recv(1 << 20):
        for event in http.receive_data(received):
            if isinstance(event, events.DataReceived):
                http.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            yield event
        line.sendall(http.data_to_send())


def ask(address: bytes, path: bytes) -> Reply:
    """The reply to a call with no arguments."""
    http = H2Connection()
    http.initiate_connection()
    request = {b":method": b"POST", b":scheme": b"http", b":authority": b"tfrepro", b":path": path}
    http.send_headers(1, [*request.items(), GRPC, (b"te", b"trailers")])
    http.send_data(1, EMPTY_MESSAGE, end_stream=True)
    message = bytearray()
    status: list[tuple[bytes, bytes]] = []
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(address)
        for event in happenings(line, http):
            if isinstance(event, events.DataReceived):
                message += event.data
            elif isinstance(event, events.ResponseReceived | events.TrailersReceived):
                status += [header for header in event.headers if header[0].startswith(b"grpc-")]
            elif isinstance(event, events.StreamEnded):
                return bytes(message), status
    raise EOFError("the provider ended before it answered")


@functools.lru_cache(16)
def recording(program: bytes, variables: frozenset[bytes]) -> tuple[bytes, dict[bytes, Reply]]:
    """A schema depends on the environment: an argument with a default there is optional."""
    environment = dict(variable.split(b"=", 1) for variable in variables if variable)
    types = set(environment[b"TFREPRO_REPLAYED_TYPES"].split())
    provider = subprocess.Popen([program], env=environment, cwd="/", stdout=subprocess.PIPE)
    assert provider.stdout
    try:
        _, protocol, _, address, *_ = provider.stdout.readline().split(b"|")
        replies = {}
        for method, maps in RECORDED.items():
            path = b"/tfplugin%s.Provider/%s" % (protocol, method)
            message, status = ask(address, path)
            replies[path] = (message and trimmed(message, maps, types), status)
        return protocol, replies
    finally:
        provider.kill()
        provider.stdout.close()


def replay(line: socket.socket, http: H2Connection, replies: Mapping[bytes, Reply]) -> bool:
    """Answer until Terraform wants the provider itself. False if it never does."""
    paths: dict[int, bytes] = {}
    unsent: dict[int, Reply] = {}
    for event in happenings(line, http):
        if isinstance(event, events.RequestReceived):
            paths[event.stream_id] = path = dict(event.headers)[b":path"]
            if path not in replies and not path.endswith(SILENT):
                return not path.endswith(b"/Shutdown")
        elif isinstance(event, events.StreamEnded) and paths[event.stream_id] in replies:
            http.send_headers(event.stream_id, [(b":status", b"200"), GRPC])
            unsent[event.stream_id] = replies[paths[event.stream_id]]
        for stream, (message, status) in list(unsent.items()):
            while message and (room := http.local_flow_control_window(stream)):
                size = min(room, http.max_outbound_frame_size)
                http.send_data(stream, message[:size])
                message = message[size:]
            unsent[stream] = (message, status)
            if not message:
                http.send_headers(stream, unsent.pop(stream)[1], end_stream=True)
    return False


class Launch(socketserver.StreamRequestHandler):
    """One start of a provider. The other side is the launcher, which Terraform takes for it."""

    disable_nagle_algorithm = True
    server: "Server"

    def handle(self) -> None:
        process, program = self.rfile.readline().split()
        variables = Path(f"/proc/{int(process)}/environ").read_bytes().split(b"\0")
        protocol, replies = recording(program, frozenset(variables))
        address = self.server.sockets / f"replay{next(serial)}"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(bytes(address))
            listener.listen()
            listener.settimeout(60)
            self.wfile.write(b"1|%s|unix|%s|grpc|\n" % (protocol, bytes(address)))
            line, _ = listener.accept()
        address.unlink()
        http = H2Connection(H2Configuration(client_side=False))
        http.initiate_connection()
        with line:
            if replay(line, http, replies):
                self.hand_over(line, http, address)

    def hand_over(self, line: socket.socket, http: H2Connection, address: Path) -> None:
        self.wfile.write(b"start\n")
        address.symlink_to(self.rfile.readline().decode().split("|")[3])
        # Told that none of its open calls was taken, gRPC dials again and repeats them.
        http.close_connection(last_stream_id=0)
        line.sendall(http.data_to_send())
        # Hanging up first would fail those calls, or a provider that writes to its output.
        while line.recv(1 << 16):
            pass
        while self.rfile.read(1 << 16):
            pass


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 128
    daemon_threads = True

    def __init__(self, port: int, sockets: Path) -> None:
        super().__init__(("127.0.0.1", port), Launch)
        self.sockets = sockets


if __name__ == "__main__":
    # A child that nobody waits for would stay a zombie, and count against the limit on processes.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    Server(int(sys.argv[1]), Path(sys.argv[2])).serve_forever()

"""A scripted model on loopback, which speaks OpenAI's two APIs and Anthropic's."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# A reply that never comes.
SILENCE = object()


def call(tool, **arguments):
    return tool, arguments


def draft(manifest, files=None, keep=()):
    written = [{"path": path, "content": text} for path, text in (files or {}).items()]
    return call("run_draft", repro_toml=manifest, files=written, keep=list(keep))


def _chat(calls, text):
    listed = [
        {"id": name, "type": "function", "function": {"name": tool, "arguments": json.dumps(given)}}
        for name, tool, given in calls
    ]
    message = {"role": "assistant", "content": text, "tool_calls": listed or None}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
    }


def _messages(calls, text):
    uses = [{"type": "tool_use", "id": n, "name": tool, "input": given} for n, tool, given in calls]
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": uses or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if uses else "end_turn",
        "usage": {"input_tokens": 1000, "output_tokens": 100},
    }


def _responses(calls, text):
    output = [
        {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(given)}
        for name, tool, given in calls
    ]
    return {
        "id": "1",
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "completed",
        "output": output,
        "usage": {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100},
    }


_SHAPES = {"completions": _chat, "messages": _messages, "responses": _responses}


def ended(protocol, reason, *calls):
    """A reply that stops for this reason, in the protocol's own words."""
    reply = _SHAPES[protocol]([("call_1", *one) for one in calls], "Well")
    if protocol == "completions":
        reply["choices"][0]["finish_reason"] = reason
    elif protocol == "messages":
        reply["stop_reason"] = reason
    else:
        reply |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return json.dumps(reply).encode()


class ModelServer:
    """A reply is a list of calls, a text, a status, a status and its error, raw bytes or `SILENCE`.

    The last repeats.
    """

    def __init__(self):
        self.replies = []
        self.requests = []
        self.headers = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def told(self, number=-1):
        """What the tools answered, up to this request."""
        messages = self.requests[number]["messages"]
        return [message["content"] for message in messages if message["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        model.headers.append(self.headers)
        number = len(model.requests)
        reply = model.replies[min(number, len(model.replies)) - 1]
        shaped = _SHAPES[self.path.partition("?")[0].rpartition("/")[2]]
        if reply is SILENCE:
            model.closing.wait()
        elif isinstance(reply, int):
            said = f"refused {self.headers['Authorization']}"
            self._send(reply, json.dumps({"error": {"message": said}}).encode())
        elif isinstance(reply, tuple):
            self._send(reply[0], json.dumps({"error": reply[1]}).encode())
        elif isinstance(reply, bytes):
            self._send(200, reply)
        elif isinstance(reply, str):
            self._send(200, json.dumps(shaped([], reply)).encode())
        else:
            calls = [(f"call_{number}_{at}", *one) for at, one in enumerate(reply)]
            self._send(200, json.dumps(shaped(calls, None)).encode())

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

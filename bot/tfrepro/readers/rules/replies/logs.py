"""The requests in a debug log, each with its answer. A log may hold secrets in any value."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfrepro.output.text import LOG_PREFIX, uncoloured

# `name=word`, `name="quoted"`, or `name=` and then lines that start with a bar.
_FIELD = re.compile(r'(?<!\S)([\w.]+)=((?:\n *\|.*)+|"(?:[^"\\]|\\.)*+"|\S*)')
_PROVIDER = re.compile(r"provider\.\S+: (?:[\d/]+ [\d:]+ )?(?:\[DEBUG\] )?")
_ORIGIN = re.compile(r"^https?://[^/]*")
_AZURE_REQUEST = re.compile(r"AzureRM Request: *\n([A-Z]+) (\S+) HTTP/")
# The status line, the headers, an empty line, and the body on one line.
_AZURE_ANSWER = re.compile(
    r"AzureRM Response for (\S+): *\n(HTTP/\S+ (\d{3})).*\n(?:[\w-]+: .*\n)*+\n?([{\[].*)?"
)
_AZURE = re.compile(f"{_AZURE_REQUEST.pattern}|{_AZURE_ANSWER.pattern}")


@dataclass(frozen=True)
class Pair:
    method: str
    # With no host and no query.
    path: str
    # The call's name at AWS.
    action: str
    status: int
    body: str
    # The words that give the status.
    status_text: str
    query: str = ""
    # The request's body, and the provider's own call that it was made for, where the log has them.
    sent: str = ""
    call: str = ""


def _path_of(url: str) -> str:
    return _ORIGIN.sub("", url).partition("?")[0] or "/"


def _value(text: str) -> str:
    if text.startswith("\n"):
        return re.sub(r"\n *\| ?", "\n", text).strip()
    try:
        return str(json.loads(text, strict=False)) if text.startswith('"') else text
    except ValueError:
        return ""


def _entries(lines: list[str]) -> Iterator[dict[str, str]]:
    starts = [at for at, line in enumerate(lines) if LOG_PREFIX.match(line) or not at]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield {name: _value(text) for name, text in _FIELD.findall("\n".join(lines[start:end]))}


def _structured(lines: list[str]) -> Iterator[Pair]:
    """The AWS provider pairs by its own call and the API's, and the SDK by a transaction's id."""
    sent: dict[tuple[str, str], tuple[str, str, str]] = {}
    for entry in _entries(lines):
        action = entry.get("rpc.method") or entry.get("aws.operation", "")
        call = entry.get("tf_http_trans_id") or entry.get("tf_req_id", ""), action
        if method := entry.get("http.method") or entry.get("tf_http_req_method"):
            url = entry.get("http.url") or entry.get("tf_http_req_uri", "")
            asked = entry.get("http.request.body") or entry.get("tf_http_req_body", "")
            sent[call] = method, url, asked
        for name, body in (
            ("http.status_code", "http.response.body"),
            ("tf_http_res_status_code", "tf_http_res_body"),
        ):
            if re.fullmatch(r"[2-5]\d\d", status := entry.get(name, "")) and call in sent:
                method, url, asked = sent[call]
                yield Pair(
                    *(method, _path_of(url), action, int(status), entry.get(body, "")),
                    status_text=f"{name}={status}",
                    query=url.partition("?")[2],
                    sent=asked,
                    call=entry.get("tf_req_id", ""),
                )


def _azures(lines: list[str]) -> Iterator[Pair]:
    """An answer names its address. Later releases put the log's prefix on each of its lines."""
    bare = (LOG_PREFIX.sub("", line, count=1) for line in lines)
    text = "\n".join(_PROVIDER.sub("", f"{line} ", count=1).rstrip() for line in bare)
    methods: dict[str, str] = {}
    for method, target, url, status_text, status, body in _AZURE.findall(text):
        if method:
            methods[_path_of(target)] = method
        elif (path := _path_of(url)) in methods:
            body = re.sub(r": timestamp=.*", "", body)
            yield Pair(methods[path], path, "", int(status), body, status_text)


def pairs_in(log: str) -> list[Pair]:
    if not re.search(r"http\.status_code=|tf_http_res_|AzureRM Response", log):
        return []
    lines = uncoloured(log)
    return [*_structured(lines), *_azures(lines)]

"""Anonymous, bounded requests to the allowed hosts."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from pydantic import BaseModel, ValidationError
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from tfrepro.fetch.hosts import Hosts, NotFetched, NotFetchedNow, Offline
from tfrepro.progress import Wait, doing
from tfrepro.toolchain.trust import UNTRUSTED, trust_the_system_store

# GitHub's own limit on an attachment.
MAX_BYTES = 25 * 2**20
MAX_REDIRECTS = 5
# For all the links of a thread, or all the modules of a repro.
TOTAL_SECONDS = 90
CONNECT_SECONDS = 3
READ_SECONDS = 15

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Reply:
    url: str
    headers: Mapping[str, str]
    body: bytes

    def parsed(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate_json(self.body)
        except ValidationError as error:
            host = urlsplit(self.url).hostname
            # Most likely a proxy's page.
            raise NotFetchedNow(f"{host} gives a reply that cannot be understood") from error


class _Anonymous(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        # Left unset, requests would send what it finds in ~/.netrc.
        self.auth = lambda request: request

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Redirects are ours to follow. requests would read their bodies without a limit."""


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, NotFetchedNow) and (error.status or 0) >= 500


class Web:
    def __init__(self, hosts: Hosts, seconds: float = TOTAL_SECONDS) -> None:
        trust_the_system_store()
        self.hosts = hosts
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._unreachable: set[str] = set()

    def get(self, url: str) -> Reply:
        try:
            for _ in range(MAX_REDIRECTS + 1):
                reply = self._request(url)
                if isinstance(reply, Reply):
                    return reply
                url = urljoin(url, reply)
        except ValueError as error:
            raise NotFetched("it leads to a malformed address") from error
        raise NotFetched(f"it redirects more than {MAX_REDIRECTS} times")

    @retry(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(3),
        wait=wait_fixed(0.2),
        reraise=True,
    )
    def _request(self, url: str) -> Reply | str:
        """The reply, or where it redirects to."""
        place = urlsplit(url)
        if not self.hosts.allows(url):
            raise NotFetched(f"it leads to {place.scheme}://{place.hostname}, which is not allowed")
        if place.netloc in self._unreachable:
            raise Offline(f"{place.hostname} cannot be reached")
        left = self._time_left()
        timeout = min(CONNECT_SECONDS, left), min(READ_SECONDS, left)
        try:
            with (
                doing(f"downloading from {place.hostname}") as wait,
                _Anonymous() as session,
                session.get(url, stream=True, timeout=timeout) as reply,
            ):
                if reply.is_redirect:
                    return reply.headers["Location"]
                if not reply.ok:
                    raise _refusal(place.hostname, reply.status_code, self._body(reply, wait))
                return Reply(url, reply.headers, self._body(reply, wait))
        except requests.ReadTimeout as error:
            raise NotFetchedNow(f"{place.hostname} does not answer in time") from error
        except requests.exceptions.SSLError as error:
            raise Offline(f"{place.hostname} cannot be reached: {UNTRUSTED}") from error
        except requests.ConnectionError as error:
            if any(isinstance(cause, urllib3.exceptions.ProtocolError) for cause in error.args):
                raise NotFetchedNow(f"{place.hostname} dropped the connection") from error
            self._unreachable.add(place.netloc)
            raise Offline(f"{place.hostname} cannot be reached") from error
        except urllib3.exceptions.HTTPError as error:
            self._time_left()
            raise NotFetchedNow("the download was cut off") from error

    def _body(self, reply: requests.Response, wait: Wait) -> bytes:
        body, total = bytearray(), reply.raw.length_remaining
        # read1 returns whatever has come, so a trickle cannot outlast the deadline.
        while chunk := reply.raw.read1(1 << 16, decode_content=True):
            body += chunk
            wait.received(reply.raw.tell(), total)
            if len(body) > MAX_BYTES:
                raise NotFetched(f"it is larger than {MAX_BYTES >> 20} MB")
            self._time_left()
        return bytes(body)

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise NotFetchedNow(f"the {self._seconds:g} seconds for fetching are used up")
        return left


def _refusal(host: str | None, status: int, body: bytes) -> NotFetched | NotFetchedNow:
    """GitHub hides what is private behind 404. Its 403 is a rate limit, unless it names a block."""
    if status in (404, 410):
        return NotFetched(f"{host} does not have it, or it is private", status)
    if status in (403, 451) and b'"block"' in body:
        return NotFetched(f"{host} has blocked it", status)
    if status in (403, 429):
        return NotFetchedNow(f"{host} limits anonymous requests ({status})", status)
    may_pass = status == 408 or status >= 500
    return (NotFetchedNow if may_pass else NotFetched)(f"{host} answers {status}", status)

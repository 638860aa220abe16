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

from tfrepro.fetch.hosts import Hosts, NotFetched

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
            raise NotFetched(f"{host} gives a reply that cannot be understood") from error


class _Anonymous(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        # Left unset, requests would send what it finds in ~/.netrc.
        self.auth = lambda request: request

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Redirects are ours to follow. requests would read their bodies without a limit."""


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, NotFetched) and (error.status or 0) >= 500


class Web:
    def __init__(self, hosts: Hosts, seconds: float = TOTAL_SECONDS) -> None:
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
            raise NotFetched(f"{place.hostname} cannot be reached")
        left = self._time_left()
        timeout = min(CONNECT_SECONDS, left), min(READ_SECONDS, left)
        try:
            with _Anonymous() as session, session.get(url, stream=True, timeout=timeout) as reply:
                if reply.is_redirect:
                    return reply.headers["Location"]
                if not reply.ok:
                    status = reply.status_code
                    raise NotFetched(f"{place.hostname} {_refusal(status)}", status)
                return Reply(url, reply.headers, self._body(reply))
        except (requests.ConnectionError, requests.Timeout) as error:
            self._unreachable.add(place.netloc)
            raise NotFetched(f"{place.hostname} cannot be reached") from error
        except urllib3.exceptions.HTTPError as error:
            self._time_left()
            raise NotFetched("the download was cut off") from error

    def _body(self, reply: requests.Response) -> bytes:
        body = bytearray()
        # read1 returns whatever has come, so a trickle cannot outlast the deadline.
        while chunk := reply.raw.read1(1 << 16, decode_content=True):
            body += chunk
            if len(body) > MAX_BYTES:
                raise NotFetched(f"it is larger than {MAX_BYTES >> 20} MB")
            self._time_left()
        return bytes(body)

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise NotFetched(f"the {self._seconds:g} seconds for fetching are used up")
        return left


def _refusal(status: int) -> str:
    if status in (404, 410):
        return "does not have it, or it is private"
    if status in (403, 429):
        return f"refuses it ({status}): it is private, or the limit on anonymous requests is met"
    return f"answers {status}"

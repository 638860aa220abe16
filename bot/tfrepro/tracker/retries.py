"""When to try a request again, and how long to wait first."""

import json
import time
from collections.abc import Callable
from typing import TypeVar

import requests
from github import GithubException
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tfrepro.errors import Failure
from tfrepro.settings import Settings

T = TypeVar("T")

ATTEMPTS = 6
# GitHub asks for at least a minute when it does not say how long a secondary limit lasts.
UNSTATED_WAIT = 60


class Refused(Failure):
    """GitHub said no, and would say it again."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"GitHub answered {status}: {message}")
        self.status = status

    @property
    def is_absent(self) -> bool:
        return self.status in (404, 410)


class RateLimited(Failure):
    """The limit lifts later than we may wait."""


def is_doubtful(error: BaseException) -> bool:
    """Whether the request failed on the way, so that it may or may not have had its effect."""
    if isinstance(error, GithubException):
        return error.status >= 500
    return isinstance(error, requests.RequestException | json.JSONDecodeError)


def _message(error: GithubException) -> str:
    return str(error.data.get("message", "")) if isinstance(error.data, dict) else ""


def _rate_limit_wait(error: BaseException | None) -> float | None:
    if not isinstance(error, GithubException) or error.status not in (403, 429):
        return None
    headers = error.headers or {}
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    limited = error.status == 429 or "rate limit" in _message(error).lower()
    return UNSTATED_WAIT if limited else None


class RetryPolicy:
    """Takes the place of PyGithub's retries, which resend a POST that may have arrived."""

    def __init__(self, settings: Settings) -> None:
        self._pause = settings.github_pause
        self._allowance = settings.github_wait
        self._limited: RateLimited | None = None

    def _wait(self, state: RetryCallState) -> float:
        wait = _rate_limit_wait(state.outcome.exception() if state.outcome else None)
        if wait is None:
            return float(self._pause * 2 ** (state.attempt_number - 2))
        if wait > self._allowance:
            self._limited = RateLimited(
                f"GitHub's rate limit lifts in {wait:.0f} s, which is past `github_wait`"
            )
            raise self._limited
        self._allowance -= wait
        return wait

    def __call__(self, request: Callable[[], T]) -> T:
        # Asking again while limited can get the token banned.
        if self._limited:
            raise self._limited
        retrying = Retrying(
            retry=retry_if_exception(lambda e: is_doubtful(e) or _rate_limit_wait(e) is not None),
            wait=self._wait,
            stop=stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        try:
            return retrying(request)
        except GithubException as error:
            if is_doubtful(error):
                raise Failure(f"GitHub answered {error.status}, {ATTEMPTS} times") from error
            raise Refused(error.status, _message(error)) from error
        except (requests.RequestException, json.JSONDecodeError) as error:
            raise Failure(f"GitHub gave no usable answer ({type(error).__name__})") from error

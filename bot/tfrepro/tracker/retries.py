"""When to try a request again, and how long to wait first."""

import json
import time
from collections.abc import Callable
from typing import TypeVar

import requests
from github import GithubException
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tfrepro.errors import Failure
from tfrepro.progress import doing, duration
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


def _pause(seconds: float) -> None:
    with doing(f"waiting {duration(seconds)} before GitHub is asked again"):
        time.sleep(seconds)


def is_doubtful(error: BaseException) -> bool:
    """Whether the request failed on the way, so that it may or may not have had its effect."""
    if isinstance(error, GithubException):
        return error.status >= 500
    return isinstance(error, requests.RequestException | json.JSONDecodeError)


def _message(error: GithubException) -> str:
    reply = error.data if isinstance(error.data, dict) else {}
    if "message" not in reply and reply.get("errors"):
        # GraphQL has a message in each of its errors.
        reply = reply["errors"][0]
    return str(reply.get("message", ""))


def _rate_limit_wait(error: BaseException | None) -> float | None:
    if not isinstance(error, GithubException):
        return None
    # GraphQL tells of a limit among the errors of a 200, which PyGithub raises as a 400.
    says_so = "rate limit" in _message(error).lower()
    if error.status not in (403, 429) and not (error.status == 400 and says_so):
        return None
    headers = error.headers or {}
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0) + 1
    return UNSTATED_WAIT if error.status == 429 or says_so else None


class RetryPolicy:
    """Takes the place of PyGithub's retries, which resend a POST that may have arrived."""

    def __init__(self, settings: Settings) -> None:
        self._pause = settings.github_pause
        self.allowance = settings.github_wait
        self._limited: RateLimited | None = None

    def _wait(self, state: RetryCallState) -> float:
        wait = _rate_limit_wait(state.outcome.exception() if state.outcome else None)
        if wait is None:
            return float(self._pause * 2 ** (state.attempt_number - 2))
        return self._granted(wait)

    def _granted(self, wait: float) -> float:
        if wait > self.allowance:
            self._limited = RateLimited(
                f"GitHub's rate limit lifts in {wait:.0f} s, which is longer than tfrepro may wait"
            )
            raise self._limited
        self.allowance -= wait
        return wait

    def sleep(self, seconds: float) -> None:
        """Wait for a limit before GitHub has to refuse, out of the same allowance."""
        _pause(self._granted(seconds))

    def __call__(self, request: Callable[[], T]) -> T:
        # Asking again while limited can get the token banned.
        if self._limited:
            raise self._limited
        retrying = Retrying(
            retry=retry_if_exception(lambda e: is_doubtful(e) or _rate_limit_wait(e) is not None),
            wait=self._wait,
            sleep=_pause,
            stop=stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        try:
            with doing("asking GitHub"):
                return retrying(request)
        except GithubException as error:
            if is_doubtful(error):
                raise Failure(f"GitHub answered {error.status}, {ATTEMPTS} times") from error
            raise Refused(error.status, _message(error)) from error
        except (requests.RequestException, json.JSONDecodeError) as error:
            raise Failure(f"GitHub gave no usable answer ({type(error).__name__})") from error

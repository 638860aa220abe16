"""All that the comment on an issue is made from, so that it can be written again with news."""

from typing import Literal

from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.value import Value
from tfrepro.report.markdown import inert

MAX_OUTCOMES = 4
MAX_SAMPLE = 2500


class Record(Value):
    result: Result
    # What the maintainer asked for. Reruns keep to its tool.
    request: Request = Request()
    # The result is on other versions than the reported ones, which the history's baseline has.
    elsewhere: bool = False
    history: History = History()
    # Why there is no result on the newest release, if that was tried.
    newest_problem: str = ""
    # The SOURCE to run it again with, and a command that fetches it first.
    source: str = ""
    fetch: tuple[str, ...] = ()
    origin: Literal["thread", "corrected", "saved"] = "thread"
    logs: str | None = None


def trimmed(result: Result) -> Result:
    """The result with no more of its output than a comment shows."""
    outcomes = [
        outcome.replace(sample=inert(outcome.sample, MAX_SAMPLE), label=inert(outcome.label, 200))
        for outcome in result.outcomes[:MAX_OUTCOMES]
    ]
    return result.replace(outcomes=outcomes)

"""Tells whoever gave a command that a stage failed, since nobody watches the workflow's runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tfrepro.errors import BadInput, Failure, TfreproError
from tfrepro.github import runner
from tfrepro.github.collect import gives_command, may_command
from tfrepro.github.handover import Reply
from tfrepro.github.posting import post_reply
from tfrepro.report import markdown
from tfrepro.tracker.client import Client
from tfrepro.tracker.retries import RateLimited


def _tell(connect: Callable[[], Client], error: Exception) -> None:
    name, event = runner.event()
    issue, comment = event.issue, event.comment
    if name != "issue_comment" or not issue or not comment or not gives_command(event):
        return
    client = connect()
    # Where GitHub will not say who has rights, that is the very thing to be told.
    with suppress(Failure):
        if not may_command(client, comment.user.login, "triage"):
            return
    known = isinstance(error, TfreproError)
    body = markdown.render(
        "problem",
        problem=str(error) if known else f"internal error ({type(error).__name__})",
        ours=not isinstance(error, BadInput),
        logs=runner.run_url(),
    )
    post_reply(client, Reply(issue=issue.number, comment=comment.id, body=body))


@contextmanager
def failure_told(connect: Callable[[], Client]) -> Iterator[None]:
    try:
        yield
    except RateLimited:
        # Asking again while limited can get the token banned.
        raise
    except Exception as error:
        # If this fails as well, the first failure is the one to log.
        with suppress(TfreproError):
            _tell(connect, error)
        raise

"""Reads an issue as a thread."""

from collections.abc import Iterable

from tfrepro.errors import BadInput
from tfrepro.model.thread import Post, Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.command_lines import without_commands
from tfrepro.tracker.markers import has_marker
from tfrepro.tracker.payloads import Comment, Issue
from tfrepro.tracker.reference import IssueReference


def _post(written: Issue | Comment) -> Post:
    body = without_commands(written.body.replace("\r\n", "\n"))
    return Post(body=body, author=written.user.login, created=written.created_at)


def thread_of(reference: IssueReference, issue: Issue, comments: Iterable[Comment]) -> Thread:
    """What people wrote. With a personal token our own comments are known only by their marker."""
    people = (c for c in comments if not c.user.is_bot and not has_marker(c.body))
    thread = Thread(
        title=issue.title,
        opening=_post(issue),
        comments=tuple(map(_post, people)),
        source=str(reference),
        repository=reference.repository,
    )
    return without_secrets(thread)


def locate(reference: IssueReference, settings: Settings) -> tuple[Client, Issue]:
    """An issue and its repository, following a transfer."""
    client = Client(reference.repository, settings, reference.host)
    issue = client.issue(reference.number)
    if issue is None:
        hint = "" if client.is_logged_in else " (a private repository needs GITHUB_TOKEN)"
        raise BadInput(f"{reference} does not exist, or was deleted{hint}")
    if issue.pull_request is not None:
        raise BadInput(f"{reference} is a pull request, and tfrepro reads issues")
    if issue.repository and issue.repository.casefold() != client.repository.casefold():
        client = Client(issue.repository, settings, reference.host)
    return client, issue


def fetch_thread(reference: IssueReference, settings: Settings) -> Thread:
    client, issue = locate(reference, settings)
    found = IssueReference(client.repository, issue.number, reference.host)
    return thread_of(found, issue, client.comments(issue.number))

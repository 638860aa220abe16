"""What the first stage reads for `/repro verify`."""

from collections.abc import Callable
from datetime import timedelta

from tfrepro.errors import BadInput
from tfrepro.github import runner
from tfrepro.github.commands import Command, Mistake
from tfrepro.github.handover import PullCheck, Question
from tfrepro.github.pulls.closing import closed_by
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.payloads import Comment, Issue, Pull

MAX_ISSUES = 10
# A push this shortly before the command may have come while it was being typed.
_UNSEEN = timedelta(seconds=30)


def _was_there(client: Client, pull: Pull, asked: Comment) -> bool:
    """The event does not name the head, and a commit's dates are whatever its author likes.

    GitHub's own log of the branch is not. If that lags, its last push is of another commit.
    """
    push = pull.head.repo and client.last_push(pull.head.repo.full_name, pull.head.ref)
    if not push or push.after != pull.head.sha or not asked.created_at:
        return False
    is_their_own = push.actor.login == asked.user.login
    return push.timestamp + (timedelta() if is_their_own else _UNSEEN) < asked.created_at


def _head(client: Client, pull: Pull, command: Command, asked: Comment) -> str:
    if command.commit == pull.head.sha or (not command.commit and _was_there(client, pull, asked)):
        return pull.head.sha
    problem = (
        "that commit is not the head of this pull request"
        if command.commit
        else "GitHub does not show that the head was pushed before your command"
    )
    raise Mistake(f"{problem}. Read the head, and name it", f"/repro verify commit={pull.head.sha}")


def pull_check(
    client: Client,
    settings: Settings,
    seen: Issue,
    command: Command,
    asked: Comment,
    question_on: Callable[[Issue], Question],
) -> PullCheck:
    """`seen` has the pull request's words as they stood at the command."""
    if bool(settings.build_command) != bool(settings.build_program):
        raise BadInput("the settings `build_command` and `build_program` go together")
    pull = client.pull(seen.number)
    if pull.state != "open":
        raise BadInput("this pull request is closed")
    numbers = closed_by(f"{seen.title}\n\n{seen.body}", client.repository)
    if not 0 < len(numbers) <= MAX_ISSUES:
        raise BadInput(
            f"the description has to name from 1 to {MAX_ISSUES} issues of this repository that "
            'it fixes, each as in "Fixes #123"'
        )
    head = _head(client, pull, command, asked)
    issues = {number: client.issue(number) for number in numbers}
    real = {
        number: issue
        for number, issue in issues.items()
        if issue and issue.pull_request is None and client.holds(issue, number)
    }
    if not real:
        raise BadInput("nothing that the description says it fixes is an issue of this repository")
    return PullCheck(
        number=seen.number,
        comment=asked.id,
        address=runner.repository_url(),
        # On the tip of the base branch, a bug that came later would pass for one that was fixed.
        base=client.merge_base(pull.base.ref, head),
        head=head,
        is_built=bool(settings.build_command),
        questions=tuple(map(question_on, real.values())),
        no_issues=tuple(number for number in numbers if number not in real),
    )

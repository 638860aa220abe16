"""The first stage: decides whether an event calls for work, and reads all that the work needs."""

import shlex
from typing import get_args

from tfrepro.errors import BadInput
from tfrepro.github import runner
from tfrepro.github.backlog import backlog
from tfrepro.github.client import Client
from tfrepro.github.commands import OPTIONS, Command, Mistake, find_command, parse_command
from tfrepro.github.handover import Orders, Question, Reply
from tfrepro.github.issues import thread_of
from tfrepro.github.payloads import Comment, Event, Issue
from tfrepro.github.posting import stored_record
from tfrepro.github.pulls.asking import pull_check, workflow_is_outdated
from tfrepro.github.reference import IssueReference, parse_reference
from tfrepro.github.state import has_marker
from tfrepro.report import markdown
from tfrepro.report.record import Record
from tfrepro.reproduce.folders import open_folder
from tfrepro.searches.shards import Shard
from tfrepro.settings import Role, Settings

_ROLES: tuple[str, ...] = get_args(Role)


def _nothing(why: str) -> Orders:
    runner.log(f"nothing to do: {why}")
    return Orders()


def may_command(client: Client, login: str, least: Role) -> bool:
    # `permission` shows triage as read, and `role_name` may be a custom role: either can grant.
    rights = client.permission(login)
    return not {rights.permission, rights.role_name}.isdisjoint(_ROLES[_ROLES.index(least) :])


def _as_they_stood(comments: list[Comment], command: Comment) -> list[Comment]:
    """The comments that the maintainer had read. An edit since then hides what that was."""
    ids = [comment.id for comment in comments]
    asked = command.created_at
    if command.id in ids:
        comments = comments[: ids.index(command.id)]
    elif asked:
        comments = [c for c in comments if not c.created_at or c.created_at <= asked]
    return [
        c
        for c in comments
        if not (asked and c.updated_at and c.updated_at > max(asked, c.created_at or asked))
    ]


def _to_build_on(client: Client, comments: list[Comment], command: Command) -> Record | None:
    if command.action == "run" or command.request.pins or command.request.expect:
        return None
    try:
        record = stored_record(client, comments)
    except BadInput:
        return None
    return record if record and record.result.hits else None


def _question(
    client: Client, settings: Settings, issue: Issue, command: Command, by: Comment | None = None
) -> Question:
    comments = client.comments(issue.number)
    read = _as_they_stood(comments, by) if by else comments
    folder = settings.repros_dir / str(issue.number)
    saved = open_folder(folder, settings) if folder.is_dir() and not folder.is_symlink() else None
    return Question(
        issue=issue.number,
        command=command,
        thread=thread_of(IssueReference(client.repository, issue.number), issue, read),
        comment=by.id if by else None,
        correction=by.body.replace("\r\n", "\n") if by else "",
        saved=saved,
        earlier=None if saved else _to_build_on(client, comments, command),
    )


def _help(settings: Settings) -> str:
    return markdown.render("help", role=settings.role, outdated=workflow_is_outdated())


def _commanded(
    client: Client, settings: Settings, issue: Issue, command: Command, by: Comment
) -> Orders:
    def question_on(fixed: Issue) -> Question:
        # HCL in a comment on a pull request corrects no issue.
        return _question(client, settings, fixed, command, by).replace(correction="")

    if issue.pull_request is not None:
        if command.action != "verify":
            raise Mistake("a pull request takes only `verify`", "/repro verify")
        return Orders(pull=pull_check(client, settings, issue, command, by, question_on))
    if command.action == "verify":
        anew = ", once `tfrepro init --force` has written this workflow anew"
        where = "`verify` is for a pull request that fixes this issue"
        raise Mistake(where + anew * workflow_is_outdated(), "/repro")
    return Orders(tasks=(_question(client, settings, issue, command, by),))


def gives_command(event: Event) -> bool:
    comment = event.comment
    if not comment or event.action not in (None, "created"):
        return False
    return not (
        find_command(comment.body) is None or comment.user.is_bot or has_marker(comment.body)
    )


def _commented(client: Client, settings: Settings, event: Event) -> Orders:
    seen, comment = event.issue, event.comment
    if not seen or not comment or not gives_command(event):
        return _nothing("no person gave a command in a new comment")
    if seen.locked:
        return _nothing("the issue is locked")
    if not comment.user.login or not may_command(client, comment.user.login, settings.role):
        return _nothing(f"{comment.user.login} lacks the role {settings.role}")
    issue = client.issue_to_answer(seen.number, or_pull=True)
    if issue is None:
        return _nothing("the issue has been deleted, transferred or locked")
    client.react(issue.number, comment.id, "eyes")
    # The event has the report as the maintainer saw it. Its author may have edited it since.
    issue = issue.model_copy(update=seen.model_dump(include={"title", "body"}, exclude_unset=True))
    try:
        command = parse_command(find_command(comment.body) or "", settings.max_runs)
        if command.action != "help":
            return _commanded(client, settings, issue, command, comment)
        body = _help(settings)
    except Mistake as mistake:
        body = markdown.render("mistake", problem=str(mistake), nearest=mistake.nearest)
    except BadInput as error:
        body = markdown.render("problem", problem=str(error), ours=False, logs=None)
    return Orders(reply=Reply(issue=issue.number, comment=comment.id, body=body))


def _opened(client: Client, settings: Settings, event: Event) -> Orders:
    if not settings.on_open or event.action != "opened" or not event.issue:
        return _nothing("`on_open` is off, or no issue was opened")
    issue = client.issue_to_answer(event.issue.number)
    if issue is None or issue.user.is_bot:
        return _nothing("the issue is a bot's, or has been deleted, transferred or locked")
    return Orders(tasks=(_question(client, settings, issue, Command()).replace(unasked=True),))


def _issue_number(client: Client, text: str) -> int:
    reference = parse_reference(text) or parse_reference(f"{client.repository}#{text.lstrip('#')}")
    if reference is None or reference.repository.casefold() != client.repository.casefold():
        raise BadInput(f"the input `issue` takes the number of an issue of {client.repository}")
    return reference.number


def _dispatched(client: Client, settings: Settings, inputs: dict[str, str]) -> Orders:
    """GitHub lets only people with write access start a workflow, so no rights are checked."""
    number = _issue_number(client, inputs["issue"])
    typed = inputs.get("options", "").removeprefix("/repro")
    named = [shlex.quote(f"{name}={inputs[name]}") for name in OPTIONS if name in inputs]
    try:
        command = parse_command(" ".join([typed, *named]).strip(), settings.max_runs)
    except Mistake as mistake:
        raise BadInput(f"{mistake}. The nearest valid form is `{mistake.nearest}`") from mistake
    if command.action == "help":
        runner.add_summary(_help(settings))
        return _nothing("the help is in the job's summary")
    if command.action == "verify":
        raise BadInput("`verify` is given as a comment on a pull request")
    issue = client.issue_to_answer(number)
    if issue is None:
        raise BadInput(f"#{number} is no issue here, or is locked or a pull request")
    return Orders(tasks=(_question(client, settings, issue, command),))


def collect(client: Client, settings: Settings, shard: Shard) -> Orders:
    name, event = runner.event()
    given = {key: str(value).strip() for key, value in event.inputs.items() if value is not None}
    inputs = {key: value for key, value in given.items() if value}
    if name == "issue_comment":
        orders = _commented(client, settings, event)
    elif name == "issues":
        orders = _opened(client, settings, event)
    elif name == "workflow_dispatch" and "issue" in inputs:
        orders = _dispatched(client, settings, inputs)
    elif name == "workflow_dispatch" and inputs:
        raise BadInput("options need the input `issue`; with no input at all, every repro is rerun")
    elif name in ("schedule", "workflow_dispatch"):
        orders = backlog(client, settings, shard)
    else:
        orders = _nothing(f"tfrepro does not handle the event {name}")
    # The cache is the running machine's own affair.
    handed = settings.model_dump(mode="json", exclude_unset=True, exclude={"cache_dir"})
    return orders.replace(settings=handed)

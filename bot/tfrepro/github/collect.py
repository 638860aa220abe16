"""The first stage: decides whether an event calls for work, and reads all that the work needs."""

import shlex
from typing import get_args

from tfrepro.errors import BadInput
from tfrepro.github import runner
from tfrepro.github.backlog import backlog
from tfrepro.github.commands import OPTIONS, Command, Mistake, parse_command
from tfrepro.github.conversation import followups
from tfrepro.github.conversation.questions import question_on
from tfrepro.github.handover import Orders, Question, Reply
from tfrepro.github.pulls.asking import pull_check
from tfrepro.report import markdown
from tfrepro.searches.shards import Shard
from tfrepro.settings import Role, Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.command_lines import find_command
from tfrepro.tracker.markers import has_marker
from tfrepro.tracker.payloads import Comment, Event, Issue
from tfrepro.tracker.reference import parse_reference

_ROLES: tuple[str, ...] = get_args(Role)


def _nothing(why: str) -> Orders:
    runner.log(f"nothing to do: {why}")
    return Orders()


def may_command(client: Client, login: str, least: Role) -> bool:
    # `permission` shows triage as read, and `role_name` may be a custom role: either can grant.
    rights = client.permission(login)
    return not {rights.permission, rights.role_name}.isdisjoint(_ROLES[_ROLES.index(least) :])


def _help(settings: Settings) -> str:
    return markdown.render("help", role=settings.role)


def _commanded(
    client: Client, settings: Settings, issue: Issue, command: Command, by: Comment
) -> Orders:
    def on_fixed(fixed: Issue) -> Question:
        return question_on(client, settings, fixed, command, by)

    if issue.pull_request is not None:
        if command.action != "verify":
            raise Mistake("a pull request takes only `verify`", "/repro verify")
        return Orders(pull=pull_check(client, settings, issue, command, by, on_fixed))
    if command.action == "verify":
        raise Mistake("`verify` is for a pull request that fixes this issue", "/repro")
    return Orders(tasks=(question_on(client, settings, issue, command, by),))


def gives_command(event: Event) -> bool:
    comment = event.comment
    if not comment or event.action not in (None, "created"):
        return False
    return not (
        find_command(comment.body) is None or comment.user.is_bot or has_marker(comment.body)
    )


def _is_reporters_word(event: Event, issue: Issue) -> bool:
    if comment := event.comment:
        is_new = event.action in (None, "created") and not has_marker(comment.body)
        user = comment.user
    else:
        # Of others, only bots and maintainers can edit an issue.
        is_new, user = event.action == "edited", event.sender if event.sender.login else issue.user
    return is_new and not user.is_bot and user.login == issue.user.login != ""


def _answered(client: Client, settings: Settings, event: Event, otherwise: str) -> Orders:
    """A reporter may have answered a request of ours. Nothing in their text is a command."""
    seen = event.issue
    if not (settings.on_open and seen and _is_reporters_word(event, seen)):
        return _nothing(otherwise)
    issue = client.issue_to_answer(seen.number)
    # Other automation may take the label off as soon as the reporter answers.
    if not issue or not any(followups.has_asking_label(client, one) for one in (seen, issue)):
        return _nothing(otherwise)
    comments = client.comments(issue.number)
    if issue.state != "open" or not followups.is_asking(client, comments):
        return _nothing("no request of ours waits for an answer")
    question = question_on(client, settings, issue, Command())
    if question.saved:
        return _nothing("the issue is run from its saved folder")
    note = followups.announced(client, settings, issue.number, comments, question.thread)
    if note is None:
        return _nothing("this answer has been run, or `max_followups` others have")
    memory = question.memory.replace(followup=note.id)
    return Orders(tasks=(question.replace(unasked=True, followup=note, memory=memory),))


def _commented(client: Client, settings: Settings, event: Event) -> Orders:
    seen, comment = event.issue, event.comment
    if not seen or not comment or not gives_command(event):
        return _answered(client, settings, event, "no person gave a command in a new comment")
    if seen.locked:
        return _nothing("the issue is locked")
    if not comment.user.login or not may_command(client, comment.user.login, settings.role):
        return _answered(
            client, settings, event, f"{comment.user.login} lacks the role {settings.role}"
        )
    issue = client.issue_to_answer(seen.number, or_pull=True)
    if issue is None:
        return _nothing("the issue has been deleted, transferred or locked")
    client.react(comment.id, "eyes")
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
        return _answered(client, settings, event, "`on_open` is off, or no issue was opened")
    issue = client.issue_to_answer(event.issue.number)
    if issue is None or issue.user.is_bot:
        return _nothing("the issue is a bot's, or has been deleted, transferred or locked")
    return Orders(tasks=(question_on(client, settings, issue, Command()).replace(unasked=True),))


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
    return Orders(tasks=(question_on(client, settings, issue, command),))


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

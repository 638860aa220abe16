"""Keeps one comment and one label on an issue."""

from contextlib import suppress

from tfrepro.errors import BadInput, Failure
from tfrepro.github import runner, state
from tfrepro.github.conversation.memory import Memory
from tfrepro.github.handover import Reply
from tfrepro.model.findings import Fix
from tfrepro.model.modules import AS_REPORTED
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.versions import Versions
from tfrepro.output.hiding import without_secrets
from tfrepro.report.comment import MAX_BYTES, comment
from tfrepro.report.record import Record, trimmed
from tfrepro.searches.news import digest, with_baseline, with_newest
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.issues import locate
from tfrepro.tracker.markers import has_state
from tfrepro.tracker.payloads import Comment, Issue
from tfrepro.tracker.reference import IssueReference
from tfrepro.tracker.retries import RateLimited, Refused


def departs(request: Request, reported: Versions) -> bool:
    """Whether a request overrules the reported versions. Filling in an unstated one does not."""
    pins = request.pins
    if request.binary or request.provider_binaries or pins.tool not in (None, reported.tool):
        return True
    if request.module_ref not in (None, AS_REPORTED):
        return True
    pairs = [(pins.version, reported.version)]
    pairs += [(version, reported.providers.get(name)) for name, version in pins.providers.items()]
    return any(
        asked and stated and not f"{asked}.".startswith(f"{stated}.") for asked, stated in pairs
    )


def verdict_comment(client: Client, comments: list[Comment]) -> Comment | None:
    """Anyone can paste the marker, and every workflow shares the login: it takes both."""
    return next((c for c in comments if has_state(c.body) and client.wrote(c)), None)


def stored_record(client: Client, comments: list[Comment]) -> Record | None:
    ours = verdict_comment(client, comments)
    return state.read_state(ours.body) if ours else None


def stored_memory(client: Client, comments: list[Comment]) -> Memory:
    ours = verdict_comment(client, comments)
    return state.read_memory(ours.body) if ours else Memory()


def comment_body(record: Record, memory_marker: str = "") -> str:
    try:
        marker, not_stored = state.state_marker(record), False
    except state.TooLarge:
        marker, not_stored = state.state_marker(None), True
    marker = f"{memory_marker}\n{marker}".lstrip()
    return f"{comment(record, MAX_BYTES - len(marker), not_stored)}\n{marker}"


def still_true(client: Client, comments: list[Comment], result: Result) -> Record:
    """A record of the result, with what earlier commands and reruns found of the same repro."""
    record = Record(result=trimmed(result))
    with suppress(BadInput):
        earlier = stored_record(client, comments)
        if earlier and digest(earlier.result.repro) == digest(without_secrets(result.repro)):
            return record.replace(
                history=earlier.history, sections=earlier.sections, fix=earlier.fix
            )
    return record


def edit_record(
    client: Client,
    number: int,
    comments: list[Comment],
    record: Record,
    memory: Memory | None = None,
) -> Comment | None:
    """None if our comment is not there, or no longer. With no `memory`, it keeps its own."""
    if ours := verdict_comment(client, comments):
        marker = state.memory_marker(memory) if memory else state.memory_marker_in(ours.body)
        try:
            client.edit_comment(ours.id, comment_body(record, marker))
        except Refused as refusal:
            if refusal.is_absent:
                return None
            raise
    return ours


def post_record(
    client: Client,
    number: int,
    comments: list[Comment],
    record: Record,
    memory: Memory | None = None,
) -> Comment:
    if edited := edit_record(client, number, comments, record, memory):
        return edited
    marker = state.memory_marker(memory or Memory())
    posted = client.create_comment(number, comment_body(record, marker))
    if posted.user.login and not client.wrote(posted):
        runner.log(
            f"to find this comment again, add `login = '{posted.user.login}'` to the settings"
        )
    return posted


def post_note(client: Client, number: int, comments: list[Comment], key: str, text: str) -> None:
    """A reply or a piece of news, unless an earlier attempt has posted it."""
    if not any(state.has_note(c.body, key) and client.wrote(c) for c in comments):
        client.create_comment(number, f"{text}\n{state.note_marker(key)}")


def post_reply(client: Client, reply: Reply) -> None:
    if client.issue_to_answer(reply.issue, or_pull=True):
        comments = client.comments(reply.issue)
        post_note(client, reply.issue, comments, f"reply-{reply.comment}", reply.body)


def set_label(client: Client, issue: Issue, verdict: Verdict) -> None:
    present = {name.casefold(): name for name in issue.label_names}
    wanted = client.labels[verdict]
    if wanted.casefold() not in present:
        client.add_label(issue.number, wanted)
    for label in map(str.casefold, client.labels.known()):
        if label in present and label != wanted.casefold():
            client.remove_label(issue.number, present[label])


def post_result(
    reference: IssueReference,
    result: Result,
    settings: Settings,
    request: Request | None = None,
) -> str:
    """Post a result from the command line, and return the comment's address."""
    client, issue = locate(reference, settings)
    if not client.is_logged_in:
        raise BadInput("posting needs GITHUB_TOKEN (and GITHUB_API_URL, for GitHub Enterprise)")
    if issue.locked:
        raise BadInput(f"{reference} is locked")
    return post_on(client, issue, reference, result, request or Request())


def post_on(
    client: Client,
    issue: Issue,
    reference: IssueReference,
    result: Result,
    request: Request,
    newest: Result | None = None,
    fix: Fix | None = None,
) -> str:
    """Post a result on an issue that has just been read, and return the comment's address."""
    elsewhere = departs(request, result.reported)
    comments = client.comments_of(issue)
    if stored_memory(client, comments).given:
        raise BadInput(
            f"a maintainer's correction stands on {reference}, and this result is without it. "
            "Comment `/repro` to run it with the correction, or `/repro reset` to drop that"
        )
    known = still_true(client, comments, result)
    history = known.history if elsewhere else with_baseline(known.history, result)
    # The symptom has the text with the report's stand-ins.
    expect = request.expect and result.repro.symptom.quote
    record = known.replace(
        request=Request(pins=request.pins, expect=expect, step=request.step),
        elsewhere=elsewhere,
        history=with_newest(history, newest) if newest else history,
        source=str(reference),
    ).with_fix(fix)
    posted = post_record(client, issue.number, comments, record)
    if not elsewhere:
        try:
            set_label(client, issue, result.verdict)
        except RateLimited:
            raise
        except Failure as error:
            # Anybody may comment, but a label takes the role triage.
            runner.log(f"the label {client.labels[result.verdict]} was not set. {error}")
    return posted.html_url or str(reference)

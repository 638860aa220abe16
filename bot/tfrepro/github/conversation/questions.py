"""Puts together all that one run of an issue rests on."""

from contextlib import suppress

from tfrepro.api.reading import load_folder
from tfrepro.errors import BadInput
from tfrepro.github.commands import Command
from tfrepro.github.conversation.corrections import correction_in, recalled, with_correction
from tfrepro.github.conversation.memory import Memory
from tfrepro.github.handover import Question
from tfrepro.github.posting import stored_memory, stored_record
from tfrepro.model.folder import read_saved_report
from tfrepro.output.hiding import without_secrets
from tfrepro.report.record import Record
from tfrepro.report.wording import draft_notes
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.issues import thread_of
from tfrepro.tracker.payloads import Comment, Issue
from tfrepro.tracker.reference import IssueReference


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


def _memories(
    client: Client, comments: list[Comment], command: Command, by: Comment | None
) -> tuple[Memory, Memory]:
    """What stood before the command, and what stands with it."""
    try:
        before = stored_memory(client, comments)
    except BadInput:
        if command.action != "reset":
            raise
        before = Memory()
    memory = before.reset() if command.action == "reset" else recalled(before, comments)
    # What is said on a pull request corrects no issue.
    if command.action != "verify":
        correction = correction_in(command, by.body if by else "")
        memory = with_correction(memory, correction, by.id if by else None)
    return before, memory.replace(followup=None)


def _can_build_on(record: Record, command: Command, memory: Memory) -> bool:
    """Whether a search can start from the stored repro."""
    is_search = command.action not in ("run", "reset")
    # `--post` may have put a result without the corrections there.
    is_same = record.corrections == memory.parts
    is_plain = not (command.request.pins or command.request.expect)
    return is_search and is_same and is_plain and record.result.hits > 0


def question_on(
    client: Client, settings: Settings, issue: Issue, command: Command, by: Comment | None = None
) -> Question:
    comments = client.comments(issue.number)
    before, memory = _memories(client, comments, command, by)
    # A correction is laid over the report. It must not be read as a part of it too.
    read = [
        comment.model_copy(update={"body": ""}) if comment.id in memory.comments else comment
        for comment in (_as_they_stood(comments, by) if by else comments)
    ]
    thread = thread_of(IssueReference(client.repository, issue.number), issue, read)
    memory, command = without_secrets((memory, command), thread, before)
    folder = settings.repros_dir / str(issue.number)
    saved = load_folder(folder, settings) if folder.is_dir() and not folder.is_symlink() else None
    record = None
    with suppress(BadInput):
        record = None if saved else stored_record(client, comments)
    goes_on = record and before.agrees_with(memory) and _can_build_on(record, command, memory)
    is_draft = record and memory.given and command.action != "reset" and draft_notes(record.result)
    return Question(
        issue=issue.number,
        command=command.replace(action="run") if command.action == "reset" else command,
        thread=thread,
        comment=by.id if by else None,
        remembered=before,
        memory=memory,
        saved=saved,
        saved_report=read_saved_report(folder) if saved else None,
        draft=record.result.repro if record and is_draft else None,
        earlier=record if goes_on else None,
    )

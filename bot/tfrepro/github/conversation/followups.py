"""Runs a report again when its reporter answers our request, a bounded number of times.

Each follow-up first posts a note. GitHub puts comments in one order, and a reporter cannot delete
ours, so the notes count the follow-ups even if many start at once or none of them ends.
"""

import hashlib
from contextlib import suppress

from tfrepro.errors import BadInput, Failure
from tfrepro.github import state
from tfrepro.github.posting import verdict_comment
from tfrepro.model.result import Verdict
from tfrepro.model.thread import Thread
from tfrepro.report import markdown
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.payloads import Comment, Issue

_KEY = "followup-"


def _notes(client: Client, comments: list[Comment]) -> list[Comment]:
    return [c for c in comments if state.note_key(c.body).startswith(_KEY) and client.wrote(c)]


def will_follow_up(client: Client, settings: Settings, comments: list[Comment]) -> bool:
    return settings.on_open and len(_notes(client, comments)) < settings.max_followups


def has_asking_label(client: Client, issue: Issue) -> bool:
    names = client.labels.known(Verdict.NEEDS_INFO)
    return not {n.casefold() for n in names}.isdisjoint(map(str.casefold, issue.label_names))


def is_asking(client: Client, comments: list[Comment]) -> bool:
    """Whether our answer is a request. A label of that name may be anybody's."""
    ours = verdict_comment(client, comments)
    return ours is not None and state.verdict_in(ours.body) == Verdict.NEEDS_INFO


def announced(
    client: Client, settings: Settings, number: int, comments: list[Comment], thread: Thread
) -> Comment | None:
    """The note of a new follow-up. None if they are used up, or one has read this very thread."""
    key = _KEY + hashlib.sha256(thread.model_dump_json().encode()).hexdigest()[:16]
    earlier = _notes(client, comments)
    if len(earlier) >= settings.max_followups or any(state.has_note(c.body, key) for c in earlier):
        return None
    text = markdown.render("followup", result=None, problem="")
    note = client.create_comment(number, f"{text}\n{state.note_marker(key)}")
    before = [c for c in _notes(client, client.comments(number)) if c.id < note.id]
    if len(before) < settings.max_followups and not any(
        state.has_note(c.body, key) for c in before
    ):
        return note
    client.delete_comment(note.id)
    return None


def is_current(client: Client, comments: list[Comment], note: Comment) -> bool:
    """Whether neither a maintainer's verdict nor a later follow-up has come meanwhile."""
    ours = verdict_comment(client, comments)
    with suppress(BadInput):
        if ours and (last := state.read_memory(ours.body).followup):
            return last <= note.id
    return is_asking(client, comments)


def conclude(client: Client, number: int, note: Comment, **outcome: object) -> None:
    """The answer is edited in place, far up the page, so the note says how it came out."""
    text = markdown.render("followup", **{"result": None, "problem": "", **outcome})
    with suppress(Failure):
        marker = state.note_marker(state.note_key(note.body))
        client.edit_comment(note.id, f"{text}\n{marker}")

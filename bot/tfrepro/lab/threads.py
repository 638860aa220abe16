"""Completes a thread with what its links lead to."""

from tfrepro.model.symptoms import NoCheck
from tfrepro.model.thread import Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.readers.rules.links import links_in
from tfrepro.readers.rules.reader import Rules
from tfrepro.settings import Settings


def with_attachments(thread: Thread, settings: Settings) -> Thread:
    if not (links := links_in(thread)):
        return thread
    from tfrepro.fetch.links import attach

    return without_secrets(attach(thread, links, settings, is_enough=_is_enough), thread)


def _is_enough(thread: Thread, is_offline: bool) -> bool:
    """Whether the links that failed can have held only logs that the verdict does not need."""
    draft = Rules().draft(thread)
    if draft.missing or any(note.doubt for note in draft.notes_about("unread-link")):
        return False
    if not isinstance(draft.symptom, NoCheck):
        return True
    # The log may hold the symptom. Only a saved report on a machine with no network goes on
    # without it: trying again would not help there, and no earlier verdict is replaced.
    return is_offline and not thread.repository

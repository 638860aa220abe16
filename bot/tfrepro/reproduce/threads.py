"""Completes a thread with what its links lead to."""

from tfrepro.model.thread import Thread
from tfrepro.readers.rules.links import links_in
from tfrepro.settings import Settings


def with_attachments(thread: Thread, settings: Settings) -> Thread:
    if not (links := links_in(thread)):
        return thread
    from tfrepro.fetch.links import attach

    return attach(thread, links)

"""The rules as a reader: free, instant, and with no key. They draft once, and never revise."""

from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread


class Rules:
    def draft(self, thread: Thread) -> Repro:
        # The rules take a while to import, and running a folder does not need them.
        from tfrepro.readers.rules.pipeline import extract

        return extract(thread)

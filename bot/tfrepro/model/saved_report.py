"""The report that a saved repro came from, and is held to until a maintainer vouches for it."""

from typing import Literal

from tfrepro.model.thread import Thread
from tfrepro.model.value import Value


class SavedReport(Value):
    format: Literal[1] = 1
    # With stand-ins for its secrets.
    thread: Thread
    # A maintainer gave the checks, so they need not be the reporter's words.
    chosen: bool = False

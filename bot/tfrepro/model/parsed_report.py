"""What the reporter really said, which every draft is held against."""

from pathlib import Path

from tfrepro.model.claims import Claims
from tfrepro.model.correction import Part
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread
from tfrepro.model.value import Value

ELIDED = "/*elided*/"


class ParsedReport(Value):
    """The reporter's text, sorted by its shape and its heading. Nothing in it is interpreted."""

    # Configuration, scripts, commands and other files, each as pasted, elisions included.
    code: tuple[str, ...] = ()
    # The title and all the running text, but for what is under `expected`.
    prose: str = ""
    # Pasted output, but for what is under `expected`.
    printed: tuple[str, ...] = ()
    # What should have happened, told or pasted.
    expected: tuple[str, ...] = ()
    # The fields that ask for versions.
    versions: str = ""
    # The rules' reading, before any repair.
    read: Repro = Repro()
    # All that the report shows as wrong.
    claims: Claims = Claims()
    # For each part of that reading, the texts of the notes and requests that came with it.
    grounds: dict[Part, tuple[str, ...]] = {}
    # The files of that reading and of each rival, made to parse, with `ELIDED` at each gap.
    configurations: tuple[dict[str, str], ...] = ()
    # It is no report, but a folder that a maintainer answers for.
    vouched: bool = False
    # A maintainer gave the checks, so they need not be the reporter's words.
    chosen: bool = False
    # The thread that it was parsed from, to be saved with a repro.
    source: Thread | None = None
    # The replies that a maintainer gave, which the report need not state.
    vouched_replies: tuple[Reply, ...] = ()
    # Where the draft is the rules' own: the thread, for a model to draft from should they fail,
    # and the folder that it is saved in.
    thread: Thread | None = None
    folder: Path | None = None

    @property
    def text(self) -> str:
        return "\n".join((*self.code, self.prose, *self.printed, *self.expected, self.versions))

"""From whatever is named as a source to a repro, and to what its reporter said."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tfrepro.errors import BadInput
from tfrepro.lab.folders import open_folder
from tfrepro.model.decoding import readable_text
from tfrepro.model.folder import read_saved_report, repro_folder
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.progress import doing
from tfrepro.settings import Settings

_MAX_BYTES = 16 << 20


def thread_in(stream: BinaryIO, name: str, source: str = "") -> Thread:
    """`name` is for messages, and `source` is where the thread will say that it came from."""
    from tfrepro.readers.rules.threads import read_thread

    content = stream.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise BadInput(f"{name} is larger than the limit of {_MAX_BYTES >> 20} MB")
    return read_thread(readable_text(name, content), source)


@doing("reading the report")
def with_parsed_report(
    thread: Thread, draft: Repro | None = None, saved_in: Path | None = None
) -> tuple[Repro, ParsedReport]:
    """A draft as it is held to the report, or else the rules' own."""
    from tfrepro.lab.drafts import restrict_to_report
    from tfrepro.lab.parsed_report import parse_report
    from tfrepro.readers.rules.reader import Rules

    parsed_report = parse_report(thread)
    if draft:
        return restrict_to_report(without_secrets(draft, thread), parsed_report), parsed_report
    return Rules().draft(thread), parsed_report.replace(thread=thread, folder=saved_in)


def with_saved_report(folder: Path, settings: Settings | None) -> tuple[Repro, ParsedReport | None]:
    repro = open_folder(folder, settings)
    if not (saved := read_saved_report(folder)):
        return repro, None
    from tfrepro.lab.parsed_report import parse_saved_report

    return repro, parse_saved_report(saved, repro)


@dataclass(frozen=True)
class Sources:
    settings: Settings
    # The thread that a source names, if it is no path: an issue, say.
    elsewhere: Callable[[str, Settings], Thread | None]

    def thread(self, source: str) -> tuple[Thread, Path | None]:
        """With the folder that it is saved in."""
        from tfrepro.lab.threads import with_attachments

        if repro_folder(source):
            raise BadInput(f"{source} is a folder, and a report is needed here")
        try:
            if thread := self.elsewhere(source, self.settings):
                return with_attachments(thread, self.settings), None
            with Path(source).open("rb") as file:
                thread = thread_in(file, source, Path(source).name)
        except OSError as error:
            raise BadInput(f"cannot read {source}: {error.strerror}") from error
        return with_attachments(thread, self.settings), Path(source).parent

    def load(self, source: str, report: str | None = None) -> tuple[Repro, ParsedReport | None]:
        """A folder is held to `report`, or else to the report that was saved in it, if any."""
        folder = repro_folder(source)
        if report is None and folder:
            return with_saved_report(folder, self.settings)
        if report is not None and not folder:
            raise BadInput(f"--report judges a repro folder, and {source} is none")
        thread, saved_in = self.thread(source if report is None else report)
        return with_parsed_report(thread, open_folder(folder, None) if folder else None, saved_in)

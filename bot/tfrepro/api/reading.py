"""From whatever a user names, pastes or corrects to a repro. Nothing is run."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tfrepro.lab.folders import open_folder
from tfrepro.lab.sources import Sources, thread_in, with_parsed_report
from tfrepro.model.correction import Correction
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.thread import Thread
from tfrepro.settings import Settings
from tfrepro.tracker.reference import parse_reference


def _issue(source: str, settings: Settings) -> Thread | None:
    if not (reference := parse_reference(source)):
        return None
    from tfrepro.tracker.issues import fetch_thread

    return fetch_thread(reference, settings)


def _piped_or_issue(source: str, settings: Settings) -> Thread | None:
    if source == "-":
        return thread_in(sys.stdin.buffer, "standard input")
    return _issue(source, settings)


def load_with_report(
    source: str, settings: Settings, report: str | None = None
) -> tuple[Repro, ParsedReport | None]:
    """The repro, and what its reporter said. That is None for a folder that is vouched for."""
    return Sources(settings, _piped_or_issue).load(source, report)


def load(source: str, settings: Settings) -> Repro:
    """For a command that runs no series."""
    return pointed_at_module(*load_with_report(source, settings), settings)


def pointed_at_module(
    repro: Repro, parsed_report: ParsedReport | None, settings: Settings
) -> Repro:
    """With its calls pointed at the repository's own module, if the report uses that."""
    from tfrepro.lab.module.serving import ModuleServer

    return ModuleServer(settings).adopted(repro, parsed_report)


def load_folder(folder: Path, settings: Settings | None) -> Repro:
    """Without settings, the folder is a stranger's, and nothing outside it is read."""
    return open_folder(folder, settings)


def parse_saved(saved: SavedReport | None, repro: Repro) -> ParsedReport | None:
    from tfrepro.lab.parsed_report import parse_saved_report

    return parse_saved_report(saved, repro)


def load_thread(source: str, settings: Settings) -> Thread:
    """An issue or a saved report, with what its links lead to."""
    return Sources(settings, _issue).thread(source)[0]


def with_links(thread: Thread, settings: Settings) -> Thread:
    from tfrepro.lab.threads import with_attachments

    return with_attachments(thread, settings)


def read_report(thread: Thread, draft: Repro | None = None) -> tuple[Repro, ParsedReport]:
    """The rules' draft of a thread, or somebody else's as it is held to the report."""
    return with_parsed_report(thread, draft)


def read_corrected(
    thread: Thread, corrections: Sequence[Correction], draft: Repro | None = None
) -> tuple[Repro, ParsedReport]:
    """A draft, by default the rules' own, with a maintainer's corrections laid over it."""
    from tfrepro.lab.correcting import corrected, corrected_parsed_report
    from tfrepro.lab.parsed_report import parse_report

    parsed_report = parse_report(thread)
    repro = corrected(draft or parsed_report.read, corrections, parsed_report)
    return repro, corrected_parsed_report(parsed_report, corrections)

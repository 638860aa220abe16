"""From whatever the user names as SOURCE to a repro."""

import sys

from tfrepro.lab.sources import Sources, thread_in
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread
from tfrepro.settings import Settings
from tfrepro.tracker.reference import parse_reference


def _piped_or_issue(source: str, settings: Settings) -> Thread | None:
    if source == "-":
        return thread_in(sys.stdin.buffer, "standard input")
    if reference := parse_reference(source):
        from tfrepro.tracker.issues import fetch_thread

        return fetch_thread(reference, settings)
    return None


def load(source: str, settings: Settings) -> Repro:
    """For a command that runs no series. It is pointed at the repository's module, if at all."""
    from tfrepro.lab.module.serving import ModuleServer

    return ModuleServer(settings).adopted(*load_with_report(source, settings))


def load_with_report(
    source: str, settings: Settings, report: str | None = None
) -> tuple[Repro, ParsedReport | None]:
    """The repro, and what its reporter said. A folder is trusted, unless there is a `report`."""
    return Sources(settings, _piped_or_issue).load(source, report)

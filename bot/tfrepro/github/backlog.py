"""What a scheduled run is to check."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

from tfrepro.api.reading import load_folder
from tfrepro.github import runner
from tfrepro.github.handover import FolderRerun, IssueRerun, Orders
from tfrepro.github.posting import stored_record
from tfrepro.model.folder import read_saved_report
from tfrepro.model.saved_report import SavedReport
from tfrepro.searches.reruns import can_run
from tfrepro.searches.shards import Shard
from tfrepro.searches.sweep import Row, read_history, saved_folders
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.issues import thread_of
from tfrepro.tracker.payloads import Issue
from tfrepro.tracker.reference import IssueReference
from tfrepro.tracker.retries import Refused


def _issue_rerun(client: Client, issue: Issue) -> IssueRerun | None:
    number = issue.number
    try:
        if issue.all_comments is None:
            client.leave_room()
        comments = client.comments_of(issue)
        record = stored_record(client, comments)
    except Refused as refusal:
        if refusal.is_absent:
            return None
        raise
    if record is None:
        # A label alone authorises nothing, and the thread may have changed since it was set.
        runner.log(f"#{number} has no stored repro: `/repro` stores one")
    if not (record and can_run(record.result)):
        return None
    if record.history.sighting or record.result.repro.notes_about("correction"):
        return IssueRerun(issue=number, record=record)
    # An edit since then can take a hit away, and changes nothing that is run.
    thread = thread_of(IssueReference(client.repository, number), issue, comments)
    report = SavedReport(thread=thread, chosen=record.request.expect is not None)
    return IssueRerun(issue=number, record=record, report=report)


def _folder_rerun(folder: Path, settings: Settings) -> FolderRerun:
    repro = load_folder(folder, settings)
    report = read_saved_report(folder)
    return FolderRerun(folder=folder, repro=repro, history=read_history(folder), report=report)


def backlog(client: Client, settings: Settings, shard: Shard) -> Orders:
    """Labelled issues and saved folders, longest unchecked first."""
    readers: dict[str, Callable[[], IssueRerun | FolderRerun | None]] = {}
    for issue in sorted(client.open_issues(client.labels.known()), key=attrgetter("number")):
        if issue.is_open_to_us and shard.holds(issue.number):
            readers[f"#{issue.number}"] = partial(_issue_rerun, client, issue)
    for folder in saved_folders(settings.repros_dir):
        if shard.holds(folder.name):
            readers[str(folder)] = partial(_folder_rerun, folder, settings)
    tasks, left_out = [], []
    for name, read in readers.items():
        try:
            if task := read():
                tasks.append(task)
        except Exception as error:
            # Not even a bug of ours may let one repro stop the rest.
            left_out.append(Row.failed(name, error))
    tasks.sort(key=lambda task: task.history.last_checked)
    left_out += [
        Row(name=task.name, history=task.history, postponed=True)
        for task in tasks[settings.max_reruns :]
    ]
    return Orders(tasks=tuple(tasks[: settings.max_reruns]), left_out=tuple(left_out))

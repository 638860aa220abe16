"""The second stage: runs a stranger's code. It needs no token, and never talks to the API."""

import time
from pathlib import Path

from tfrepro.api.reading import parse_saved, with_links
from tfrepro.api.workbench import Workbench
from tfrepro.errors import BadInput, TfreproError
from tfrepro.github import runner
from tfrepro.github.commands import Command
from tfrepro.github.conversation.drafting import drafted
from tfrepro.github.handover import (
    Answer,
    FolderRerun,
    Handover,
    IssueRerun,
    Orders,
    Question,
    Task,
)
from tfrepro.github.logs import Logs
from tfrepro.github.posting import departs
from tfrepro.model.findings import Finding
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.saved_report import SavedReport
from tfrepro.searches.reruns import can_run
from tfrepro.searches.shards import Shard
from tfrepro.settings import Settings


def _measured(workbench: Workbench, repro: Repro, request: Request, *, with_fix: bool) -> Answer:
    """The reported versions, for the label; those that the command names; and the newest."""
    checked = workbench.run_and_try_newest(
        repro, request, is_elsewhere=departs(request, repro.versions)
    )
    return Answer(
        baseline=checked.baseline,
        asked=checked.asked,
        newest=checked.newest,
        fix=workbench.find_fix(checked) if with_fix else None,
        newest_problem=str(checked.newest_error or ""),
    )


def _found(workbench: Workbench, repro: Repro, command: Command, request: Request) -> Finding:
    if command.action == "bisect":
        return workbench.bisect(repro, request, command.axis)
    if command.action == "shrink":
        return workbench.shrink(repro, request)
    if command.action == "explain":
        return workbench.explain(repro, request)
    return workbench.matrix(repro, request, command.clis, command.providers)


def _answered(workbench: Workbench, question: Question, repro: Repro, request: Request) -> Answer:
    command = question.command
    if question.earlier:
        return Answer(finding=_found(workbench, repro, command, request))
    if command.action == "run":
        return _measured(workbench, repro, request, with_fix=True)
    # A strategy's own baseline may stop at its first hits, which is too early for a verdict.
    answer = _measured(workbench, repro, request.replace(budget=None), with_fix=False)
    if answer.shown and can_run(answer.shown):
        return answer.replace(finding=_found(workbench, answer.shown.repro, command, request))
    return answer


def _done(workbench: Workbench, task: Task) -> tuple[Answer, SavedReport | None]:
    """With the report that the repro is held to, should a maintainer go on to commit it."""
    match task:
        case Question():
            repro, request = drafted(task, workbench.settings)
            return _answered(workbench, task, repro, request), request.report_to_save
        case IssueRerun(record=record):
            report = task.report
            if report:
                report = report.replace(thread=with_links(report.thread, workbench.settings))
            held_to = parse_saved(report, record.result.repro)
            request = Request(pins=record.request.pins, parsed_report=held_to)
            newest = workbench.try_newest(record.result.repro, record.history, request)
            return Answer(newest=newest), report
        case FolderRerun():
            held_to = parse_saved(task.report, task.repro)
            return Answer(**dict(workbench.rerun(task.repro, task.history, held_to))), task.report


def _attempted(task: Task, settings: Settings, folder: Path) -> Answer:
    try:
        logs = Logs(folder)
        with Workbench(settings, watcher=logs) as workbench:
            answer, report = _done(workbench, task)
        if shown := answer.shown or answer.newest or (answer.finding and answer.finding.baseline):
            logs.save(shown.repro, report)
    except TfreproError as error:
        return Answer(problem=str(error), exit_status=2 if isinstance(error, BadInput) else 3)
    except Exception as error:
        # Not even a bug of ours may let one report stop the rest.
        runner.log_traceback()
        return Answer(problem=f"internal error ({type(error).__name__})", exit_status=3)
    return answer


def work(orders: Orders, handover: Handover, settings: Settings, shard: Shard) -> None:
    deadline = time.monotonic() + settings.rerun_minutes * 60
    for task in orders.tasks:
        if not shard.holds(task.shard_key):
            continue
        if time.monotonic() > deadline:
            handover.write_answer(task, Answer(postponed=True))
            continue
        runner.log(f"running {task.name}")
        handover.write_answer(task, _attempted(task, settings, handover.logs / task.key))

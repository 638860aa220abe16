"""The second stage: runs a stranger's code. It needs no token, and never talks to the API."""

import time
from contextlib import suppress
from pathlib import Path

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
from tfrepro.github.passwords import Irreplaceable, passwords_in, with_stand_ins
from tfrepro.github.posting import departs
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import Finding
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.searches.bisect import bisect
from tfrepro.searches.explaining.explain import explain
from tfrepro.searches.matrix import matrix
from tfrepro.searches.reruns import as_reported, can_run, on_newest, reported_then_newest, rerun
from tfrepro.searches.shards import Shard
from tfrepro.searches.shrinking.shrink import shrink
from tfrepro.settings import Settings

_STOOD_IN = Note(
    kind="repair",
    rule="stand-in-passwords",
    text="Put stand-ins for the report's passwords, so as not to store them. "
    "The verdict is the same with the real ones",
)


def _going_on_from(repro: Repro, request: Request) -> Request:
    """The report and the text to expect speak of the real passwords, and have done their work."""
    return request.replace(expect=None, parsed_report=None) if _STOOD_IN in repro.notes else request


def _run_to_keep(lab: Lab, repro: Repro, request: Request) -> Result:
    """Run it as reported, and then with stand-ins for its passwords, if those serve as well.

    Only hits show that they do. Otherwise the result keeps its passwords, and is not stored.
    """
    result = as_reported(lab, repro, request)
    if result.hits and (passwords := passwords_in(result.repro)):
        with suppress(Irreplaceable, TfreproError):
            twin = with_stand_ins(result.repro, passwords).noted(_STOOD_IN)
            again = as_reported(lab, twin, _going_on_from(twin, request))
            if again.hits and again.verdict == result.verdict and not passwords_in(again.repro):
                return again.replace(model=result.model)
    return result


def _measured(lab: Lab, repro: Repro, request: Request) -> Answer:
    """The reported versions, for the label; those that the command names; and the newest."""
    checked = reported_then_newest(
        lab,
        repro,
        request,
        is_elsewhere=departs(request, repro.versions),
        first=_run_to_keep,
        then=lambda lab, repro, history, request: on_newest(
            lab, repro, history, _going_on_from(repro, request)
        ),
    )
    return Answer(
        baseline=checked.baseline,
        asked=checked.asked,
        newest=checked.newest,
        newest_problem=str(checked.newest_error or ""),
    )


def _found(lab: Lab, repro: Repro, command: Command, request: Request) -> Finding:
    if command.action == "bisect":
        return bisect(lab, repro, request, command.axis)
    if command.action == "shrink":
        return shrink(lab, repro, request)
    if command.action == "explain":
        return explain(lab, repro, request)
    return matrix(lab, repro, request, command.clis, command.providers)


def _answered(lab: Lab, question: Question, logs: Logs) -> Answer:
    command = question.command
    repro, request = drafted(lab, question)
    # A model may use a password that the rules have left in the thread.
    thread = request.parsed_report.thread if request.parsed_report else None
    logs.hide_passwords_of(repro, *([thread] if thread else []))
    if question.earlier:
        return Answer(finding=_found(lab, repro, command, request))
    if command.action == "run":
        return _measured(lab, repro, request)
    # A strategy's own baseline may stop at its first hits, which is too early for a verdict.
    answer = _measured(lab, repro, request.replace(budget=None))
    if answer.shown and can_run(answer.shown):
        request = _going_on_from(answer.shown.repro, request)
        return answer.replace(finding=_found(lab, answer.shown.repro, command, request))
    return answer


def _done(lab: Lab, task: Task, logs: Logs) -> Answer:
    match task:
        case Question():
            return _answered(lab, task, logs)
        case IssueRerun(record=record):
            logs.hide_passwords_of(record.result.repro)
            request = Request(pins=record.request.pins)
            return Answer(newest=on_newest(lab, record.result.repro, record.history, request))
        case FolderRerun():
            logs.hide_passwords_of(task.repro)
            return Answer(**dict(rerun(lab, task.repro, task.history)))


def _attempted(task: Task, settings: Settings, folder: Path) -> Answer:
    try:
        logs = Logs(folder)
        with Lab(settings, watcher=logs) as lab:
            answer = _done(lab, task, logs)
        if shown := answer.shown or answer.newest or (answer.finding and answer.finding.baseline):
            logs.save(shown.repro)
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

"""Carries out one call, with the operations that the commands use."""

import time
from pathlib import Path

from pydantic import ValidationError

from tfrepro.api.reading import (
    load_folder,
    load_thread,
    parse_saved,
    pointed_at_module,
    read_report,
    with_links,
)
from tfrepro.api.workbench import Workbench
from tfrepro.errors import BadInput
from tfrepro.fetch.modules import vendor_if_possible
from tfrepro.mcp import replies
from tfrepro.mcp.folder import located, place_in
from tfrepro.mcp.messages import Call, Event, Job
from tfrepro.model.files import MANIFEST
from tfrepro.model.folder import read_saved_report, repro_folder, write_folder
from tfrepro.model.manifest.reading import FORMAT, read_repro
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.thread import Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.readers.rules.threads import read_thread
from tfrepro.runner.watcher import Watcher
from tfrepro.settings import Settings, load_settings

# Of the time that is left. The rest is for downloads, checking the evidence and the last runs.
_BUDGET_SHARE = 0.6


def _thread(job: Job, settings: Settings) -> Thread | None:
    call = job.call
    if call.report and call.report_text:
        raise BadInput("give only one of report and report_text")
    if call.report_text is not None:
        return with_links(read_thread(call.report_text), settings)
    if call.report is not None:
        return load_thread(located(job.folder, call.report), settings)
    return None


def _folder(job: Job, name: str) -> Path:
    if not (folder := repro_folder(located(job.folder, name))):
        raise BadInput(f"{name} is no repro folder. A report goes in `report`")
    return folder


def _draft(job: Job) -> Repro | None:
    call = job.call
    is_inline = call.manifest is not None or call.files is not None
    if call.repro is not None:
        if is_inline:
            raise BadInput("give either repro, or manifest and files")
        return load_folder(_folder(job, call.repro), None)
    if not is_inline:
        return None
    files = call.files or {}
    if call.manifest and MANIFEST in files:
        raise BadInput(f"give only one of manifest and a file {MANIFEST}")
    return read_repro(call.manifest or files.get(MANIFEST) or f"format = {FORMAT}", files)


def _request(call: Call) -> Request:
    if call.terraform and call.tofu:
        raise BadInput("give only one of terraform and tofu")
    builds = call.provider_binaries or {}
    for path in filter(None, (call.binary, *builds.values())):
        if not Path(path).is_file():
            raise BadInput(f"{path} is not a file")
    if call.operation == "verify" and not (call.binary or builds):
        raise BadInput("name the build to check, with binary or provider_binaries")
    pins = {
        "tool": "terraform" if call.terraform else "opentofu" if call.tofu else None,
        "version": call.terraform or call.tofu,
        "providers": call.providers or {},
    }
    fields = {"pins": pins, "binary": call.binary, "provider_binaries": builds}
    try:
        return Request.model_validate({**fields, "max_runs": call.max_runs})
    except ValidationError as error:
        raise BadInput.invalid("arguments", error) from error


def _measured(
    workbench: Workbench, repro: Repro, request: Request, call: Call
) -> tuple[Event, Repro | None]:
    """With the repro that there is to save."""
    if call.operation == "run":
        result = workbench.run(repro, request.replace(keep_runs=True))
        return replies.of_result(result), result.repro
    if call.operation == "bisect":
        return replies.of_finding(workbench.bisect(repro, request, call.axis)), None
    if call.operation == "verify":
        return replies.of_finding(workbench.verify(repro, request)), None
    found = workbench.shrink(repro, request)
    return replies.of_finding(found), found.result.repro if found.result else None


def carry_out(job: Job, watcher: Watcher) -> Event:
    call, settings = job.call, load_settings()
    if call.save_to is not None:
        place_in(job.folder, call.save_to)
    request, draft, thread = _request(call), _draft(job), _thread(job, settings)
    repro, parsed_report = read_report(thread, draft) if thread else (without_secrets(draft), None)
    if repro and not thread and call.repro is not None:
        parsed_report = parse_saved(read_saved_report(_folder(job, call.repro)), repro)
    request = request.replace(parsed_report=parsed_report)
    if repro is None:
        others = "" if call.operation == "read" else ", or repro, or manifest and files"
        raise BadInput(f"give report or report_text{others}")

    made: Repro | None
    if thread and call.operation == "read":
        repro = pointed_at_module(repro, parsed_report, settings)
        made = vendor_if_possible(repro, settings) if call.save_to else repro
        event = replies.of_reading(thread, made)
    else:
        budget = max(job.deadline - time.time(), 1) * _BUDGET_SHARE
        request = request.replace(budget=budget)
        # A number of runs in the settings would be made whatever the time.
        with Workbench(settings.model_copy(update={"runs": None}), watcher) as workbench:
            event, made = _measured(workbench, repro, request, call)
        event = replies.with_basis(event, is_judged=parsed_report is not None)
    if made and call.save_to is not None:
        # The folder may have changed while the runs were made.
        place = place_in(job.folder, call.save_to)
        # A shrunk repro is no longer the report's, and its hit has been checked.
        write_folder(made, place, None if call.operation == "shrink" else request.report_to_save)
        event = replies.adding(event, {"saved_to": str(place)})
    return event

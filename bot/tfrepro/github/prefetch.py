"""Downloads the programs of a scheduled run, in a job that runs no report and so may cache them."""

from tfrepro.errors import TfreproError
from tfrepro.github import runner
from tfrepro.github.handover import FolderRerun, IssueRerun, Orders
from tfrepro.lab.lab import Lab
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import LATEST, Pins, Tool
from tfrepro.runner.stages import needed_providers
from tfrepro.settings import Settings


def _fetch_newest(lab: Lab, repro: Repro, tool: Tool | None) -> None:
    repro = lab.modules.newest(repro)
    providers = dict.fromkeys(needed_providers(repro), LATEST)
    lab.runner.stage(repro, Request(pins=Pins(tool=tool, version=LATEST, providers=providers)))
    lab.runner.resources.pool_for(repro, providers)


def prefetch(orders: Orders, settings: Settings) -> None:
    with Lab(settings) as lab:
        for task in orders.tasks:
            try:
                if isinstance(task, IssueRerun):
                    _fetch_newest(lab, task.record.result.repro, task.record.request.pins.tool)
                elif isinstance(task, FolderRerun):
                    _fetch_newest(lab, task.repro, None)
            except TfreproError as error:
                # The run job meets the same problem, and reports it.
                runner.log(f"{task.name}: {error}")
            lab.release()

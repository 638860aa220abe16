"""Downloads the programs of a scheduled run, in a job that runs no report and so may cache them."""

from tfrepro.api.workbench import Workbench
from tfrepro.errors import TfreproError
from tfrepro.github import runner
from tfrepro.github.handover import FolderRerun, IssueRerun, Orders
from tfrepro.settings import Settings


def prefetch(orders: Orders, settings: Settings) -> None:
    with Workbench(settings) as workbench:
        for task in orders.tasks:
            try:
                if isinstance(task, IssueRerun):
                    workbench.fetch_newest(task.record.result.repro, task.record.request.pins.tool)
                elif isinstance(task, FolderRerun):
                    workbench.fetch_newest(task.repro, None)
            except TfreproError as error:
                # The run job meets the same problem, and reports it.
                runner.log(f"{task.name}: {error}")

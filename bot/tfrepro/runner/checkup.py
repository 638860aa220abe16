"""Tries a sandbox for real."""

from contextlib import closing

from tfrepro.errors import Failure
from tfrepro.model.repro import Repro
from tfrepro.progress import doing
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.watcher import Watcher
from tfrepro.settings import SandboxName, Settings


@doing("trying a sandbox")
def sandbox_problem(settings: Settings, name: SandboxName) -> str | None:
    try:
        with closing(
            RunnerResources(settings.model_copy(update={"sandbox": name}), Watcher())
        ) as resources:
            resources.pool_for(Repro(), ()).run_alone("jq --version")
    except Failure as error:
        return str(error)
    return None

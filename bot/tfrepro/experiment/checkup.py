"""Tries a sandbox for real."""

from contextlib import closing

from tfrepro.errors import Failure
from tfrepro.experiment.site import Site
from tfrepro.experiment.watcher import Watcher
from tfrepro.model.repro import Repro
from tfrepro.settings import SandboxName, Settings


def sandbox_problem(settings: Settings, name: SandboxName) -> str | None:
    try:
        with closing(Site(settings.model_copy(update={"sandbox": name}), Watcher())) as site:
            site.crew_for(Repro(), ()).run_alone("jq --version")
    except Failure as error:
        return str(error)
    return None

"""Sets a repro up on its programs. Sandboxes are kept from one trial to the next."""

from contextlib import AbstractContextManager, closing
from functools import cached_property

from tfrepro.errors import BadInput
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.progress import doing
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.stages import Staging, needed_providers, stage_programs
from tfrepro.runner.trial import Trial
from tfrepro.runner.watcher import Watcher
from tfrepro.settings import Settings
from tfrepro.toolchain.together import in_background, side_by_side
from tfrepro.toolchain.toolchain import Toolchain


def _check_providers(repro: Repro, request: Request) -> None:
    needed = needed_providers(repro)
    for name in (*request.pins.providers, *request.provider_binaries):
        if name not in needed and name not in repro.versions.providers:
            used = ", ".join(needed) or "no provider"
            raise BadInput(f"the configuration does not use {name}: it uses {used}")


class Runner:
    def __init__(self, settings: Settings, watcher: Watcher) -> None:
        self._settings = settings
        self._watcher = watcher

    @cached_property
    def resources(self) -> RunnerResources:
        return RunnerResources(self._settings, self._watcher)

    def stage(self, repro: Repro, request: Request) -> Staging:
        """Choose and download each step's programs. Raises `Unavailable`."""
        _check_providers(repro, request)
        resources = self.resources
        local, toolchain = resources.local_builds(request), resources.toolchain

        def fetch_servers() -> None:
            side_by_side(resources.fetches_for(repro, needed_providers(repro)))

        with in_background(fetch_servers) as [fetching]:
            staging = stage_programs(repro, request.pins, toolchain, local)
            fetching.result()
        return staging

    def fetching_ahead(self, repro: Repro, pins: Pins) -> AbstractContextManager[object]:
        """Downloads the programs of a later trial meanwhile. That trial reports any trouble."""
        arch = self.resources.backend.arch

        def fetch() -> None:
            with doing("fetching ahead for later runs"):
                # With a toolchain of its own, it holds nothing in the cache once it has ended.
                stage_programs(repro, pins, Toolchain(self._settings, arch), {})

        return in_background(fetch)

    def trial(self, repro: Repro, staging: Staging, request: Request) -> closing[Trial]:
        """Makes the first run. The caller then has the trial completed, or drops it."""
        return closing(Trial(self.resources, repro, staging, request))

    def release(self) -> None:
        """Let the cache evict the CLIs and providers of the runs so far."""
        if resources := vars(self).get("resources"):
            resources.release_programs()

    def close(self) -> None:
        if resources := vars(self).pop("resources", None):
            resources.close()

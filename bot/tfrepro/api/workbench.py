"""Every operation that runs a repro.

Each method imports its own search, so that a command loads only what it uses.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tfrepro.fetch.modules import vendor_if_possible
from tfrepro.lab.lab import Lab
from tfrepro.model.history import History
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.versions import Pins, Tool
from tfrepro.runner.stages import needed_providers
from tfrepro.runner.watcher import Watcher
from tfrepro.settings import SandboxName, Settings

if TYPE_CHECKING:
    from tfrepro.fetch.checkout.checkout import Checkout
    from tfrepro.model.findings import Bisection, Explanation, Fix, Matrix, Shrinkage, Verification
    from tfrepro.runner.terminal.opening import Opened
    from tfrepro.searches.regression.examining import Regression
    from tfrepro.searches.reruns import Checked, Rerun
    from tfrepro.searches.shards import Shard
    from tfrepro.searches.sweep import Row
    from tfrepro.searches.triage.lanes import Progress
    from tfrepro.searches.triage.ledger import Ledger


class Workbench:
    """Keeps its sandboxes from one operation to the next. Use it in a `with`."""

    def __init__(self, settings: Settings, watcher: Watcher | None = None) -> None:
        self.settings = settings
        self._lab = Lab(settings, watcher)

    @property
    def checkout(self) -> "Checkout | None":
        """That of the repository's own module, if there is one."""
        return self._lab.modules.checkout

    def run(self, repro: Repro, request: Request) -> Result:
        return self._lab.investigate(repro, request)

    def run_and_try_newest(
        self,
        repro: Repro,
        request: Request,
        *,
        is_elsewhere: bool,
    ) -> "Checked":
        """With `is_elsewhere`, the request's pins depart from the report, and are run as well."""
        from tfrepro.searches.reruns import reported_then_newest

        with ExitStack() as stack:
            if not (repro.missing or repro.unavailable):
                newest = Pins.newest(needed_providers(repro), request.pins.tool)
                stack.enter_context(self._lab.runner.fetching_ahead(repro, newest))
            return reported_then_newest(self._lab, repro, request, is_elsewhere=is_elsewhere)

    def find_fix(self, checked: "Checked") -> "Fix | None":
        from tfrepro.searches.reruns import fix_between

        return fix_between(self._lab, checked).fix

    def try_newest(self, repro: Repro, history: History, request: Request) -> Result:
        from tfrepro.searches.reruns import on_newest

        return on_newest(self._lab, repro, history, request)

    def rerun(self, repro: Repro, history: History, report: ParsedReport | None) -> "Rerun":
        from tfrepro.searches.reruns import rerun

        return rerun(self._lab, repro, history, report)

    def sweep(self, folders: Iterable[Path]) -> Iterator["Row"]:
        from tfrepro.searches.sweep import sweep

        return sweep(self._lab, folders, self.settings.rerun_minutes * 60)

    def triage(
        self, ledger: "Ledger", progress: "Progress", shard: "Shard", seconds: float = math.inf
    ) -> None:
        """Runs the ledger's waiting reports, several at once, and starts none after `seconds`."""
        from tfrepro.searches.triage.lanes import triage

        triage(ledger, self.settings, progress, shard, seconds)

    def bisect(self, repro: Repro, request: Request, axis: str | None) -> "Bisection":
        from tfrepro.fetch.hosts import Hosts
        from tfrepro.searches.bisect import bisect
        from tfrepro.searches.changelog import with_changelog

        found = bisect(self._lab, repro, request, axis)
        return with_changelog(found, Hosts()) if self.settings.fetch else found

    def matrix(
        self, repro: Repro, request: Request, clis: Sequence[Pins], providers: Sequence[Pins]
    ) -> "Matrix":
        from tfrepro.searches.matrix import matrix

        return matrix(self._lab, repro, request, clis, providers)

    def verify(self, repro: Repro, request: Request, base: Request | None = None) -> "Verification":
        from tfrepro.searches.verify import verify

        return verify(self._lab, repro, request, base)

    def explain(self, repro: Repro, request: Request) -> "Explanation":
        from tfrepro.searches.explaining.explain import explain

        return explain(self._lab, repro, request)

    def shrink(self, repro: Repro, request: Request) -> "Shrinkage":
        from tfrepro.searches.shrinking.shrink import shrink

        return shrink(self._lab, repro, request)

    def regression_test(self, repro: Repro, request: Request, good: Sequence[str]) -> "Regression":
        from tfrepro.searches.regression.examining import regression

        return regression(self._lab, repro, request, good)

    def with_every_module(self, repro: Repro) -> Repro:
        """With the files of the repository's module and of remote ones, so it stands alone."""
        return vendor_if_possible(self._lab.modules.served(repro).repro, self.settings)

    def shell(
        self, repro: Repro, request: Request, after: int | None, *, on_terminal: bool
    ) -> AbstractContextManager["Opened"]:
        from tfrepro.runner.terminal.opening import opened_shell

        return opened_shell(self._lab.runner, repro, request, after, on_terminal=on_terminal)

    def fetch_newest(self, repro: Repro, tool: Tool | None) -> None:
        """Put what `try_newest` will need in the cache, and run nothing."""
        repro, runner = self._lab.modules.newest(repro), self._lab.runner
        pins = Pins.newest(needed_providers(repro), tool)
        try:
            runner.stage(repro, Request(pins=pins))
            runner.resources.pool_for(repro, pins.providers)
        finally:
            self._lab.release()

    def sandbox_problem(self, name: SandboxName) -> str | None:
        """Tries a sandbox for real. None if it works."""
        from tfrepro.runner.checkup import sandbox_problem

        return sandbox_problem(self.settings, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._lab.close()

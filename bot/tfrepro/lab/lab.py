"""The one loop that takes a repro to a result. Every command and search builds on it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from tfrepro.errors import Failure, ProviderUnavailable, TfreproError, Unavailable
from tfrepro.fetch.modules import vendor_modules
from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.lab.alignment import with_aligned_symptoms
from tfrepro.lab.assumptions import granting, with_assumptions, with_needed_replies
from tfrepro.lab.auditor import causes_of_hits, doubts_about_misses, report_to_hold_to
from tfrepro.lab.candidates import Candidate, Tried, best_of, candidates_for, within
from tfrepro.lab.control import control_of
from tfrepro.lab.derived_answers import with_assumed_answers
from tfrepro.lab.expecting import expecting
from tfrepro.lab.layouts import in_other_layouts
from tfrepro.lab.module.served import Served
from tfrepro.lab.module.serving import ModuleServer, sparing_module
from tfrepro.lab.neighbours import on_other_neighbours
from tfrepro.lab.releases import on_newest_providers, on_other_releases
from tfrepro.lab.stand_ins import expecting_stand_ins, noting_stand_ins
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.progress import doing
from tfrepro.repair.mend import repaired
from tfrepro.repair.sources import with_sources
from tfrepro.runner.runner import Runner
from tfrepro.runner.watcher import Relay, Watcher
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

if TYPE_CHECKING:
    from tfrepro.lab.model_drafts import ModelDrafts

MAX_REPAIR_ROUNDS = 12


class Lab:
    """Runs repros, and keeps its sandboxes from one to the next. Close it, or use it in a `with`.

    `investigate` answers "does this report reproduce?". It takes candidates one at a time: the
    repro as it was read, the report's other configurations, our made-up booleans turned round,
    its other bad versions, older states of the module, what the first run printed of the report's
    pastes, the other neighbour of a missing release, other layouts of the listings, releases that
    fit the configuration better, the API's answers as the report shows them, and a model's drafts.
    Each is repaired, run, checked for evidence and decided, and the first hit that counts ends the
    loop.

    `measure` answers "what do these very files do on these versions?". It changes nothing and
    tries nothing else, so a search can compare two of its results.

    A change to the loop has to keep these invariants:

    - Every candidate goes through the same steps, whoever made it. A new way to guess is one more
      source in the chain of `investigate`, so its hits are checked like any others.
    - Each step only adds to `Facts`. The verdict comes from the table in `judge/verdict.py`.
    - More candidates can turn a miss into a hit or into a doubt, and never into `not-reproduced`.
    - A result's repro is the one that ran, with its repairs, so `measure` can repeat it.
    - `measure` checks no evidence. Its hits count only for a repro whose hits were checked before.
    """

    def __init__(self, settings: Settings, watcher: Watcher | None = None) -> None:
        self.settings = settings
        self.watcher = Relay(watcher or Watcher())
        self.runner = Runner(settings, self.watcher)
        self.modules = ModuleServer(settings)
        self._drafts: ModelDrafts | None = None

    @property
    def toolchain(self) -> Toolchain:
        return self.runner.resources.toolchain

    def investigate(self, repro: Repro, request: Request | None = None) -> Result:
        started, request = time.monotonic(), expecting_stand_ins(request or Request())
        tried: list[Tried] = []
        long_shots = chain(
            on_other_neighbours(tried, lambda *asked: self.toolchain.other_neighbour(*asked)),
            in_other_layouts(tried),
            on_other_releases(
                tried, lambda tool: self.toolchain.releases(tool, tool), self._measured
            ),
            on_newest_providers(tried),
        )
        candidates: Iterator[Candidate] = chain(
            candidates_for(Candidate(repro, request), self.modules, tried),
            with_aligned_symptoms(tried),
            within(request.budget or self.settings.budget, long_shots),
            with_assumed_answers(tried),
        )
        if drafts := self._model_drafts(repro, request):
            candidates = chain(candidates, drafts.candidates(tried))
        with self._using_the_cache():
            for number, candidate in enumerate(candidates, 1):
                with doing(f"trying candidate {number}"):
                    attempt = self._try(candidate)
                if attempt.result.hits or not candidate.is_glance:
                    tried.append(attempt)
                if attempt.result.hits:
                    break
        return _timed(drafts.result(tried) if drafts else best_of(tried).result, started)

    def measure(self, repro: Repro, request: Request | None = None) -> Result:
        started, request = time.monotonic(), expecting_stand_ins(request or Request())
        with self._using_the_cache():
            return _timed(result_of(self._measured(repro, request)), started)

    def _model_drafts(self, repro: Repro, request: Request) -> "ModelDrafts | None":
        thread = request.parsed_report.thread if request.parsed_report else None
        if not (self.settings.model and thread):
            return None
        # A search investigates many times from one reading of a report, and pays for a model once.
        if self._drafts and self._drafts.has_asked_about(thread):
            return None
        from tfrepro.lab.model_drafts import ModelDrafts

        self._drafts = ModelDrafts(
            repro, request, self.settings, self.modules, self.runner, self._measured
        )
        return self._drafts

    def _try(self, candidate: Candidate) -> Tried:
        try:
            if candidate.screening:
                screened = self._examine(candidate, candidate.screening)
                if not screened.result.hits:
                    return screened
            return self._examine(candidate, candidate.request)
        except (TfreproError, ValidationError) as error:
            if not candidate.is_models:
                raise
            return Tried(candidate, Facts(repro=candidate.repro, unavailable=str(error)))

    def _examine(self, candidate: Candidate, request: Request) -> Tried:
        """Repair, run, check the evidence and run the control."""
        try:
            served = self.modules.served(candidate.repro, request.module_ref)
        except Unavailable as error:
            return Tried(candidate, Facts(repro=candidate.repro, unavailable=str(error)))
        with served.in_progress():
            return self._examine_served(candidate, served, served.fitting(request))

    def _examine_served(self, candidate: Candidate, served: Served, request: Request) -> Tried:
        draft = self._completed(served.repro, request)
        facts = self._run(draft, request, exploring=True)
        facts = with_assumptions(with_needed_replies(facts, request, self._run), request, self._run)
        parsed_report = report_to_hold_to(facts, draft, served.repro, request)
        if facts.hits and parsed_report and not facts.causes:
            granted = granting(parsed_report, facts)
            facts = replace(facts, causes=causes_of_hits(facts, granted, request, self._run))
        elif parsed_report and not facts.hits:
            doubts = doubts_about_misses(facts, parsed_report, request, self._run)
            facts = replace(facts, repro=facts.repro.noted(*doubts))
        if facts.hits and not facts.causes and request.is_as_reported:
            facts = replace(facts, control=control_of(facts, request, self.settings, self._run))
        return Tried(candidate, served.taken_out_of(facts), parsed_report)

    def _measured(self, repro: Repro, request: Request) -> Facts:
        repro = self.modules.adopted(repro, request.parsed_report)
        try:
            served = self.modules.served(repro, request.module_ref)
        except Unavailable as error:
            return Facts(repro=repro, unavailable=str(error))
        request = served.fitting(request)
        with served.in_progress():
            return served.taken_out_of(self._run(self._completed(served.repro, request), request))

    def _completed(self, repro: Repro, request: Request) -> Repro:
        """With the text that a maintainer expects as its symptom, and with its remote modules."""
        if request.expect is not None:
            repro = expecting(repro, request.expect, request.step)
        repro = noting_stand_ins(repro, request)
        return repro if repro.missing else vendor_modules(repro, self.settings)

    def _run(self, repro: Repro, request: Request, *, exploring: bool = False) -> Facts:
        """Make one series. When `exploring`, first repair what Terraform rejects, and provoke."""
        if not repro.missing and not symptom_step(repro):
            repro = repro.replace(missing=("a step that runs a command",))
        repairs_left = MAX_REPAIR_ROUNDS if exploring else 0
        deadline = None
        while not repro.missing and not repro.unavailable:
            try:
                staging = self.runner.stage(repro, request)
                # Downloads are not charged to the budget.
                deadline = deadline or time.monotonic() + (request.budget or self.settings.budget)
                with (
                    doing(f"running {staging}"),
                    self.runner.trial(repro, staging, request) as trial,
                ):
                    mended = repaired(repro, *trial.first) if repairs_left else None
                    if (mended := sparing_module(repro, mended)) is None:
                        runs = trial.complete(deadline, exploring=exploring)
                        return Facts(
                            repro=trial.repro, runs=runs, meanings_of_hit=request.meanings_of_hit
                        )
                repro, repairs_left = mended, repairs_left - 1
            except Unavailable as error:
                named = self._with_registered_source(repro, error) if exploring else repro
                if named == repro:
                    return Facts(repro=repro, unavailable=str(error))
                repro = named
        return Facts(repro=repro)

    def _with_registered_source(self, repro: Repro, refusal: Unavailable) -> Repro:
        """A provider with no `source` that HashiCorp does not have may be somebody else's."""
        refused = refusal.provider if isinstance(refusal, ProviderUnavailable) else None

        def source_of(local: str) -> str | None:
            is_refused = refused == f"hashicorp/{local}"
            tool = repro.versions.tool
            return self.toolchain.registered_source(local, tool) if is_refused else None

        return with_sources(repro, source_of)

    @contextmanager
    def _using_the_cache(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Failure(f"cannot use the cache at {self.settings.cache_dir}: {error}") from error

    def release(self) -> None:
        """Let the cache evict the CLIs and providers of the runs so far."""
        self.runner.release()

    def close(self) -> None:
        self.runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _timed(result: Result, started: float) -> Result:
    return result.replace(seconds=round(time.monotonic() - started, 2))

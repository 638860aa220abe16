"""The one operation that every strategy builds on: run this repro N times on these versions."""

import time
from types import TracebackType
from typing import Self

from tfrepro.errors import Failure, Unavailable
from tfrepro.fetch.modules import vendor_modules
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE
from tfrepro.judge.verdict import uncounted, unrun
from tfrepro.lab.expecting import expecting
from tfrepro.lab.module.serving import ModuleServer, sparing_module
from tfrepro.model.observation import Observation
from tfrepro.model.repro import MAX_VARIANTS, Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Reason, Result, Verdict
from tfrepro.model.symptoms import NoCheck
from tfrepro.model.thread import Thread
from tfrepro.readers.protocol import Judgement, Reader, Transcript
from tfrepro.readers.rules.reader import Rules
from tfrepro.runner.runner import Runner
from tfrepro.runner.watcher import Relay, Watcher
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

MAX_REPAIR_ROUNDS = 12
_CONTROL_BUDGET_SHARE = 0.25


class Lab:
    """Keeps sandboxes from one run to the next. Close it, or use it in a `with`."""

    def __init__(
        self,
        settings: Settings,
        watcher: Watcher | None = None,
        reader: Reader[Transcript] | None = None,
    ) -> None:
        self.settings = settings
        self.watcher = Relay(watcher or Watcher())
        self.reader: Reader[Transcript] = reader or Rules()
        self.runner = Runner(settings, self.watcher)
        self.modules = ModuleServer(settings)
        self._redrafted: Thread | None = None

    @property
    def toolchain(self) -> Toolchain:
        return self.runner.resources.toolchain

    def run(self, repro: Repro, request: Request | None = None) -> Result:
        started = time.monotonic()
        request = request or Request()
        try:
            result = self._best(repro, request)
        except OSError as error:
            raise Failure(f"cannot use the cache at {self.settings.cache_dir}: {error}") from error
        return result.replace(seconds=round(time.monotonic() - started, 2))

    def _best(self, repro: Repro, request: Request) -> Result:
        """The draft's result, unless there is a model and it does better."""
        told = request.parsed_report
        thread = told.thread if told and request.explore else None
        # A search runs many times from one reading of a report, and pays for a model once.
        if not (self.settings.model and told and thread) or thread is self._redrafted:
            return self._judged(repro, request).result
        from tfrepro.lab.redraft import Redraft, could_be_bettered
        from tfrepro.readers.llm.endpoint import Endpoint

        endpoint = Endpoint.named(self.settings.model)
        first = self._judged(repro, request)
        if not could_be_bettered(first.result) or self._lacks_cli(first.result, request):
            return first.result
        self._redrafted = thread
        redraft = Redraft(self._judged, self.settings, self.watcher, request, told)
        return redraft.result(endpoint, thread, repro, first)

    def _lacks_cli(self, result: Result, request: Request) -> bool:
        """A draft may do without a provider or a module that cannot be had, but not this."""
        if result.runs or request.binary:
            return False
        versions = result.reported.pinned(request.pins)
        try:
            self.toolchain.cli(versions.tool, versions.version, any_minor=bool(versions.providers))
        except Unavailable:
            return True
        return False

    def _judged(self, repro: Repro, request: Request) -> Judgement:
        return self.modules.run(repro, request, self._judged_whole)

    def _judged_whole(self, repro: Repro, request: Request) -> Judgement:
        if request.expect is not None:
            repro = expecting(repro, request.expect, request.step)
        if request.explore:
            return self._explore(repro, request)
        return Judgement(*self._observed(repro, request))

    def _explore(self, repro: Repro, request: Request) -> Judgement:
        if (count := len(repro.variants)) > MAX_VARIANTS:
            text = f"Of {count} rival configurations, only the first {MAX_VARIANTS} can be tried"
            repro = repro.noted(Note(kind="guess", rule="variants-left", text=text, doubt=True))
        result, seen = self._audited(repro, request)
        for number, variant in enumerate(repro.variants[:MAX_VARIANTS], 2):
            if result.hits:
                break
            text = f"Ran configuration {number} of the report, as the first showed no hit"
            rival = repro.replace(files=repro.files | variant, variants=())
            other, other_seen = self._audited(
                rival.noted(Note(kind="guess", rule="variant", text=text)), request
            )
            if other.hits or result.verdict == Verdict.NOT_REPRODUCED != other.verdict:
                result, seen = other, other_seen
        if request.is_as_reported and result.hits:
            result = self._with_control(result, request)
        return Judgement(result, seen)

    def _audited(self, repro: Repro, request: Request) -> tuple[Result, Observation | None]:
        """Run it, and keep only the hits that are not our own doing."""
        draft = repro if repro.missing else vendor_modules(repro, self.settings)
        result, seen = self._observed(draft, request)
        is_repaired = (result.repro.files, result.repro.steps) != (draft.files, draft.steps)
        if not seen or not (request.parsed_report or is_repaired):
            return result, seen
        from tfrepro.lab.auditor import Auditor
        from tfrepro.lab.parsed_report import vouched_for

        parsed_report = request.parsed_report or vouched_for(draft)
        # A module that the reporter calls is theirs.
        own = dict(repro.every_file())
        fetched = [text for path, text in draft.every_file() if path not in own]
        parsed_report = parsed_report.replace(code=(*parsed_report.code, *fetched))
        return Auditor(self._observed, parsed_report, request).checked(result, seen), seen

    def _observed(self, repro: Repro, request: Request) -> tuple[Result, Observation | None]:
        """With the first run that hit, or else the first of all."""
        kept: dict[bool, Observation] = {}

        def hear(observation: Observation, hit: bool) -> None:
            kept.setdefault(hit, observation)

        with self.watcher.overheard(hear):
            result = self._try(repro, request)
        return result, kept.get(True) or kept.get(False)

    def _try(self, repro: Repro, request: Request) -> Result:
        """Run it, first mending what Terraform objects to if that is allowed."""
        if not repro.missing and not symptom_step(repro):
            repro = repro.replace(missing=("a step that runs a command",))
        if not repro.missing and not repro.unavailable:
            repro = vendor_modules(repro, self.settings)
        rounds = MAX_REPAIR_ROUNDS if request.explore else 0
        deadline = None
        while not repro.missing and not repro.unavailable:
            try:
                staging = self.runner.stage(repro, request)
                # Downloads are not charged to the budget.
                deadline = deadline or time.monotonic() + (request.budget or self.settings.budget)
                with self.runner.trial(repro, staging, request) as trial:
                    mended = self.reader.revise(repro, Transcript(*trial.first)) if rounds else None
                    if (mended := sparing_module(repro, mended)) is None:
                        return trial.complete(deadline)
                repro, rounds = mended, rounds - 1
            except Unavailable as error:
                # Another version or build may yet run it, so the repro itself stays as it is.
                return unrun(repro.replace(unavailable=(str(error),))).replace(repro=repro)
        return unrun(repro)

    def _with_control(self, result: Result, request: Request) -> Result:
        repro = result.repro
        if not repro.good or not repro.good.providers.keys() <= result.providers.keys():
            return result
        steady = result.verdict == Verdict.REPRODUCED
        control = self._try(
            repro,
            Request(
                pins=repro.good,
                conditions=result.conditions,
                runs=min(result.runs, MIN_RUNS) if steady else request.runs,
                rate=None if steady else STEADY_RATE,
                budget=(request.budget or self.settings.budget) * _CONTROL_BUDGET_SHARE,
                explore=False,
            ),
        )
        stood_in = {p for p in control.programs if p.stands_in_for} - set(result.programs)
        if not control.runs or stood_in or control.programs == result.programs:
            return result
        result = result.replace(comparisons=(control.as_comparison("control"),))
        if not control.hits or isinstance(repro.symptom, NoCheck):
            return result
        result = result.replace(reasons=(Reason(code="control-hit"), *result.reasons))
        if not any(note.doubt for note in repro.notes):
            return result
        # What a good version shows too, in a repro that we had to guess at, is likely our doing.
        return uncounted(result)

    def release(self) -> None:
        """Let the cache evict the CLIs and providers of the runs so far."""
        self.runner.release()

    def close(self) -> None:
        self.runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

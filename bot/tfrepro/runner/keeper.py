"""Keeps a whole run of each outcome. Only those runs are asked for their state and plan."""

from collections.abc import Sequence
from dataclasses import replace

from tfrepro.errors import Failure
from tfrepro.judge.tally import Group
from tfrepro.model.observation import KeptDocument, KeptRun, Observation
from tfrepro.model.symptoms import Document
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import one_line, plain
from tfrepro.runner.interpreter import Script, call
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.repeat import Run
from tfrepro.runner.shared_mount import with_functions
from tfrepro.settings import Settings

# Runs whose errors hold a random value are all the first of their sort.
_MAX_RUNS_OF_A_KIND = 20
_MAX_DOCUMENT_MB = 16
# In this order, since showing the plan removes the state.
_DOCUMENTS: tuple[Document, ...] = ("state", "plan")


class Keeper:
    def __init__(
        self, pool: SandboxPool, scripts: Sequence[Script], settings: Settings, *, wanted: bool
    ) -> None:
        self._pool = pool
        self._scripts = scripts
        self._seconds = settings.step_seconds
        self._wanted = wanted
        self._kept: list[tuple[Run, KeptRun]] = []

    def keep(self, run: Run, worker: int) -> None:
        """To be called before the worker's next run."""
        observation, run_outcome = run
        alike = sum(other.kind == run_outcome.kind for (_, other), _ in self._kept)
        if self._wanted and alike < _MAX_RUNS_OF_A_KIND:
            documents = [self._last(of, observation, worker) for of in _DOCUMENTS]
            self._kept.append((run, KeptRun(observation=observation, documents=documents)))

    def with_runs(self, groups: Sequence[Group]) -> tuple[Group, ...]:
        """Each group with the whole of the run that stands for it."""
        kept = {id(run_outcome): whole for (_, run_outcome), whole in self._kept}
        return tuple(replace(group, kept=kept.get(id(group.run_outcome))) for group in groups)

    def _last(self, of: Document, observation: Observation, worker: int) -> KeptDocument:
        numbers = [
            record.number
            for record in observation.steps
            # After a failure, a plan file could be an earlier step's.
            if of in self._scripts[record.number - 1].documents
            and (of == "state" or not record.failed)
        ]
        if not numbers:
            return KeptDocument(of=of, lack=f"no step made a {of} that could be saved")
        document = KeptDocument(of=of, step=numbers[-1])
        printer = self._scripts[numbers[-1] - 1].documents[of]
        script = with_functions(call("print_kept", of, printer))
        try:
            with self._pool.sandbox(worker) as sandbox:
                for emulator in self._pool.emulators:
                    emulator.resume(sandbox)
                done = sandbox.execute(script, self._seconds, _MAX_DOCUMENT_MB << 20)
                sandbox.sweep()
        except Failure as error:
            # The run itself is over, and counts.
            return document.replace(lack=str(error))
        if done.limit:
            return document.replace(
                lack=f"it went past {self._seconds:g} s or {_MAX_DOCUMENT_MB} MB"
            )
        if done.exit_status:
            why = next((error.message for error in errors(done.output)), plain(done.output))
            return document.replace(lack=f"`show -json` failed: {one_line(why)[:300]}")
        return document.replace(text=done.output)

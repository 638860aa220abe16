"""One run of all the steps, from a fresh copy of the folder."""

import copy
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Self

from tfrepro.emulators.overrides import refused_overrides
from tfrepro.errors import Failure
from tfrepro.judge.causes import exhausted
from tfrepro.judge.sighting import symptom_step
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Step, Switch
from tfrepro.model.symptoms import HangSymptom
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.scripts import Script
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings
from tfrepro.templating import render

_MAX_PRISTINE_BYTES = 32 << 20
_CONFIRMING_FACTOR = 3
_KILLED = 128 + 9


def _only_prepares(step: Step) -> bool:
    return isinstance(step, Edit | Switch) or (isinstance(step, Command) and step.name == "init")


class _HangTimeout:
    """How long a step may take before it is called a hang.

    Runs get a longer limit until one has outlasted it, and for good once any has ended late.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._confirmed = self._ended_late = False

    @property
    def limit(self) -> float:
        short = self._confirmed and not self._ended_late
        return self._seconds * (1 if short else _CONFIRMING_FACTOR)

    def learn(self, record: StepRecord) -> None:
        self._confirmed |= record.limit == "time"
        self._ended_late |= record.limit is None and record.seconds > self._seconds


class StepRunner:
    def __init__(
        self,
        repro: Repro,
        scripts: Sequence[Script],
        pool: SandboxPool,
        mount: SharedMount,
        settings: Settings,
    ) -> None:
        self._scripts = scripts
        self._pool = pool
        self._mount = mount
        self._settings = settings
        self._symptom = repro.symptom
        self._hang_timeout = (
            _HangTimeout(min(repro.symptom.seconds, settings.step_seconds))
            if isinstance(repro.symptom, HangSymptom)
            else None
        )
        self._shared_steps = len(
            list(takewhile(_only_prepares, repro.steps[: symptom_step(repro) - 1]))
        )
        self._shared: list[StepRecord] = []
        self._pristine: PurePosixPath | None = None
        self._reset = render("run/reset.sh.j2", pristine=None)

    def prepare(self) -> None:
        """Run the opening `init` once, and keep what it leaves for every run to start from."""
        with self._pool.sandbox(0) as sandbox:
            sandbox.chore(self._reset)
            records = self._run_steps(sandbox, range(1, self._shared_steps + 1))
            sandbox.sweep()
            # An `init` that fails may be the symptom, so each run then does its own.
            if not records or any(record.failed for record in records):
                return
            # The archive is never opened on the host.
            pack = "exec tar -cf - -C /scratch work home tmp 2>/dev/null"
            packed = sandbox.execute(pack, self._settings.step_seconds, _MAX_PRISTINE_BYTES)
            sandbox.sweep()
        if packed.exit_status == 0:
            self._pristine = self._mount.new_path("pristine")
            self._mount.add_file(self._pristine, packed.raw)
            self._reset = render("run/reset.sh.j2", pristine=self._pristine)
            self._shared = records

    def with_scripts(self, scripts: Sequence[Script]) -> Self:
        """A runner that starts from what this one has prepared. Only this one is to be closed."""
        other = copy.copy(self)
        other._scripts = scripts
        return other

    def run(self, worker: int) -> Observation:
        servers = self._pool.servers
        first = self._shared_steps + 1 if self._pristine else 1
        with self._pool.sandbox(worker) as sandbox:
            sandbox.chore(self._reset)
            for server in servers:
                server.reset(sandbox)
            records = self._run_steps(sandbox, range(first, len(self._scripts) + 1))
            if records[-1].limit == "output":
                # The flood would drown whatever the emulators have to say.
                servers = ()
            gaps = tuple(gap for server in servers for gap in server.gaps(sandbox))
            sandbox.sweep()
        return Observation(steps=(*self._shared, *records), gaps=gaps + refused_overrides(records))

    def _run_steps(self, sandbox: Sandbox, numbers: range) -> list[StepRecord]:
        records = []
        for number in numbers:
            script = self._scripts[number - 1]
            if script.text:
                records.append(record := self._run_step(sandbox, number, script))
                if record.limit or (record.failed and not script.may_fail):
                    break
        return records

    def _run_step(self, sandbox: Sandbox, number: int, script: Script) -> StepRecord:
        timeout = self._hang_timeout if self._symptom.step in (None, number) else None
        seconds = timeout.limit if timeout else self._settings.step_seconds
        done = sandbox.execute(script.text, seconds, self._settings.output_kb << 10)
        record = StepRecord(
            number=number,
            exit_status=done.exit_status,
            output=done.output,
            seconds=done.seconds,
            limit=done.limit,
            failed=done.exit_status not in script.successes,
        )
        if record.failed and (resource := exhausted(record.output)):
            raise Failure(f"a run went past the sandbox's limit on {resource}")
        if record.exit_status == _KILLED:
            raise Failure("a step was killed from outside, perhaps for lack of memory")
        if timeout:
            timeout.learn(record)
        return record

    def close(self) -> None:
        if self._pristine:
            self._mount.discard(self._pristine)

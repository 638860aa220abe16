"""One run of all the steps, from a fresh copy of the folder."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Self

from tfrepro.emulators.needs import used_stores
from tfrepro.emulators.overrides import refused_overrides
from tfrepro.errors import Failure
from tfrepro.judge.causes import exhausted
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.observation import Answer, Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Shell, Switch
from tfrepro.model.symptoms import HangSymptom
from tfrepro.runner.holds.holds import Hold
from tfrepro.runner.interpreter import Script, call, kept, queries_at, together
from tfrepro.runner.overlap import run_at_once
from tfrepro.runner.planned import PlanReader
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.queries import Querier
from tfrepro.runner.shared_mount import SharedMount, reset_script, with_functions
from tfrepro.runner.tracing import accesses_of_run, traced
from tfrepro.sandbox.sandbox import Completed, Sandbox
from tfrepro.settings import Settings

_MAX_PRISTINE_BYTES = 32 << 20
_CONFIRMING_FACTOR = 3
_KILLED = 128 + 9


def _only_prepares(repro: Repro, number: int) -> bool:
    step = repro.steps[number - 1]
    if isinstance(step, Command) and step.name == "init":
        return not (step.signal or step.must_fail or step.during or repro.overlaps(number + 1))
    return isinstance(step, Edit | Switch)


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
        tracer: PurePosixPath | None = None,
    ) -> None:
        self._tracer = tracer
        self._hold: Hold | None = None
        self._scripts = scripts
        self._pool = pool
        self._mount = mount
        self._settings = settings
        self._repro = repro
        hangs = [check for check in (repro.symptom, *repro.also) if isinstance(check, HangSymptom)]
        self._hang_timeouts = {
            hang.step: _HangTimeout(min(hang.seconds, settings.step_seconds)) for hang in hangs
        }
        opening = takewhile(partial(_only_prepares, repro), range(1, symptom_step(repro)))
        # `init` writes to a backend, and a reset would wipe that.
        self._shared_steps = 0 if used_stores(repro) else len(list(opening))
        self._shared: list[StepRecord] = []
        self._pristine: PurePosixPath | None = None
        self._reset = reset_script()
        self._plans = PlanReader(settings.step_seconds)

    def prepare(self, worker: int = 0) -> None:
        """Run the opening `init` once, and keep what it leaves for every run to start from."""
        with self._pool.sandbox(worker) as sandbox:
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
            self._reset = reset_script(self._pristine)
            self._shared = records

    def with_scripts(self, scripts: Sequence[Script]) -> Self:
        """A runner that starts from what this one has prepared. Only this one is to be closed."""
        other = copy.copy(self)
        other._scripts = scripts
        return other

    def untraced(self) -> Self:
        other = copy.copy(self)
        other._tracer = None
        return other

    def with_hold(self, hold: Hold) -> Self:
        """A process has one tracer at most, so a runner that traces holds nothing."""
        other = copy.copy(self)
        other._hold = None if self._tracer else hold
        return other

    def run(self, worker: int, *, goes_on: bool = False) -> Observation:
        """If a shell `goes_on` from here, the run's servers are left running."""
        servers = self._pool.servers
        first = self._shared_steps + 1 if self._pristine else 1
        with self._pool.sandbox(worker) as sandbox:
            sandbox.chore(self._reset)
            for server in servers:
                server.reset(sandbox)
                if self._repro.replies:
                    server.give(sandbox, self._repro.replies)
            records = self._run_steps(sandbox, range(first, len(self._scripts) + 1))
            if any(record.limit == "output" for record in records):
                # The flood would drown whatever the emulators have to say.
                servers = ()
            accounts = [server.account(sandbox) for server in servers]
            accesses = accesses_of_run(sandbox) if self._tracer else None
            if self._hold and any(record.limit for record in records):
                # A step that is still running would print into the account.
                sandbox.sweep()
            holding = self._hold.account(sandbox) if self._hold else None
            if not goes_on or any(record.limit for record in records):
                sandbox.sweep()
        gaps = tuple(gap for account in accounts for gap in account.gaps)
        gaps += refused_overrides(records)
        gaps += tuple(gap for each in self._pool.emulators for gap in each.lacked(records))
        return Observation(
            steps=(*self._shared, *records),
            gaps=gaps,
            improvised=any(account.improvised for account in accounts),
            exchanges=[exchange for account in accounts for exchange in account.exchanges],
            accesses=accesses,
            holding=holding,
        )

    def _run_steps(self, sandbox: Sandbox, numbers: range) -> list[StepRecord]:
        records: list[StepRecord] = []
        for group in together(self._repro, numbers):
            done = self._execute(sandbox, group)
            ended = [self._record(sandbox, number, done[number]) for number in done]
            goes_on = all(map(self._lets_the_run_go_on, ended))
            # A step that is still running may print into whatever is asked next.
            is_quiet = not any(record.limit for record in ended)
            records += [self._answered(sandbox, record, is_quiet) for record in ended]
            if goes_on and (missed := [number for number in group if number not in done]):
                records.append(
                    StepRecord(
                        number=missed[0], exit_status=None, output="", seconds=0, unmet="during"
                    )
                )
            if not goes_on or len(done) < len(group):
                break
        return records

    def _hang_timeout(self, number: int) -> _HangTimeout | None:
        return self._hang_timeouts.get(number) or self._hang_timeouts.get(None)

    def _execute(self, sandbox: Sandbox, group: list[int]) -> dict[int, Completed]:
        max_bytes = self._settings.output_kb << 10
        seconds = {
            number: timeout.limit if timeout else self._settings.step_seconds
            for number, timeout in zip(group, map(self._hang_timeout, group), strict=True)
        }
        scripts = self._scripts
        if self._tracer:
            scripts = [replace(one, text=traced(one.text, self._tracer)) for one in scripts]
        if self._hold:
            scripts = [replace(one, text=self._hold.around(one.text)) for one in scripts]
        if len(group) > 1:
            return run_at_once(sandbox, self._repro, scripts, seconds, max_bytes)
        (number,) = group
        return {number: sandbox.execute(scripts[number - 1].text, seconds[number], max_bytes)}

    def _record(self, sandbox: Sandbox, number: int, done: Completed) -> StepRecord:
        record = StepRecord(
            number=number,
            command=str(self._repro.steps[number - 1]),
            exit_status=done.exit_status,
            output=done.output,
            seconds=done.seconds,
            limit=done.limit,
            failed=done.exit_status not in self._scripts[number - 1].successes,
        )
        step = self._repro.steps[number - 1]
        signal = step.signal if isinstance(step, Command | Shell) else None
        if signal and not self._was_signalled(sandbox, record):
            record = record.replace(unmet="signal")
        elif isinstance(step, Command | Shell) and step.must_fail and not record.failed:
            record = record.replace(unmet="must-fail")
        if record.failed and (resource := exhausted(record.output)):
            raise Failure(f"a run went past the sandbox's limit on {resource}")
        is_our_kill = signal and signal.name == "KILL" and not record.unmet
        if record.exit_status == _KILLED and not is_our_kill:
            raise Failure("a step was killed from outside, perhaps for lack of memory")
        if timeout := self._hang_timeout(number):
            timeout.learn(record)
        return record

    def _was_signalled(self, sandbox: Sandbox, record: StepRecord) -> bool:
        if record.limit:
            # Its output would get into the answer, and the run ends here anyway.
            sandbox.sweep()
        asked = with_functions(call("was_signalled", kept(record.number)))
        return sandbox.execute(asked, self._settings.step_seconds).exit_status == 0

    def _lets_the_run_go_on(self, record: StepRecord) -> bool:
        step = self._repro.steps[record.number - 1]
        may_fail = isinstance(step, Command | Shell) and step.goes_on_failure
        return not (record.limit or record.unmet) and (may_fail or not record.failed)

    def _answered(self, sandbox: Sandbox, record: StepRecord, is_quiet: bool) -> StepRecord:
        script = self._scripts[record.number - 1]
        if is_quiet:
            record = self._plans.with_plan(sandbox, record, script)
        queries = queries_at(self._repro, record.number)
        if not queries:
            return record
        if not is_quiet:
            why = "a step was stopped at a limit"
            answers = [Answer(of=q.of, jq=q.jq, holds=None, shown=why) for q in queries]
            return record.replace(answers=answers)
        querier = Querier(sandbox, record, script, self._settings.step_seconds)
        return record.replace(answers=querier.answers(queries))

    def close(self) -> None:
        if self._pristine:
            self._mount.discard(self._pristine)

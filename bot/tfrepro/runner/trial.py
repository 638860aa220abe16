"""One repro on one set of versions: set up, run once, and then run many times."""

from collections.abc import Mapping
from functools import cache

from tfrepro.emulators.choice import is_furnished, is_remote, is_unserved
from tfrepro.emulators.needs import calls_an_api
from tfrepro.emulators.server import with_servers
from tfrepro.judge.provoking import best_of, candidates, without_our_delay
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.judge.statistics import INTERMITTENT_RATE, MIN_RUNS, STEADY_RATE, runs_to_rule_out
from tfrepro.judge.verdict import Circumstances, conclude
from tfrepro.model.conditions import Conditions
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Reason, Result, Verdict
from tfrepro.model.symptoms import NoCheck
from tfrepro.runner.conditions import trace_of
from tfrepro.runner.interpreter import Script
from tfrepro.runner.keeper import Keeper
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.provoker import Provoker
from tfrepro.runner.repeat import Quota, Run, Series, one_run, persistently
from tfrepro.runner.replay.scope import suits_replay, with_replay
from tfrepro.runner.replay.shortcut import Shortcut
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.scripts import (
    CONSTRAINTS_RULE,
    ScriptWriter,
    stage_environment,
)
from tfrepro.runner.stages import Stage, Staging, private_hosts
from tfrepro.runner.step_runner import StepRunner
from tfrepro.sandbox.cores import own_cores

# The replay costs a rehearsal, which fewer runs would not earn back.
_RUNS_FOR_A_SHORTCUT = 6


def script_writer(
    resources: RunnerResources,
    pool: SandboxPool,
    repro: Repro,
    replayed: tuple[str, ...] = (),
    keeping: bool = False,
) -> ScriptWriter:
    """For scripts that find their programs, and the pool's emulators."""
    hosts = private_hosts(repro).values()

    def environment(stage: Stage) -> dict[str, str]:
        folder = resources.mirror.folder(stage, hosts, replayed)
        return with_servers(stage_environment(folder), pool.servers)

    def overrides(files: Mapping[str, str], stage: Stage) -> dict[str, str]:
        return {
            path: text
            for emulator in pool.emulators
            for path, text in emulator.overrides(files, stage.cli.program).items()
        }

    defaults = {name: text for one in pool.emulators for name, text in one.defaults.items()}
    return ScriptWriter(repro, environment, overrides, resources.settings.tuning, keeping, defaults)


class Trial:
    def __init__(
        self, resources: RunnerResources, repro: Repro, staging: Staging, request: Request
    ) -> None:
        self._resources = resources
        self._staging = staging
        self._request = request
        providers = [program.name for program in staging.at_symptom.programs[1:]]
        self._pool = resources.pool_for(repro, providers)
        self._unserved = is_unserved(repro, providers)
        self._runs = request.runs or resources.settings.runs
        self._workers = min(
            resources.workers(staging.at_symptom, self._pool),
            self._runs or request.max_runs or 1 << 30,
        )
        self._pool.start(self._workers)
        replay = self._pool.replay
        self._replayed = (
            replay.providers if replay and suits_replay(repro, replay.providers) else ()
        )

        writer = script_writer(resources, self._pool, repro, self._replayed, request.keep_runs)
        scripts = self._written(writer, request.conditions)
        if is_remote(providers) and not calls_an_api(repro):
            # No emulator was started, so later steps could only fail for lack of a server.
            del scripts[symptom_step(repro) :]
        # Notes on constraints belong to the versions of one trial.
        notes = [note for note in repro.notes if note.rule != CONSTRAINTS_RULE]
        self.repro = repro.replace(notes=(*notes, *dict.fromkeys(writer.notes)))
        self._scripts = scripts
        self._step_runner = StepRunner(
            repro, scripts, self._pool, resources.mount, resources.settings
        )
        self._judge = Judge(
            repro,
            remote=is_remote(providers) or bool(self._pool.emulators),
            version=staging.at_symptom.cli.program.version,
        )
        persistently(self._step_runner.prepare)
        self._shortcut: Shortcut | None = None
        self._runners = cache(self._runners_under)
        self.first = self._run(request.conditions, 0)
        self._keeper = Keeper(self._pool, scripts, resources.settings, wanted=request.keep_runs)
        self._keeper.keep(self.first, 0)

    def _written(self, writer: ScriptWriter, conditions: Conditions) -> list[Script]:
        stages = enumerate(self._staging.stages, 1)
        return [writer.script(number, stage, conditions) for number, stage in stages]

    def _runners_under(self, conditions: Conditions) -> tuple[StepRunner, StepRunner]:
        """One that makes full runs, and one that has the schema replayed."""
        scripts = self._scripts
        if conditions != self._request.conditions:
            writer = script_writer(
                self._resources, self._pool, self.repro, self._replayed, self._request.keep_runs
            )
            scripts = self._written(writer, conditions)[: len(scripts)]
        replayed = with_replay(self.repro, self._replayed, scripts) if self._replayed else scripts
        return self._step_runner.with_scripts(scripts), self._step_runner.with_scripts(replayed)

    def _run(self, conditions: Conditions, worker: int) -> Run:
        runners = self._runners(conditions)
        if self._shortcut:
            observation, run_outcome = self._shortcut.run(worker, runners)
        else:
            observation, run_outcome = one_run(runners[0], self._judge, worker)
        if self._request.traced:
            observation = observation.replace(trace=trace_of(self._pool, worker))
        return observation, without_our_delay(run_outcome, self.repro, conditions)

    def _shortcut_for(self, quota: Quota) -> Shortcut | None:
        observation, run_outcome = self.first
        seconds = sum(record.seconds for record in observation.steps)
        needed = _RUNS_FOR_A_SHORTCUT * seconds / self._workers
        pays = quota.has_room_for(_RUNS_FOR_A_SHORTCUT, needed)
        # In a comparison, a result with no hit speaks for a fix. Only full runs may do that.
        is_compared = not (self._request.explore and self._request.is_as_reported)
        if not (self._replayed and pays) or (is_compared and not run_outcome.hit):
            return None
        return Shortcut(*self._runners(self._request.conditions), self._judge, self.first)

    def _provocations(self) -> dict[Conditions, float]:
        """Only a run that explores has its evidence checked, and only a check tells a hit."""
        request = self._request
        is_wanted = self._resources.settings.provoke and request.explore and not request.conditions
        if not is_wanted or isinstance(self.repro.symptom, NoCheck):
            return {}
        providers = any(stage.providers for stage in self._staging.stages)
        return candidates(self.repro, providers=providers, emulators=bool(self._pool.emulators))

    def _hindrances(self) -> tuple[Reason, ...]:
        conditions = self._request.conditions
        # An engine's sandboxes may or may not share our own limits.
        has_one_core = min(self._resources.backend.cores, own_cores()) == 1
        return (
            *[Reason(code="one-core")] * has_one_core,
            *[Reason(code="other-conditions", subject=str(conditions))] * bool(conditions),
        )

    def complete(self, deadline: float) -> Result:
        request, repro = self._request, self.repro
        aim = runs_to_rule_out(
            request.rate or (INTERMITTENT_RATE if repro.intermittent else STEADY_RATE)
        )
        thorough = aim if request.rate else runs_to_rule_out(INTERMITTENT_RATE)
        most = max(thorough, MIN_RUNS)
        quota = Quota(
            runs=self._runs or min(most, request.max_runs or most),
            usual=max(aim, MIN_RUNS),
            deadline=None if self._runs else deadline,
            enough_hits=request.enough_hits,
        )
        series = Series(repro, quota, self._resources.watcher)
        series.count(*self.first)
        self._shortcut = self._shortcut_for(quota)
        provoker = Provoker(series, self._provocations(), request.max_runs, self._resources.watcher)
        provoker.complete(
            lambda conditions, worker: self._run(conditions or request.conditions, worker),
            self._keeper.keep,
            self._workers,
        )

        emulators = self._pool.emulators
        imitations = [emulator.program for emulator in emulators if not emulator.is_real]
        caveats = [Reason(code="emulated", subject=f"{p.name} {p.version}") for p in imitations]
        caveats += [
            Reason(code="stand-in", subject=f"{p.name} {p.version} stood in for {p.stands_in_for}")
            for p in (*self._staging.programs, *(emulator.program for emulator in emulators))
            if p.stands_in_for
        ]
        caveats += [
            Reason(code="unstated-version", subject=f"{program.name} {program.version}")
            for program in (
                *self._staging.unstated,
                *(emulator.program for emulator in emulators if emulator.is_unstated),
            )
        ]
        enough = aim if request.rate or repro.intermittent else MIN_RUNS
        circumstances = Circumstances(
            enough_runs=enough,
            caveats=tuple(caveats),
            unserved=self._unserved,
            hindrances=self._hindrances(),
            furnished=is_furnished(self.repro, self._pool.emulators),
            runs_to_deny=thorough
            if request.parsed_report and not request.parsed_report.vouched
            else 0,
        )
        cli, *providers = self._staging.at_symptom.programs
        groups = series.tally.groups()
        result = conclude(repro, groups, circumstances).replace(conditions=request.conditions)
        if not result.hits and (best := best_of(provoker.attempts)):
            # A verdict needs its hits. There is no plain rate to state, and so no interval.
            groups = provoker.groups(best.conditions)
            result = conclude(repro, groups, circumstances).replace(
                verdict=Verdict.FLAKY, interval=None, conditions=best.conditions
            )
        return result.replace(
            attempts=provoker.attempts,
            outcomes=self._keeper.with_runs(result.outcomes, groups),
            tool=cli.name,
            version=cli.version,
            providers={provider.name: provider.version for provider in providers},
            programs=self._staging.programs,
            emulators=tuple(emulator.program for emulator in emulators),
            sandbox=self._resources.backend.name,
            platform=f"linux_{self._resources.backend.arch}",
        )

    def close(self) -> None:
        self._step_runner.close()

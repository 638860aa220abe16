"""One repro on one set of versions: set up, run once, and then run many times."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from tfrepro.emulators.choice import is_remote, placeholders
from tfrepro.emulators.needs import calls_an_api
from tfrepro.emulators.server import with_servers
from tfrepro.errors import Failure
from tfrepro.judge.campaign import Campaign
from tfrepro.judge.facts import Runs, Setup
from tfrepro.judge.provoking import best_attempt, candidates, without_our_delay
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.judge.suspects import Suspects
from tfrepro.model.conditions import Conditions
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Reason
from tfrepro.model.symptoms import NoCheck
from tfrepro.runner.circumstances import circumstances_of, thorough_runs, usual_runs
from tfrepro.runner.conditions import trace_of
from tfrepro.runner.copies.copier import Copier, refused
from tfrepro.runner.holds.dealer import HoldDealer
from tfrepro.runner.holds.holds import Holds
from tfrepro.runner.interpreter import Script
from tfrepro.runner.keeper import Keeper
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.provoker import Provoker
from tfrepro.runner.repeat import Quota, Run, Series, one_run, persistently
from tfrepro.runner.replay.scope import suits_replay, with_replay
from tfrepro.runner.replay.shortcut import Shortcut
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.scripts import (
    ScriptWriter,
    stage_environment,
)
from tfrepro.runner.stages import Stage, Staging, needed_providers, private_hosts
from tfrepro.runner.step_runner import StepRunner
from tfrepro.runner.tuning import RUNS_TO_BE_STEADY, Alternation, is_tuned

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

    defaults = placeholders(needed_providers(repro), resources.settings.profiles)
    defaults |= {name: text for one in pool.emulators for name, text in one.defaults.items()}
    tuning = is_tuned(repro, resources.settings)
    return ScriptWriter(repro, environment, overrides, tuning, keeping, defaults)


class Trial:
    def __init__(
        self, resources: RunnerResources, repro: Repro, staging: Staging, request: Request
    ) -> None:
        self._resources = resources
        self._staging = staging
        self._request = request
        providers = [program.name for program in staging.at_symptom.programs[1:]]
        self._pool = resources.pool_for(repro, providers)
        self._runs = None if request.narrowing else request.runs or resources.settings.runs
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
        notes = [note for note in repro.notes if note.subject != "constraints"]
        self.repro = repro.replace(notes=(*notes, *dict.fromkeys(writer.notes)))
        self._scripts = scripts
        tracer = resources.tracer if request.with_accesses else None
        self._step_runner = StepRunner(
            repro, scripts, self._pool, resources.mount, resources.settings, tracer
        )
        self._judge = Judge(
            repro,
            remote=is_remote(providers) or bool(self._pool.emulators),
            version=staging.at_symptom.cli.program.version,
        )
        persistently(self._step_runner.prepare)
        self._copier = Copier(repro, self._judge, self._runner_of, resources.settings.step_seconds)
        self._not_copied = self._copies_refused(request.conditions, 0)
        if self._not_copied:
            self._request = request.replace(conditions=request.conditions.replace(copies=None))
        stages = (staging.at_symptom, *staging.stages)
        self._dealer = HoldDealer(lambda: Holds(resources.hold_kit, stages))
        self._suspects = Suspects()
        self._shortcut: Shortcut | None = None
        self._runners = cache(self._runners_under)
        may_tune = is_tuned(repro, resources.settings) and not request.conditions.untuned
        self._alternation = Alternation(is_tuned=may_tune)
        self.first = self._next_in_series(0)
        self._keeper = Keeper(self._pool, scripts, resources.settings, wanted=request.keep_runs)
        # The first run that hit, and the first that did not.
        self._first_seen: dict[bool, Observation] = {}
        self._keep(self.first, 0)

    def _written(self, writer: ScriptWriter, conditions: Conditions) -> list[Script]:
        stages = enumerate(self._staging.stages, 1)
        return [writer.script(number, stage, conditions) for number, stage in stages]

    def _scripts_of(self, repro: Repro, conditions: Conditions) -> list[Script]:
        """`repro` is this trial's, or its copies."""
        keeping = self._request.keep_runs
        writer = script_writer(self._resources, self._pool, repro, self._replayed, keeping)
        return self._written(writer, conditions)[: len(self._scripts)]

    def _runner_of(self, copies: Repro, conditions: Conditions, is_traced: bool) -> StepRunner:
        resources, scripts = self._resources, self._scripts_of(copies, conditions)
        tracer = resources.tracer if is_traced else None
        return StepRunner(copies, scripts, self._pool, resources.mount, resources.settings, tracer)

    def _copies_refused(self, conditions: Conditions, worker: int) -> Reason | None:
        return self._copier.refusal(conditions.copies, worker) if conditions.copies else None

    def _runners_under(self, conditions: Conditions) -> tuple[StepRunner, StepRunner]:
        """One that makes full runs, and one that has the schema replayed."""
        repro, runner = self.repro, self._step_runner
        if conditions.copies:
            repro, runner = self._copier.passed[conditions.copies]
        scripts = self._scripts_of(repro, conditions)
        replayed = with_replay(self.repro, self._replayed, scripts) if self._replayed else scripts
        return runner.with_scripts(scripts), runner.with_scripts(replayed)

    def _run(
        self,
        conditions: Conditions,
        worker: int,
        *,
        may_replay: bool,
        suspects: Suspects | None = None,
    ) -> Run:
        runners = self._runners(conditions)
        if conditions.hold:
            hold = self._dealer.hold(conditions.hold, suspects)
            runners = runners[0].with_hold(hold), runners[1].with_hold(hold)
        if self._shortcut and may_replay:
            observation, run_outcome = self._shortcut.run(worker, runners)
        else:
            observation, run_outcome = one_run(runners[0], self._judge, worker)
        if conditions.copies:
            observation, run_outcome = self._copier.judged(observation, conditions.copies)
        if self._request.traced:
            observation = observation.replace(trace=trace_of(self._pool, worker))
        return observation, without_our_delay(run_outcome, self.repro, conditions)

    def _next_in_series(self, worker: int) -> Run:
        """No run that gives a flaky bug's rate, or speaks for a fix, has the replay."""
        tuned, asked = self._alternation.takes_tuning(), self._request.conditions
        conditions = asked if tuned else asked.replace(untuned=True)
        run = self._run(conditions, worker, may_replay=tuned and self._alternation.is_steady)
        self._alternation.count(run[1], tuned=tuned)
        self._dealer.count(run)
        return run

    def _provoked(self, conditions: Conditions, worker: int) -> Run:
        """These runs only look for hits, so they may be as fast as they can."""
        if reason := self._copies_refused(conditions, worker):
            return refused(self.first, reason)
        try:
            may_replay = not conditions.untuned
            run = self._run(conditions, worker, may_replay=may_replay, suspects=self._suspects)
        except Failure as failure:
            # Copies, or more threads, may pass a limit that the original keeps well within.
            if conditions.copies:
                return refused(self.first, self._copier.give_up(conditions.copies, failure))
            if not conditions.hold:
                raise
            return refused(self.first, Reason(code="not-held", subject=str(failure)[:500]))
        if (holding := run[0].holding) and holding.lack:
            return refused(run, Reason(code="not-held", subject=holding.lack))
        return run

    def _shortcut_for(self, quota: Quota) -> Shortcut | None:
        observation, _ = self.first
        runs = RUNS_TO_BE_STEADY + _RUNS_FOR_A_SHORTCUT
        seconds = runs * sum(record.seconds for record in observation.steps) / self._workers
        if not (self._replayed and quota.has_room_for(runs, seconds)):
            return None
        return Shortcut(*self._runners(self._request.conditions), self._judge, self.first)

    def _provocations(self) -> dict[Conditions, float]:
        """Only a check can tell a provoked hit from any other difference."""
        is_wanted = self._resources.settings.provoke and not (
            self._request.conditions or self._not_copied
        )
        if not is_wanted or isinstance(self.repro.symptom, NoCheck):
            return {}
        providers = any(stage.providers for stage in self._staging.stages)
        return candidates(self.repro, providers=providers, emulators=bool(self._pool.emulators))

    def _keep(self, run: Run, worker: int) -> None:
        observation, run_outcome = run
        self._first_seen.setdefault(run_outcome.hit, observation)
        self._keeper.keep(run, worker)

    def complete(self, deadline: float, *, exploring: bool) -> Runs:
        """Make the rest of the series. Only a series that is `exploring` may be provoked."""
        request, repro, watcher = self._request, self.repro, self._resources.watcher
        most = max(thorough_runs(request), MIN_RUNS)
        quota = Quota(
            runs=self._runs or min(most, request.max_runs or most),
            usual=max(usual_runs(repro, request), MIN_RUNS),
            deadline=None if self._runs else deadline,
            enough_hits=request.enough_hits,
            must_tell_steady=request.must_tell_steady,
        )
        series = Series(repro, quota, watcher)
        series.count(*self.first)
        self._shortcut = self._shortcut_for(quota)
        provocations = self._provocations() if exploring else {}
        if request.narrowing:
            provocations = {request.conditions.replace(hold=True): 1}
        campaign = Campaign(provocations, self._suspects, request.enough_hits)
        provoker = Provoker(series, campaign, request.max_runs, watcher)
        if request.narrowing:
            provoker.narrow(self._provoked, self._keep, self._workers, deadline)
        else:
            provoker.complete(self._next_in_series, self._provoked, self._keep, self._workers)

        groups, conditions = series.tally.groups(), request.conditions
        if untuned := self._alternation.untuned_alone(groups):
            groups, conditions = untuned, conditions.replace(untuned=True)
        backend, seen = self._resources.backend, self._first_seen.values()
        is_asked = any(observation.exchanges for observation in seen)
        emulators = [one for one in self._pool.emulators if is_asked or not one.may_go_unused]
        best = best_attempt(provoker.attempts)
        circumstances = circumstances_of(repro, request, self._staging, emulators, backend.cores)
        caveats = (*circumstances.caveats, *filter(None, (self._not_copied, self._dealer.caveat)))
        circumstances = replace(circumstances, caveats=caveats)
        return Runs(
            groups=self._keeper.with_runs(groups),
            conditions=conditions,
            untuned=self._alternation.untuned_runs,
            attempts=tuple(provoker.attempts),
            provoked=self._keeper.with_runs(provoker.groups(best.conditions)) if best else (),
            observation=self._first_seen.get(True) or self._first_seen[False],
            circumstances=circumstances,
            setup=Setup(
                at_symptom=tuple(self._staging.at_symptom.programs),
                programs=tuple(self._staging.programs),
                emulators=tuple(emulator.program for emulator in emulators),
                sandbox=backend.name,
                platform=f"linux_{backend.arch}",
            ),
        )

    def close(self) -> None:
        self._dealer.close()
        self._copier.close()
        self._step_runner.close()

"""Disguises a repro with real runs: they give the providers' schemas, and judge each candidate."""

import json
import math
import re
import time
from collections.abc import Collection
from contextlib import suppress
from importlib.resources import files
from typing import NamedTuple

from tfrepro.capture.disguise.public import Public
from tfrepro.capture.disguise.search import Disguise, Seen, disguised
from tfrepro.errors import TfreproError
from tfrepro.hcl.statements import statements
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.lab.lab import Lab
from tfrepro.lab.schemas import schema_job
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom
from tfrepro.output.plans import changes
from tfrepro.progress import doing
from tfrepro.runner.stages import needed_providers, private_hosts
from tfrepro.searches.shrinking.fingerprint import marked_lines, troubles_in
from tfrepro.searches.shrinking.passes import OutOfTime

_HITS_FOR_A_RATE = 3
# A candidate gets as many runs as would give the original this many hits, or misses.
_PATIENCE = 4
_MAX_OUTPUTS = 8


class _Shape(NamedTuple):
    """What a run shows that no change of names can change."""

    troubles: int
    # Each change's action and number of lines. A stand-in that does not fit adds to these.
    plan: tuple[tuple[str, int], ...]

    @classmethod
    def of(cls, repro: Repro, observation: Observation) -> "_Shape":
        record = observation.step(symptom_step(repro))
        planned = (
            changes(record.output) if record and isinstance(repro.symptom, DiffSymptom) else []
        )
        plan = sorted((change.action, len(marked_lines(change))) for change in planned)
        return cls(len(troubles_in(observation, repro.symptom)), tuple(plan))


class _Runs:
    def __init__(self, lab: Lab, request: Request) -> None:
        self._lab = lab
        self._request = Request(conditions=request.conditions, binary=request.binary)
        self._builds = request.provider_binaries
        self._budget = request.budget or lab.settings.budget
        self._deadline = time.monotonic() + self._budget
        self._shapes: set[_Shape] = set()
        self._hits = self._runs = 1
        self._tried = 0

    def _measure(self, repro: Repro, **limits: float) -> tuple[Result, set[_Shape], str]:
        shapes: set[_Shape] = set()
        outputs: dict[tuple[bool, _Shape], str] = {}

        def hear(observation: Observation, hit: bool) -> None:
            shape = _Shape.of(repro, observation)
            shapes.update([shape] * hit)
            if hit or len(outputs) < _MAX_OUTPUTS:
                outputs[hit, shape] = "\n".join(record.output for record in observation.steps)

        builds = {n: path for n, path in self._builds.items() if n in needed_providers(repro)}
        with self._lab.watcher.overheard(hear):
            request = self._request.replace(provider_binaries=builds, **limits)
            return self._lab.measure(repro, request), shapes, "\n".join(outputs.values())

    def start_from(self, repro: Repro) -> Result:
        result, self._shapes, _ = (
            self._measure(repro, enough_hits=_HITS_FOR_A_RATE, budget=self._budget / 3)
            if repro.intermittent
            else self._measure(repro, runs=1)
        )
        self._hits, self._runs = max(result.hits, 1), max(result.runs, 1)
        return result

    def seen(self, repro: Repro) -> Seen:
        # The first candidate is nearly always the last, and is run however late it is.
        if self._tried and time.monotonic() > self._deadline:
            raise OutOfTime
        self._tried += 1
        misses = self._runs - self._hits
        runs = math.ceil(_PATIENCE * self._runs / self._hits) if repro.intermittent else 1
        with suppress(TfreproError), doing(f"trying stand-ins, try {self._tried}"):
            result, shapes, output = self._measure(repro, runs=runs, enough_hits=1)
            shows = bool(shapes & self._shapes if self._shapes else shapes)
            # What came and went, and now comes every time, has likely become the right answer.
            may_be_steady = not misses or isinstance(repro.symptom, CrashSymptom)
            if shows and not may_be_steady and result.hits == result.runs:
                more, *_ = self._measure(repro, runs=math.ceil(_PATIENCE * self._runs / misses))
                shows = more.hits < more.runs
            return Seen(shows, output)
        return Seen(False)


def _schema_names(lab: Lab, like: Result, source: str, request: Request) -> set[str]:
    every_text = "\n".join(text for _, text in like.repro.every_file())
    types = set(re.findall(r'"([a-z][a-z0-9]*(?:_[a-z0-9]+)+|[a-z]+(?=" +"))"', every_text))
    program = files(__package__).joinpath("names.jq").read_text()
    job = schema_job(like, source, program, " ".join(sorted(types, key=len)[:3000]))
    outputs: list[str] = []
    with lab.watcher.overheard(lambda run, _: outputs.append(run.steps[-1].output)):
        lab.measure(job, Request(runs=1, binary=request.binary))
    try:
        found = json.loads(outputs[-1])
    except (IndexError, ValueError):
        # The names that the bug needs are then found by halving, and asked for.
        return set()
    # A provider's own block may have a setting for each of hundreds of services.
    used = {s.name for s in statements(like.repro.every_file()) if s.top.name == "provider"}
    return {*found["names"], *used.intersection(found["settings"])}


def _public(lab: Lab, like: Result, request: Request) -> Public:
    private = {*request.provider_binaries, *private_hosts(like.repro)}
    staging = lab.runner.stage(like.repro, request)
    released = [one for one in staging.at_symptom.providers if one.program.name not in private]
    names = [_schema_names(lab, like, one.program.name, request) for one in released]
    return Public(
        providers=frozenset(one.program.name for one in released),
        names=frozenset().union(*names),
        programs=tuple(one.path for one in released),
    )


def disguise(
    lab: Lab, repro: Repro, request: Request, *, allowed: Collection[str] = ()
) -> Disguise:
    """Ctrl-C and the end of `request.budget` give what has been found by then."""
    runs = _Runs(lab, request)
    with doing("replacing private words"):
        try:
            public = _public(lab, runs.start_from(repro), request)
        except KeyboardInterrupt:
            return disguised(repro, Public(), _stopped, allowed)
        return disguised(repro, public, runs.seen, allowed)


def _stopped(_: Repro) -> Seen:
    raise OutOfTime

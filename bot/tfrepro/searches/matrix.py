"""Chosen CLI versions against chosen provider versions."""

import math
from collections.abc import Sequence
from itertools import product

from tfrepro.errors import BadInput
from tfrepro.judge.statistics import INTERMITTENT_RATE, STEADY_RATE
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import MAX_CELLS, Matrix, Probe
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.versions import Pins
from tfrepro.searches.probing import Prober, probe_of
from tfrepro.searches.reruns import can_run


def sides(clis: Sequence[Pins], providers: Sequence[Pins]) -> tuple[list[Pins], list[Pins]]:
    """The rows and the columns. Versions of several providers are crossed with each other."""
    rows = list({(pins.tool, pins.version): pins for pins in clis}.values()) or [Pins()]
    versions: dict[str, dict[str, None]] = {}
    for pins in providers:
        for name, version in pins.providers.items():
            versions.setdefault(name, {})[version] = None
    cells = len(rows) * math.prod(map(len, versions.values()))
    if cells > MAX_CELLS:
        raise BadInput(f"that is a matrix of {cells} cells, and the limit is {MAX_CELLS}")
    mixes = product(*versions.values())
    return rows, [Pins(providers=dict(zip(versions, mix, strict=True))) for mix in mixes]


def _rate(baseline: Result) -> float | None:
    """What a cell's clean runs are to rule out, where the baseline has measured a rate."""
    if not baseline.hits or not baseline.interval:
        return None
    return min(max(baseline.interval[0], INTERMITTENT_RATE), STEADY_RATE)


def matrix(
    lab: Lab, repro: Repro, request: Request, clis: Sequence[Pins], providers: Sequence[Pins]
) -> Matrix:
    """`request.runs` is for each cell, and `request.budget` for all of them."""
    rows, columns = sides(clis, providers)
    prober = Prober(lab, repro, request, full=True)
    baseline = prober.baseline
    if not can_run(baseline):
        return Matrix(clis=rows, providers=columns, seconds=prober.seconds, baseline=baseline)

    def cell(pins: Pins, cells_left: int) -> Probe:
        as_baseline = (
            pins.tool in (None, baseline.tool)
            and pins.version in (None, baseline.version)
            and pins.providers.items() <= baseline.providers.items()
        )
        if as_baseline and baseline.runs:
            return probe_of(baseline, pins)
        share = min(prober.seconds_left / cells_left, lab.settings.budget)
        if share <= 0:
            return prober.not_run(pins)
        asked = Request(pins=pins, runs=request.runs, budget=share, rate=_rate(baseline))
        return probe_of(prober.run(asked), pins)

    left = iter(range(len(rows) * len(columns), 0, -1))
    cells = [
        [cell(row.replace(providers=column.providers), next(left)) for column in columns]
        for row in rows
    ]
    return Matrix(
        clis=rows, providers=columns, cells=cells, seconds=prober.seconds, baseline=baseline
    )

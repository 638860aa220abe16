"""Which release brought a bug in, and which took it out."""

import math
from itertools import pairwise

from tfrepro.model.findings import Bisection, Edge, Probe
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import TOOLS, Pins, order
from tfrepro.reproduce.lab import Lab
from tfrepro.searches import axes
from tfrepro.searches.confidence import clean_runs_needed
from tfrepro.searches.probing import Prober, as_a_fix, probe_of, sample_of
from tfrepro.searches.search import END_DOUBT, End, Order, Search


class _Walk:
    """The search along one axis."""

    def __init__(self, lab: Lab, prober: Prober, axis: str) -> None:
        self._prober = prober
        self._axis = axis
        self._out_of_time = False
        baseline = prober.baseline
        self._own = {baseline.tool: baseline.version, **baseline.providers}.get(axis)
        listed = lab.toolchain.releases(axis, baseline.tool)
        self._releases = sorted({*listed, *filter(None, [self._own])}, key=order)
        self._probes: dict[int, Probe] = {}

    def bisection(self) -> Bisection:
        start = self._start()
        if start is None:
            return self._found()
        samples = {position: sample_of(probe) for position, probe in self._probes.items()}
        search = Search(len(self._releases), start, samples)
        while (wanted := search.next_order()) and (probe := self._carry_out(wanted)):
            search.record(wanted.position, sample_of(probe))

        older, newer = search.end(-1), search.end(1)
        claimed = [end for end in (older, newer) if end.settled and end.good is not None]
        before, after = self._edge(older), self._edge(newer)
        return self._found().replace(
            first_bad=before.bad if before.settled and before.good else None,
            first_fixed=after.good if after.settled else None,
            confidence=math.floor(1000 * (1 - sum(end.doubt for end in claimed))) / 1000
            if claimed
            else None,
            older=before,
            newer=after,
            assumed=len(set(range(older.bad, newer.bad)) - self._probes.keys()),
        )

    def _start(self) -> int | None:
        """A release that shows the symptom. On the other tool, one has to be looked for."""
        baseline = self._prober.baseline
        seen = probe_of(baseline, Pins())
        if self._own:
            self._probes[start := self._releases.index(self._own)] = seen
            return start
        needed = clean_runs_needed(sample_of(seen), END_DOUBT)
        reported = baseline.tool, baseline.version or ""
        for position in map(
            self._releases.index, axes.footholds(self._releases, self._axis, *reported)
        ):
            probe = self._carry_out(Order(position, needed))
            while probe and not probe.hits and 0 < probe.misses < needed:
                probe = self._carry_out(Order(position, needed - probe.misses))
            if probe and probe.hits:
                return position
        return None

    def _carry_out(self, wanted: Order) -> Probe | None:
        if self._prober.seconds_left <= 0:
            self._out_of_time = True
            return None
        pins = axes.pins_for(self._axis, self._releases[wanted.position])
        request = Request(pins=pins, enough_hits=wanted.hits)
        probe = self._prober.more(request, self._probes.get(wanted.position), wanted.runs)
        if any(seen.hits for at, seen in self._probes.items() if at < wanted.position):
            probe = as_a_fix(probe, self._prober.baseline.repro)
        self._probes[wanted.position] = probe
        return probe

    def _found(self) -> Bisection:
        return Bisection(
            axis=self._axis,
            probes={self._releases[at]: self._probes[at] for at in sorted(self._probes)},
            out_of_time=self._out_of_time,
            baseline=self._prober.baseline,
        )

    def _edge(self, end: End) -> Edge:
        def between(state: str | None) -> list[str]:
            probes = ((at, self._probes.get(at)) for at in sorted(end.between))
            return [self._releases[at] for at, probe in probes if (probe and probe.state) == state]

        stretch = [] if end.good is None else sorted((end.bad, *end.between, end.good))
        neighbours = pairwise(self._releases[position] for position in stretch)
        unlisted = [release for pair in neighbours for release in axes.unlisted_between(*pair)]
        lacking = between("unavailable") + unlisted
        return Edge(
            bad=self._releases[end.bad],
            good=None if end.good is None else self._releases[end.good],
            settled=end.settled,
            untestable=between("untestable"),
            unavailable=sorted(lacking, key=lambda release: order(release.removesuffix(".x"))),
            untried=between(None),
        )


def _weight(found: Bisection) -> int:
    """How well an axis explains the bug: 2 settles it, and 0 says nothing.

    Old releases of any program fail on newer configuration, so an older release that ends in
    another error settles nothing, unless the report points at that program.
    """
    if found.first_fixed:
        return 2
    if not (found.axis and found.first_bad and found.older and found.older.good):
        return 0
    clean = found.probes[found.older.good].state == "clean"
    return 2 if clean or axes.is_suspect(found.axis, found.baseline) else 1


def _deciding_axis(lab: Lab, prober: Prober) -> Bisection:
    candidates = axes.axes_in_turn(prober.baseline)
    searches: list[Bisection] = []
    for axis in candidates:
        searches.append(found := _Walk(lab, prober, axis).bisection())
        if _weight(found) == 2 or found.out_of_time:
            break
    best = max(searches, key=_weight)
    finished = [s.axis for s in searches if s is not best and not s.out_of_time]
    return best.replace(
        searched=finished,
        unsearched=[axis for axis in candidates if axis not in (best.axis, *finished)],
        out_of_time=searches[-1].out_of_time,
    )


def bisect(lab: Lab, repro: Repro, request: Request, axis: str | None) -> Bisection:
    """`request` is for the baseline, but its budget is for the whole bisection."""
    prober = Prober(lab, repro, request)
    baseline = prober.baseline
    if axis is not None and (baseline.runs or axis in TOOLS):
        axis = axes.named_axis(axis, baseline)
    else:
        axis = None
    if not baseline.hits:
        found = Bisection(axis=axis, baseline=baseline)
    else:
        found = _Walk(lab, prober, axis).bisection() if axis else _deciding_axis(lab, prober)
    return found.replace(seconds=prober.seconds)

"""Which release brought a bug in, and which took it out."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from tfrepro.fetch.checkout.git import Repository
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import MODULE, Bisection, Change, Edge, Probe
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import TOOLS, order
from tfrepro.searches import axes
from tfrepro.searches.confidence import clean_runs_needed
from tfrepro.searches.lines import Line, ModuleLine, ProgramLine
from tfrepro.searches.probing import Prober, as_a_fix, sample_of
from tfrepro.searches.search import END_DOUBT, End, Order, Search


class Walk:
    """The search along one axis."""

    def __init__(
        self,
        prober: Prober,
        axis: str,
        line: Line,
        known: Mapping[str, Probe],
        *,
        for_a_fix: bool = False,
    ) -> None:
        """`known` has a release that shows the symptom, unless one is yet to be looked for.

        A search `for_a_fix` tries only later releases, and steps round those with another error.
        """
        self._for_a_fix = for_a_fix
        self._prober = prober
        self._axis = axis
        self._line = line
        self._out_of_time = False
        self._releases = list(line.releases)
        self._probes = {self._releases.index(release): probe for release, probe in known.items()}
        # Between a bad release and a clean one, another error is neither of the two.
        self._needs_clean = any(probe.state == "clean" for probe in known.values())

    def bisection(self) -> Bisection:
        start = self._start()
        if start is None:
            return self._found()
        samples = {position: sample_of(probe) for position, probe in self._probes.items()}
        search = Search(len(self._releases), start, samples, (1,) if self._for_a_fix else (-1, 1))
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
        if self._probes:
            return next(position for position, probe in self._probes.items() if probe.hits)
        baseline = self._prober.baseline
        needed = clean_runs_needed(sample_of(self._prober.measured), END_DOUBT)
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
        request = self._line.request(self._releases[wanted.position])
        request = request.replace(enough_hits=wanted.hits)
        probe = self._prober.more(request, self._probes.get(wanted.position), wanted.runs)
        if any(seen.hits for at, seen in self._probes.items() if at < wanted.position):
            probe = as_a_fix(probe, self._prober.baseline.repro)
        may_hide_it = self._needs_clean or (self._for_a_fix and not probe.crash_gone)
        if may_hide_it and probe.state == "other-error":
            probe = probe.replace(state="untestable", misses=0)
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
        unlisted = [one for pair in neighbours for one in self._line.unlisted_between(*pair)]
        lacking = between("unavailable") + unlisted
        if unlisted:
            lacking.sort(key=lambda release: order(release.removesuffix(".x")))
        return Edge(
            bad=self._releases[end.bad],
            good=None if end.good is None else self._releases[end.good],
            settled=end.settled,
            untestable=between("untestable"),
            unavailable=lacking,
            untried=between(None),
        )


def _with_commits(
    prober: Prober, found: Bisection, repository: Repository, tags: ModuleLine
) -> Bisection:
    """Go on between the two tags at each end."""
    for key, edge in (("first_bad_commit", found.older), ("first_fixed_commit", found.newer)):
        if not (edge and edge.good and edge.settled):
            continue
        is_fix = edge is found.newer
        ends = (edge.bad, edge.good) if is_fix else (edge.good, edge.bad)
        older, newer = (tags.revisions[end] for end in ends)
        if not (line := ModuleLine.of_commits(repository, older, newer)):
            continue
        inner = Walk(prober, MODULE, line, {end: found.probes[end] for end in ends}).bisection()
        end = inner.newer if is_fix else inner.older
        found = found.replace(out_of_time=found.out_of_time or inner.out_of_time)
        if end and end.good and end.settled:
            commit = line.revisions[end.good if is_fix else end.bad].commit
            change = Change(
                commit=commit,
                subject=repository.subject(commit),
                untested=end.untested,
            )
            sure = max((found.confidence or 0) + (inner.confidence or 0) - 1, 0)
            found = found.replace(**{key: change}, confidence=round(sure, 3))
    return found


def line_along(lab: Lab, prober: Prober, axis: str) -> tuple[Line, dict[str, Probe]]:
    """The releases on an axis, and the baseline's runs under the one that they were made on."""
    baseline, checkout = prober.baseline, lab.modules.checkout if axis == MODULE else None
    if checkout and baseline.module:
        tags = ModuleLine.of_tags(checkout.repository, baseline.module)
        return tags, {baseline.module.ref: prober.measured}
    own = {baseline.tool: baseline.version, **baseline.providers}.get(axis)
    known = {own: prober.measured} if own else {}
    releases = sorted({*lab.toolchain.releases(axis, baseline.tool), *known}, key=order)
    return ProgramLine(axis, releases), known


def _along(lab: Lab, prober: Prober, axis: str) -> Bisection:
    line, known = line_along(lab, prober, axis)
    found = Walk(prober, axis, line, known).bisection()
    if isinstance(line, ModuleLine) and (checkout := lab.modules.checkout):
        return _with_commits(prober, found, checkout.repository, line)
    return found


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
        searches.append(found := _along(lab, prober, axis))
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
    prober = Prober(lab, repro, request, narrow=True)
    baseline = prober.baseline
    if axis is not None and (baseline.runs or axis in TOOLS or axis == MODULE):
        axis = axes.named_axis(axis, baseline)
    else:
        axis = None
    if not baseline.hits:
        found = Bisection(axis=axis, baseline=baseline)
    else:
        search = partial(_along, axis=axis) if axis else _deciding_axis
        found = prober.searched(partial(search, lab, prober))
    return found.replace(conditions=prober.conditions, seconds=prober.seconds)

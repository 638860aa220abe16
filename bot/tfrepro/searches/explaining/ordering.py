"""The order of operations that best tells the runs that hit from those that did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from tfrepro.judge.statistics import chance_of_so_few
from tfrepro.model.findings import Moment, Ordering
from tfrepro.searches.explaining.trace import ENDS, STARTS, Event, Operation

# For all the orders that are tried, together.
_DOUBT = 0.05
# What only hits or only misses log follows from the outcome, and does not explain it.
_COMMON_SHARE = 0.8
_MAX_ENDPOINTS = 200
_MAX_CUTS_IN = 20_000

Run = Sequence[Event]
# A name that is the same in every run, and the events of one run that bear it out.
_Order = tuple[object, tuple[Event, ...]]


def _common(runs: Sequence[Run]) -> set[Event]:
    counts = Counter(kind for run in runs for kind in {event.kind for event in run})
    return {kind for kind, count in counts.items() if count >= _COMMON_SHARE * len(runs)}


def _precedences(run: Run) -> Iterator[_Order]:
    """One operation starts or ends before another does."""
    endpoints = [event for event in run if event.what in (STARTS, ENDS)][-_MAX_ENDPOINTS:]
    for pair in combinations(endpoints, 2):
        if pair[0].operation != pair[1].operation:
            yield pair, pair


def _cuts_in(run: Run) -> Iterator[_Order]:
    """One operation does something between two steps of another, whichever instances they are."""
    kinds = [event.kind for event in run]
    last: dict[Operation, int] = {}
    room = _MAX_CUTS_IN
    for at, event in enumerate(run):
        before = last.get(event.operation, at)
        last[event.operation] = at
        for between in range(before + 1, at)[:room]:
            room -= 1
            yield ("within", kinds[before], kinds[between]), (run[before], run[between], event)


def _orders(run: Run) -> dict[object, tuple[Event, ...]]:
    return dict((*_precedences(run), *_cuts_in(run)))


def _timeline(run: Run, witnesses: tuple[Event, ...]) -> list[Event]:
    operations = {event.operation for event in witnesses}
    return [
        event
        for event in run
        if event in witnesses or (event.operation in operations and event.what in (STARTS, ENDS))
    ]


def _moments(events: Run) -> list[Moment]:
    return [Moment(address=e.operation.address[:200], what=e.what[:120]) for e in events]


def _plainness(events: tuple[Event, ...]) -> tuple[int, ...]:
    """Of orders that go together in every run, that of starts and of resources says most."""
    starts = sum(event.what == STARTS for event in events)
    providers = sum("provider" in event.operation.address for event in events)
    return -len(events), starts, -providers


def separating_order(hits: Sequence[Run], misses: Sequence[Run]) -> Ordering | None:
    """None if luck could have made the best of so many orders look as good."""
    common = _common(hits) & _common(misses)
    runs = [[event for event in run if event.kind in common] for run in (*hits, *misses)]
    # For each order, the runs that have it, and its events in the first hit that does.
    found_in: defaultdict[object, set[int]] = defaultdict(set)
    witnesses: dict[object, tuple[Event, ...]] = {}
    for number, run in enumerate(runs):
        for name, events in _orders(run).items():
            found_in[name].add(number)
            witnesses.setdefault(name, events)
    alike: defaultdict[frozenset[int], list[object]] = defaultdict(list)
    for name, numbers in found_in.items():
        alike[frozenset(numbers)].append(name)

    def counts(numbers: frozenset[int]) -> tuple[int, int]:
        in_hits = sum(number < len(hits) for number in numbers)
        return in_hits, len(numbers) - in_hits

    def luck(numbers: frozenset[int]) -> float:
        in_hits, in_misses = counts(numbers)
        return chance_of_so_few(in_misses, len(misses), in_hits, len(hits))

    best = min(alike, key=luck, default=None)
    if best is None or luck(best) * len(alike) > _DOUBT:
        return None
    events = max((witnesses[name] for name in alike[best]), key=_plainness)
    without = (runs[number] for number in range(len(hits), len(runs)) if number not in best)
    in_hits, in_misses = counts(best)
    hit = _timeline(runs[min(best)], events)
    return Ordering(
        hits=len(hits),
        in_hits=in_hits,
        misses=len(misses),
        in_misses=in_misses,
        hit=_moments(hit),
        miss=_moments(max((_timeline(run, events) for run in without), key=len)),
        deciding=[hit.index(event) + 1 for event in events],
    )

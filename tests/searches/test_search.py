import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.bisect_simulation import adaptive, simulate, verifications
from tfrepro.searches.confidence import (
    MAX_RUNS_A_BUILD,
    Sample,
    clean_runs_needed,
    slip_chance,
)
from tfrepro.searches.search import Search


def searched(releases, orders=10_000, clean_at_first=None):
    """`B` is the start, `x` shows it, `.` does not, and `?` cannot be tested."""
    start = releases.index("B")
    seen = {start: Sample(10, 0)}
    search = Search(len(releases), start, seen)
    while orders and (order := search.next_order()):
        orders -= 1
        at, before = order.position, seen.get(order.position, Sample())
        lucky = at == clean_at_first and at not in seen
        if releases[at] == "?":
            seen[at] = Sample()
        elif releases[at] == "." or lucky:
            seen[at] = Sample(0, before.misses + order.runs)
        else:
            seen[at] = Sample(before.hits + 1, before.misses)
        search.record(at, seen[at])
    return search.end(-1), search.end(1), seen


def test_a_thousand_bisections_are_right_at_least_as_often_as_stated():
    score = simulate(adaptive)
    assert score.right >= 0.95
    assert 0.96 <= score.stated <= score.right
    assert score.runs < 250
    assert score.releases < 17


@given(st.tuples(*[st.integers(0, 30)] * 4))
def test_both_ends_of_a_steady_bug_are_exact(lengths):
    good, before, after, fixed = lengths
    older, newer, _ = searched("." * good + "x" * before + "B" + "x" * after + "." * fixed)
    last = good + before + after
    assert (older.bad, older.good) == (good, good - 1 if good else None)
    assert (newer.bad, newer.good) == (last, last + 1 if fixed else None)
    assert older.settled and newer.settled


@given(st.text("x.?", max_size=25), st.text("x.?", max_size=25))
def test_any_history_ends_at_a_release_that_was_seen_to_show_it(before, after):
    releases = f"{before}B{after}"
    *ends, seen = searched(releases)
    for end in ends:
        assert end.settled
        assert releases[end.bad] in "xB"
        assert end.good is None or releases[end.good] == "."
        assert all(releases[at] == "?" for at in end.between if at in seen)


def test_other_stretches_with_the_same_symptom_are_left_alone():
    older, newer, _ = searched("xxxxxxxxxxxx..xBx.xxxxxxxxxxxx")
    assert (older.bad, older.good, newer.bad, newer.good) == (14, 13, 16, 17)


def test_releases_that_cannot_be_tested_are_stepped_round():
    older, newer, _ = searched("...??x?B?x???..")
    assert (older.bad, older.between, older.good) == (5, (4, 3), 2)
    assert (newer.bad, newer.between, newer.good) == (9, (10, 11, 12), 13)


def test_a_long_dead_stretch_costs_few_downloads_and_gives_no_good_release():
    older, _, seen = searched("?" * 200 + "xB")
    assert (older.bad, older.good, older.settled) == (200, None, True)
    assert len(seen) <= 12


def test_a_bad_release_that_passes_on_the_way_is_caught_at_the_end():
    _, newer, _ = searched("Bxxxxxx..", clean_at_first=2)
    assert (newer.bad, newer.good) == (6, 7)


def test_an_end_is_not_settled_on_the_few_runs_of_the_way():
    older, newer, _ = searched(".B.", orders=2)
    assert (older.good, newer.good) == (0, 2)
    assert not older.settled and not newer.settled


def test_a_rate_from_one_hit_is_measured_further_first():
    assert Search(3, 1, {1: Sample(1, 28)}).next_order() == (1, MAX_RUNS_A_BUILD - 29, 4)


def test_a_bug_too_rare_to_rule_out_is_never_settled():
    search = Search(2, 0, {0: Sample(5, 2995)})
    order = search.next_order()
    search.record(1, Sample(0, MAX_RUNS_A_BUILD))
    assert order.position == 1
    assert search.next_order() is None
    assert not search.end(1).settled


def test_the_chance_of_a_slip_is_what_sampling_gives():
    rng = random.Random(1)
    rates = [rng.betavariate(10, 24 * rng.choice((1, 2, 4)) - 9) for _ in range(20_000)]
    sampled = sum((1 - rate) ** 12 for rate in rates) / len(rates)
    assert slip_chance(Sample(10, 14), 12) == pytest.approx(sampled, rel=0.05)


def test_fewer_hits_at_the_same_rate_ask_for_more_runs():
    assert clean_runs_needed(Sample(2, 18), 0.02) > clean_runs_needed(Sample(20, 180), 0.02)


@pytest.mark.parametrize("most_help", [1, 10])
def test_choosing_conditions_does_not_inflate_the_confidence_in_a_fix(most_help):
    true, stated = verifications(most_help, fresh=True, count=200)
    assert true <= stated
    assert true < verifications(most_help, fresh=False, count=200)[0]

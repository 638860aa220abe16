import random
from statistics import mean

import pytest

from tfrepro.searches.confidence import Sample
from tfrepro.searches.shrinking.rates import Standard


def is_kept(standard, rate, rng):
    seen = Sample()
    while all(lacking := standard.lacking(seen)):
        hit = rng.random() < rate
        seen = Sample(seen.hits + hit, seen.misses + (not hit))
    return not lacking.hits


@pytest.mark.parametrize("original", [Sample(10, 190), Sample(10, 23), Sample(10, 2)])
def test_a_cut_that_keeps_the_rate_is_kept_and_one_that_ruins_it_is_not(original):
    rng, standard, rate = random.Random(1), Standard(original), original.hits / original.runs
    assert mean(is_kept(standard, rate, rng) for _ in range(500)) > 0.95
    assert mean(is_kept(standard, min(rate, 0.25) / 6, rng) for _ in range(500)) < 0.03


def test_one_run_decides_for_a_steady_bug_and_the_last_runs_must_bear_it_out():
    steady, rng = Standard(Sample(10, 0)), random.Random(1)
    assert (is_kept(steady, 1, rng), is_kept(steady, 0, rng)) == (True, False)
    assert (steady.is_met(Sample(28, 1)), steady.is_met(Sample(5, 24))) == (True, False)


def test_a_race_may_get_rarer_but_not_much_rarer():
    standard = Standard(Sample(11, 11))
    assert mean(is_kept(standard, 0.2, random.Random(seed)) for seed in range(500)) > 0.95
    assert (standard.is_met(Sample(9, 91)), standard.is_met(Sample(3, 97))) == (True, False)

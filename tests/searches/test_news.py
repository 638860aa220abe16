import pytest

from tests.support.made_results import made_result
from tfrepro.model.history import MAX_CHECKS, History
from tfrepro.model.result import Reason
from tfrepro.searches.news import (
    clean_runs_needed,
    news_between,
    standing,
    with_baseline,
    with_newest,
)

HIT, CLEAN, FEW = made_result(29, 29), made_result(0, 29), made_result(0, 3)
FLAKY = made_result(7, 29)
UNRELIABLE = made_result(0, 299, verdict="inconclusive", misses=0)
UNAVAILABLE = made_result(0, 0, None, verdict="unsupported")
REJECTED = made_result(0, 29, verdict="inconclusive", reasons=[Reason(code="other-error")])


def on_new_releases(*results):
    return [
        result.replace(version=result.version and f"1.{minor}.0")
        for minor, result in enumerate(results, 10)
    ]


def followed(baseline, reruns):
    history, told = with_baseline(History(), baseline), []
    for result in reruns:
        before, history = history, with_newest(history, result)
        told.append(news_between(before, history))
    return told, history


@pytest.mark.parametrize(
    ("baseline", "reruns", "expected"),
    [
        (HIT, [HIT, HIT, CLEAN, CLEAN, HIT], [None, None, "gone", None, "back"]),
        (HIT, [CLEAN, CLEAN], [None, None]),
        (FLAKY, [FLAKY, FEW, FLAKY, FEW, CLEAN], [None, None, None, None, "gone"]),
        (FLAKY, [FEW, FLAKY], [None, None]),
        (HIT, [HIT, UNRELIABLE, UNAVAILABLE, HIT], [None] * 4),
        (HIT, [CLEAN, UNAVAILABLE, HIT], [None, None, "back"]),
        (CLEAN, [FEW, HIT], [None, "back"]),
        # Once it has been rare, neither the reported version nor a streak of hits sets the rate.
        (HIT, [made_result(1, 29), CLEAN], [None, None]),
        (HIT, [made_result(1, 3), made_result(3, 3), FEW], [None, None, None]),
    ],
)
def test_news(baseline, reruns, expected):
    assert followed(baseline, on_new_releases(*reruns))[0] == expected


SEEN = made_result(29, 29, "1.15.0", providers={"a/b": "2.0.0"})


@pytest.mark.parametrize(
    ("rerun", "expected"),
    [
        (CLEAN.replace(version="1.15.0", providers={"a/b": "2.0.1"}), "gone"),
        (CLEAN.replace(version="1.15.0", providers={"a/b": "2.0.0"}), "same-release"),
        (CLEAN.replace(version="1.14.9", providers={"a/b": "2.0.0"}), "older-release"),
        (CLEAN.replace(version="1.16.0", providers={"a/b": "1.9.0"}), "older-release"),
        (REJECTED.replace(version="1.16.0"), "other-error"),
        (CLEAN.replace(version="1.16.0", tool="opentofu"), None),
    ],
)
def test_only_clean_runs_on_a_later_release_are_gone(rerun, expected):
    told, history = followed(HIT, [SEEN, rerun])
    assert standing(history) == expected
    assert told[1] == ("gone" if expected == "gone" else None)


def test_a_hit_on_an_older_release_is_not_back():
    hit, clean = on_new_releases(HIT, CLEAN)
    assert followed(HIT, [hit, clean, hit, clean])[0] == [None, "gone", None, None]


def test_a_bug_of_a_prerelease_is_not_gone_from_the_release_before_it():
    reported, stable = HIT.replace(version="1.16.0-rc1"), CLEAN.replace(version="1.15.5")
    assert standing(followed(reported, [stable])[1]) is None
    assert followed(reported, [stable, HIT.replace(version="1.16.0")])[0] == [None, "back"]


def test_clean_runs_on_one_release_add_up():
    flaky, ten = on_new_releases(FLAKY, made_result(0, 10))
    assert followed(FLAKY, [flaky, ten, ten, ten, ten])[0] == [None, None, None, "gone", None]


@pytest.mark.parametrize(
    ("hits", "runs", "needed"),
    [(29, 29, 3), (3, 3, 9), (1, 1, 119), (7, 29, 28), (3, 100, 480), (0, 29, 29)],
)
def test_a_rate_is_taken_cautiously(hits, runs, needed):
    assert clean_runs_needed(with_baseline(History(), made_result(hits, runs))) == needed


def test_a_long_history_is_cut_and_forgets_nothing_that_matters():
    *reruns, last = on_new_releases(FLAKY, *[FEW] * (MAX_CHECKS + 5), CLEAN)
    told, history = followed(HIT, [*reruns, last])
    assert len(history.checks) == MAX_CHECKS
    assert told == [None] * len(reruns) + ["gone"]

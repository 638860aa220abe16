import pytest

from tests.support.made_results import made_result
from tfrepro.experiment.news import clean_runs_needed, news_between, with_baseline, with_newest
from tfrepro.model.history import MAX_CHECKS, History

HIT, CLEAN, FEW = made_result(29, 29), made_result(0, 29), made_result(0, 3)
FLAKY = made_result(7, 29)
UNRELIABLE = made_result(0, 299, verdict="inconclusive", misses=0)
UNAVAILABLE = made_result(0, 0, verdict="unsupported")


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
        # Once it has become rare, the rate of the reported version no longer counts.
        (HIT, [made_result(1, 29), CLEAN], [None, None]),
    ],
)
def test_news(baseline, reruns, expected):
    history, told = with_baseline(History(), baseline), []
    for result in reruns:
        before, history = history, with_newest(history, result)
        told.append(news_between(before, history))
    assert told == expected


@pytest.mark.parametrize(
    ("hits", "runs", "needed"),
    [(29, 29, 3), (3, 3, 3), (1, 1, 5), (7, 29, 28), (3, 100, 480), (0, 29, 29)],
)
def test_a_rate_is_taken_cautiously(hits, runs, needed):
    assert clean_runs_needed(with_baseline(History(), made_result(hits, runs))) == needed


def test_a_long_history_is_cut_and_forgets_nothing_that_matters():
    history = with_newest(History(), FLAKY)
    for _ in range(MAX_CHECKS + 5):
        history = with_newest(history, FEW)
    assert len(history.checks) == MAX_CHECKS
    assert news_between(history, with_newest(history, CLEAN)) == "gone"

"""Our speed tuning can hide a race, so no result rests on tuned runs alone."""

import pytest

from tests.support.building import repro_of
from tests.support.made_results import made_result
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.searches import news
from tfrepro.searches.verify import verify

TUNED = "[[ $TF_DISABLE_PLUGIN_TLS ]]"


def bug_if(condition):
    script = Shell(script=f"{{ {condition}; }} && echo bug; echo done")
    return repro_of("", script, symptom=OutputSymptom(present=("bug",)))


@pytest.mark.parametrize("method", ["investigate", "measure"])
def test_a_few_runs_do_not_deny_a_bug_that_tuning_hides(lab, method):
    result = getattr(lab, method)(bug_if(f"! {TUNED}"), Request(runs=4))
    assert (result.verdict, result.hits, result.untuned) == ("flaky", 2, 2)


@pytest.mark.parametrize(
    ("condition", "verdict", "hits"),
    [(f"! {TUNED}", "reproduced", 8), (TUNED, "not-reproduced", 0)],
)
def test_where_tuning_alone_decides_only_untuned_runs_count(lab, condition, verdict, hits):
    result = lab.investigate(bug_if(condition), Request(runs=16))
    assert (result.verdict, result.hits, result.runs) == (verdict, hits, 8)
    assert str(result.conditions) == "untuned"


def test_a_bug_that_hits_both_ways_goes_on_tuned(lab):
    result = lab.investigate(bug_if("true"), Request(runs=20))
    assert result.hits == 20 and 3 <= result.untuned <= 5


def test_a_build_whose_bug_only_untuned_runs_show_is_no_fix(lab):
    repro = bug_if(f"terraform version | grep -q v1.9.8 || ! {TUNED}")
    found = verify(lab, repro, Request(binary=lab.toolchain.cli("terraform", "1.10.2").path))
    assert found.outcome == "not-fixed"


def test_tuned_runs_alone_never_add_up_to_a_flaky_bug_being_gone():
    history = news.with_baseline(History(), made_result(50, 100))
    tuned = news.with_newest(history, made_result(0, 200, "1.10.2", untuned=0))
    assert news.standing(tuned) == "too-few-runs"
    assert news.standing(news.with_newest(history, made_result(0, 200, "1.10.2"))) == "gone"


def test_a_rate_that_tuned_runs_alone_measured_asks_for_twice_the_clean_runs():
    mixed = news.with_baseline(History(), made_result(10, 100))
    tuned = news.with_baseline(History(), made_result(10, 100, untuned=0))
    assert (news.clean_runs_needed(mixed), news.clean_runs_needed(tuned)) == (60, 121)


@pytest.mark.parametrize(("condition", "runs"), [("true", range(29, 30)), (TUNED, range(3, 9))])
def test_enough_hits_can_be_made_to_wait_for_a_miss(lab, condition, runs):
    assert (
        lab.measure(bug_if(condition), Request(enough_hits=2, must_tell_steady=True)).runs in runs
    )

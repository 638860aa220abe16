import pytest

from tests.support.made_results import REPRO, made_result
from tfrepro.model.history import History
from tfrepro.model.result import Outcome, Program, Reason
from tfrepro.model.symptoms import NoCheck
from tfrepro.model.versions import Pins
from tfrepro.searches.news import with_newest
from tfrepro.searches.probing import probe_of


def failing(code, text, **fields):
    outcome = Outcome(hit=False, count=3, label=text, step=2, exit_status=1, sample=text)
    return made_result(0, 3, reasons=[Reason(code=code)], outcomes=[outcome], **fields)


@pytest.mark.parametrize(
    ("code", "text", "misses", "state", "counted"),
    [
        ("other-error", "Error: Invalid value", 3, "other-error", 3),
        ("setup-failed", "Error: Unsupported block", 0, "untestable", 0),
        ("similar-error", "Error: Cycle, reworded", 2, "untestable", 0),
        ("other-error", "Error: Incompatible API\nversion with plugin", 3, "untestable", 0),
    ],
)
def test_only_a_reliable_miss_counts_against_the_symptom(code, text, misses, state, counted):
    probe = probe_of(failing(code, text, misses=misses), Pins())
    assert (probe.state, probe.misses, probe.quote) == (state, counted, text)


def test_the_hits_of_a_stand_in_are_not_those_of_the_release():
    program = Program(name="terraform", version="1.9.8", origin="x", stands_in_for="1.9.7")
    result = made_result(3, 3, programs=[program])
    probe = probe_of(result, Pins(version="1.9.7"))
    assert (probe.state, probe.version, probe.hits) == ("unavailable", "1.9.7", 0)
    assert probe_of(result, Pins(providers={"hashicorp/null": "3.2.3"})).state == "shows"


def test_one_run_cannot_disagree_with_itself():
    result = made_result(0, 1, repro=REPRO.replace(symptom=NoCheck()))
    assert probe_of(result, Pins()).misses == 0


@pytest.mark.parametrize("code", ["our-doing", "weak-check", "partly-seen", "control-hit"])
def test_clean_runs_beside_a_near_hit_speak_for_no_fix(code):
    result = failing(code, "x", misses=2)
    assert probe_of(result, Pins()).state == "untestable"
    assert with_newest(History(), result).newest.misses == 0


def test_an_outcome_that_is_not_the_expected_one_is_not_clean():
    result = failing("neither-outcome", "n = 5")
    assert probe_of(result, Pins()).state == "other-error"
    assert with_newest(History(), result).newest.obstacle == "other-error"

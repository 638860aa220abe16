import pytest

from tests.support.building import repro_of
from tfrepro.judge.facts import Circumstances, Facts, Runs
from tfrepro.judge.result import result_of, unrun
from tfrepro.judge.run_outcome import Judge
from tfrepro.judge.statistics import interval, ruled_out, runs_to_rule_out
from tfrepro.judge.tally import Tally
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Note
from tfrepro.model.result import Reason
from tfrepro.model.symptoms import ErrorSymptom, NoCheck

BOOM, CLEAN, OTHER = "Error: Boom", "No changes.", "Error: Other"
OFFLINE = "Error: dial tcp: no such host"
UNDECLARED = "Error: Reference to undeclared module"
ELIDED = Note(kind="repair", rule="elision", text="dropped ...", doubt=True)
REPRO = repro_of("", "plan", symptom=ErrorSymptom(summary="Boom"))


def judged(printed, repro=REPRO, caveat=None, **facts):
    tally = Tally()
    for output in printed:
        failed = output.startswith("Error")
        step = StepRecord(
            number=1, exit_status=int(failed), output=output, seconds=0, failed=failed
        )
        tally.add(Judge(repro).assess(Observation(steps=[step])))
    caveats = (Reason(code=caveat),) if caveat else ()
    circumstances = Circumstances(enough_runs=3, caveats=caveats)
    runs = Runs(groups=tally.groups(), circumstances=circumstances)
    return result_of(Facts(repro=repro, runs=runs, **facts))


@pytest.mark.parametrize(
    ("printed", "verdict", "hits", "runs", "misses"),
    [
        ([BOOM] * 3, "reproduced", 3, 3, 0),
        ([BOOM, CLEAN, CLEAN], "flaky", 1, 3, 2),
        ([BOOM, OTHER, BOOM], "flaky", 2, 3, 1),
        ([BOOM, OFFLINE, BOOM], "reproduced", 2, 2, 0),
        ([CLEAN] * 3, "not-reproduced", 0, 3, 3),
        ([CLEAN] * 2, "inconclusive", 0, 2, 2),
        ([CLEAN] * 3 + [OFFLINE], "inconclusive", 0, 4, 3),
        ([OTHER] * 3, "different-failure", 0, 3, 3),
        ([OFFLINE], "unsupported", 0, 1, 0),
        ([UNDECLARED], "needs-info", 0, 1, 0),
    ],
)
def test_verdicts(printed, verdict, hits, runs, misses):
    result = judged(printed)
    assert (result.verdict, result.hits, result.runs, result.misses) == (
        verdict,
        hits,
        runs,
        misses,
    )


@pytest.mark.parametrize("caveat", ["stand-in", "unstated-version", "emulated"])
def test_a_caveat_weakens_a_clean_result_and_not_a_hit(caveat):
    assert judged([CLEAN] * 3, caveat=caveat).verdict == "inconclusive"
    assert judged([BOOM] * 3, caveat=caveat).verdict == "reproduced"


@pytest.mark.parametrize("output", [CLEAN, OTHER])
def test_an_elision_leaves_it_undecided(output):
    assert judged([output] * 3, REPRO.noted(ELIDED)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("printed", "hits"),
    [
        ([OTHER] * 3 + [CLEAN], 1),
        ([f"{OTHER}\n\nthe lid is stuck"] * 4 + [f"{OTHER}\n\nthe box is full"] * 2, 2),
        ([f"{OTHER}\n\nno user {name}" for name in ("ab", "cd", "ef", "gh")], 0),
        ([f"{OTHER}\n\nid {number}" for number in (1, 1, 2, 2)], 0),
        ([f"{BOOM}\n{OTHER}", f"{OTHER}\n{BOOM}"] * 2, 0),
        (["# a_b.c will be created"] * 2 + ["# a_b.c must be replaced"], 1),
    ],
)
def test_with_no_symptom_the_rarer_outcome_is_the_hit(printed, hits):
    result = judged(printed, REPRO.replace(symptom=NoCheck()))
    assert (result.verdict, result.hits) == ("flaky" if hits else "inconclusive", hits)


def test_disagreement_is_not_a_described_symptom_unless_that_comes_and_goes():
    described = REPRO.replace(symptom=NoCheck(quote="The order is wrong."))
    assert judged([OTHER, CLEAN, CLEAN], described).verdict == "inconclusive"
    assert judged([OTHER, CLEAN, CLEAN], described.replace(intermittent=True)).verdict == "flaky"


def test_needs_info_comes_before_unsupported():
    assert unrun(REPRO.replace(missing=["a"], unavailable=["b"])).verdict == "needs-info"


def test_statistics_agree_with_the_tables():
    assert (runs_to_rule_out(0.1), runs_to_rule_out(0.01)) == (29, 299)
    assert ruled_out(29) < 0.1 < ruled_out(28)
    assert interval(5, 20) == pytest.approx((0.0866, 0.4910), abs=1e-4)
    assert interval(0, 10) == pytest.approx((0, 0.3085), abs=1e-4)
    assert interval(500, 1000) == pytest.approx((0.4685, 0.5315), abs=1e-4)


def test_another_error_on_a_version_that_nobody_named_is_inconclusive():
    assert judged([OTHER] * 3, caveat="unstated-version").verdict == "inconclusive"


def test_with_no_hit_what_a_stub_stood_for_is_asked_for():
    result = judged([CLEAN] * 3, REPRO.noted(ELIDED.replace(asks="the module")))
    assert (result.verdict, result.reasons[0].subject) == ("needs-info", "the module")


BLAME = 'toy_box.a["{}"]: attribute "{}": the given value has the wrong type for this place. {}'


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (BLAME.format("x", "engine", "Bool required"), "flaky"),
        (BLAME.format("y", "cluster", "Bool needed"), "reproduced"),
    ],
)
def test_a_similar_error_is_the_same_failure_only_about_the_same_names(other, verdict):
    detail = BLAME.format("x", "cluster", "Bool required")
    symptom = ErrorSymptom(summary="Invalid value for input variable", detail=detail)
    repro = repro_of("cluster = 1\nengine = 2", "plan", symptom=symptom)
    printed = [f"Error: {symptom.summary}\n\n{text}" for text in (detail, other, detail)]
    assert judged(printed[1:2], repro).reasons[0].code == "similar-error"
    assert detail in judged(printed[1:2], repro).outcomes[0].failed_check
    assert judged(printed, repro).verdict == verdict


def test_a_long_snippet_is_cut_and_the_detail_is_not():
    source = "".join(f"  {number}:   a = 1\n" for number in range(1, 40))
    result = judged([f"{BOOM}\n\n  on main.tf line 1:\n{source}\nThe lid is stuck."])
    *_, cut, last, _, detail = result.outcomes[0].sample.splitlines()
    assert (cut.strip(), last, detail) == ("…", "  39:   a = 1", "The lid is stuck.")


def control_with(hits):
    return judged([BOOM] * hits + [CLEAN] * (3 - hits)).as_comparison("control")


@pytest.mark.parametrize(
    ("repro", "control_hits", "verdict", "hits", "codes"),
    [
        (REPRO, 0, "reproduced", 3, []),
        (REPRO, 3, "reproduced", 3, ["control-hit"]),
        (REPRO.noted(ELIDED), 0, "reproduced", 3, []),
        (REPRO.noted(ELIDED), 1, "inconclusive", 0, ["control-hit"]),
    ],
)
def test_a_hit_on_the_good_version_rejects_only_a_guess(repro, control_hits, verdict, hits, codes):
    result = judged([BOOM] * 3, repro, control=control_with(control_hits))
    assert (result.verdict, result.hits) == (verdict, hits)
    assert [reason.code for reason in result.reasons] == codes


def test_hits_that_rest_on_a_part_of_ours_are_neither_hits_nor_misses():
    cause = ELIDED.replace(text="our value", asks="the value", causes_symptom=True)
    result = judged([BOOM, CLEAN, BOOM], causes=(cause,))
    assert (result.verdict, result.hits, result.misses) == ("inconclusive", 0, 0)
    assert [reason.subject for reason in result.reasons] == ["our value", "the value"]
    assert judged([BOOM] * 3, result.repro).reasons == result.reasons


def test_a_models_question_replaces_ours_and_keeps_the_other_reasons():
    result = judged([CLEAN] * 2, question="the state")
    assert result.verdict == "needs-info"
    assert [(r.code, r.subject) for r in result.reasons] == [
        ("missing", "the state"),
        ("too-few-runs", "3"),
    ]


@pytest.mark.parametrize(
    ("printed", "row"),
    [([BOOM, CLEAN], "some-hit"), ([CLEAN], "objections"), ([CLEAN] * 3, "all-clean")],
)
def test_a_result_names_the_row_that_decided_it(printed, row):
    assert judged(printed).decided_by == row

"""Runs that end well, and yet say nothing against the symptom."""

import pytest

from tests.support.building import repro_of
from tfrepro.judge.checks import described
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom

PANIC = "panic: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n"


def kind(repro, output):
    record = StepRecord(number=1, exit_status=0, output=output, seconds=0)
    return Judge(repro).assess(Observation(steps=[record])).kind


@pytest.mark.parametrize(
    ("output", "may_fail", "expected", "wanted"),
    [
        ("Error: Failed to read variables file\n\ndone", False, [], "neither-outcome"),
        (f"{PANIC}done", False, [], "neither-outcome"),
        ("Error: Meant to be\n\ndone", True, [], "clean"),
        ("Error: Meant to be\n\ndone", False, [OutputSymptom(present=["done"])], "clean"),
        ("done", False, [], "clean"),
    ],
)
def test_a_script_that_went_on_past_an_error_is_no_clean_run(output, may_fail, expected, wanted):
    repro = repro_of("", "apply", symptom=ErrorSymptom(summary="Invalid index")).replace(
        steps=[Shell(script="terraform apply; echo done", may_fail=may_fail)], expected=expected
    )
    assert kind(repro, output) == wanted


@pytest.mark.parametrize(("names", "wanted"), [("ab", "clean"), ("ac", "unanswered")])
def test_outputs_that_do_not_exist_are_not_found_to_differ(names, wanted):
    repro = repro_of("", "apply", symptom=OutputSymptom(identical=list(names)))
    assert kind(repro, "Outputs:\n\na = 1\nb = 2\n") == wanted


def test_a_miss_names_the_text_without_the_wildcards_round_it():
    assert described(OutputSymptom(present=["*Invalid index*"])) == "“Invalid index”"


def test_a_long_message_is_cut_inside_its_quotation_marks():
    long = ErrorSymptom(summary="Bad", detail="x" * 500)
    assert described(long) == f"the error “Bad: {'x' * 174}…”"

"""A run is aligned only with what the report shows as wrong, at a step that it can mean."""

import pytest

from tests.support.evidence import judged
from tests.support.extraction import fenced, read, report
from tfrepro.lab.alignment import aligned
from tfrepro.lab.parsed_report import parse_report, parse_saved_report
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.request import Request
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.symptoms import NoCheck
from tfrepro.readers.rules.threads import read_thread

PAIRS = "1. `terraform console`\n2. `max(1, 2)` => `2`\n3. `min(1, 2)` => `1`"
PLAN = "1. `terraform init`\n2. `terraform plan`"
PREFIX = '      + prefix = "web"\n      + length = 2'
DISPUTED = {"expected": "`prefix` is left out.", "actual": fenced(PREFIX, ""), "steps": PLAN}
WARNING = "Warning: Deprecated\n\nThis is old."


def step_found(printed, **sections):
    """The step that becomes the symptom's, where each step printed its text of `printed`."""
    text = report(**sections)
    records = [
        StepRecord(number=n, exit_status=int(failed), failed=failed, output=output, seconds=0)
        for n, output in enumerate(printed, 1)
        for failed in ["Error" in output]
    ]
    exhibits = parse_report(read_thread(text)).claims.exhibits
    unchecked = read(text).replace(symptom=NoCheck())
    found = (aligned(one, unchecked, Observation(steps=records)) for one in exhibits)
    return next((repro.symptom.step for repro in found if repro), None)


@pytest.mark.parametrize(
    ("expected", "actual", "step"),
    [
        ("Both give 1.", "One comes out as 2.", 2),
        ("Both give 2.", "One comes out as 1.", 3),
        ("It gives 2 at once.", "It takes a minute to give 2.", None),
        ("It is fast.", "It takes a minute to give 2.", None),
        ("It gives 7.", "It gives 1 and 2.", None),
    ],
)
def test_a_result_counts_if_it_is_complained_of_and_another_is_wanted(expected, actual, step):
    assert step_found(["", "2\n", "1\n"], expected=expected, actual=actual, steps=PAIRS) == step


def test_a_result_that_another_expression_gives_is_no_hit():
    said = {"expected": "Both give 1.", "actual": "One comes out as 2.", "steps": PAIRS}
    assert step_found(["", "1\n", "2\n"], **said) is None


@pytest.mark.parametrize(
    ("changes", "printed", "step"),
    [
        ({}, PREFIX, 2),
        ({}, PREFIX.replace("2", "3"), None),
        ({"expected": 'The `prefix` is "web", and the apply ends.'}, PREFIX, None),
        ({"expected": "The apply ends."}, PREFIX, None),
        ({"title": "After refactoring, it stays"}, PREFIX, None),
        ({"expected": "No word.", "actual": f"It has `web`:\n{fenced(PREFIX, '')}"}, PREFIX, 2),
        ({"actual": "For comparison:\n" + fenced(PREFIX, "")}, PREFIX, None),
        ({"actual": "No pet is made.", "context": fenced(PREFIX, "")}, PREFIX, None),
    ],
)
def test_a_paste_counts_if_expected_disputes_it_and_all_of_it_is_printed(changes, printed, step):
    assert step_found(["", printed], **DISPUTED | changes) == step


def test_what_an_earlier_plan_prints_is_not_the_paste():
    steps = "1. `terraform init`\n2. `terraform plan`\n3. `terraform plan -refresh=false`"
    assert step_found(["", PREFIX, ""], **DISPUTED | {"steps": steps}) is None


@pytest.mark.parametrize(("title", "step"), [("It warns", 2), ("init warns", None)])
def test_a_warning_moves_only_to_a_command_that_the_complaint_allows(title, step):
    steps = "1. `terraform init`\n2. `terraform plan`\n3. `terraform init`"
    sections = {"title": title, "actual": fenced(WARNING, ""), "steps": steps}
    assert step_found(["", WARNING, ""], **sections) == step


def test_the_lab_finds_the_pair_that_is_wrong_and_keeps_a_maintainers_check(lab):
    text = report(config="n/a", expected="Both give 1.", actual="One comes out as 2.", steps=PAIRS)
    request = Request(runs=1, parsed_report=parse_report(read_thread(text)))
    result = lab.investigate(read(text), request)
    assert (result.verdict, result.repro.symptom.present) == ("reproduced", ("2",))
    assert not lab.investigate(read(text), request.replace(expect="seven")).hits


def test_a_paste_that_is_called_fine_is_no_hit(lab):
    config = 'resource "terraform_data" "db" {\n  input = "web"\n}'
    paste = fenced('      + input  = "web"', "")
    said = {"config": config, "expected": "`input` is left out.", "steps": PLAN}
    assert judged(lab, report(actual=paste, **said)).hits
    assert not judged(lab, report(actual=f"{paste}\nThat is fine, but it is slow.", **said)).hits


OUT_OF_RANGE = 'output "pick" {\n  value = [1][3]\n}'
FAILED = "Error: Invalid index\n\nThe given key does not identify an element in this collection."


@pytest.mark.parametrize(
    ("title", "expected", "actual", "step"),
    [
        ("A bug", "It works.", "It fails, since the key does not identify an element", 2),
        ("An element of a collection cannot be picked", "It works.", "It fails.", 2),
        ("An element of a collection cannot be picked", "It works.", "It often fails.", None),
        ("Pets are lost", "It works.", "It fails.", None),
        ("An element of a collection is wrong", "It is 1.", "It is 2.", None),
        ("An element of a collection is picked", "It fails.", "It does not fail.", None),
    ],
)
def test_a_failure_with_no_paste_counts_if_the_error_meets_its_words(title, expected, actual, step):
    said = {"config": OUT_OF_RANGE, "expected": expected, "actual": actual, "steps": PLAN}
    assert step_found(["", FAILED], title=title, **said) == step


@pytest.mark.parametrize(
    ("changes", "printed", "step"),
    [
        ({}, "Success!", 2),
        ({}, FAILED, None),
        ({"actual": "It is accepted when two run at once."}, "Success!", None),
        ({"steps": "1. Get our modules\n2. `terraform validate`"}, "Success!", None),
        ({"title": "It goes on when the state is locked"}, "Success!", None),
        ({"title": "It goes on when `length` is even"}, "Success!", 2),
        ({"expected": "An error."}, "Success!", 2),
        ({"expected": "An error.", "steps": PLAN}, "Success!", None),
        ({"steps": "n/a"}, "Success!", None),
        ({"context": "Our generator makes the length negative."}, "Success!", None),
        ({"context": "_No response_"}, "Success!", 2),
        ({"context": "Related to https://example.org/7"}, "Success!", 2),
    ],
)
def test_a_success_counts_if_an_error_is_due_and_every_step_was_read(changes, printed, step):
    steps = "1. `terraform init`\n2. `terraform validate`"
    said = {"expected": "An error for `length`.", "actual": "It is accepted.", "steps": steps}
    assert step_found(["", printed], **said | changes) == step


def test_an_error_that_is_expected_too_is_no_hit_where_words_tell_the_difference(lab):
    error = fenced("Error: Invalid index", "")
    said = {"expected": f"{error}For both outputs.", "actual": f"{error}For just one."}
    assert not judged(lab, report(config=OUT_OF_RANGE, steps=PLAN, **said)).hits


@pytest.mark.parametrize(
    ("value", "expected", "actual"),
    [("[1][3]", "It works.", "It fails."), ("[1][0]", "An error for `pick`.", "It is accepted.")],
)
def test_a_hit_that_the_run_gave_its_check_holds_once_it_is_saved(lab, value, expected, actual):
    said = {"config": OUT_OF_RANGE.replace("[1][3]", value), "expected": expected, "steps": PLAN}
    text = report("An element of a collection", actual=actual, **said)
    repro = judged(lab, text).repro
    saved = parse_saved_report(SavedReport(thread=read_thread(text)), repro)
    assert lab.investigate(repro, Request(runs=1, parsed_report=saved)).hits


@pytest.mark.parametrize(("function", "step"), [("jsondecode", 2), ("yamldecode", None)])
def test_a_told_failure_is_the_error_of_the_function_that_the_title_calls(function, step):
    printed = 'Error: Error in function call\n\nCall to function "jsondecode" failed: bad comma.'
    assert step_found(["", printed], title=f"{function}() fails on my list", steps=PLAN) == step

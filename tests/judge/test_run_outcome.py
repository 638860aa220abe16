import pytest

from tests.support.building import repro_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Edit
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
)

CONFIG = 'resource "toy_box" "main" {\n  lid = var.lid\n  size = 2\n}'
INCONSISTENT = (
    "Error: Provider produced inconsistent result after apply\n\nWhen applying changes to {}, "
    'provider "provider[\\"registry.terraform.io/acme/toy\\"]" produced an\nunexpected new value: '
    "{}.\n\nThis is a bug in the provider, which should be reported in its own tracker."
)
NIL = "runtime error: invalid memory address or nil pointer dereference"


def record(output, status=1, number=1, **fields):
    return StepRecord(
        number=number, exit_status=status, output=output, seconds=0, failed=status != 0, **fields
    )


def kind(symptom, output, status=1, **fields):
    repro = repro_of(CONFIG, "apply", symptom=symptom, **fields)
    return Judge(repro).assess(Observation(steps=[record(output, status)])).kind


@pytest.mark.parametrize(("status", "seen"), [(1, "hit"), (0, "early-symptom")])
def test_the_error_of_a_step_that_is_meant_to_fail_is_no_hit_for_a_later_one(status, seen):
    error, symptom = "Error: No lid", ErrorSymptom(summary="No lid", step=2)
    repro = repro_of(CONFIG, Command(args=("apply",), may_fail=True), "plan", symptom=symptom)
    records = [record(error), record(error if status else "Plan: 1 to add", status, 2)]
    assert Judge(repro).assess(Observation(steps=records)).kind == seen


def pasted(text):
    summary, _, detail = text.removeprefix("Error: ").partition("\n\n")
    return ErrorSymptom(summary=summary, detail=detail)


@pytest.mark.parametrize(
    ("reported", "observed"),
    [
        ("Error: Cycle: var.lid, toy_box.main", "Error: Cycle: toy_box.main, var.lid"),
        (
            INCONSISTENT.format('module.x["a"].toy_box.prod[3]', '.lid: was cty.StringVal("red")'),
            INCONSISTENT.format("toy_box.main", '.lid: was cty.StringVal("blue")'),
        ),
        (
            "Error: making Box (my-box): StatusCode: 400, RequestID: abcdef, Locked",
            "Error: making Box (other): StatusCode: 400, RequestID: zyxwvu, Locked",
        ),
        (
            "Error: Bad value\n\ndefined at C:\\work\\vars.tf:96,1-27: object is required.",
            "│ Error: Bad value\n│\n│ defined at main.tf:4,1-27: object is\n│ required.",
        ),
        ("Error: No role <redacted> in XXXXXX", "Error: No role admin in 123456789012"),
    ],
)
def test_the_same_error_in_another_setup_is_a_hit(reported, observed):
    assert kind(pasted(reported), observed) == "hit"


@pytest.mark.parametrize(
    ("reported", "observed"),
    [
        (
            INCONSISTENT.format("toy_box.main", ".lid: was null"),
            INCONSISTENT.format("toy_box.main", ".size: was null"),
        ),
        (
            INCONSISTENT.format("aws_s3_bucket.main", ".lid: was null"),
            INCONSISTENT.format("toy_box.main", ".lid: was null"),
        ),
        (
            'Error: Missing\n\nThe argument "region" is required',
            'Error: Missing\n\nThe argument "bucket" is required',
        ),
        ("Error: Bad\n\na number is required", "Error: Bad\n\na bool is required"),
        ("Error: Deprecated thing", "Warning: Deprecated thing\n\nError: Other"),
    ],
)
def test_another_error_under_the_same_title_is_no_hit(reported, observed):
    assert kind(pasted(reported), observed) in ("similar-error", "other-error")


def test_a_fragment_in_quoted_source_is_no_hit():
    output = "Error: Other\n\n  on main.tf line 1:\n   1: # the lid is stuck\n\nSomething else."
    assert kind(ErrorSymptom(detail="the lid is stuck"), output) == "other-error"


def test_the_expected_error_is_no_hit():
    symptom = ErrorSymptom(summary="Invalid value", expected="Invalid value: lid is too small")
    assert kind(symptom, "Error: Invalid value\n\nlid is too small") == "other-error"
    assert kind(symptom, "Error: Invalid value\n\nno reason") == "hit"


def test_lack_of_network_is_never_a_hit():
    text = "Error: reading Box: dial tcp: lookup toy.example: no such host"
    assert kind(pasted(text), text) == "needs-network"


def test_an_error_about_what_a_repair_made_up_is_never_a_hit():
    note = Note(kind="repair", rule="r", text="t", invented=["made-up"])
    symptom = pasted('Error: "theirs" is not a colour')
    assert kind(symptom, 'Error: "made-up" is not a colour', notes=[note]) == "repair-error"


@pytest.mark.parametrize(("frame", "expected"), [("Open", "hit"), ("Shut", "similar-error")])
def test_a_common_panic_needs_its_frames(frame, expected):
    output = f"panic: {NIL}\n\ngoroutine 1 [running]:\ngithub.com/acme/toy.{frame}(0x0)\n"
    assert kind(CrashSymptom(message=NIL, frames=["toy.Open"]), output) == expected


@pytest.mark.parametrize(("output", "status"), [("", 0), ("Error: Plugin did not respond", 1)])
def test_an_outcome_that_was_lost_is_no_pass(output, status):
    assert kind(CrashSymptom(), output, status) == "lost-output"


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("# toy_box.main must be replaced", "hit"),
        ("# toy_box.main will be updated in-place", "clean"),
        ("# toy_lid.main must be replaced", "similar-error"),
        ("# toy_box.main has changed", "clean"),
    ],
)
def test_an_unwanted_replacement(plan, expected):
    assert kind(DiffSymptom(address="toy_box.main", action="replace"), plan, 0) == expected


@pytest.mark.parametrize(
    ("fields", "output", "status", "expected"),
    [
        ({"present": ["size = 1"]}, "size   =  1", 0, "hit"),
        ({"present": ["size = 1"]}, "size = 10\nsize = 1.5", 0, "clean"),
        ({"present": ["\\u00*"]}, '"a\\u003cb"', 0, "hit"),
        ({"absent": ["draining"]}, "done", 0, "hit"),
        ({"absent": ["draining"]}, "Error: Other", 1, "other-error"),
        ({"exit_status": 0}, "Error: Other", 1, "other-error"),
        ({"identical": ["a"]}, "Outputs:\n\na = [\n  7,\n  7\n]", 0, "hit"),
        ({"identical": ["a"]}, "Outputs:\n\na = [\n  7,\n  8\n]", 0, "clean"),
        ({"identical": ["a"]}, "Outputs:\n\na = [\n  [\n    7,\n    7,\n  ],\n]", 0, "hit"),
        ({"identical": ["a"]}, "Outputs:\n\na = [\n  [\n    7,\n    8,\n  ],\n]", 0, "clean"),
    ],
)
def test_wrong_output(fields, output, status, expected):
    assert kind(OutputSymptom(**fields), output, status) == expected


def test_an_error_counts_one_command_early_but_not_before_an_edit():
    failing = Observation(steps=[record("Error: Boom")])
    same = repro_of(CONFIG, "init", "plan", symptom=ErrorSymptom(summary="Boom", step=2))
    edited = repro_of(CONFIG, "init", Edit(), "plan", symptom=ErrorSymptom(summary="Boom", step=3))
    assert Judge(same).assess(failing).kind == "hit"
    assert Judge(edited).assess(failing).kind == "early-symptom"


def test_waiting_on_a_server_of_ours_is_no_hang():
    stalled = Observation(steps=[record("Still creating...", None, limit="time")])
    repro = repro_of(CONFIG, "apply", symptom=HangSymptom())
    assert Judge(repro).assess(stalled).kind == "hit"
    assert Judge(repro, remote=True).assess(stalled).kind == "time-limit"


def test_the_name_of_a_file_need_not_match():
    reported = ErrorSymptom(detail=r"variable defined at mods\a\s3_vars.tf:96,1-27: no object.")
    assert kind(reported, "Error: Bad\n\nvariable defined at b/main.tf:4,1-27: no object.") == "hit"


def test_success_is_no_hit_where_the_trigger_may_have_been_left_out():
    elided = Note(kind="repair", rule="elision", text="dropped ...", doubt=True)
    assert kind(OutputSymptom(exit_status=0), "Done", 0) == "hit"
    assert kind(OutputSymptom(exit_status=0), "Done", 0, notes=[elided]) == "repair-error"


@pytest.mark.parametrize(
    ("output", "seen"),
    [("9", "hit"), ('"9"', "hit"), ("9 of the month", "clean"), ("a 9", "clean")],
)
def test_a_wrong_value_is_not_found_inside_the_right_one(output, seen):
    assert kind(OutputSymptom(present=("9",), whole_lines=True), output, 0) == seen


@pytest.mark.parametrize(("output", "seen"), [("b\na", "clean"), ("a\nc\nb", "hit")])
def test_lines_in_their_order(output, seen):
    assert kind(OutputSymptom(present=("a", "b"), in_order=True), output, 0) == seen


def test_a_configuration_that_does_not_parse_may_be_our_misreading():
    repro = repro_of(CONFIG, "init", "apply", symptom=ErrorSymptom(summary="Boom", step=2))
    run = Observation(steps=[record("Error: Argument or block definition required")])
    assert Judge(repro).assess(run).kind == "unread"


def test_a_foreign_name_does_not_stand_for_one_of_several_resources():
    symptom = DiffSymptom(address="toy_box.theirs")
    run = Observation(steps=[record("  # toy_box.main will be updated in-place", 0)])
    for config, seen in (
        (CONFIG, "hit"),
        (f'{CONFIG}\nresource "toy_box" "b" {{}}', "similar-error"),
    ):
        assert Judge(repro_of(config, "plan", symptom=symptom)).assess(run).kind == seen


def test_a_log_line_about_a_closing_transport_does_not_void_the_run():
    log = '2026-01-01T00:00:00.000Z [WARN] plugin.stdio: err="transport is closing"'
    assert kind(ErrorSymptom(summary="Boom"), f"Error: Boom\n{log}") == "hit"


def test_a_validation_message_is_no_lack_of_a_login():
    printed = "Error: Invalid value for variable\n\nAzure CLI mode is not allowed."
    assert kind(pasted(printed), printed) == "hit"

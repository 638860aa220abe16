import pytest

from tests.support.extraction import PET, check_of, doubts, fenced, read, report, steps_of

APPLY = "terraform apply"
EDIT = "1. terraform apply\n2. Change length to 3\n3. terraform plan"
SUM = 'output "sum" {\n  value = 1 + 1\n}'
PLAN = fenced(
    '  # random_pet.host will be updated in-place\n  ~ resource "random_pet" '
    '"host" {\n      ~ length = 1 -> 2\n    }',
    "",
)


def out(text: str) -> str:
    return fenced(text, "")


@pytest.mark.parametrize(
    ("sections", "check"),
    [
        (
            {"actual": out("╷\n│ Error: Bad pet\n│ \n│ It is\n│ too long.\n╵")},
            {"summary": "Bad pet", "detail": "It is too long."},
        ),
        (
            {"actual": "Error: Bad pet\n\nIt is too long.\n\nAny idea why?"},
            {"summary": "Bad pet", "detail": "It is too long."},
        ),
        ({"actual": "Error: Bad pet\n\nI think this is new."}, {"summary": "Bad pet"}),
        ({"actual": fenced("Error: Bad pet", "terraform")}, {"summary": "Bad pet"}),
        ({"actual": out("Error: Request cancelled\n\nError: Bad pet")}, {"summary": "Bad pet"}),
        (
            {"actual": out("1 error(s) occurred:\n\n* random_pet.host: too long")},
            {"detail": "random_pet.host: too long"},
        ),
        ({"actual": "It stops with `Error: Bad pet` for me."}, {"detail": "Bad pet"}),
        (
            {"actual": 'You get "Provider produced inconsistent final plan".'},
            {"detail": "Provider produced inconsistent final plan"},
        ),
        (
            {"actual": "It fails with\nThe pet is not valid here."},
            {"detail": "The pet is not valid here."},
        ),
        (
            {"actual": "It fails", "title": "Invalid count argument when importing"},
            {"detail": "Invalid count argument"},
        ),
        (
            {
                "expected": out("Error: Bad pet\n\nToo long."),
                "actual": out("Error: Bad pet\n\nToo short."),
            },
            {"summary": "Bad pet", "detail": "Too short.", "expected": "Bad pet Too long."},
        ),
    ],
)
def test_errors(sections: dict[str, str], check: dict[str, str]) -> None:
    assert check_of(read(report(steps=APPLY, **sections))) == {"kind": "error", "step": 2, **check}


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"debug": out("panic: no pet\n\ngoroutine 1 [running]:")}, "no pet"),
        ({"title": "panic: no pet when applying"}, "no pet"),
        ({"actual": "It crashes with `value is null` at once."}, "value is null"),
        ({"actual": "Terraform crashed."}, ""),
    ],
)
def test_crashes(sections: dict[str, str], message: str) -> None:
    symptom = read(report(steps=APPLY, **sections)).symptom
    assert (symptom.kind, symptom.message) == ("crash", message)


@pytest.mark.parametrize("actual", ["It hangs.", "The apply never finishes.", "It waits forever."])
def test_hangs(actual: str) -> None:
    assert read(report(actual=actual, steps=APPLY)).symptom.kind == "hang"


@pytest.mark.parametrize("steps", [APPLY, "terraform plan", "apply, then plan"])
def test_a_diff_counts_only_after_an_apply(steps: str) -> None:
    repro = read(report(actual=f"Every plan shows a change:\n{PLAN}", steps=steps))
    assert steps_of(repro) == "init; apply; plan"
    assert check_of(repro) == {
        "kind": "diff",
        "step": 3,
        "address": "random_pet.host",
        "action": "update",
        "attributes": ["length"],
    }


@pytest.mark.parametrize(
    "between", ["terraform destroy", "terraform taint random_pet.host", "Change length to 3"]
)
def test_a_change_that_is_due_is_no_diff(between: str) -> None:
    steps = f"1. {APPLY}\n2. {between}\n3. {APPLY}"
    repro = read(report(actual="It is replaced on every run", steps=steps))
    assert steps_of(repro).endswith("; apply; plan")
    assert repro.symptom.step == len(repro.steps)


def test_a_diff_that_is_not_said_to_come_back_casts_doubt() -> None:
    assert doubts(read(report(expected="No changes", actual=PLAN, steps=APPLY))) == {"pasted-diff"}


def test_the_plan_after_an_edit() -> None:
    repro = read(report(steps=EDIT, expected="An update in place", actual="It is recreated"))
    assert check_of(repro) == {"step": 4, "kind": "diff", "action": "replace"}


@pytest.mark.parametrize(
    ("sections", "check"),
    [
        (
            {"expected": out("sum = 2"), "actual": out("Outputs:\n\nsum = 11")},
            {"present": ["sum = 11"], "whole_lines": True},
        ),
        (
            {"expected": "The output is `2`", "actual": "I get `11` instead"},
            {"present": ["sum = 11"], "whole_lines": True},
        ),
        ({"expected": "Exit code 0", "actual": "It exits with 2"}, {"exit_status": 2}),
        ({"expected": out("Error: Bad sum"), "actual": out("Plan: 1 to add")}, {"exit_status": 0}),
        (
            {"expected": out("one sum"), "actual": out("two sums")},
            {"present": ["two sums"], "absent": ["one sum"]},
        ),
    ],
)
def test_runs_that_succeed_wrongly(sections: dict[str, str], check: dict[str, object]) -> None:
    repro = read(report(config=SUM, steps=APPLY, **sections))
    assert check_of(repro) == {"kind": "output", "step": 2, **check}


def test_a_pasted_look_at_the_outcome_becomes_a_step() -> None:
    listing = "$ ls -l a.txt\n{} 1 me me 1 Mar  3 10:00 a.txt"
    expected, actual = out(listing.format("-rw-------")), out(listing.format("-rw-r--r--"))
    repro = read(report(expected=expected, actual=actual, steps=APPLY))
    assert (steps_of(repro), repro.symptom.present) == ("init; apply; ls -l a.txt", ("-rw-r--r--",))


@pytest.mark.parametrize(
    "sections",
    [
        {"actual": "The order of things is odd."},
        {"actual": "It does not crash, but it feels slow."},
        {"actual": "It errors out."},
        {"actual": "The secret is printed"},
        {"actual": "`random_pet.host` is not replaced"},
        {"expected": "It should be rejected", "actual": "It is accepted"},
        {"title": "Cannot make a sticky folder"},
        {"expected": out("Error: Bad pet"), "actual": "Something else"},
        {
            "expected": "It is quicker",
            "actual": out("Apply complete! Resources: 1 added, 0 changed, 0 destroyed."),
        },
        {
            "config": PET + 'output "a" {\n  value = random_pet.host.id\n}',
            "actual": "It is always the same: `web-cat`",
        },
    ],
)
def test_no_check_is_better_than_one_that_a_healthy_run_passes(sections: dict[str, str]) -> None:
    repro = read(report(steps=APPLY, **sections))
    assert (repro.symptom.kind, steps_of(repro)) == ("none", "init; apply")
    assert repro.symptom.quote


@pytest.mark.parametrize(
    ("actual", "intermittent"),
    [
        ("It fails about 1 in 5 times", True),
        ("Sometimes it fails", True),
        ("It does not fail on every run", True),
        ("The result varies from run to run", True),
        ("It fails every time", False),
        ("The random provider fails", False),
    ],
)
def test_coming_and_going(actual: str, intermittent: bool) -> None:
    assert read(report(actual=actual, steps=APPLY)).intermittent is intermittent


@pytest.mark.parametrize(
    ("actual", "kind"), [("It lags behind.", "diff"), ("It is displayed badly.", "none")]
)
def test_a_plan_that_is_pasted_from_straight_after_an_apply(actual, kind):
    repro = read(report(actual=f"{actual}\n{PLAN}", steps="terraform apply\nterraform plan"))
    assert repro.symptom.kind == kind


def test_a_stated_rate_means_that_it_comes_and_goes():
    assert read(report(actual="It fails in about one plan in ten.")).intermittent


def test_a_value_is_no_symptom_without_the_edit_that_the_reporter_made():
    actual = f"After I refactor everything, it still says:\n{out('sum = 11')}"
    assert read(report(config=SUM, actual=actual, steps=APPLY)).symptom.kind == "none"


def test_an_output_that_an_edit_removed_is_part_of_the_check():
    config = f'{SUM}\noutput "colour" {{\n  value = 1\n}}'
    steps = "1. Apply\n2. Remove the colour output\n3. terraform output"
    repro = read(
        report("Output stays", config=config, actual=out("colour = 1\nsum = 2"), steps=steps)
    )
    assert repro.symptom.present == ("colour = 1", "sum = 2")


@pytest.mark.parametrize(
    ("sections", "present"),
    [
        ({"actual": out("Outputs:\n\nsum = 11")}, "sum = 11"),
        (
            {"actual": f"{out('sum = 11')}(Without the try, an error: `not valid here`.)"},
            "sum = 11",
        ),
    ],
)
def test_the_one_line_that_is_shown_is_the_symptom(sections, present):
    assert read(report(**{"config": SUM, "steps": APPLY} | sections)).symptom.present == (present,)


def test_a_provisioner_that_goes_with_its_resource_is_still_known():
    config = (
        'resource "terraform_data" '
        '"a" {\n  provisioner "local-exec" {\n    when = destroy\n    command = "echo bye"\n  }\n}'
    )
    steps = "1. Apply\n2. Remove the resource\n3. Apply"
    repro = read(report(config=config, actual="The provisioner never runs.", steps=steps))
    assert repro.symptom.absent == ("bye",)


PLACE = '│   with random_pet.host,\n│   on main.tf line 2, in resource "random_pet" "host":\n'


@pytest.mark.parametrize(
    ("paste", "check"),
    [
        (f"{PLACE}│    2:   length = 2\n│\n│ It is long", {"detail": "It is long"}),
        (f"│ Bad pet\n│\n{PLACE}│\n│ It is long", {"summary": "Bad pet", "detail": "It is long"}),
        (
            f"╷\n│ Error: Bad pet\n│\n{PLACE}│\n│ It is lo",
            {"summary": "Bad pet", "detail": "It is"},
        ),
        (f"│ Error: Bad pet\n│\n{PLACE}│\n│ It is lo…", {"summary": "Bad pet", "detail": "It is"}),
        (f"│ Error: Bad pet\n│\n{PLACE[:-20]}", {"summary": "Bad pet"}),
        (f"│ Warning: Odd pet\n│\n{PLACE[:-20]}", {"kind": "warning", "summary": "Odd pet"}),
    ],
)
@pytest.mark.parametrize("pasted", [out, str])
def test_a_diagnostic_that_lacks_its_heading_or_its_end(paste, check, pasted):
    repro = read(report(actual=pasted(paste), steps=APPLY))
    assert check_of(repro) == {"kind": "error", "step": 2, "address": "random_pet.host", **check}


@pytest.mark.parametrize(
    ("expected", "actual", "check"),
    [
        ("sum = 2", "sum = 11", {"kind": "output", "present": ("sum = 2",)}),
        ("one sum", "two sums", {"kind": "output", "present": ("one sum",)}),
        ("sum = 2", "Error: Bad sum", {"present": ("sum = 2",), "exit_status": 0}),
        ("Error: Big sum", "Error: Bad sum", {"kind": "error", "summary": "Big sum"}),
        ("Error: Big sum", "Plan: 1 to add", {"kind": "error", "summary": "Big sum"}),
    ],
)
def test_output_that_is_pasted_as_expected_is_a_check(expected, actual, check):
    repro = read(report(config=SUM, expected=out(expected), actual=out(actual), steps=APPLY))
    (wanted,) = repro.expected
    assert wanted.model_dump().items() >= {"step": 2, "quote": expected, **check}.items()


def test_a_value_is_no_symptom_after_a_step_that_was_not_read():
    steps = "1. Apply\n2. Get the file from our build server\n3. Apply"
    repro = read(report(config=SUM, expected=out("sum = 3"), actual=out("sum = 2"), steps=steps))
    assert repro.symptom.kind == "none"


def test_of_console_results_with_nothing_to_choose_between_none_is_the_symptom():
    session = out("> max(1, 2)\n2\n> min(1, 2)\n2")
    assert read(report(actual=session, steps="terraform console")).symptom.kind == "none"


def test_what_terraform_would_not_print_is_no_expected_check():
    sections = {"expected": out("kind: Secret"), "actual": out("Error: Bad pet")}
    assert read(report(steps=APPLY, **sections)).expected == ()


def test_a_title_may_open_with_the_message():
    repro = read(report('"length must be positive" with two pets', steps=APPLY))
    assert repro.symptom.detail == "length must be positive"


def test_the_usual_steps_end_in_a_destroy_that_the_title_names():
    assert steps_of(read(report("No way to destroy a pet"))).endswith("apply; plan; destroy")


def test_an_import_with_no_operands_takes_the_quoted_id():
    actual = f'Once I have imported "web-cat", length is changed:\n{PLAN}'
    repro = read(report(actual=actual, steps="1. `terraform import`\n2. `terraform plan`"))
    assert steps_of(repro) == "init; import random_pet.host web-cat; plan"
    assert (repro.symptom.kind, repro.symptom.step) == ("diff", 3)


def test_the_error_that_leaves_a_variable_unset_is_the_symptom():
    pasted = "Error: No value for required variable\n\nNot set.\n\nError: Invalid index\n\nNo key."
    assert read(report(actual=fenced(pasted, ""))).symptom.summary == "Invalid index"


def test_a_plan_with_nothing_in_it_is_not_checked_for_a_change():
    actual = "It always says no changes:\n" + fenced("No changes.", "")
    assert read(report(actual=actual, steps="terraform apply")).symptom.kind == "none"

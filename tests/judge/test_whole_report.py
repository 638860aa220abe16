"""A hit has to show all that the report claims, and what it complains of."""

import pytest

from tests.support.building import repro_of
from tests.support.evidence import AGAIN, causes_in, fenced, kinds_in, report
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom

CONFIG = """variable "size" {
  default = 0
  validation {
    condition     = var.size > 0
    error_message = "Too small."
  }
}
output "first" { value = ["a"][1] }
output "second" { value = ["b"][1] }"""
LINES = CONFIG.split("\n")
NO_KEY = "The given key does not identify an element in this collection value."


def error(summary, line, detail):
    return (
        f"Error: {summary}\n\n  on main.tf line {line}:\n  {line}: {LINES[line - 1]}\n\n{detail}\n"
    )


SMALL = error("Invalid value for variable", 1, "Too small.")
FIRST, SECOND = (error("Invalid index", line, NO_KEY) for line in (8, 9))


@pytest.mark.parametrize(
    ("actual", "printed"),
    [
        (fenced(f"{SMALL}\n{FIRST}"), SMALL),
        (f"{fenced(SMALL)}\n\nAnd then:\n\n{fenced(FIRST)}", SMALL),
        (fenced(f"{FIRST}\n{SECOND}"), FIRST),
        (fenced(SECOND), FIRST),
    ],
)
def test_every_pasted_error_has_to_occur_where_it_is_shown(actual, printed):
    (cause,) = causes_in(report(CONFIG, actual), printed)
    assert cause.kind == "partial-symptom"
    assert "Invalid index" in cause.what
    assert not causes_in(report(CONFIG, actual), f"{SMALL}\n{FIRST}\n{SECOND}")


def test_a_provider_that_dies_beside_an_ordinary_error_has_to_die_here_too():
    died = "Error: Plugin did not respond\n\nThe plugin encountered an error.\n"
    assert kinds_in(report(CONFIG, fenced(f"{SMALL}\n{died}")), SMALL) == {"partial-symptom"}


@pytest.mark.parametrize(
    ("remark", "kinds"),
    [
        ("So it is under Linux. Windows gives 3.", {"wanted-symptom"}),
        ("My laptop prints something else, but I cannot copy that.", {"wanted-symptom"}),
        ("It is the same on Windows and Linux.", set()),
    ],
)
def test_a_paste_that_is_shown_for_contrast_is_not_the_bug(remark, kinds):
    printed = "Outputs:\n\nleast = 9"
    text = report('output "least" { value = min(9, 10) }', f"{fenced(printed)}\n\n{remark}")
    assert kinds_in(text, printed) == kinds


@pytest.mark.parametrize(
    ("title", "expected", "sequel", "kinds"),
    [
        ("Too chatty", "One error for each rule.", "Then comes a copy.", {"wanted-symptom"}),
        ("Size rule on our runner", "", "The runner lets it by.", {"wanted-symptom"}),
        ("Validation fails", "It works.", "Ours is a large project.", set()),
    ],
)
def test_what_follows_a_paste_that_nobody_objects_to_is_the_complaint(
    title, expected, sequel, kinds
):
    text = report(CONFIG, f"{fenced(SMALL)}\n\n{sequel}", expected, title=title)
    assert kinds_in(text, SMALL) == kinds


def test_a_collection_has_the_size_that_the_pasted_error_shows():
    def sized(count):
        values = f"    ├────────────────\n    │ local.a is tuple with {count} elements"
        return FIRST.replace("\n\nThe given", f"\n{values}\n\nThe given")

    assert kinds_in(report(CONFIG, fenced(sized(9))), sized(2)) == {"partial-symptom"}
    assert not kinds_in(report(CONFIG, fenced(sized(2))), sized(2))


def test_an_earlier_command_with_other_variables_is_a_control():
    text = report(CONFIG, fenced(SMALL), steps=("init", "plan -var size=-1", "plan"))
    assert "other-symptom" in kinds_in(text, SMALL, step=2)


@pytest.mark.parametrize(("indent", "kinds"), [("", {"input"}), ("    ", set())])
def test_fmt_may_object_only_to_indentation_that_pasting_lost(indent, kinds):
    config = f"locals {{\n{indent}a = 1\n}}"
    draft = repro_of(config, "fmt -check", symptom=OutputSymptom(present=("main.tf",)))
    text = report(config, fenced("main.tf"), steps=("fmt -check",))
    assert kinds_in(text, "main.tf", draft) == kinds


def test_an_error_of_another_experiment_need_not_occur():
    actual = f"{fenced(SMALL)}\n\nWith 1.5.7 I get this instead:\n\n{fenced(FIRST)}"
    assert not causes_in(report(CONFIG, actual), SMALL)


def test_every_pasted_change_of_a_resource_that_is_here_has_to_occur():
    config = "\n".join(f'resource "terraform_data" "{name}" {{}}' for name in "ab")
    a, b, foreign = (f"  # terraform_data.{name} will be destroyed\n\n" for name in "abc")
    assert kinds_in(report(config, fenced(a + b), steps=AGAIN), a) == {"partial-symptom"}
    assert not causes_in(report(config, fenced(a + foreign), steps=AGAIN), a)


@pytest.mark.parametrize(
    ("title", "expected", "before", "after"),
    [
        ("State is emptied", "It fails, and the state is kept.", "", "The state is empty."),
        ("Backup deleted when validation fails", "The backup is still there.", "", ""),
        ("A failed apply removes my plan file", "", "", ""),
        ("Output file is gone", "", "It fails as intended:", "Afterwards the file is gone."),
        ("Slow plans", "A quick plan.", "", "That is fine. It takes ten minutes to get there."),
        ("Wrong colours", "It works.", "", "Please ignore that, it is my own check."),
        ("Cache folder grows", "It stays small.", "", "But the cache folder doubles each time."),
        ("Goes to the wrong stream", "The error is on stderr.", "", ""),
        ("The failure leaves a stale lock", "The next plan works.", "", "The next plan waits."),
        ("Colour codes despite a flag", "Plain text.", "", "The error has colour codes in it."),
        ("Terminal loses its echo", "A usable shell.", "", "What I type is invisible."),
        ("Plan file is deleted", "Show works.", "", "It is supposed to fail. My plan is gone."),
        ("Printed twice", "One error.", "I get this twice:", ""),
        ("Caught too late", "It is rejected at plan time.", "", ""),
    ],
)
def test_an_error_that_is_not_the_complaint_is_no_hit(title, expected, before, after):
    text = report(CONFIG, f"{before}\n\n{fenced(SMALL)}\n\n{after}", expected, title=title)
    assert kinds_in(text, SMALL) == {"wanted-symptom"}


@pytest.mark.parametrize(
    ("title", "expected", "before", "after"),
    [
        ("Zero is refused", "It works.", "", "Init works as expected, but apply fails."),
        ("Apply fails after an upgrade", "", "", "The value is correct."),
        ("Apply fails", "It succeeds, and the size is in the state.", "", "The state is empty."),
        ("Invalid value for variable when a check fails", "", "", ""),
        ("Cannot use zero", "A size of zero.", "", "But one is all right."),
        ("Checks are evaluated too early", "The check is deferred.", "", ""),
        ("A setting has no effect", "The failure should be ignored.", "", ""),
        ("Zero is refused", "", "", "This is a separate issue from the one about lists."),
        ("Confusing message", "An error that says which size is allowed.", "", ""),
        ("Validation does not work as expected", "", "", "It does not work as expected."),
    ],
)
def test_an_error_that_is_complained_of_counts(title, expected, before, after):
    text = report(CONFIG, f"{before}\n\n{fenced(SMALL)}\n\n{after}", expected, title=title)
    assert not causes_in(text, SMALL)


def test_a_message_that_is_objected_to_has_to_be_the_same():
    text = report(CONFIG, fenced(SMALL), "An error that names the limit.", title="Unhelpful")
    assert kinds_in(text, SMALL.replace("small.", "small. The limit is one.")) == {"wanted-symptom"}


def test_a_place_that_is_objected_to_has_to_be_the_same():
    bare = f"Error: Invalid index\n\n{NO_KEY}"
    text = report(CONFIG, fenced(bare), "The error gives a line number.")
    assert kinds_in(text, FIRST) == {"wanted-symptom"}
    assert not causes_in(text, bare)


def test_a_message_is_counted_and_timed_where_the_report_does_so():
    twice = report(CONFIG, f"I get this twice:\n\n{fenced(SMALL)}", "One error.")
    assert not causes_in(twice, f"{SMALL}\n{SMALL}")
    late = report(CONFIG, fenced(SMALL), "It is rejected at plan time.", ("init", "plan", "apply"))
    assert not causes_in(late, SMALL)


@pytest.mark.parametrize(("status", "kinds"), [(0, {"partial-symptom"}), (1, set())])
def test_an_exit_status_that_is_complained_of_has_to_occur(status, kinds):
    actual = f"{fenced(SMALL)}\n\nThe exit code is {status}."
    assert kinds_in(report(CONFIG, actual, "It fails with exit code 3."), SMALL) == kinds


def test_a_draft_may_check_the_complaint_too():
    told = "No hint about the state is printed."
    text = report(CONFIG, f"It fails as intended:\n\n{fenced(SMALL)}\n\n{told}", "A hint.")
    failure = ErrorSymptom(summary="Invalid value for variable")
    draft = repro_of(CONFIG, "init", "apply", symptom=failure)
    assert kinds_in(text, SMALL, draft) == {"wanted-symptom"}
    hintless = OutputSymptom(absent=("hint",), exit_status=1, quote=told)
    assert not causes_in(text, SMALL, draft.replace(also=[hintless]))


@pytest.mark.parametrize(
    ("title", "expected", "shown"),
    [
        ("Wrong first", fenced('first = "a"'), 'Outputs:\n\nfirst = "b"'),
        ("A needless warning", "It works.", "Warning: Deprecated attribute\n\nIt is old."),
    ],
)
def test_a_value_or_a_warning_that_is_pasted_beside_an_error_has_to_occur(title, expected, shown):
    text = report(CONFIG, f"{fenced(shown)}\n\n{fenced(SMALL)}", expected, title=title)
    assert "partial-symptom" in kinds_in(text, SMALL)


def test_the_values_that_an_error_shows_have_to_be_ours():
    def with_value(size):
        return SMALL.replace("\n\nToo", f"\n    ├────\n    │ var.size is {size}\n\nToo")

    text = report(CONFIG, fenced(with_value(5)))
    assert kinds_in(text, with_value(0)) == {"partial-symptom"}
    assert not causes_in(text, with_value(5))


@pytest.mark.parametrize(
    ("told", "kinds"),
    [
        ("I export the variable as 5.", {"input"}),
        ("Our pipeline passes size=5.", {"input"}),
        ("My dev_override.tf raises it.", {"input"}),
        ("It happens with size=0.", set()),
    ],
)
def test_a_value_that_is_only_told_of_is_lacking(told, kinds):
    assert kinds_in(report(CONFIG, f"{fenced(SMALL)}\n\n{told}"), SMALL) == kinds


@pytest.mark.parametrize(
    ("told", "kinds"), [("Plan is fine, but apply gives", {"other-symptom"}), ("I get", set())]
)
def test_an_error_does_not_count_at_a_command_that_went_through_for_the_reporter(told, kinds):
    text = report(CONFIG, f"{told}\n\n{fenced(FIRST)}", steps=("init", "plan", "apply"))
    assert kinds_in(text, FIRST, step=2) == kinds


@pytest.mark.parametrize(
    ("expected", "kinds"), [("The id is set.", {"wanted-symptom"}), ("No changes.", set())]
)
def test_a_plan_that_only_leads_up_to_the_complaint_is_no_hit(expected, kinds):
    replaced = "  # terraform_data.a must be replaced"
    actual = f"{fenced(replaced)}\n\nAfter applying this, the id is empty."
    text = report('resource "terraform_data" "a" {}', actual, expected, AGAIN)
    assert kinds_in(text, replaced) == kinds


@pytest.mark.parametrize(
    ("sequel", "kinds"),
    [("After that, destroy does nothing.", {"wanted-symptom"}), ("But my stack is small.", set())],
)
def test_what_a_title_cannot_do_may_come_after_an_error_in_passing(sequel, kinds):
    text = report(CONFIG, f"{fenced(SMALL)}\n\n{sequel}", "", title="Cannot destroy my stack")
    assert kinds_in(text, SMALL) == kinds


def test_the_sentence_that_introduces_an_error_is_no_other_complaint():
    actual = f"The apply fails since the default size is ignored.\n\n{fenced(FIRST)}"
    text = report(CONFIG, actual, "The default size is taken.", title="Default size is ignored")
    assert not causes_in(text, FIRST)


@pytest.mark.parametrize(
    ("title", "expected", "caption", "kinds"),
    [
        ("Output takes ten minutes", "The output comes at once.", "", {"wanted-symptom"}),
        ("Lost output", "It is read.", "Good here, but the other lacks it.", {"wanted-symptom"}),
        ("Wrong output", "It should be 10.", "", set()),
        ("Odd output", "The larger value.", "The apply ends, but the zero is gone.", set()),
    ],
)
def test_a_value_counts_only_if_it_is_disputed(title, expected, caption, kinds):
    printed = "Outputs:\n\nleast = 9"
    config = 'output "least" { value = min(9, 10) }'
    text = report(config, f"{caption}\n\n{fenced(printed)}", expected, title=title)
    assert kinds_in(text, printed) == kinds


def test_a_value_that_the_pasted_plan_leaks_has_to_leak_here():
    plan = (
        '  # terraform_data.a must be replaced\n-/+ resource "terraform_data" "a" {\n'
        "      ~ triggers_replace = %s\n    }"
    )
    leaked = plan % '"old" -> "new"'
    text = report('resource "terraform_data" "a" {}', fenced(leaked), "No changes.", AGAIN)
    assert kinds_in(text, plan % "(sensitive value)") == {"partial-symptom"}
    assert not causes_in(text, leaked)


@pytest.mark.parametrize(
    ("expected", "kinds"),
    [("I put it in variables.tf.", {"input"}), ("Save this as test.tf, and it works.", set())],
)
def test_a_lack_of_code_counts_only_if_no_file_that_is_told_of_is_missing(expected, kinds):
    printed = 'Error: Unsupported argument\n\nAn argument named "name" is not expected here.'
    text = report('module "app" {\n  source = "./app"\n  name = 1\n}', fenced(printed), expected)
    assert kinds_in(text, printed) == kinds


@pytest.mark.parametrize(
    ("told", "kinds"),
    [("Here env is prod, by our platform.", {"input"}), ("It works if env is prod.", set())],
)
def test_a_default_is_not_the_value_that_the_reporter_says_they_have(told, kinds):
    config = 'variable "env" { default = "dev" }\noutput "name" { value = upper(var.env) }'
    printed = 'Outputs:\n\nname = "DEV"'
    text = report(config, f"{fenced(printed)}\n\n{told}", fenced('name = "PROD"'))
    assert kinds_in(text, printed) == kinds


def test_a_pasted_creation_has_to_occur_beside_the_change_that_is_checked():
    config = "\n".join(f'resource "terraform_data" "{name}" {{}}' for name in "ab")
    updated = "  # terraform_data.a will be updated in-place\n\n"
    created = "  # terraform_data.b will be created\n\n"
    text = report(config, fenced(updated + created), "No changes.", AGAIN)
    assert kinds_in(text, updated) == {"partial-symptom"}
    assert not causes_in(text, updated + created)

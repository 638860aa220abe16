"""Where tfrepro has no check, it shows what was printed and does not blame the reporter."""

import pytest

from tests.support.building import repro_of
from tests.support.evidence import SMALLEST, fenced, judged, report
from tests.support.made_results import made_result
from tfrepro.model.request import Request
from tfrepro.model.result import Reason, Verdict
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.report.wording import explanation, main_points, next_steps


def test_the_outputs_stand_beside_the_reporters_words(lab):
    said = "It picks oddly."
    result = judged(lab, report(SMALLEST, said, steps=("apply", "plan")))
    assert [reason.code for reason in result.reasons] == ["no-check"]
    assert "least = 9" in result.outcomes[0].sample
    assert said in explanation(result)[0]
    advice = next_steps(result)[0]
    assert "run `tfrepro run SOURCE --expect TEXT`" in advice


def test_a_query_with_no_answer_is_not_the_reporters_fault():
    reasons = [Reason(code="unanswered", subject="the query failed")]
    result = made_result(0, 3).replace(verdict=Verdict.INCONCLUSIVE, reasons=reasons)
    assert next_steps(result)[0].startswith("The check's query is at fault")


@pytest.mark.slow
@pytest.mark.parametrize(("command", "asked_no_api"), [("plan", True), ("apply", False)])
def test_only_a_miss_that_reached_an_api_is_sent_to_the_real_service(lab, command, asked_no_api):
    repro = repro_of(
        'resource "aws_ssm_parameter" "a" {\n  name = "a"\n  type = "String"\n  value = "b"\n}\n',
        "init",
        command,
        version="0.12.31",
        providers={"hashicorp/aws": "2.62.0"},
        symptom=ErrorSymptom(summary="Invalid index", step=2),
    )
    result = lab.investigate(repro, Request(runs=1))
    assert (result.misses, result.asked_no_api) == (1, asked_no_api)
    assert ("real service" in " ".join(next_steps(result))) != asked_no_api


def test_a_step_that_was_not_done_is_named_before_a_stand_in_is_blamed(lab):
    text = report(SMALLEST, fenced("Error: Invalid index"), version="1.9.4")
    result = judged(lab, text.replace("2. ", "2. Unplug the disk\n3. "))
    assert "Unplug the disk" in main_points(result)[0]
    assert "may be gone" not in " ".join(next_steps(result))


def test_a_release_that_cannot_be_had_leads_to_another_or_to_a_build(lab):
    result = judged(lab, report(SMALLEST, fenced("Error: Invalid index"), version="1.1.6"))
    advice = " ".join(next_steps(result))
    assert result.verdict == "unsupported"
    assert "--terraform VERSION" in advice and "--binary" in advice


def test_another_failure_names_the_folder_that_only_the_reporter_has(lab):
    config = 'resource "terraform_data" "a" {\n  provisioner "local-exec" { command = "ls src" }\n}'
    result = judged(lab, report(config, fenced("Error: Invalid index"), version="1.9.4"))
    assert any("`src`" in point for point in main_points(result))


def test_a_value_that_is_told_of_a_local_is_looked_up(lab):
    text = report("locals { half = 7 / 2 }", "local.half is 3.5", "local.half to be 3", steps=())
    assert judged(lab, text).verdict == "reproduced"
    assert not judged(lab, text.replace("7 / 2", "6 / 2")).hits


def test_a_variable_that_opentofu_asks_for_at_init_is_given_a_value(lab):
    config = 'variable "p" {}\nterraform {\n  backend "local" { path = var.p }\n}\n'
    text = report(f'{config}output "a" {{ value = [1][2] }}', fenced("Error: Invalid index"))
    result = judged(lab, text.replace("Terraform v1.9.8", "OpenTofu v1.11.5"))
    assert any("var.p" in note.text for note in result.repro.notes if note.kind == "repair")


def test_what_fmt_changes_is_shown_where_there_is_no_check(lab):
    result = judged(lab, report("locals {\n  a=1\n}", "It spaces things oddly.", steps=("fmt",)))
    assert "+  a = 1" in result.outcomes[0].sample


def test_a_miss_on_a_version_of_our_choosing_asks_for_the_reporters(lab):
    text = report(SMALLEST, fenced("Error: Invalid index")).replace("Terraform v1.9.8", "n/a")
    assert "Please say which version of Terraform you ran." in next_steps(judged(lab, text))


@pytest.mark.parametrize(
    ("actual", "steps"),
    [("local.n is 2", ("apply -var n=3",)), ("local.n is 2, but one is created.", ("apply",))],
)
def test_a_default_or_a_premise_is_not_taken_for_the_told_value(lab, actual, steps):
    config = 'variable "n" { default = 1 }\nlocals { n = 2 * var.n }'
    assert not judged(lab, report(config, actual, "local.n is 6", steps=steps)).hits


def test_a_complaint_that_no_check_covers_is_not_asked_of_the_reporter(lab):
    pasted = fenced("Error: Invalid index\n\nThe given key does not identify an element")
    actual = f"It fails as intended:\n\n{pasted}\n\nThen the lock stays."
    result = judged(lab, report('output "a" { value = [1][2] }', actual, "No lock."))
    assert result.verdict == "inconclusive"
    assert "a command whose output" not in " ".join(next_steps(result))

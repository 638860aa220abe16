"""`expect` finds its text in what the configuration made Terraform say, at the step it names."""

import pytest

from tests.support.building import repro_of, result_of, tfrepro
from tfrepro.errors import BadInput
from tfrepro.lab.expecting import expecting
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell

REPORT = (
    "# Result has an exclamation mark\n\nTerraform 1.9.8\n\n"
    '```hcl\noutput "s" { value = "abc" }\n```'
)
HEALTHY = 'output "s" { value = "abc" }\n'


def test_a_mark_is_not_found_in_terraforms_own_sentences():
    result = result_of("-", "--expect", "!", "--runs=1", input=REPORT)
    assert (result["runs"], result["hits"]) == (1, 0)


@pytest.mark.parametrize(
    ("value", "text", "step", "hits"),
    [
        ("abc!", "!", None, 1),
        ("abc", "!", "apply", 0),
        ("abc", "Try running", None, 0),
        ("abc", "Try running", "init", 1),
        ("abc", "Apply complete", None, 1),
        ("abc", "Apply complete", 1, 0),
    ],
)
def test_where_text_counts(lab, value, text, step, hits):
    repro = repro_of(HEALTHY.replace("abc", value), "init", "apply")
    assert lab.investigate(repro, Request(expect=text, step=step, runs=1)).hits == hits


@pytest.mark.parametrize(("more", "hits"), [("", 0), ("; echo 'no!'", 1)])
def test_a_scripts_own_lines_count(lab, more, hits):
    repro = repro_of(HEALTHY, Shell(script=f"terraform init; terraform validate{more}"))
    assert lab.investigate(repro, Request(expect="!", runs=1)).hits == hits


def test_a_name_means_the_last_such_step_and_a_wrong_one_gets_the_list():
    repro = repro_of(HEALTHY, "init", "plan", "apply", "plan")
    assert expecting(repro, "x", "plan").symptom.step == 4
    for step in ("destroy", 5):
        with pytest.raises(BadInput, match=r"1 \(init\), 2 \(plan\), 3 \(apply\), 4 \(plan\)"):
            expecting(repro, "x", step)


def test_the_command_line_names_a_step():
    flags = ("run", "-", "--runs=1", "--step=validate")
    done = tfrepro(*flags, "--expect=abc", "--format=markdown", input=REPORT)
    assert "did not occur" in done.stdout and "--expect abc --step 2" in done.stdout
    refused = tfrepro(*flags, input=REPORT)
    assert (refused.returncode, "--expect" in refused.stderr) == (2, True)


def test_a_named_step_need_not_be_the_reports_last():
    steps = "```sh\nterraform plan\nterraform apply\nterraform plan\n```"
    report = f"{REPORT}\n\n### Steps to Reproduce\n\n{steps}"
    result = result_of("-", "--expect", 's = "abc"', "--step=2", "--runs=1", input=report)
    assert result["verdict"] == "reproduced"

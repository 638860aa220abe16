import pytest

from tests.support.building import repro_of
from tests.support.observing import observed
from tfrepro.judge.checks import Checks
from tfrepro.model.observation import Observation
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import DiffSymptom

BEFORE = 'resource "terraform_data" "kept" {}\nresource "terraform_data" "old" {}\n'
AFTER = """
removed {
  from = terraform_data.kept
  lifecycle {
    destroy = false
  }
}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
resource "terraform_data" "new" {}
import {
  to = terraform_data.found
  id = "x"
}
resource "terraform_data" "found" {}
resource "terraform_data" "note" {
  input = "first\\n# terraform_data.kept will be destroyed\\n"
}
"""


@pytest.mark.parametrize("plan", ["plan", "plan -out=saved"])
def test_actions_come_from_the_json_and_the_step_prints_what_it_would(lab, plan):
    destroy = DiffSymptom(address="terraform_data.kept", action="destroy")
    repro = repro_of(BEFORE, "apply", Edit(files={"main.tf": AFTER}), plan, symptom=destroy)
    records = observed(lab, repro)
    assert dict(records[-1].planned) == {
        "terraform_data.kept": "forget",
        "terraform_data.new": "move",
        "terraform_data.found": "import",
        "terraform_data.note": "create",
    }
    assert ("Saved the plan" in records[-1].output) == ("-out" in plan)
    checks, run = Checks(repro), Observation(steps=records)
    assert not checks.matches(destroy, run)
    assert checks.holds(destroy.replace(action="forget"), run)

"""Real Terraform, on a project that comes with its state."""

import json

import pytest

from tests.searches.shrinking.projects import chain, entry, state_of
from tests.support.building import repro_of
from tfrepro.model.request import Request
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom
from tfrepro.searches.shrinking.shrink import shrink


def test_an_error_keeps_only_the_state_that_it_needs(lab):
    config, entries = chain(55, "module.app")
    config += 'output "n" {\n  value = max(1, tonumber(terraform_data.last.output), 3)\n}\n'
    config = config.replace('"last" {', '"last" {\n  lifecycle {\n    ignore_changes = all\n  }')
    state = state_of(*entries, entry("stray", "secret-stray"))
    files = {
        "main.tf": 'module "app" {\n  source = "./app"\n}\n',
        "app/main.tf": config,
        "terraform.tfstate": state,
        "terraform.tfstate.backup": state,
        "terraform.tfstate.d/other/terraform.tfstate": state,
    }
    symptom = ErrorSymptom(summary="Invalid function argument")
    kept = []
    found = shrink(
        lab, repro_of(files, "init", "plan", symptom=symptom), Request(runs=1), kept.append
    )
    small = found.result.repro.files
    assert small.keys() == {"main.tf", "app/main.tf", "terraform.tfstate"}
    assert "value = tonumber(terraform_data.last.output)\n" in small["app/main.tf"]
    [left] = json.loads(small["terraform.tfstate"])["resources"]
    assert (left["name"], list(left["instances"][0]["attributes"])) == ("last", ["id", "output"])
    assert found.after.lines < 40
    assert found.tried < 35
    assert len(kept) == found.cuts
    assert len(json.loads(kept[0].files["terraform.tfstate"])["resources"]) == 1


def test_a_diff_stays_the_same_diff_and_no_other_appears(lab):
    config, entries = chain(20)
    config += """
resource "terraform_data" "drifted" {
  for_each         = toset(["a", "b", "c"])
  input            = "new"
  triggers_replace = terraform_data.last.id
}
"""
    drifted = entry("drifted", "new", after=["terraform_data.last"], keys="abc")
    for instance in drifted["instances"]:
        stored = {"value": "old" if instance["index_key"] == "b" else "new", "type": "string"}
        trigger = {"value": "id-last", "type": "string"}
        instance["attributes"] = {"id": "i", "input": stored, "triggers_replace": trigger}
    files = {"main.tf": config, "terraform.tfstate": state_of(*entries, drifted)}
    symptom = DiffSymptom(address='terraform_data.drifted["b"]', action="update")
    found = shrink(lab, repro_of(files, "plan", symptom=symptom), Request(runs=1))
    assert found.result.repro.files["main.tf"] == (
        'resource "terraform_data" "drifted" {\n'
        '  for_each         = toset(["b"])\n'
        '  input            = "new"\n'
        '  triggers_replace = "id-last"\n'
        "}\n"
    )
    [left] = json.loads(found.result.repro.files["terraform.tfstate"])["resources"]
    assert [(one["index_key"], "dependencies" in one) for one in left["instances"]] == [
        ("b", False)
    ]
    assert '"old" -> "new"' in found.result.outcomes[0].sample


def test_an_interrupted_caller_has_the_smallest_so_far(lab):
    config = "locals {\n  a = local.a\n  b = 1\n}\n"
    repro = repro_of(config, "plan", symptom=ErrorSymptom(summary="Self-referencing local value"))

    def interrupt(smaller):
        raise KeyboardInterrupt(smaller.files["main.tf"])

    with pytest.raises(KeyboardInterrupt, match=r"^locals {\n  a = local.a\n}\n$"):
        shrink(lab, repro, Request(runs=1), interrupt)

import pytest

from tests.support.building import PROJECT, local_exec, repro_of
from tfrepro.judge.absence import is_clear_of_symptom
from tfrepro.model.conditions import Conditions
from tfrepro.model.folder import read_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.model.versions import Versions
from tfrepro.report.wording import explanation

PROVISIONER_FAILS = ErrorSymptom(summary="local-exec provisioner error")
NULL = {"hashicorp/null": "3.2.3"}


def under_copies(lab, repro, copies=2, runs=1, **conditions):
    conditions = Conditions(copies=copies, **conditions)
    return lab.measure(repro, Request(runs=runs, enough_hits=1, conditions=conditions))


def refusal(result):
    return next((reason.subject for reason in result.reasons if reason.code == "not-copied"), None)


def test_a_rare_race_shows_under_copies_at_the_originals_address(lab):
    repro = read_folder(PROJECT / "bench/workloads/self-race-of-2")
    result = under_copies(lab, repro, copies=30, runs=150, gomaxprocs=16, log=True)
    assert result.hits and result.conditions.copies == 30
    sample = next(outcome.sample for outcome in result.outcomes if outcome.hit)
    assert 'data.null_data_source.node["node-' in sample and "on main.tf line 3" in sample
    assert "tfrepro_copy" not in sample and "module." not in sample


def test_copies_get_the_variables_providers_modules_and_edits_of_the_original(lab):
    main = """
terraform {
  backend "local" { path = "kept.tfstate" }
}
provider "null" { alias = "far" }
variable "size" { type = number }
variable "colour" { sensitive = true }
locals { word = file("${path.module}/word") }
resource "null_resource" "far" {
  provider = null.far
  provisioner "local-exec" { command = "echo own > ${path.module}/made" }
}
module "inner" {
  source = "./inner"
  size   = var.size
}
output "colour" {
  value     = var.colour
  sensitive = true
}
output "said" { value = "${local.word}-${module.inner.twice}-${file("word")}" }
"""
    inner = 'variable "size" {}\noutput "twice" { value = 2 * var.size }\n'
    files = {"main.tf": main, "inner/main.tf": inner, "word": "old", "a.auto.tfvars": "size = 4"}
    apply, edit = "apply -var colour=red", Edit(files={"word": "new"})
    repro = repro_of(
        files,
        *("init", apply, edit, apply),
        providers=NULL,
        symptom=OutputSymptom(present=('said = "new-8-old"',), step=4),
        expected=(OutputSymptom(present=('said = "new-8-new"', "colour = <sensitive>"), step=4),),
    )
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        result = under_copies(lab, repro)
    assert (refusal(result), result.conditions.copies, result.misses) == (None, 2, 1)
    applied = seen[0].steps[1].output
    assert "Resources: 2 added" in applied and applied.count("null_resource.far: Creating") == 1


@pytest.mark.parametrize(
    ("script", "why"),
    [
        # Each of these is clean alone and with copies in turn, and fails with copies at once.
        ("mkdir lock && sleep 0.1 && rmdir lock", "they would all change lock"),
        ("[ ! -e seed ] || { sleep 0.1; rm seed; }", "they would all change seed"),
    ],
)
def test_copies_that_would_race_with_each_other_are_refused(lab, script, why):
    files = {"main.tf": local_exec(script), "seed": ""}
    result = under_copies(lab, repro_of(files, "init", "apply", symptom=PROVISIONER_FAILS), gogc=50)
    assert (result.hits, refusal(result)) == (0, why)
    assert result.conditions == Conditions(gogc=50)
    assert not is_clear_of_symptom(result)
    assert any(f"not run in copies: {why}" in sentence for sentence in explanation(result))


@pytest.mark.parametrize(
    "symptom",
    [OutputSymptom(present=("Plan: 3 to add",)), OutputSymptom(present=("2 to add",))],
)
def test_a_symptom_that_the_number_of_copies_causes_is_no_hit(lab, symptom):
    repro = repro_of('resource "terraform_data" "a" {}', "init", "plan", symptom=symptom)
    result = under_copies(lab, repro, copies=3)
    assert result.hits == 0 and "could be its cause" in refusal(result)


def test_a_steady_bug_still_shows_where_copies_are_refused(lab):
    symptom = DiffSymptom(address="terraform_data.a", action="create")
    repro = repro_of('resource "terraform_data" "a" {}', "init", "plan", symptom=symptom)
    result = under_copies(lab, repro)
    assert result.hits == 1 and not result.conditions and refusal(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "version"),
    [
        *(("terraform", version) for version in ("0.11.14", "0.12.31", "0.13.7", "1.15.5")),
        ("opentofu", "1.9.1"),
    ],
)
def test_every_generation_of_releases_runs_copies(lab, tool, version):
    lines = (
        'provider "null" {',
        '  alias = "far"',
        "}",
        'variable "names" {',
        '  default = ["a", "b"]',
        "}",
        'resource "null_resource" "far" {',
        '  provider = "null.far"',
        "}",
        'output "names" {',
        '  value = "${join("+", var.names)}"',
        "}",
    )
    expected = OutputSymptom(present=("a+b",))
    repro = repro_of("\r\n".join(lines), "init", "apply", symptom=PROVISIONER_FAILS)
    null = {"hashicorp/null": "2.1.2"}
    versions = Versions(tool=tool, version=version, providers=null)
    result = under_copies(lab, repro.replace(versions=versions, expected=(expected,)))
    assert (refusal(result), result.conditions.copies, result.misses) == (None, 2, 1)

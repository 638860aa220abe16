"""Real Terraform, and the exact smallest answer."""

import json

from tests.support.building import PROJECT, repro_of, tfrepro
from tfrepro.model.folder import read_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit, Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.searches.shrinking.shrink import shrink

BURIED_RACE = PROJECT / "bench/workloads/buried-race"


def test_a_buried_error_is_dug_out_in_a_few_tries(tmp_path):
    culprit = "locals {\n  loop = local.loop\n}\n"
    (tmp_path / "big").mkdir()
    (tmp_path / "big/main.tf").write_text((BURIED_RACE / "main.tf").read_text() + culprit)
    flags = ("--terraform", "1.9.8", "--provider", "null=3.2.3", "--expect", "Self-referencing")
    done = tfrepro(
        "shrink", tmp_path / "big", "-o", tmp_path / "small", *flags, "--runs=2", "--json"
    )
    found = json.loads(done.stdout)
    assert (found["before"]["lines"], found["result"]["verdict"]) == (207, "reproduced")
    assert found["tried"] < 10
    small = read_folder(tmp_path / "small")
    assert small.files == {"main.tf": culprit}
    assert (small.versions.version, small.versions.providers) == ("1.9.8", {})


def test_every_level_is_cut_and_the_rest_is_formatted(lab):
    files = {
        "main.tf": """
module "inner" {
      source="./inner" # the culprit
}
module "other" { source = "./other" }
""",
        "inner/main.tf": """
output "n" {
description = "a number"
value = { fine = 1, list = [2, tonumber("many"), 3] }
}
""",
        "other/main.tf": 'variable "a" { default = 1 }\n',
        "README.md": "Try it.\n",
    }
    symptom = ErrorSymptom(summary="Invalid function argument", step=3)
    repro = repro_of(files, "init", "version", "plan", "apply", symptom=symptom)
    found = shrink(lab, repro, Request(runs=2))
    assert found.result.repro.files == {
        "main.tf": 'module "inner" {\n  source = "./inner"\n}\n',
        "inner/main.tf": 'output "n" {\n  value = tonumber("many")\n}\n',
    }
    assert list(map(str, found.result.repro.steps)) == ["terraform init", "terraform plan"]
    assert found.guard == "error"


def test_a_missing_line_is_not_shrunk_by_cutting_what_should_print_it(lab):
    stays = """\
resource "terraform_data" "node" {
  provisioner "local-exec" {
    when    = destroy
    command = "echo draining"
  }
}
"""
    goes = 'output "other" {\n  value = 1\n}\n'
    symptom = OutputSymptom(present=["Destruction complete"], absent=["draining"], step=3)
    repro = repro_of(stays + goes, "apply", Edit(files={"main.tf": goes}), "apply", symptom=symptom)
    found = shrink(lab, repro, Request(runs=1))
    assert found.result.repro.files == {"main.tf": stays}
    assert len(found.result.repro.steps) == 3


def test_a_cut_that_a_good_release_fails_too_is_not_kept(lab):
    # Before 1.9 the reference is refused with or without the defaults. Only 1.9 misses them.
    config = """\
variable "a" {
  default = 1
  validation {
    condition     = var.a == var.b
    error_message = "Differs."
  }
}
variable "b" {
  default = 1
}
"""
    symptom = ErrorSymptom(summary="Invalid reference in variable validation")
    repro = repro_of(config, "plan", version="1.8.5", good=Pins(version="1.9.8"), symptom=symptom)
    found = shrink(lab, repro, Request(runs=1))
    assert (found.guard, found.control.version) == ("control", "1.9.8")
    assert found.result.repro.files["main.tf"].count("default") == 2


def test_a_cut_that_makes_the_symptom_come_every_time_is_not_kept(lab):
    # Half the runs are hits. With the file gone, they all would be.
    script = 'if grep -qs x coin.txt && (( RANDOM % 2 )); then exit; fi; echo "Error: Lost"; exit 1'
    repro = repro_of(
        {"coin.txt": "x", "other.txt": "y"},
        Shell(script=script),
        symptom=ErrorSymptom(summary="Lost"),
    )
    found = shrink(lab, repro, Request(runs=40))
    assert "coin.txt" in found.result.repro.files
    assert (found.result.verdict, found.result.repro.intermittent) == ("flaky", True)


def test_with_no_hit_nothing_is_written_and_a_full_folder_is_refused_first(tmp_path):
    done = tfrepro("shrink", "-", "-o", tmp_path / "none", "--json", input="# It is broken\n")
    assert (done.returncode, json.loads(done.stdout)["result"]) == (0, None)
    assert not (tmp_path / "none").exists()
    done = tfrepro("shrink", BURIED_RACE, "-o", BURIED_RACE)
    assert (done.returncode, done.stdout) == (2, "")


def test_out_of_time_the_original_is_what_is_left(lab):
    config = "locals {\n  a = local.a\n  b = 1\n}\n"
    repro = repro_of(config, "plan", symptom=ErrorSymptom(summary="Self-referencing local value"))
    found = shrink(lab, repro, Request(runs=1, budget=0.001))
    assert (found.out_of_time, found.tried, found.result.repro.files) == (True, 0, repro.files)

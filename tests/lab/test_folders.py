from pathlib import Path

import pytest

from tests.support.module_repository import BROKEN, EXAMPLE, ModuleRepository
from tfrepro.lab.folders import open_folder
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.searches.sweep import saved_folders
from tfrepro.settings import Settings

KEPT = 'resource "terraform_data" "ledger" {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n'
SCRIPT = "terraform init\nterraform apply -auto-approve\nterraform destroy -auto-approve\n"
PICKY = 'variable "at" {}\noutput "letter" { value = ["a"][var.at] }\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def opened(folder, files=None):
    return open_folder(write(folder, files or {}), Settings())


def said(repro):
    return {note.text: note.doubt for note in repro.notes if note.rule.startswith("folder-")}


def run(lab, repro, expect):
    return lab.investigate(repro, Request(pins=Pins(version="1.9.8"), expect=expect, runs=2))


def test_the_script_is_run_and_an_error_before_its_end_counts(lab, tmp_path):
    script = f'#!/usr/bin/env bash\ncd "$(dirname "$0")"\n{SCRIPT}echo done\n'
    repro = opened(tmp_path, {"main.tf": KEPT, "run.sh": script.replace("\n", "\r\n")})
    assert said(repro) == {"The steps are those of run.sh": False}
    assert run(lab, repro, "Instance cannot be destroyed").verdict == "reproduced"


def test_each_file_of_values_is_tried_on_a_configuration_one_level_down(lab, tmp_path):
    files = {"config/main.tf": PICKY, "a.tfvars": "at = 0", "b.tfvars": "at = 1"}
    result = run(lab, opened(tmp_path, files), "Invalid index")
    assert (result.verdict, result.repro.files["a.tfvars"]) == ("reproduced", "at = 1")
    assert "Ran the configuration in config" in said(result.repro)


def test_a_module_above_comes_along_with_no_repository(lab, tmp_path):
    files = {"main.tf": BROKEN, "examples/minimal/main.tf": EXAMPLE, "diary.txt": "private"}
    repro = opened(write(tmp_path, files) / "examples/minimal")
    assert set(repro.files) == {"main.tf", "examples/minimal/main.tf"}
    assert run(lab, repro, "Invalid index").verdict == "reproduced"


def test_from_above_come_only_tracked_files_as_they_are_on_disk(tmp_path):
    made = ModuleRepository(write(tmp_path, {"main.tf": "# outside"}) / "repository")
    far = 'module "far" { source = "../../.." }'
    tracked = {"main.tf": "# old", "user.tpl": "x", "prod.tfstate": "{}", "prod.tfvars": "a = 1"}
    tracked |= {"out.tf": Path("../main.tf"), "examples/a/main.tf": EXAMPLE + far}
    made.commit("Start", tracked)
    made.write({"main.tf": "# edited", "untracked.tf": "# private"})
    repro = opened(made.path / "examples/a")
    assert repro.files == {
        "main.tf": "# edited",
        "user.tpl": "x",
        "examples/a/main.tf": EXAMPLE + far,
    }
    doubts = [text for text, doubt in said(repro).items() if doubt]
    assert doubts[0].startswith("Left out ../../..: it is outside the repository")
    assert doubts[1].endswith("out.tf")
    assert set(open_folder(made.path / "examples/a", None).files) == {"main.tf"}


@pytest.mark.parametrize(
    ("files", "note", "doubt"),
    [
        ({"run.sh": SCRIPT, "x.tfvars": ""}, "Did not use x.tfvars", False),
        ({"run.sh": SCRIPT, "other.sh": SCRIPT}, "Did not run other.sh", True),
        ({"a.sh": SCRIPT, "b.sh": SCRIPT}, "Did not run a.sh, b.sh", True),
        ({"repro.sh": SCRIPT}, "The steps are those of repro.sh", False),
        ({"run.sh": f"tfenv use 1.5.7\n{SCRIPT}"}, "run.sh runs tfenv", True),
        ({"second/main.tf": ""}, "Did not run the configuration in second", True),
    ],
)
def test_it_says_what_was_used_and_what_was_not(tmp_path, files, note, doubt):
    notes = said(opened(tmp_path, {"main.tf": KEPT, **files}))
    assert [doubted for text, doubted in notes.items() if text.startswith(note)] == [doubt]


def test_a_provisioners_script_is_not_taken_for_the_steps(tmp_path):
    repro = opened(tmp_path, {"main.tf": 'locals { command = "./run.sh" }', "run.sh": "exit 1"})
    assert [step.name for step in repro.steps][:2] == ["init", "validate"]


def test_a_folder_with_a_manifest_keeps_its_meaning(tmp_path):
    files = {"repro.toml": "format = 2", "main.tf": KEPT, "run.sh": SCRIPT, "x.tfvars": ""}
    repro = opened(tmp_path, files)
    assert (str(repro.steps[2]), said(repro)) == ("terraform plan", {})


def test_a_sweep_finds_such_folders(tmp_path):
    write(tmp_path, {"1/run.sh": SCRIPT, "2/config/main.tf": KEPT, "3/README.md": ""})
    assert [path.name for path in saved_folders(tmp_path)] == ["1", "2"]


def test_values_past_the_limit_are_said_to_be_unused(tmp_path):
    repro = opened(tmp_path, {"main.tf": PICKY} | {f"{name}.tfvars": "" for name in "abcdef"})
    assert (len(repro.variants), said(repro)["Did not use f.tfvars"]) == (4, True)

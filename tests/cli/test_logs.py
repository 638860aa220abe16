import json

import pytest

from tests.support.building import repro_of, result_of, tfrepro
from tfrepro.model.folder import read_folder, write_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit, Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.report.json import as_json
from tfrepro.report.logs import log_files

COIN = """
resource "terraform_data" "coin" { input = file("token") }
output "token" { value = terraform_data.coin.output }
"""
TOSS = Shell(
    script=r"""printf 'token-%s' "$SRANDOM" | tee token
printf '\n\e]0;title\a\e[31mside %s\e[0m\a\n' $((RANDOM % 2))"""
)


def test_each_outcome_has_the_output_state_and_plan_of_one_run(tmp_path):
    symptom = OutputSymptom(present=("side 1",), step=2)
    repro = repro_of(COIN, "init", TOSS, Edit(files={"b.tf": ""}), "plan", "apply", symptom=symptom)
    write_folder(repro, tmp_path / "repro")
    logs = tmp_path / "logs"
    (logs / "7-hit").mkdir(parents=True)
    (logs / "7-hit/run.log").write_text("of an earlier call")

    result = result_of(tmp_path / "repro", "--runs=18", "--logs", logs)

    assert result["verdict"] == "flaky"
    assert sorted(path.name for path in logs.iterdir()) == ["1-hit", "2-miss", "outcomes.txt"]
    for folder, side in (("1-hit", 1), ("2-miss", 0)):
        log = (logs / folder / "run.log").read_text()
        state, plan = (
            json.loads((logs / folder / f"{n}.json").read_text()) for n in ("state", "plan")
        )
        token = state["values"]["outputs"]["token"]["value"]
        assert f"\n{token}\nside {side}\n" in log
        assert plan["resource_changes"][0]["change"]["actions"] == ["create"]
        assert plan["resource_changes"][0]["change"]["after"]["input"] == token
        for line in ("step 1: terraform init", "step 3: write b.tf", "Apply complete!"):
            assert line in log
        assert log.replace("\n", "").isprintable()


def test_the_logs_and_the_folder_are_those_of_the_repaired_repro(tmp_path):
    report = """# Index fails

Terraform v1.9.8

```hcl
locals { names = ["a"] }
output "name" { value = local.names[3] }
output "other" { value = var.other }
variable "other" {}
```

```
$ terraform plan
Error: Invalid index

The given key does not identify an element in this collection value.
```
"""
    result = result_of("-", "--runs=2", "--logs=logs", "-o", "repro", input=report, cwd=tmp_path)
    files = read_folder(tmp_path / "repro").files
    assert files == result["repro"]["files"]
    assert "repair" in [note["kind"] for note in result["repro"]["notes"]]
    log = (tmp_path / "logs/1-hit/run.log").read_text()
    assert "Invalid index" in log
    assert "No value for required variable" not in log
    assert "no plan.json" in log


def test_a_plan_that_was_applied_is_shown_by_an_old_release(lab):
    repro = repro_of(
        'output "a" { value = 1 }',
        "init",
        "apply",
        Edit(files={"main.tf": 'output "a" { value = 2 }'}),
        "plan",
        "apply",
        version="0.13.7",
    )
    files = log_files(lab.investigate(repro, Request(runs=1, keep_runs=True)))
    assert "1-miss/plan.json" in files, files["1-miss/run.log"]
    assert json.loads(files["1-miss/plan.json"])["planned_values"]["outputs"]["a"]["value"] == 2


def test_runs_are_kept_only_on_request_and_never_printed(lab):
    repro = repro_of('output "a" { value = 1 }', "plan")
    assert lab.investigate(repro, Request(runs=1)).outcomes[0].kept is None
    result = lab.investigate(repro, Request(runs=1, keep_runs=True))
    assert result.outcomes[0].kept
    assert "kept" not in json.loads(as_json(result))["outcomes"][0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "full"], "full is not empty"),
        (["--logs", "full"], "full holds more than logs"),
        (["--logs", "full/mine.txt"], "is not a folder"),
        (["-o", "full/mine.txt/new"], "is not a folder"),
        (["--logs", "new/logs", "-o", "new"], "neither inside the other"),
    ],
)
def test_a_folder_in_use_is_refused_before_anything_is_read(tmp_path, flags, message):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/mine.txt").write_text("mine")
    done = tfrepro("run", "absent.md", *flags, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert (tmp_path / "full/mine.txt").read_text() == "mine"

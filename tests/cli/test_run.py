import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support.building import RACE, TFREPRO, repro_of, result_of, tfrepro
from tfrepro.model.folder import write_folder
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom


def test_the_race_is_flaky_in_both_sandboxes(sandbox_name):
    result = result_of(RACE, "--runs=60", "--sandbox", sandbox_name)
    assert (result["verdict"], result["runs"], result["sandbox"]) == ("flaky", 60, sandbox_name)
    assert (result["version"], result["providers"]) == ("1.9.8", {"hashicorp/null": "3.2.3"})
    assert result["interval"][0] < result["hits"] / 60 < result["interval"][1]
    assert sum(outcome["count"] for outcome in result["outcomes"]) == 60


def test_a_saved_folder_runs_on_the_fixed_release(tmp_path):
    shown = tfrepro("extract", "-", "-o", tmp_path / "race", input=RACE.read_text()).stdout
    assert "2. terraform plan" in shown
    result = result_of(tmp_path / "race", "--terraform=1.10.0", "--runs=6", "--no-tuning")
    assert (result["hits"], result["reached"], result["version"]) == (0, 6, "1.10.0")


def test_a_terminal_gets_a_strip_of_hits_and_misses(tmp_path):
    # Nothing is shown of a wait that is over at once.
    write_folder(
        repro_of("", Shell(script="sleep 0.4"), symptom=ErrorSymptom(summary="Cycle")), tmp_path
    )
    ours, theirs = pty.openpty()
    command = [TFREPRO, "run", tmp_path, "--runs=12"]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):
            while True:
                shown += os.read(ours, 4096)
    assert re.search(rb"run (?:9|10|11|12) of at most 12, hits: 0", shown)
    assert b"." * 9 in shown


def test_a_report_with_no_configuration_needs_no_sandbox(tmp_path):
    report = "# It fails\n\nOn Terraform 1.9.8 my plan fails."
    result = result_of("-", input=report, env={"TFREPRO_CACHE_DIR": str(tmp_path / "none")})
    assert (result["verdict"], result["repro"]["versions"]["version"]) == ("needs-info", "1.9.8")
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.md"], "cannot read absent.md"),
        ([RACE, "--rusn=3"], "--runs"),
        ([RACE, "--runs=0"], "--runs has to be at least 1, not 0"),
        ([RACE, "--terraform=new"], "'new' is not a version"),
        ([RACE, "--terraform=1.5", "--tofu=1.9"], "only one of"),
        ([RACE, "--provider=hashicorp/null"], "NS/NAME=VALUE"),
        ([RACE, "--binary=absent"], "absent is not a file"),
        ([RACE, "--binary", RACE], "not a Linux build"),
        ([RACE, "--post"], "needs an issue"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    done = tfrepro("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_flags_come_before_variables_and_variables_before_the_file(tmp_path):
    (tmp_path / ".github").mkdir()
    (tmp_path / ".github/tfrepro.toml").write_text("format = 1\nruns = 3")
    (tmp_path / "main.tf").touch()
    variable = {"TFREPRO_RUNS": "2"}
    ways = [([], {}), ([], variable), (["--runs=1"], variable)]
    runs = [result_of(".", "--terraform=1.9.8", *f, env=e, cwd=tmp_path)["runs"] for f, e in ways]
    assert runs == [3, 2, 1]


def test_help_loads_no_heavy_library():
    code = "import sys, tfrepro.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"pydantic", "docker", "requests", "rattler", "github"} & set(loaded.split())


def test_the_command_in_markdown_runs_the_same_check_again():
    done = tfrepro("run", RACE, "--runs=1", "--expect=nowhere", "--format=markdown")
    assert f"tfrepro run {RACE} --terraform 1.9.8" in done.stdout
    assert "--expect nowhere" in done.stdout

"""What the commands print and write, on odd terminals and full disks."""

import json
import resource

from tests.support.building import RACE, repro_of, tfrepro
from tfrepro.model.folder import write_folder
from tfrepro.output.text import printable, safe_json

STEERING = "\x1b[2J \x7f \x9b \u202e \u2066 \u200f ##[error]"


def test_json_is_harmless_to_print_and_loses_nothing(tmp_path):
    config = f"# {STEERING}\n"
    write_folder(repro_of(config, missing=["a provider"], title=STEERING), tmp_path / "a")
    for command in ("extract", "run"):
        printed = tfrepro(command, tmp_path / "a", "--json").stdout
        assert printable(printed) == printed
        document = json.loads(printed)
        assert document.get("repro", document)["files"]["main.tf"] == config


def test_json_keys_are_harmless_too():
    printed = safe_json({STEERING: [STEERING]})
    assert (printable(printed), json.loads(printed)) == (printed, {STEERING: [STEERING]})


def test_a_terminal_that_is_not_utf_8_gets_escapes(tmp_path):
    write_folder(repro_of({"a→b.tf": ""}, "plan"), tmp_path / "a")
    done = tfrepro("extract", tmp_path / "a", env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, "")
    assert r"a\u2192b.tf" in done.stdout


def test_an_export_that_runs_out_of_room_can_be_tried_again(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    # The same limit would cut Python's own caches short.
    no_caches = {"PYTHONDONTWRITEBYTECODE": "1"}
    failed = tfrepro("export", RACE, "-o", tmp_path, env=no_caches, preexec_fn=little_room)
    assert (failed.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "cannot write" in failed.stderr
    assert tfrepro("export", RACE, "-o", tmp_path).returncode == 0
    script = (tmp_path / "run.sh").read_text()
    assert "exists" in tfrepro("export", RACE, "-o", tmp_path).stderr
    assert (tmp_path / "run.sh").read_text() == script

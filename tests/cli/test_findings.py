import json
import subprocess

import pytest

from tests.support.building import PROJECT, TFREPRO, tfrepro

SAVED_PLAN = PROJECT / "examples/saved-plan.md"


def test_bisect_finds_both_ends_of_a_real_regression():
    done = tfrepro(
        "bisect", SAVED_PLAN, "--axis", "terraform", "--json", env={"TFREPRO_FETCH": "false"}
    )
    found = json.loads(done.stdout)
    assert (found["first_bad"], found["first_fixed"]) == ("1.10.0", "1.10.2")
    assert found["confidence"] >= 0.96
    assert found["newer"]["unavailable"] == ["1.10.1"]
    assert found["links"] == [
        "https://github.com/hashicorp/terraform/compare/v1.9.8...v1.10.0",
        "https://github.com/hashicorp/terraform/compare/v1.10.0...v1.10.2",
    ]


def test_bisect_with_nothing_to_run_still_answers():
    done = tfrepro("bisect", "-", "--axis", "hashicorp/aws", "--json", input="# It is broken\n")
    found = json.loads(done.stdout)
    assert (done.returncode, found["first_bad"], found["first_fixed"]) == (0, None, None)
    assert found["baseline"]["verdict"] == "needs-info"


def test_matrix_prints_one_table():
    flags = ("--terraform", "1.9.8,1.10.0", "--terraform", "1.10.1", "--tofu", "1.9.1")
    lines = tfrepro("matrix", SAVED_PLAN, *flags, "--runs", 1).stdout.splitlines()
    lines = lines[: lines.index("How sure this is")]
    assert [line.strip() for line in lines if line.startswith("  ") and "│" not in line] == [
        "CLI                Hits",
        "Terraform 1.9.8    0 of 1",
        "Terraform 1.10.0   1 of 1 (100%)",
        "Terraform 1.10.1   not available",
        "OpenTofu 1.9.1     0 of 1",
    ]


@pytest.mark.parametrize(
    ("command", "flags", "words"),
    [
        ("matrix", (), "name the versions to compare"),
        ("matrix", ("--terraform", "1.9.8,new"), "'new' is not a version"),
        ("verify", (), "name what to check"),
    ],
)
def test_bad_flags_are_refused(command, flags, words):
    done = tfrepro(command, SAVED_PLAN, *flags)
    assert done.returncode == 2
    assert words in done.stderr


def test_git_bisect_run_finds_the_commit(lab, tmp_path):
    def git(*args):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    git("init")
    for number, version in enumerate(("1.9.8", "1.9.8", "1.10.0", "1.10.0")):
        # The link stands for what a build at this commit would leave.
        (tmp_path / "terraform").unlink(missing_ok=True)
        (tmp_path / "terraform").symlink_to(lab.toolchain.cli("terraform", version).path)
        git("add", "terraform")
        git("commit", "--allow-empty", "-m", f"change {number}")
    git("bisect", "start", "HEAD", "HEAD~3")
    flags = ("--binary", "terraform", "--exit-code", "--runs", 3)
    git("bisect", "run", TFREPRO, "run", SAVED_PLAN, *flags)
    assert git("log", "-1", "--format=%s", "refs/bisect/bad").stdout == "change 2\n"


def test_a_commit_that_did_not_build_is_skipped_and_not_blamed(tmp_path):
    done = tfrepro("run", SAVED_PLAN, "--binary", tmp_path / "terraform", "--exit-code")
    assert done.returncode == 125
    assert "is not a file" in done.stderr

import os
import re
import subprocess
from pathlib import Path

import pytest

from tfrepro.errors import BadInput
from tfrepro.github.install import WORKFLOW_FILE, action_at, default_action, files, install
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.settings import SETTINGS_FILE, load_settings
from tfrepro.toolchain.cache import Cache

ROOT = Path(__file__).parents[2]
ACTION = f"acme/tfrepro@{'a' * 40}"


def test_init_writes_settings_that_load_and_show_the_true_defaults(bot):
    bot.cli("init", "--action", ACTION)
    assert WORKFLOW_FILE.read_text().count(f"uses: {ACTION}\n") == 3
    defaults = load_settings().model_dump()
    SETTINGS_FILE.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", SETTINGS_FILE.read_text()))
    assert "on_open" in load_settings().model_fields_set
    assert load_settings().model_dump() == defaults


def test_nothing_is_overwritten_unasked_and_settings_never(bot):
    assert "can be moved" in bot.cli("init", "--action", "acme/tfrepro@main")
    SETTINGS_FILE.write_text("budget = 5\n")
    with pytest.raises(BadInput, match="--force"):
        install(Path(), ACTION, commit_history=False, force=False)
    assert "@main" in WORKFLOW_FILE.read_text()
    bot.cli("init", "--action", ACTION, "--force")
    assert ACTION in WORKFLOW_FILE.read_text()
    assert SETTINGS_FILE.read_text() == "budget = 5\n"


@pytest.mark.parametrize("action", ["acme/tfrepro", "a/b@v1\n  run: id", "a/b@${{ x }}"])
def test_the_action_is_checked(action):
    with pytest.raises(BadInput, match="OWNER/REPO@REF"):
        files(action, commit_history=False)


@pytest.mark.parametrize(
    ("address", "repository"),
    [
        ("https://github.com/acme/fork.git", "acme/fork"),
        ("git@github.com:acme/fork", "acme/fork"),
        ("https://notgithub.com/acme/fork", "tfrepro/tfrepro"),
    ],
)
def test_the_action_comes_from_where_the_program_did(address, repository):
    assert action_at(address, "a" * 40) == f"{repository}@{'a' * 40}"


def test_the_job_that_runs_reports_has_no_token_and_no_permissions():
    workflow = files(default_action(), commit_history=False)[WORKFLOW_FILE]
    run = workflow[workflow.index("\n  run:") : workflow.index("\n  post:")]
    assert "permissions: {}" in run
    assert not re.search(r"token:|secrets|checkout", run)
    assert "contents: write" not in workflow


def test_the_actions_cache_holds_the_programs_and_no_workshop(tmp_path):
    programs = Cache(load_settings(cache_dir=tmp_path)).root
    programs.mkdir()
    SharedMount(tmp_path).close()
    patterns = re.findall(r"path: .*/tfrepro-cache/?(.*)", (ROOT / "action.yml").read_text())
    assert [list(tmp_path.glob(pattern)) for pattern in patterns] == [[programs], [programs]]


def test_the_outputs_of_a_skipped_collect_job_are_not_read():
    workflow = files(ACTION, commit_history=False)[WORKFLOW_FILE]
    # These two are evaluated even when a job that they need was skipped.
    always = re.findall(r".*(?:fromJSON|cancelled)\(.*", workflow)
    assert ["needs.collect.result == 'success' && " in line for line in always] == [True, True]


def test_our_own_workflow_is_the_shipped_one():
    assert (ROOT / WORKFLOW_FILE).read_text() == files("./", commit_history=True)[WORKFLOW_FILE]


def test_history_alone_is_pushed_onto_a_branch_that_has_moved(tmp_path):
    def git(folder, *words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *words]
        return subprocess.run(
            command, cwd=folder, check=True, capture_output=True, text=True
        ).stdout

    git(tmp_path, "init", "--bare", "--initial-branch=main", "origin")
    git(tmp_path, "clone", "origin", "person")
    person, job = tmp_path / "person", tmp_path / "job"
    git(person, "commit", "--allow-empty", "-m", "First")
    git(person, "push", "origin", "HEAD:main")
    git(tmp_path, "clone", "origin", "job")
    git(person, "commit", "--allow-empty", "-m", "Meanwhile")
    git(person, "push", "origin", "HEAD:main")
    (job / "repros/a b").mkdir(parents=True)
    (job / "repros/a b/history.json").write_text("{}")
    (job / "repros/a b/stray.txt").write_text("")
    environment = {**os.environ, "REPROS": "repros", "GITHUB_REF_NAME": "main"}
    for _ in range(2):
        script = ROOT / ".github/commit-history.sh"
        subprocess.run(["bash", script], cwd=job, env=environment, check=True)
    assert (
        git(tmp_path / "origin", "ls-tree", "-r", "--name-only", "main")
        == "repros/a b/history.json\n"
    )
    assert git(tmp_path / "origin", "rev-list", "--count", "main") == "3\n"

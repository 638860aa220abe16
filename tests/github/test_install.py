import re
import shutil
from pathlib import Path

import pytest

from tfrepro.errors import BadInput
from tfrepro.github.install import (
    SCHEDULE_FILE,
    TRIAGE_FILE,
    WORKFLOW_FILE,
    action_at,
    files,
    install,
)
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.settings import SETTINGS_FILE, load_settings
from tfrepro.toolchain.cache import Cache

ROOT = Path(__file__).parents[2]
ACTION = f"acme/tfrepro@{'a' * 40}"


def test_init_writes_settings_that_load_and_show_the_true_defaults(bot):
    bot.cli("init", "--action", ACTION)
    assert (
        f"uses: acme/tfrepro/.github/workflows/bot-jobs.yml@{'a' * 40}\n"
        in WORKFLOW_FILE.read_text()
    )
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
    assert "@main" not in WORKFLOW_FILE.read_text()
    assert SETTINGS_FILE.read_text() == "budget = 5\n"


def test_an_upgrade_is_one_changed_hash():
    old, new = (files(f"acme/tfrepro@{digit * 40}", commit_history=False) for digit in "ab")
    assert {path: text.replace("a" * 40, "b" * 40) for path, text in old.items()} == new


def test_replacing_the_released_workflows_loses_no_edit_and_no_setting(bot):
    shutil.copytree(Path(__file__).with_name("stored") / "workflows-f53bc41", WORKFLOW_FILE.parent)
    bot.configure("commit_history = true\napp_id = 7")
    WORKFLOW_FILE.write_text(WORKFLOW_FILE.read_text() + "# An edit\n")
    WORKFLOW_FILE.with_suffix(".yml.old").write_text("An earlier copy")
    before = {path.read_bytes() for path in Path(".github").rglob("*.*")}
    said = bot.cli("init", "--action", ACTION, "--force")
    assert before < {path.read_bytes() for path in Path(".github").rglob("*.*")}
    assert f"as {WORKFLOW_FILE}.old2" in said and "actionlint -ignore" in said
    for path in (WORKFLOW_FILE, SCHEDULE_FILE):
        assert "contents: write" in path.read_text()
    for path in (WORKFLOW_FILE, TRIAGE_FILE):
        assert "      app-key: ${{ secrets.TFREPRO_APP_KEY }}\n" in path.read_text()
    assert "Saved" not in bot.cli("init", "--action", ACTION, "--force")


@pytest.mark.parametrize("action", ["acme/tfrepro", "a/b@v1\n  run: id", "a/b@${{ x }}"])
def test_the_action_is_checked(action):
    with pytest.raises(BadInput, match="OWNER/REPO@REF"):
        files(action, commit_history=False)


@pytest.mark.parametrize(
    ("address", "repository"),
    [
        ("https://github.com/acme/fork.git", "acme/fork"),
        ("git@github.com:acme/fork", "acme/fork"),
    ],
)
def test_the_action_comes_from_where_the_program_did(address, repository):
    assert action_at(address, "a" * 40) == f"{repository}@{'a' * 40}"


@pytest.mark.parametrize(
    "origin", [("", ""), ("https://notgithub.com/a/b", "a" * 40), ("https://github.com/a/b", "")]
)
def test_with_no_known_origin_the_action_is_asked_for(origin):
    with pytest.raises(BadInput, match="--action OWNER/REPO@"):
        action_at(*origin)


def test_the_actions_cache_holds_the_programs_and_no_workshop(tmp_path):
    programs = Cache(load_settings(cache_dir=tmp_path)).root
    programs.mkdir()
    SharedMount(tmp_path).close()
    patterns = re.findall(r"path: .*outputs.cache }}/?(.*)", (ROOT / "action.yml").read_text())
    assert [list(tmp_path.glob(pattern)) for pattern in patterns] == [[programs], [programs]]


@pytest.mark.parametrize("path", [WORKFLOW_FILE, SCHEDULE_FILE, TRIAGE_FILE])
def test_our_own_workflows_are_the_shipped_ones(path):
    assert (ROOT / path).read_text() == files("./", commit_history=True)[path]

import re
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
    assert WORKFLOW_FILE.read_text().count(f"uses: {ACTION}\n") == 6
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
    patterns = re.findall(r"path: .*/tfrepro-cache/?(.*)", (ROOT / "action.yml").read_text())
    assert [list(tmp_path.glob(pattern)) for pattern in patterns] == [[programs], [programs]]


@pytest.mark.parametrize("path", [WORKFLOW_FILE, SCHEDULE_FILE, TRIAGE_FILE])
def test_our_own_workflows_are_the_shipped_ones(path):
    assert (ROOT / path).read_text() == files("./", commit_history=True)[path]

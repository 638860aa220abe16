""".github/history.sh, with real git."""

import pytest

from tests.support.github_actions import Actions, git, history_sh

HISTORY = "repros/a b/history.json"


@pytest.fixture
def actions(bot):
    (bot.folder / HISTORY).parent.mkdir(parents=True)
    (bot.folder / HISTORY).with_name("main.tf").write_text("")
    return Actions(bot)


def checkout(actions, name):
    git(actions.root, "clone", "--depth=1", actions.origin.as_uri(), name)
    history_sh(actions.root / name, "restore")
    return actions.root / name


def person_pushes(bot, actions):
    (actions.origin / "hooks/update").unlink(missing_ok=True)
    git(bot.folder, "add", "repros")
    git(bot.folder, "commit", "--allow-empty", "-m", "Meanwhile")
    git(bot.folder, "push", actions.origin, "main")


def test_history_alone_is_pushed_onto_a_branch_that_has_moved(bot, actions):
    job = checkout(actions, "job")
    person_pushes(bot, actions)
    (job / HISTORY).write_text("{}")
    (job / HISTORY).with_name("stray.txt").write_text("")
    for _ in range(2):
        history_sh(job, "commit")
    assert git(actions.origin, "diff", "--name-only", "main^", "main") == f"{HISTORY}\n"
    assert git(actions.origin, "rev-list", "--count", "--all") == "3\n"


def test_a_refused_history_comes_back_until_the_branch_has_a_newer_one(bot, actions):
    actions.protect_main()
    first = checkout(actions, "first")
    (first / HISTORY).write_text("refused")
    history_sh(first, "commit")
    person_pushes(bot, actions)
    assert (checkout(actions, "second") / HISTORY).read_text() == "refused"
    (bot.folder / HISTORY).write_text("swept by hand")
    person_pushes(bot, actions)
    assert (checkout(actions, "third") / HISTORY).read_text() == "swept by hand"

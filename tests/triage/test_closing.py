"""`tfrepro close`, and the page's command for it."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.browser import browser, visit
from tests.support.building import PROJECT, TFREPRO
from tests.support.github_objects import ACTIONS, REPOSITORY
from tfrepro.errors import BadInput, Failure


@pytest.fixture
def issues(bot, github):
    opened = [github.open(f"made: {kind}") for kind in ("placed", "fixed", "placed", "broken")]
    bot.cli("triage", REPOSITORY, "-o", "out")
    return opened


def states(issues):
    return [issue.state for issue in issues]


def test_only_the_named_issues_are_closed_each_with_its_evidence(bot, issues):
    said = bot.cli("close", "out", f"{REPOSITORY}#1", "2", "#2", issues[0].html_url)
    assert states(issues) == ["closed", "closed", "open", "open"]
    assert said.splitlines() == [
        f"{REPOSITORY}#1 is now closed. Fixed in Terraform 1.10.2.",
        f"{REPOSITORY}#2 is now closed. Fixed by the newest release.",
    ]
    [evidence] = issues[0].by(ACTIONS)
    assert evidence.body.startswith("**Fixed in Terraform 1.10.2.**")
    assert "29 of 29 runs on 1.9.8, and in none of 12 on 1.10.2" in evidence.body
    assert "a = local.b" in evidence.body
    assert issues[0].state_reason == "completed" and not issues[2].comments


def test_repeating_it_writes_nothing_even_after_a_reopening(bot, github, issues):
    bot.cli("close", "out", "1", "3")
    issues[2].state, issues[2].state_reason = "open", "reopened"
    writes = len(github.writes)
    said = bot.cli("close", "out", "1", "3")
    assert "#1 was closed already" in said and "#3 stays open" in said
    assert len(github.writes) == writes


def test_an_issue_that_was_reopened_before_the_triage_is_closed(bot, issues):
    issues[0].state_reason = "reopened"
    bot.cli("close", "out", "1")
    assert issues[0].state == "closed"


def test_after_a_failure_the_same_command_finishes_with_no_second_comment(bot, github, issues):
    github.fail("PATCH .*/issues/1", status=403, message="Resource not accessible")
    with pytest.raises(Failure, match="1 could not be closed"):
        bot.cli("close", "out", "1", "3")
    assert states(issues) == ["open", "open", "closed", "open"]
    bot.cli("close", "out", "1", "3")
    assert issues[0].state == "closed" and len(issues[0].comments) == 1


def test_a_locked_issue_is_not_closed_without_its_evidence(bot, issues):
    issues[0].locked = True
    with pytest.raises(Failure):
        bot.cli("close", "out", "1")
    assert issues[0].state == "open"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("4", "4 is under “still broken”"),
        ("5", "is no GitHub issue that this triage"),
        ("other/widgets#3", "is no GitHub issue that this triage"),
        (f"https://github.com/{REPOSITORY}/issues/3", "is no GitHub issue that this triage"),
        ("", "is no GitHub issue that this triage"),
    ],
)
def test_one_wrong_name_closes_nothing(bot, github, issues, name, message):
    with pytest.raises(BadInput, match=message):
        bot.cli("close", "out", "1", name)
    assert not github.writes


def test_it_needs_a_triage_and_a_token(bot, issues, monkeypatch):
    with pytest.raises(BadInput, match=r"has no triage\.sqlite"):
        bot.cli("close", "elsewhere", "1")
    assert not Path("elsewhere").exists()
    monkeypatch.delenv("GITHUB_TOKEN")
    with pytest.raises(BadInput, match="needs GITHUB_TOKEN"):
        bot.cli("close", "out", "1")


@pytest.mark.slow
@pytest.mark.sandbox
def test_in_a_browser_two_ticks_give_a_command_that_closes_just_those(bot, github):
    browser()
    crash = (PROJECT / "tests/reports/console-ephemeral-crash.md").read_text()
    bodies = (SAVED_PLAN_REPORT, crash, "made: placed", "made: broken")
    issues = [github.open(body) for body in bodies]
    bot.cli("triage", REPOSITORY, "-o", "out")
    moved = Path("out").rename("it's $HOME #1")
    seen = visit(moved, Path(__file__).with_name("ticker.html"))
    command = seen.pop("command")
    assert seen == {
        "boxes": ["Close #3", "Close #2", "Close #1"],
        "shownBefore": False,
        "shownAfter": True,
        "opened": 0,
    }
    assert not github.writes
    environment = os.environ | {"PATH": f"{Path(TFREPRO).parent}:{os.environ['PATH']}"}
    for _ in range(2):
        subprocess.run(["bash", "-c", command], env=environment, check=True)
    assert states(issues) == ["closed", "closed", "open", "open"]
    assert [[c.body.partition(" at the latest")[0] for c in i.comments] for i in issues] == [
        ["**Fixed in Terraform 1.10.2"],
        ["**Fixed in Terraform 1.11.2"],
        [],
        [],
    ]

"""A failure of ours is told to whoever gave the command, and changes nothing."""

import pytest

from tests.support.made_results import made_result
from tfrepro.fetch.hosts import Hosts
from tfrepro.github.handover import Answer
from tfrepro.github.posting import post_result
from tfrepro.settings import load_settings
from tfrepro.tracker.reference import IssueReference


@pytest.fixture
def outsider(bot, github):
    """The bot has a personal token, whose owner can only read and comment."""
    github.logins["personal"] = "outsider"
    bot.setenv("GITHUB_TOKEN", "personal")


def test_rights_that_cannot_be_checked_run_nothing_and_are_told(bot, github, outsider):
    issue = github.open("A report")
    bot.comment(issue, "/repro")
    for _ in range(2):
        bot.handle("--stage", "collect", status=3)
    [reply] = issue.by("outsider")
    assert "cannot tell whether maintainer may give commands" in reply.body
    assert "Must have push access" in reply.body
    assert not (bot.folder / "tfrepro-handover/orders").exists()


@pytest.mark.parametrize(("author", "replies"), [("maintainer", 1), ("stranger", 0)])
def test_broken_settings_are_told_to_a_maintainer(bot, github, author, replies):
    bot.configure("rnus = 3")
    issue = github.open("A report")
    bot.comment(issue, "/repro", author)
    bot.handle("--stage", "collect", status=2)
    assert ["rnus" in reply.body for reply in issue.by()] == [True] * replies


def test_a_thread_that_cannot_be_read_is_told(bot, github):
    issue = bot.answered_issue(made_result(3, 3))
    answer = issue.by()[0].body
    bot.comment(issue, "/repro")
    github.fail("GET .*/comments", times=6)
    bot.handle("--stage", "collect", status=3)
    assert "GitHub answered 502" in issue.by()[1].body
    assert (issue.by()[0].body, issue.labels) == (answer, ["repro:reproduced"])


@pytest.mark.parametrize("trouble", ["rate limit", "502"])
def test_a_link_that_fails_for_now_changes_no_verdict_label_or_state(
    bot, github, monkeypatch, trouble
):
    monkeypatch.setattr("tfrepro.fetch.links.Hosts", lambda: Hosts(archives=github.api))
    github.fail("GET /gist/.*", status=429)
    issue = bot.answered_issue(made_result(3, 3), made_result(3, 3, "1.15.5"))
    issue.body = f"### Terraform Configuration Files\n\nhttps://gist.github.com/someone/{'a' * 32}"
    answer = issue.by()[0].body
    if trouble == "502":
        github.fail("GET /gists/.*", times=99)
    bot.comment(issue, "/repro")
    bot.handle(status=3)
    assert "could not be fetched just now" in issue.by()[1].body
    assert (issue.by()[0].body, issue.labels) == (answer, ["repro:reproduced"])


def test_a_refused_label_is_told_as_just_that(bot, github):
    issue = github.open("A report")
    bot.comment(issue, "/repro")
    bot.collect()
    github.fail("POST .*/labels", status=403, message="Resource not accessible by integration")
    bot.post(Answer(baseline=made_result(3, 3)), status=3)
    answer, reply = issue.by()
    assert "label could not be set" in reply.body and str(answer.id) in reply.body


def test_posting_without_label_rights_still_gives_the_address(bot, github, outsider, capsys):
    issue = github.open("A report")
    address = post_result(IssueReference("acme/widgets", 1), made_result(3, 3), load_settings())
    assert address.endswith(f"#issuecomment-{issue.by('outsider')[0].id}")
    assert "the label repro:reproduced was not set" in capsys.readouterr().err
    assert issue.labels == []

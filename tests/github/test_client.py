"""Faults of the network and of GitHub, and the ways to log in."""

import time

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.bot import Bot
from tests.support.github_objects import REPOSITORY
from tests.support.github_server import GitHub
from tests.support.made_results import made_result
from tfrepro.errors import BadInput, Failure
from tfrepro.github.handover import Answer
from tfrepro.settings import load_settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.retries import RateLimited

POST = "POST .*/comments"


def client(**settings):
    return Client(REPOSITORY, load_settings(**settings))


def ask_twice(bot, issue):
    for _ in range(2):
        bot.comment(issue, "/repro")
        bot.collect()
        bot.post(Answer(baseline=made_result(3, 3)))


@pytest.mark.parametrize(
    ("fault", "posts"),
    [
        ({"lands": True}, 1),
        ({"lands": False, "times": 2}, 3),
        ({"status": None, "slow_to_reply": 1.2}, 1),
        ({"status": 429, "headers": {"Retry-After": "0"}}, 2),
    ],
    ids=["502 after it landed", "502 before", "timeout", "rate limit"],
)
def test_a_doubtful_post_makes_one_comment(bot, github, fault, posts):
    issue = github.open("A report")
    github.fail(POST, **fault)
    posted = client(github_timeout=1).create_comment(1, "Hello\n")
    assert [comment.id for comment in issue.comments] == [posted.id]
    assert len(github.writes) == posts


def test_a_doubtful_post_makes_one_comment_under_a_login_we_do_not_know(bot, github):
    github.logins["minted"] = "repro-app[bot]"
    bot.setenv("GITHUB_TOKEN", "minted")
    issue = github.open("A report")
    github.fail(POST, lands=True)
    client().create_comment(1, "Hello")
    assert len(issue.comments) == 1


def test_a_post_that_arrives_after_its_replacement_is_taken_down(bot, github):
    issue = github.open("A report")
    github.fail(POST, status=None, slow_to_land=1.3)
    github.fail(POST, status=None, slow_to_reply=0.7)
    client(github_timeout=1).create_comment(1, "Hello")
    assert len(issue.comments) == 1
    assert github.writes[-1].startswith("DELETE")


def test_a_server_that_keeps_failing_is_given_up_on(bot, github):
    github.fail("GET .*", times=99)
    with pytest.raises(Failure, match="502, 6 times"):
        client().issue(1)
    assert len(github.requests) == 6


@pytest.mark.parametrize(
    "headers",
    [
        lambda: {"Retry-After": "1"},
        lambda: {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()))},
    ],
)
def test_a_rate_limit_is_waited_out(bot, github, headers):
    github.open("A report")
    github.fail("GET .*", status=403, message="API rate limit exceeded", headers=headers())
    started = time.monotonic()
    assert client().issue(1).body == "A report"
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize("headers", [{"Retry-After": "3600"}, {}])
def test_a_long_rate_limit_ends_all_requests(bot, github, headers):
    message = "You have exceeded a secondary rate limit"
    github.fail("GET .*", status=403, message=message, headers=headers)
    limited = client(github_wait=30)
    for _ in range(2):
        with pytest.raises(RateLimited):
            limited.issue(1)
    assert len(github.requests) == 1


def test_a_refusal_is_not_retried(bot, github):
    github.open("A report")
    github.fail(POST, status=403, message="Resource not accessible by integration")
    with pytest.raises(Failure, match="403: Resource not accessible"):
        client().create_comment(1, "Hello")
    assert len(github.requests) == 1


def test_a_personal_token_finds_its_own_comment(bot, github):
    github.logins["personal"] = "triage-account"
    github.roles["triage-account"] = "write"
    bot.setenv("GITHUB_TOKEN", "personal")
    issue = github.open("A report")
    ask_twice(bot, issue)
    assert len(issue.by("triage-account")) == 1
    assert all("tfrepro" not in post.body for post in bot.collect().tasks[0].thread.comments)


def test_an_app_logs_in_with_its_key(bot, github):
    key = rsa.generate_private_key(65537, 2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    github.app_public_key = key.public_key()
    bot.configure("app_id = 7")
    bot.setenv("TFREPRO_APP_KEY", key.private_bytes(*form, serialization.NoEncryption()).decode())
    issue = github.open("A report")
    ask_twice(bot, issue)
    assert (len(issue.by("repro-app[bot]")), issue.by()) == (1, [])


def test_a_wrong_app_key_is_bad_input(bot):
    bot.setenv("TFREPRO_APP_KEY", "not a key")
    with pytest.raises(BadInput, match="not a private key"):
        client(app_id=7)


def test_an_apps_ready_made_token_needs_the_login(bot, github):
    github.logins["minted"] = "repro-app[bot]"
    bot.setenv("GITHUB_TOKEN", "minted")
    issue = github.open("A report")
    bot.comment(issue, "/repro")
    bot.collect()
    assert "login = 'repro-app[bot]'" in bot.post(Answer(baseline=made_result(3, 3)))
    bot.configure("login = 'repro-app[bot]'")
    ask_twice(bot, issue)
    assert len(issue.by("repro-app[bot]")) == 1


def test_github_enterprise(tmp_path, monkeypatch):
    with GitHub(prefix="/api/v3") as github:
        issue = github.open("A report", labels=["repro:flaky"])
        ask_twice(Bot(github, tmp_path, monkeypatch), issue)
        assert (len(issue.by()), issue.labels) == (1, ["repro:reproduced"])


def test_the_token_is_not_for_another_host(bot):
    assert Client(REPOSITORY, load_settings(), "github.com").is_logged_in
    assert not Client(REPOSITORY, load_settings(), "127.0.0.2").is_logged_in

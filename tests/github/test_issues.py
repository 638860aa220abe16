import pytest

from tests.support.made_results import made_result
from tfrepro.errors import BadInput
from tfrepro.github.posting import departs, post_result
from tfrepro.github.state import read_state
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins, Versions
from tfrepro.settings import load_settings
from tfrepro.tracker.issues import fetch_thread
from tfrepro.tracker.reference import IssueReference, parse_reference

FIRST = IssueReference("acme/widgets", 1)


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("a/b.c#12", IssueReference("a/b.c", 12)),
        (
            "https://GitHub.com/a/b/issues/12#issuecomment-3",
            IssueReference("a/b", 12, "github.com"),
        ),
        ("github.com/a/b/issues/12/", IssueReference("a/b", 12, "github.com")),
        ("https://git.example:8443/a/b/issues/12", IssueReference("a/b", 12, "git.example:8443")),
        ("https://github.com/a/b/pull/12", None),
        ("repros/a/b/issues/12", None),
        ("a/..#12", None),
        ("a/b#0", None),
        ("report.md", None),
    ],
)
def test_references(text, reference):
    assert parse_reference(text) == reference


def test_a_thread_is_read_without_a_token_and_follows_a_transfer(bot, github):
    bot.setenv("GITHUB_TOKEN", "")
    issue = github.open("A report")
    github.say(issue, "reporter", "More")
    github.transfer(issue, "acme/gadgets", 8)
    thread = fetch_thread(FIRST, load_settings())
    assert (thread.source, thread.repository) == ("acme/gadgets#8", "acme/gadgets")
    assert [post.body for post in thread.posts] == ["A report", "More"]
    assert thread.opening.created.year == 2025


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"deleted": True}, "was deleted"), ({"is_pull_request": True}, "pull request")],
)
def test_what_is_no_issue_is_bad_input(bot, github, fields, message):
    github.open("A report", **fields)
    with pytest.raises(BadInput, match=message):
        fetch_thread(FIRST, load_settings())


def test_a_result_on_another_version_is_posted_without_a_label(bot, github):
    issue = github.open("A report", labels=["repro:reproduced"])
    request = Request(pins=Pins(version="1.5.7"))
    url = post_result(FIRST, made_result(0, 29, "1.5.7"), load_settings(), request)
    assert url.endswith(f"#issuecomment-{issue.by()[0].id}")
    assert issue.labels == ["repro:reproduced"]


def test_posting_from_the_command_line_keeps_the_history(bot):
    issue = bot.answered_issue(made_result(3, 3), made_result(3, 3, "1.15.5"))
    post_result(FIRST, made_result(29, 29), load_settings())
    history = read_state(issue.by()[0].body).history
    assert (history.baseline.runs, history.presence) == (29, "present")


@pytest.mark.parametrize(
    ("pins", "expected"),
    [
        (Pins(), False),
        (Pins(tool="terraform", version="1.1.9"), False),
        (Pins(providers={"a/unstated": "2.0.0"}), False),
        (Pins(version="1.10.0"), True),
        (Pins(version="latest"), True),
        (Pins(tool="opentofu"), True),
        (Pins(providers={"a/b": "2.0.1"}), True),
    ],
)
def test_only_overruling_a_stated_version_departs_from_the_report(pins, expected):
    reported = Versions(version="1.1", providers={"a/b": "2.0.0"})
    assert departs(Request(pins=pins), reported) == expected

import pytest

from tests.support.github_objects import ACTIONS
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins


@pytest.mark.parametrize(
    ("least", "role", "allowed"),
    [
        ("triage", "read", False),
        ("triage", "triage", True),
        ("triage", "custom-writer", True),
        ("triage", "admin", True),
        ("write", "triage", False),
        ("maintain", "write", False),
        ("maintain", "maintain", True),
    ],
)
def test_rights_come_from_the_api(bot, github, least, role, allowed):
    bot.configure(f'role = "{least}"')
    github.roles["someone"] = role
    command = bot.comment(github.open("A report"), "/repro", "someone")
    assert bool(bot.collect().tasks) == allowed
    assert command.reactions == (["eyes"] if allowed else [])


@pytest.mark.parametrize(
    ("issue", "comment"),
    [
        ({}, {"body": "/repro", "author": "stranger"}),
        ({}, {"body": "/repro hlep", "author": "stranger"}),
        ({}, {"body": "/repro", "author": "helper[bot]"}),
        ({}, {"body": "> /repro"}),
        ({}, {"body": "/repro", "action": "edited"}),
        ({"locked": True}, {"body": "/repro"}),
        ({"deleted": True}, {"body": "/repro"}),
    ],
)
def test_no_run_and_no_comment(bot, github, issue, comment):
    github.roles["helper[bot]"] = "admin"
    bot.comment(github.open("A report", **issue), **comment)
    assert "nothing to do" in bot.handle()
    assert github.writes == []


def test_an_unknown_user_has_no_rights(bot, github):
    github.fail("GET .*/permission", status=404, message="Not Found")
    bot.comment(github.open("A report"), "/repro")
    assert not bot.collect().tasks
    assert bot.outputs == {"shards": "[]", "post": "false"}


def test_a_transferred_issue_is_left_alone(bot, github):
    issue = github.open("A report")
    bot.comment(issue, "/repro")
    github.transfer(issue, "acme/gadgets", 1)
    bot.handle()
    assert github.writes == []


def test_a_typo_is_answered_once_and_help_too(bot, github):
    issue = github.open("A report")
    bot.comment(issue, "/repro rnus=40")
    bot.handle()
    bot.handle()
    bot.comment(issue, "/repro help")
    bot.handle()
    typo, usage = issue.by()
    assert "\n/repro runs=40\n" in typo.body
    assert "`provider=hashicorp/aws=5.86.0`" in usage.body
    assert issue.labels == []


def test_the_thread_is_handed_over_as_it_stood_less_bots(bot, github):
    issue = github.open("As the maintainer\r\nread it")
    for number in range(120):
        github.say(issue, "reporter", f"comment {number}")
    github.say(issue, "stale[bot]", "This is stale")
    github.say(issue, ACTIONS, "An earlier answer")
    github.say(issue, "reporter", "edited later", updated_at="2999-01-01T00:00:00Z")
    bot.comment(issue, "/repro")
    issue.body = "Swapped since"
    github.say(issue, "reporter", "written later")
    [question] = bot.collect().tasks
    assert question.thread.opening.body == "As the maintainer\nread it"
    assert [post.body for post in question.thread.comments] == [f"comment {n}" for n in range(120)]
    assert bot.outputs == {"shards": '["1/1"]', "post": "true"}


def test_a_minimal_event_will_do(bot, github):
    github.open("A report")
    comment = {"id": 5, "body": "/repro", "user": {"login": "maintainer"}}
    bot.event("issue_comment", issue={"number": 1}, comment=comment)
    assert bot.collect().tasks[0].thread.opening.body == "A report"


@pytest.mark.parametrize(
    "inputs",
    [
        {"issue": "1", "options": "runs=5 tofu=1.9.1"},
        {"issue": " #1", "options": "/repro runs=5 tofu=1.9.1"},
        {"issue": 1, "runs": 5, "tofu": "1.9.1", "expect": "", "options": None},
        {"issue": "https://github.com/acme/widgets/issues/1", "options": "runs=5 tofu=1.9.1"},
    ],
)
def test_a_manual_run_takes_the_same_options(bot, github, inputs):
    github.open(None)
    bot.event("workflow_dispatch", inputs=inputs)
    [question] = bot.collect().tasks
    assert question.command.request == Request(runs=5, pins=Pins(tool="opentofu", version="1.9.1"))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"issue": "1", "options": "rnus=5"}, "/repro runs=5"),
        ({"issue": "other/place#1"}, "an issue of acme/widgets"),
        ({"issue": "9"}, "is no issue here"),
        ({"options": "runs=5"}, "options need the input `issue`"),
    ],
)
def test_a_wrong_manual_run_is_bad_input(bot, github, inputs, message):
    github.open("A report")
    bot.event("workflow_dispatch", inputs=inputs)
    assert message in bot.handle(status=2)
    assert github.writes == []


def test_new_issues_are_run_only_with_the_setting(bot, github):
    bot.event("issues", action="opened", issue=github.open("A report").json(github.api))
    assert not bot.collect().tasks
    bot.configure("on_open = true\nbudget = 7")
    orders = bot.collect()
    assert orders.tasks[0].unasked
    assert orders.settings["budget"] == 7


@pytest.mark.parametrize("name", ["GITHUB_EVENT_NAME", "GITHUB_REPOSITORY", "GITHUB_TOKEN"])
def test_a_missing_variable_is_named(bot, name):
    bot.event("schedule")
    bot.setenv(name, "")
    assert f"{name} is not set" in bot.handle(status=2)

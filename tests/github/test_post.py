"""The post stage, given answers as a run stage hands them over, honest or not."""

import json

import pytest

from tests.support.github_objects import ACTIONS
from tests.support.made_results import REPRO, made_result, made_verdict
from tfrepro.github.handover import Answer
from tfrepro.github.posting import comment_body
from tfrepro.github.state import read_state
from tfrepro.report.record import Record

FLAKY = Answer(baseline=made_result(7, 29), newest=made_result(0, 29, "1.15.5"))
RAGGED = {
    "kind": "matrix",
    "clis": [],
    "providers": [],
    "cells": [[]],
    "baseline": FLAKY.baseline.model_dump(mode="json"),
}


@pytest.fixture
def issue(bot, github):
    issue = github.open("A report")
    bot.comment(issue, "/repro")
    bot.collect()
    return issue


def test_one_comment_is_edited_in_place_and_one_label_is_kept(bot, issue):
    issue.labels += ["bug", "repro:urgent", "repro:needs-info", "repro:unsupported"]
    bot.post(FLAKY)
    bot.post(Answer(baseline=made_result(29, 29)))
    [comment] = issue.by()
    assert "29 of 29" in comment.body
    assert "7 of 29" not in comment.body
    assert issue.labels == ["bug", "repro:urgent", "repro:reproduced"]
    assert issue.state == "open"


def test_our_comment_is_known_by_author_and_marker_on_any_page(bot, github, issue):
    body = comment_body(Record(result=made_result(3, 3)))
    pasted = github.say(issue, "stranger", body)
    other_workflow = github.say(issue, ACTIONS, "Thanks for the report!")
    for _ in range(150):
        github.say(issue, "stranger", "+1")
    ours = github.say(issue, ACTIONS, body)
    bot.post(FLAKY)
    assert (pasted.body, other_workflow.body) == (body, "Thanks for the report!")
    assert issue.by() == [other_workflow, ours]
    assert "7 of 29" in ours.body


def test_a_comment_deleted_at_the_last_moment_is_written_anew(bot, github, issue):
    bot.post(FLAKY)
    [old] = issue.by()
    github.fail("PATCH .*", status=None, meanwhile=lambda: issue.comments.remove(old))
    bot.post(FLAKY)
    [new] = issue.by()
    assert new.id != old.id


@pytest.mark.parametrize("fate", ["deleted", "locked", "transferred"])
def test_an_issue_that_went_away_during_the_run_gets_nothing(bot, github, issue, fate):
    if fate == "transferred":
        github.transfer(issue, "acme/gadgets", 4)
    else:
        setattr(issue, fate, True)
    bot.post(FLAKY)
    assert (issue.by(), issue.labels) == ([], [])


def test_the_label_is_for_the_reported_version(bot, issue):
    bot.post(Answer(baseline=made_result(29, 29), asked=made_result(0, 29, "1.5.7")))
    first, *rest = issue.by()[0].body.splitlines()
    assert "1.5.7" in first
    assert "**As reported** (Terraform 1.9.8): `reproduced`, 29 of 29 runs." in rest
    assert issue.labels == ["repro:reproduced"]


def test_a_failure_of_ours_is_no_verdict_and_no_runner_command(bot, issue):
    bot.post(FLAKY)
    verdict = issue.by()[0].body
    problem = "engine down\n::error::forged\n  ::add-mask::x ##[set-output name=a]b"
    log = bot.post(Answer(problem=problem, exit_status=3), status=3)
    assert issue.by()[0].body == verdict
    assert "tfrepro failed, so there is no verdict" in issue.by()[1].body
    assert issue.labels == ["repro:flaky"]
    assert "##[" not in log
    assert all(line.startswith("tfrepro: ") for line in log.splitlines())


@pytest.mark.parametrize(
    "change",
    [
        None,
        lambda answer: answer.update(issue=2),
        lambda answer: answer.update(baseline=None),
        lambda answer: answer["baseline"].update(verdict="wontfix"),
        lambda answer: answer["baseline"].update(hits=10**30),
        lambda answer: answer["baseline"].update(hits=30),
        lambda answer: answer["baseline"].update(hits=0),
        lambda answer: answer["baseline"].update(interval=[0, 1e308]),
        lambda answer: answer.update(asked={**answer["baseline"], "runs": 0}),
        lambda answer: answer.update(finding=RAGGED),
    ],
    ids=[
        *["no file", "another issue", "no result", "own label", "huge", "more hits than runs"],
        *["no hits", "no rate", "no runs", "ragged matrix"],
    ],
)
def test_a_missing_or_forged_answer_is_a_failure(bot, github, issue, change):
    other = github.open("Another report")
    if change:
        answer = FLAKY.model_dump(mode="json")
        change(answer)
        (bot.folder / "tfrepro-handover/answers").mkdir()
        (bot.folder / "tfrepro-handover/answers/issue-1.json").write_text(json.dumps(answer))
    bot.handle("--stage", "post", status=3)
    assert "no verdict" in issue.by()[0].body
    assert (issue.labels, other.comments) == ([], [])


@pytest.mark.parametrize(("verdict", "comments"), [("reproduced", 1), ("needs-info", 0)])
def test_unasked_it_speaks_only_when_that_is_useful(bot, github, verdict, comments):
    bot.configure("on_open = true")
    issue = github.open("A report")
    bot.event("issues", action="opened", issue=issue.json(github.api))
    bot.collect()
    bot.post(Answer(baseline=made_verdict(verdict)))
    assert len(issue.comments) == len(issue.labels) == comments


def test_unasked_it_leaves_the_answer_to_a_command_alone(bot, github):
    bot.configure("on_open = true")
    issue = bot.answered_issue(made_result(3, 3))
    bot.event("issues", action="opened", issue=issue.json(github.api))
    bot.collect()
    bot.post(FLAKY)
    assert github.writes == []


def test_a_second_command_keeps_what_is_known_of_the_same_repro(bot, issue):
    rare = made_result(3, 100, "1.14.9")
    bot.post(Answer(baseline=made_result(3, 3), newest=rare))
    bot.post(Answer(baseline=made_result(3, 3), newest=made_result(0, 3, "1.15.5")))
    assert "It takes 480 clean runs" in issue.by()[0].body
    other = made_result(3, 3, repro=REPRO.replace(files={"main.tf": ""}))
    bot.post(Answer(baseline=other))
    assert read_state(issue.by()[0].body).history.checks == ()


def test_not_even_a_traceback_gives_the_runner_a_command(bot, issue):
    bot.setenv("GITHUB_STEP_SUMMARY", str(bot.folder / "absent/##[error]"))
    log = bot.post(FLAKY, status=3)
    assert "FileNotFoundError" in log and "##[" not in log
    assert all(line.startswith("tfrepro: ") for line in log.splitlines())

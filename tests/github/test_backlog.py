"""Scheduled runs, with the run stage's answers made up so that any history can be had."""

import json
from collections import Counter
from datetime import UTC, datetime
from itertools import chain

import pytest

from tests.support.github_objects import ACTIONS
from tests.support.made_results import REPRO, made_result
from tfrepro.github.handover import Answer
from tfrepro.github.posting import comment_body
from tfrepro.github.state import read_state
from tfrepro.model.folder import write_folder
from tfrepro.model.result import Reason
from tfrepro.searches.shards import Shard
from tfrepro.searches.sweep import read_history

HIT, CLEAN = made_result(29, 29, "1.14.9"), made_result(0, 29, "1.15.5")


@pytest.fixture(autouse=True)
def scheduled(bot):
    bot.event("schedule", schedule="23 4 * * 1")


def week(bot, newest, status=0):
    bot.collect()
    bot.post(Answer(newest=newest), status)


def test_only_news_makes_a_new_comment(bot):
    issue = bot.answered_issue(HIT, HIT)
    again = HIT.replace(version="1.16.0")
    for newest in (HIT, CLEAN, CLEAN, again, again):
        week(bot, newest)
    verdict, gone, back = issue.by()
    assert "is gone" in gone.body and "1.15.5" in gone.body
    assert "is back" in back.body
    assert len(read_state(verdict.body).history.checks) == 6
    assert issue.labels == ["repro:reproduced"]


def test_a_flaky_bug_is_gone_only_after_enough_clean_runs(bot):
    issue = bot.answered_issue(made_result(3, 100), made_result(3, 100, "1.14.9"))
    week(bot, CLEAN)
    [comment] = issue.by()
    assert "It takes 480 clean runs to call it gone, and this release has had 29." in comment.body
    week(bot, made_result(0, 451, "1.15.5"))
    assert "none of 480 runs" in issue.by()[1].body


def test_another_error_on_the_newest_release_is_shown_and_is_no_news(bot):
    issue = bot.answered_issue(HIT, HIT)
    week(bot, CLEAN.replace(verdict="different-failure", reasons=[Reason(code="other-error")]))
    [comment] = issue.by()
    assert "The runs end in another error" in comment.body
    assert "The runs end in another error" in bot.summary


@pytest.mark.parametrize("fate", ["comment deleted", "transferred"])
def test_a_rerun_never_writes_the_comment_anew(bot, github, fate):
    issue = bot.answered_issue(HIT, HIT)
    bot.collect()
    if fate == "transferred":
        github.transfer(issue, "acme/gadgets", 4)
    else:
        github.fail("PATCH .*", status=None, meanwhile=issue.comments.clear)
    bot.post(Answer(newest=HIT))
    assert not any(write.startswith("POST") for write in github.writes)
    assert "not checked" in bot.summary


def test_an_empty_answer_is_no_check(bot):
    bot.answered_issue(HIT, HIT)
    week(bot, None, status=3)
    assert "not checked: the run ended without a result" in bot.summary


def test_news_is_neither_lost_nor_repeated_when_saving_fails(bot, github):
    issue = bot.answered_issue(HIT, HIT)
    github.fail("PATCH .*", times=6)
    week(bot, CLEAN, status=3)
    week(bot, CLEAN)
    verdict, _news = issue.by()
    assert read_state(verdict.body).history.presence == "absent"


def test_only_open_issues_with_a_stored_repro_are_rerun(bot, github):
    wanted = bot.answered_issue(HIT)
    wanted.labels.append("repro:flaky")
    bot.answered_issue(HIT, state="closed")
    bot.answered_issue(HIT, locked=True)
    bot.answered_issue(HIT, is_pull_request=True)
    bot.answered_issue(HIT).labels.clear()
    bot.answered_issue(HIT).comments[0].author = "stranger"
    bot.answered_issue(made_result(0, 0, verdict="needs-info"))
    [task] = bot.collect().tasks
    assert (task.issue, task.record.result.repro) == (wanted.number, REPRO)


def test_one_failing_issue_does_not_stop_the_rest(bot, github):
    damaged, unreadable, crashed, deleted, renewed, fine = (
        bot.answered_issue(HIT, HIT) for _ in range(6)
    )
    damaged.comments[0].body = "<!-- tfrepro:state 1 AAAA -->"
    # So many comments do not come along with their issue.
    for _ in range(50):
        github.say(unreadable, "somebody", "Me too")
    github.fail(f"GET .*/issues/{unreadable.number}/comments", times=6)
    bot.collect()
    deleted.deleted = True
    record = read_state(renewed.comments[0].body).replace(result=made_result(1, 2))
    renewed.comments[0].body = comment_body(record)
    failure = Answer(problem="the engine went away", exit_status=3)
    log = bot.post(lambda t: failure if t.issue == crashed.number else Answer(newest=CLEAN), 3)
    assert "2 of 6 repros could not be checked" in log
    assert [len(issue.comments) for issue in github.issues.values()] == [1, 51, 1, 1, 1, 2]
    assert read_state(renewed.comments[0].body) == record
    assert f"| `#{fine.number}` | **gone** |" in bot.summary
    assert "not checked: the engine went away" in bot.summary


def test_the_longest_unchecked_go_first_and_the_rest_wait(bot):
    for year in (2024, 2021, 2023):
        comment = bot.answered_issue(HIT, HIT).comments[0]
        record = read_state(comment.body)
        check = record.history.newest.replace(time=datetime(year, 1, 1, tzinfo=UTC))
        comment.body = comment_body(record.replace(history=record.history.replace(checks=[check])))
    bot.configure("max_reruns = 2")
    assert [task.issue for task in bot.collect().tasks] == [2, 3]
    bot.post(Answer(newest=HIT))
    assert "| `#1` | left for next time |" in bot.summary
    assert bot.collect().tasks[0].issue == 1


def test_shards_share_out_issues_and_folders(bot):
    for number in range(7):
        bot.answered_issue(HIT)
        write_folder(REPRO, bot.folder / "repros" / f"case-{number}")
    shares = [[task.key for task in bot.collect("--shard", f"{i}/3").tasks] for i in (1, 2, 3)]
    assert all(shares)
    assert sorted(chain(*shares)) == sorted(task.key for task in bot.collect().tasks)
    assert "--shard takes I/N" in bot.handle("--shard", "4/3", status=2)


@pytest.mark.parametrize("allowed", [True, False])
def test_a_folders_history_is_committed_where_the_setting_allows(bot, allowed):
    bot.configure(f"commit_history = {json.dumps(allowed)}")
    write_folder(REPRO, bot.folder / "repros/cycle")
    week(bot, HIT)
    assert read_history(bot.folder / "repros/cycle").presence == "present"
    assert bot.outputs.get("history") == ("repros" if allowed else None)


def test_200_issues_with_one_reply_in_ten_failing(bot, github):
    issues = [bot.answered_issue(HIT, HIT) for _ in range(200)]
    github.failing_share = 0.1
    tasks = bot.collect().tasks
    shards = [Shard.parse(text) for text in json.loads(bot.outputs["shards"])]
    assert Counter(sum(shard.holds(task.issue) for task in tasks) for shard in shards) == {
        28: 3,
        29: 4,
    }
    bot.post(lambda task: Answer(newest=HIT if task.issue % 4 else CLEAN))
    for issue in issues:
        verdict, *news = issue.by(ACTIONS)
        assert len(read_state(verdict.body).history.checks) == 2
        assert len(news) == (0 if issue.number % 4 else 1)
    print(f"{len(github.requests)} requests, of which {len(github.writes)} writes")
    # What GITHUB_TOKEN may use in an hour.
    assert len(github.requests) <= 1000
    assert len(github.writes) <= 500

"""Backlogs that outgrow GitHub's rate limits, which the stand-in enforces on a made-up clock."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.github_limits import HOUR, Limits
from tests.support.github_objects import ACTIONS, REPOSITORY
from tests.support.made_results import made_result
from tests.support.made_triage import examined
from tfrepro.cli.main import app
from tfrepro.errors import Failure
from tfrepro.github.stages import MAX_JOBS
from tfrepro.settings import load_settings
from tfrepro.tracker import graphql, usage
from tfrepro.tracker.client import Client
from tfrepro.tracker.retries import RateLimited

KINDS = ("broken", "fixed", "vague")


@pytest.fixture
def limits(bot, github, clock):
    bot.setenv("TFREPRO_GITHUB_PAUSE", "1")
    github.limits = Limits(clock)
    return github.limits


def scale_down(limits, monkeypatch, factor):
    def scaled(windows):
        return {seconds: most // factor for seconds, most in windows.items()}

    limits.hourly, limits.writes_within = limits.hourly // factor, scaled(limits.writes_within)
    monkeypatch.setattr(usage, "WRITES_WITHIN", scaled(usage.WRITES_WITHIN))


def backlog(github, count, real=0):
    """One thread in a hundred has more comments than come along with the issue."""
    for number in range(count):
        issue = github.open(SAVED_PLAN_REPORT if number < real else f"made: {KINDS[number % 3]}")
        for _ in range(60 if number % 100 == 50 else 1):
            github.say(issue, "somebody", "Me too")


def start_workflow(bot, cache, **inputs):
    """The jobs of one start, which has nothing of the last one's but the cache. True if all end."""
    folder = bot.folder / "tfrepro-handover"
    shutil.rmtree(folder, ignore_errors=True)
    if cache.exists():
        shutil.move(cache, folder / "progress")
    bot.event("workflow_dispatch", inputs={"post": "true", **inputs})
    bot.handle("--triage", "--stage=collect")
    shards = json.loads(bot.outputs["shards"])
    assert 1 <= len(shards) <= MAX_JOBS
    for shard in shards:
        bot.handle("--triage", "--stage=run", f"--shard={shard}")
    bot.handle("--triage", "--stage=page")
    began = bot.github.limits.clock.now
    posting = CliRunner().invoke(app, ["github", "--triage", "--stage=post"])
    assert posting.exit_code == 0 or "wait for GitHub's limits" in posting.output, posting.output
    assert bot.github.limits.clock.now - began < 60 * load_settings().triage_minutes + 60
    shutil.copytree(folder / "progress", cache)
    return posting.exit_code == 0


def comments_by_issue(github):
    return Counter(len(issue.by(ACTIONS)) for issue in github.issues.values())


@pytest.mark.parametrize(
    ("count", "real", "factor"),
    [(110, 0, 10), pytest.param(5000, 2, 1, marks=pytest.mark.slow)],
)
def test_a_backlog_is_posted_over_several_starts(
    bot, github, limits, monkeypatch, tmp_path, count, real, factor
):
    scale_down(limits, monkeypatch, factor)
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "300" if factor == 1 else "150")
    backlog(github, count, real)
    began, starts = limits.clock.now, 1
    while not start_workflow(bot, tmp_path / "cache"):
        starts += 1
        assert starts < 10
    hours = (limits.clock.now - began) / HOUR
    print(f"{starts} starts, {hours:.1f} hours, used {limits.used}, most an hour {limits.peak}")
    assert starts > 1
    assert Counter(Counter(examined()).values()) == comments_by_issue(github) == {1: count}
    assert all(len(issue.labels) == 1 for issue in github.issues.values())
    page = Path("tfrepro-handover/page/index.html").read_text()
    assert page.count('<details class="issue"') == count
    assert (limits.refused, limits.used["writes"]) == (0, 2 * count)
    assert limits.peak["writes"] <= 0.8 * limits.writes_within[HOUR]
    assert max(limits.peak["core"], limits.peak["graphql"]) <= 0.6 * limits.hourly


def test_posting_gets_further_even_if_the_cache_is_lost(bot, github, limits, monkeypatch, tmp_path):
    scale_down(limits, monkeypatch, 20)
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "30")
    backlog(github, 16)
    for start in range(2):
        start_workflow(bot, tmp_path / f"cache-{start}")
        limits.clock.sleep(HOUR)
    assert comments_by_issue(github) == {1: 16}


def test_a_start_can_be_fresh_and_outlives_a_damaged_cache(bot, github, limits, tmp_path):
    backlog(github, 1)
    cache = tmp_path / "cache"
    for inputs in ({}, {"fresh": "false"}, {"fresh": "true"}):
        assert start_workflow(bot, cache, **inputs)
    assert len(examined()) == 2
    (cache / "triage.sqlite").write_text("Not a database, and long enough to be read as one.")
    assert start_workflow(bot, cache)
    assert (len(examined()), comments_by_issue(github)) == (3, {1: 1})


def test_a_job_starts_no_issue_once_its_time_is_over(bot, github, limits, tmp_path):
    backlog(github, 2)
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "1e-9")
    start_workflow(bot, tmp_path / "cache")
    assert not examined() and "The next start runs the 2 with no result" in bot.summary
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "1")
    assert start_workflow(bot, tmp_path / "cache")
    assert comments_by_issue(github) == {1: 2}


def test_posting_leaves_the_reserve_when_others_have_used_the_rest(bot, github, limits):
    backlog(github, 12)
    limits.spend("core", 740)
    began = limits.clock.now
    bot.cli("triage", REPOSITORY, "--post")
    assert comments_by_issue(github) == {1: 12}
    assert limits.peak["core"] <= 752 and HOUR < limits.clock.now - began < HOUR + 60


def test_posting_stops_at_a_limit_that_others_have_reached(bot, github, limits):
    backlog(github, 3)
    limits.writes_within = {HOUR: 3}
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "30")
    with pytest.raises(Failure, match="2 wait for GitHub's limits"):
        bot.cli("triage", REPOSITORY, "--post")
    assert limits.refused == 1
    # With time to spare, it waits.
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "300")
    bot.cli("triage", REPOSITORY, "--post")
    assert comments_by_issue(github) == {1: 3}
    assert all(issue.labels for issue in github.issues.values())


def test_with_no_token_each_start_reads_further(bot, github, limits):
    bot.setenv("GITHUB_TOKEN", "")
    limits.anonymous_hourly = 6
    backlog(github, 8)
    with pytest.raises(Failure, match=r"incomplete.*GITHUB_TOKEN"):
        bot.cli("triage", REPOSITORY, "-o", "out")
    assert len(examined()) == 5 and "Some issues are missing" in Path("out/index.html").read_text()
    limits.clock.sleep(HOUR)
    bot.cli("triage", REPOSITORY, "-o", "out")
    assert len(examined()) == 8 and "missing," not in Path("out/index.html").read_text()


def test_listing_stops_at_the_reserve_and_gives_a_page(bot, github, limits):
    for _ in range(graphql.PAGE_SIZE + 1):
        github.open("More, please", labels=["enhancement"])
    limits.spend("graphql", 749)
    bot.event("workflow_dispatch", inputs={})
    for stage in ("collect", "run", "page"):
        bot.handle("--triage", f"--stage={stage}")
    assert f"{graphql.PAGE_SIZE} set aside" in bot.summary and "is incomplete" in bot.summary
    assert (limits.used["graphql"], limits.refused) == (750, 0)


def test_the_schedule_reads_many_answers_for_few_points(bot, github, limits):
    for _ in range(graphql.PAGE_SIZE + 1):
        bot.answered_issue(made_result(29, 29))
    bot.event("schedule", schedule="23 4 * * 1")
    assert len(bot.collect().tasks) == graphql.PAGE_SIZE + 1
    assert limits.used["graphql"] == 2 and limits.used["core"] <= 1


def listed():
    client = Client(REPOSITORY, load_settings())
    unlike = {"all_comments", "repository_url"}
    return [
        (issue.model_dump(exclude=unlike), client.comments_of(issue))
        for issue in client.open_issues()
    ]


def test_graphql_and_rest_give_the_same_issues(bot, github):
    github.say(github.open(None, type="Bug", labels=["a"], locked=True), ACTIONS, "Hello")
    github.open("A change", is_pull_request=True)
    long = github.open("A long thread", author="helper[bot]")
    for number in range(51):
        github.say(long, "somebody", str(number))
    queried = listed()
    assert github.requests == ["POST /graphql", f"GET /repos/{REPOSITORY}/issues/3/comments"]
    # As on an older Enterprise Server.
    github.has_issue_types = False
    assert listed() == queried and [len(comments) for _, comments in queried] == [51, 1]


def test_a_query_that_takes_too_long_is_made_smaller(bot, github, clock):
    backlog(github, 30)
    github.fail("POST /graphql", status=504, times=2)
    assert [issue["number"] for issue, _ in listed()] == list(range(30, 0, -1))
    assert len(github.requests) == 4


def test_graphql_tells_of_its_limit_with_a_200(bot, github, limits):
    backlog(github, 1)
    limits.spend("graphql", 1000)
    with pytest.raises(RateLimited, match="lifts in 3601 s"):
        listed()
    bot.setenv("TFREPRO_GITHUB_WAIT", "4000")
    assert len(listed()) == 1

"""The triage workflow that `init` writes, on the stand-in for Actions."""

import json
import re
import shutil

import pytest
import yaml

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.github_actions import TRIAGE_JOBS, Actions
from tests.support.made_triage import made_entry
from tfrepro.github.install import TRIAGE_FILE, files
from tfrepro.settings import load_settings

ACTION = f"acme/tfrepro@{'a' * 40}"


def totals(page):
    return {
        name: int(n) for n, name in re.findall(r"<b>(\d+)</b> ([\w ]+)</button>", page) if int(n)
    }


@pytest.mark.slow
@pytest.mark.parametrize("post", [False, True])
def test_the_shards_merge_into_one_page(bot, github, post):
    bot.setenv("TFREPRO_CACHE_DIR", str(load_settings().cache_dir))
    bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(load_settings().cache_limit_gb))
    bot.cli("init", "--action", ACTION)
    github.open("Not asked for")
    for _ in range(20):
        github.open("More, please", labels=["old", "enhancement"])
    real = github.open(SAVED_PLAN_REPORT if post else "It broke", labels=["old"])
    bot.event("workflow_dispatch", inputs={"labels": "old", "limit": "", "post": json.dumps(post)})
    actions = Actions(bot, private=True)
    results = actions.run(TRIAGE_FILE.name)
    assert results.pop("post") == ("success" if post else "skipped"), actions.log
    assert results == dict.fromkeys(("collect", "run", "page"), "success"), actions.log
    assert {"tfrepro-answers-1", "tfrepro-answers-2"} < actions.artifacts.keys()
    page = actions.artifacts["tfrepro-triage"].joinpath("index.html").read_text()
    assert totals(page) == {"Fixed since" if post else "Ask the reporter": 1, "Set aside": 20}
    assert len(real.comments) == post and bool(github.writes) == post
    assert [*actions.saved] == ["page", "post"][: 1 + post]
    # The next start has everything from the cache, and nothing left to do.
    actions.log, writes = "", len(github.writes)
    assert "failure" not in actions.run(TRIAGE_FILE.name).values(), actions.log
    assert "issues to triage: 21, 21 of them done earlier" in actions.log
    assert len(github.writes) == writes
    # The page differs only where an issue now has the label that was posted.
    again = actions.artifacts["tfrepro-triage"].joinpath("index.html").read_text()
    assert totals(again) == totals(page) and (post or again == page)


def test_a_shard_that_dies_or_lies_costs_only_its_own_issues(bot, github):
    for _ in range(22):
        github.open("made: fixed")
    bot.event("workflow_dispatch", inputs={})
    bot.handle("--triage", "--stage=collect")
    assert json.loads(bot.outputs["shards"]) == ["1/2", "2/2"]
    requests = len(github.requests)
    bot.handle("--triage", "--stage=run", "--shard=1/2")
    answers = bot.folder / "tfrepro-handover/answers"
    impossible = made_entry("broken").model_dump_json().replace('"hits":29', '"hits":0')
    for position, text in ((1, impossible), (3, '{"checked": "2025-01-01"}'), (5, "[")):
        (answers / f"triage-{position}.json").write_text(text)
    bot.handle("--triage", "--stage=page")
    page = (bot.folder / "tfrepro-handover/page/index.html").read_text()
    assert totals(page) == {"Fixed since": 11, "Needs a maintainer": 11}
    assert "11 fixed since" in bot.summary
    assert len(github.requests) == requests


def test_answers_are_never_merged_into_the_progress_of_another_listing(bot, github):
    def start():
        for stage in ("collect", "run"):
            bot.handle("--triage", f"--stage={stage}")

    folder = bot.folder / "tfrepro-handover"
    github.open("made: fixed")
    bot.event("workflow_dispatch", inputs={})
    start()
    bot.handle("--triage", "--stage=page")
    shutil.copytree(folder / "progress", "cache")
    github.open("made: broken")
    start()
    shutil.copytree("cache", folder / "progress")
    bot.handle("--triage", "--stage=page")
    assert totals((folder / "page/index.html").read_text()) == {"Still broken": 1, "Fixed since": 1}
    # The artifact is all that it takes to close an issue.
    shutil.copytree(folder / "page", "downloaded")
    assert "#1 is now closed" in bot.cli("close", "downloaded", "1")


def test_only_the_jobs_that_run_nothing_have_a_token():
    workflow = yaml.safe_load(files(ACTION, commit_history=True)[TRIAGE_FILE])
    jobs = TRIAGE_JOBS
    assert list(workflow[True]) == ["workflow_dispatch"]
    assert {name: job["permissions"] for name, job in jobs.items()} == {
        "collect": {"contents": "read", "issues": "read"},
        "run": {},
        "page": {},
        "post": {"contents": "read", "issues": "write"},
    }
    assert [name for name, job in jobs.items() if "github.token" in str(job)] == ["collect", "post"]
    assert [name for name, job in jobs.items() if job["cache-mode"] != "read"] == ["page", "post"]

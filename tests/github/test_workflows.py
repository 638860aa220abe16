"""The workflows that `init` writes and has written, on the stand-in for Actions."""

import json
import math
import re
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.building import PROJECT
from tests.support.github_actions import BOT_JOBS, TRIAGE_JOBS, Actions, git, history_sh
from tests.support.made_results import REPRO, made_result
from tfrepro.github.install import SCHEDULE_FILE, WORKFLOW_FILE, files
from tfrepro.github.stages import MAX_JOBS
from tfrepro.model.folder import read_folder, write_folder
from tfrepro.searches.reruns import Rerun
from tfrepro.searches.sweep import record
from tfrepro.settings import load_settings

ACTION = f"acme/tfrepro@{'a' * 40}"
WAITING = "tfrepro-history/main"


@pytest.fixture
def bot(bot):
    """The action would give each job an empty cache."""
    bot.setenv("TFREPRO_CACHE_DIR", str(load_settings().cache_dir))
    bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(load_settings().cache_limit_gb))
    return bot


def parsed(path):
    return yaml.safe_load(files(ACTION, commit_history=False)[path])


def ran(results):
    return {job: result for job, result in results.items() if result != "skipped"}


@pytest.mark.parametrize(
    "stored",
    ["workflows-f53bc41/tfrepro.yml", pytest.param("workflow-65742ae.yml", marks=pytest.mark.slow)],
)
def test_a_released_workflow_answers_and_saves_no_cache_with_todays_action(bot, github, stored):
    WORKFLOW_FILE.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("stored") / stored, WORKFLOW_FILE)
    actions, issue = Actions(bot), github.open(SAVED_PLAN_REPORT)
    bot.event("workflow_dispatch", inputs={"issue": "1", "options": "runs=2"})
    assert ran(actions.run()) == dict.fromkeys(("collect", "run", "post"), "success"), actions.log
    assert issue.labels == ["repro:reproduced"]
    assert (actions.artifacts["tfrepro-logs-1"] / "issue-1/repro/main.tf").is_file()
    assert actions.saved == {}


def test_a_schedule_in_a_private_repository_with_a_protected_branch(bot):
    bot.cli("init", "--action", ACTION, "--commit-history")
    write_folder(REPRO, Path("repros/cycle"))
    actions = Actions(bot, private=True)
    actions.protect_main()
    git(bot.folder, "remote", "add", "origin", actions.origin)
    last_week = made_result(3, 3, repro=read_folder(Path("repros/cycle")))
    record(Path("repros/cycle"), Rerun(baseline=last_week, newest=last_week))
    history_sh(bot.folder, "commit")
    bot.event("schedule")
    bot.setenv("TFREPRO_RUNS", "1")
    results = ran(actions.run(SCHEDULE_FILE.name))
    assert results == dict.fromkeys(("collect", "run", "cache", "post"), "success"), actions.log
    history = json.loads(git(actions.origin, "show", f"{WAITING}:repros/cycle/history.json"))
    assert [check["hits"] for check in history["checks"]] == [3, 1]
    assert git(actions.origin, "rev-list", "--count", "main") == "1\n"
    assert [job for job, may in actions.may_save.items() if may] == [*actions.saved] == ["cache"]
    assert actions.saved["cache"] == load_settings().cache_dir / "toolchain-*"
    writers = [job for job, may in actions.permissions.items() if may.get("contents") == "write"]
    assert (writers, actions.checked_out) == (["post"], {ACTION})


def test_histories_are_not_looked_for_unless_they_are_committed(bot):
    bot.cli("init", "--action", ACTION)
    actions = Actions(bot)
    actions.replace_script("history.sh", 'echo "history.sh $1"; exit 1')
    bot.event("schedule")
    assert ran(actions.run(SCHEDULE_FILE.name)) == {"collect": "success"}, actions.log
    assert "history.sh" not in actions.log


def test_histories_that_cannot_be_read_stop_nothing_and_are_not_replaced(bot):
    bot.cli("init", "--action", ACTION, "--commit-history")
    write_folder(REPRO, Path("repros/cycle"))
    actions = Actions(bot)
    actions.replace_script("history.sh", 'echo "history.sh $1"; exit 1')
    bot.event("schedule")
    bot.setenv("TFREPRO_RUNS", "1")
    assert set(ran(actions.run(SCHEDULE_FILE.name)).values()) == {"success"}, actions.log
    assert re.findall(r"history.sh (\w+)", actions.log) == ["restore", "restore"]


@pytest.mark.parametrize(
    ("author", "body", "replies"),
    [
        ("maintainer", "Thanks.\r\n/repro\r\n", 1),
        ("maintainer", "See docs/repro.md", 0),
        ("stranger", "/repro", 0),
        ("helper[bot]", "/repro", 0),
    ],
)
def test_a_job_that_dies_before_tfrepro_starts_is_told_once(bot, github, author, body, replies):
    bot.cli("init", "--action", ACTION)
    actions, issue = Actions(bot, private=True), github.open("A report")
    actions.install_with("exit 1")
    bot.comment(issue, body, author)
    for _ in range(2):
        assert ran(actions.run()) == {"collect": "failure", "failed": "success"}, actions.log
    assert ["actions/runs/42" in reply.body for reply in issue.by()] == [True] * replies


def test_a_failure_that_tfrepro_has_told_is_not_told_again(bot, github):
    bot.cli("init", "--action", ACTION)
    bot.configure("budget = -1")
    actions, issue = Actions(bot), github.open("A report")
    bot.comment(issue, "/repro")
    assert ran(actions.run()) == {"collect": "failure", "failed": "success"}, actions.log
    [reply] = issue.by()
    assert "budget" in reply.body


def test_an_ordinary_comment_starts_no_job(bot, github):
    bot.cli("init", "--action", ACTION)
    bot.comment(github.open("A report"), "Me too")
    assert ran(Actions(bot).run()) == {}


def test_the_schedule_shares_a_file_with_no_other_trigger():
    assert list(parsed(SCHEDULE_FILE)[True]) == ["schedule"]
    assert "schedule" not in parsed(WORKFLOW_FILE)[True]


def test_answers_that_wait_are_all_kept():
    assert BOT_JOBS["post"]["concurrency"]["queue"] == "max"


def test_the_jobs_that_handle_reports_get_no_token_and_cannot_write():
    for job in (BOT_JOBS["run"], BOT_JOBS["cache"], TRIAGE_JOBS["run"]):
        assert job["permissions"] == {}
        assert "token" not in str(job["steps"])
        is_run = job["name"].startswith("Run")
        assert re.findall(r"secrets[.\w-]*", str(job)) == ["secrets.model-key"] * is_run
        assert job.get("cache-mode") == ("read" if is_run else None)
    assert [name for name, job in BOT_JOBS.items() if "permissions" not in job] == ["post"]
    assert parsed(WORKFLOW_FILE)["jobs"]["tfrepro"]["permissions"]["contents"] == "read"


@pytest.mark.parametrize("jobs", [BOT_JOBS, TRIAGE_JOBS])
def test_shards_leave_most_runners_free_and_end_before_their_orders_expire(jobs):
    at_once = jobs["run"]["strategy"]["max-parallel"]
    assert at_once < 10
    minutes = math.ceil(MAX_JOBS / at_once) * jobs["run"]["timeout-minutes"]
    assert minutes < 24 * 60


def test_our_ci_lets_bubblewrap_make_namespaces_first():
    ci = yaml.safe_load((PROJECT / ".github/workflows/ci.yml").read_text())
    *_, allow, check = (step.get("run") for step in ci["jobs"]["check"]["steps"])
    assert (allow, check) == (
        "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
        ".ci/run",
    )

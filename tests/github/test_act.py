"""What `init` writes, run by act: a real engine for workflows, and real Terraform in a sandbox."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.act.act import ACT_VERSION, ACTION, Act
from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.building import PROJECT, result_of
from tests.support.github_actions import git
from tests.support.github_pulls import GitHubWithPulls
from tests.support.made_results import REPRO, made_result
from tests.support.module_repository import ADDRESS, BROKEN, FIXED, REPORTS, ModuleRepository
from tfrepro.github.state import read_state
from tfrepro.model.folder import write_folder
from tfrepro.model.versions import LATEST


@pytest.fixture
def github():
    with GitHubWithPulls() as server:
        yield server


@pytest.fixture(scope="module")
def program(lab):
    """act itself. The jobs have no network, so the sandbox and Terraform are fetched here too."""
    for version in ("1.9.8", "1.10.0", LATEST):
        lab.toolchain.cli("terraform", version)
    result_of("-", "--runs=1", input=SAVED_PLAN_REPORT)
    return str(lab.toolchain.package("act", ACT_VERSION).path / "bin/act")


@pytest.fixture
def install(bot, lab, program, tmp_path_factory):
    """Runs `init`, and commits the folder."""
    bot.setenv("TFREPRO_CACHE_DIR", str(lab.settings.cache_dir))
    bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(lab.settings.cache_limit_gb))

    def installed(*flags, linked=True):
        bot.cli("init", "--action", ACTION, *flags)
        act = Act(bot, program, tmp_path_factory.mktemp("act"))
        if linked:
            act.link_install()
        return act

    return installed


def succeeded(*jobs):
    return dict.fromkeys(jobs, "success")


def test_a_comment_is_answered(install, bot, github):
    act, issue = install(), github.open(SAVED_PLAN_REPORT)
    command = bot.comment(issue, "/repro runs=2")
    assert act.run() == succeeded("collect", "run", "post"), act.log
    assert (issue.labels, command.reactions) == (["repro:reproduced"], ["eyes", "rocket"])
    record = read_state(issue.by()[0].body)
    assert (record.result.hits, record.history.newest.hits) == (2, 0)
    assert (act.artifacts / "tfrepro-logs-1/issue-1/repro/main.tf").is_file()
    assert act.saved == []


@pytest.mark.slow
def test_the_schedule_reruns_issues_and_folders_and_commits_the_history(install, bot, lab):
    issue = bot.answered_issue(made_result(3, 3))
    write_folder(REPRO, Path("repros/cycle"))
    act = install("--commit-history")
    bot.event("schedule", schedule="23 4 * * 1")
    assert act.run("tfrepro-schedule.yml") == succeeded("collect", "run", "cache", "post"), act.log
    history = json.loads(git(act.origin, "show", "main:repros/cycle/history.json"))
    assert [check["hits"] for check in history["checks"]] == [3]
    assert read_state(issue.by()[0].body).history.newest.hits == 3
    assert act.saved == [f"{lab.settings.cache_dir}/toolchain-*"]


@pytest.mark.slow
def test_a_manual_run_with_the_actions_own_install(install, bot, github, tmp_path_factory):
    wheels = tmp_path_factory.mktemp("wheels")
    wanted = ["--constraint", PROJECT / "constraints.txt", "uv", "setuptools"]
    act, issue = install(linked=False), github.open(SAVED_PLAN_REPORT)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", wheels]
    subprocess.run([*pip, *wanted, act.root / "tfrepro"], check=True)
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        bot.setenv(name, str(wheels))
    for name in ("PIP_NO_INDEX", "UV_OFFLINE"):
        bot.setenv(name, "1")
    bot.event("workflow_dispatch", inputs={"issue": "1", "options": "runs=2"})
    assert act.run() == succeeded("collect", "run", "post"), act.log
    assert issue.labels == ["repro:reproduced"]
    assert read_state(issue.by()[0].body).result.hits == 2


@pytest.mark.slow
def test_a_triage_gives_a_page_and_posts(install, bot, github):
    other = github.open("Not asked for")
    issue = github.open(SAVED_PLAN_REPORT, labels=["bug"], title="A saved plan is refused")
    act = install()
    bot.event("workflow_dispatch", inputs={"labels": "bug", "post": "true"})
    assert act.run("tfrepro-triage.yml") == succeeded("collect", "run", "page", "post"), act.log
    assert issue.title in (act.artifacts / "tfrepro-triage/index.html").read_text()
    assert (len(issue.by()), other.by()) == (1, [])
    assert "repro:reproduced" in issue.labels


@pytest.mark.slow
def test_a_pull_request_of_a_module_with_many_tags_is_verified(install, bot, github):
    github.open(REPORTS["registry"])
    module = ModuleRepository(bot.folder)
    module.git("branch", "-m", "main")
    module.commit("Break it", {"main.tf": BROKEN}, tag="v2.1.0")
    for patch in range(14):
        module.git("tag", f"v1.0.{patch}")
    bot.configure(f'module = "{ADDRESS}=."')
    act = install()
    github.origin = act.origin
    pull = github.open_pull("Fixes #1", "contributor/widgets")
    module.commit("Fix it", {"main.tf": FIXED})
    head = github.push(pull, bot.folder)
    bot.comment(pull, "/repro verify runs=9")
    assert act.run() == succeeded("collect", "verify", "post"), act.log
    [answer] = pull.by()
    assert answer.body.startswith(f"**`{head[:10]}` fixes the issue.**")

"""Who may spend the model, and where its key goes."""

import json

import pytest

from tests.readers.llm.test_model_reader import (
    GIVE_UP,
    GOOD,
    KEY,
    STATED,
    UNRUNNABLE,
    manifest,
    report,
)
from tests.support.github_actions import Actions
from tests.support.model_server import ModelServer, draft
from tfrepro.github.install import WORKFLOW_FILE
from tfrepro.settings import load_settings


@pytest.fixture
def server():
    with ModelServer() as opened:
        yield opened


def test_a_command_spends_it_and_the_schedule_does_not(bot, github, server):
    bot.setenv("TFREPRO_CACHE_DIR", str(load_settings().cache_dir))
    bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(load_settings().cache_limit_gb))
    bot.cli("init", "--action", f"acme/tfrepro@{'a' * 40}")
    bot.configure('model = "scripted"')
    actions, issue = Actions(bot), github.open(report(more='I use token = "t0p-s3cret".'))
    actions.secrets["TFREPRO_MODEL_KEY"] = KEY
    actions.variables["TFREPRO_MODEL_URL"] = f"{server.url}/v1"
    printing = draft(manifest(steps='{ script = "env" }'))
    server.replies = [[STATED, printing], [GOOD]]
    bot.comment(issue, "/repro runs=1")
    assert actions.run(WORKFLOW_FILE.name)["post"] == "success", actions.log

    assert issue.labels == ["repro:reproduced"]
    assert "The model scripted drafted this repro" in issue.by()[0].body
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {KEY}"] * 2
    log = (actions.artifacts["tfrepro-logs-1"] / "issue-1/runs.log").read_text()
    assert "PATH=" in log
    kept = [path for folder in actions.artifacts.values() for path in folder.rglob("*")]
    texts = [path.read_text() for path in kept if path.is_file()]
    assert "t0p-s3cret" not in json.dumps([actions.log, texts, server.requests])
    assert KEY not in json.dumps([actions.log, texts, [reply.body for reply in issue.by()]])
    assert (actions.may_save["run"], actions.saved) == (False, {})

    bot.setenv("TFREPRO_MODEL_URL", f"{server.url}/v1")
    bot.event("schedule")
    assert len(bot.collect().tasks) == 1
    assert "model" not in bot.outputs
    bot.handle("--stage", "run")
    assert len(server.requests) == 2


@pytest.mark.parametrize(("more", "requests"), [("", 0), ("model_on_open = true", 1)])
def test_a_new_issue_spends_it_only_if_a_setting_says_so(bot, github, server, more, requests):
    bot.configure(f'model = "scripted"\non_open = true\n{more}')
    bot.setenv("TFREPRO_MODEL_URL", f"{server.url}/v1")
    server.replies = [GIVE_UP]
    bot.event("issues", action="opened", issue=github.open(UNRUNNABLE).json(github.api))
    bot.collect()
    bot.handle("--stage", "run")
    assert (len(server.requests), "model" in bot.outputs) == (requests, bool(requests))

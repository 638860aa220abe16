"""A large backlog on a failing GitHub, with a kill midway. Nearly all results are made up."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.building import PROJECT
from tests.support.github_objects import REPOSITORY
from tests.support.made_triage import examined
from tfrepro.searches.triage.entries import GROUPS
from tfrepro.searches.triage.ledger import open_ledger

LANES = 2
KINDS = {"broken": "still-broken", "fixed": "fixed", "vague": "ask-reporter"}


def started(*words):
    command = [sys.executable, "-m", "tests.support.made_triage", "triage", REPOSITORY, *words]
    environment = os.environ | {"PYTHONPATH": str(PROJECT), "TFREPRO_JOBS": str(LANES)}
    with Path("log").open("a") as log:
        return subprocess.Popen(command, env=environment, stdout=log, stderr=log)


def killed_when(is_midway, *words):
    with started(*words) as process:
        while not is_midway():
            assert process.poll() is None, Path("log").read_text()
            time.sleep(0.005)
        process.kill()


def peak_mb(*words):
    with started(*words) as process:
        assert process.wait() == 0, Path("log").read_text()[-2000:]
    return int(Path("peak-kb").read_text()) / 1024


def backlog(github, count, real=0):
    wanted = {}
    for number in range(count):
        kind = list(KINDS)[number % 3]
        body = f"made: {kind}\n\n{'Some words. ' * 400}" if number >= real else SAVED_PLAN_REPORT
        issue = github.open(body)
        github.say(issue, "somebody", "Me too")
        wanted[f"{REPOSITORY}#{issue.number}"] = KINDS[kind] if number >= real else "fixed"
    github.failing_share = 0.1
    return wanted


@pytest.mark.parametrize(
    ("count", "real"), [(24, 0), pytest.param(1000, 2, marks=pytest.mark.slow)]
)
def test_each_issue_is_handled_once(bot, github, count, real):
    # On the made-up clock, these are over at once.
    bot.setenv("TFREPRO_TRIAGE_MINUTES", "1000")
    wanted, words = backlog(github, count, real), ("-o", "out", "--post")
    killed_when(lambda: len(examined()) >= count // 2, *words)
    with open_ledger(Path("out")) as ledger:
        kept = {row.listing.source for group in GROUPS for row in ledger.rows(group)}
    before = examined()
    # Only those that were under way are lost.
    assert len(before) - LANES <= len(kept)
    peak_mb(*words)
    assert Counter(examined()[len(before) :]) == Counter(wanted.keys() - kept)
    issues = json.loads(Path("out/triage.json").read_text())["issues"]
    assert sorted((one["source"], one["group"]) for one in issues) == sorted(wanted.items())
    assert [len(issue.by()) for issue in github.issues.values()] == [1] * count
    assert Path("out/index.html").read_text().count('<details class="issue"') == count


@pytest.mark.slow
def test_memory_does_not_grow_with_the_backlog(bot, github):
    backlog(github, 1000)
    few, many = peak_mb("-o", "few", "--limit=200"), peak_mb("-o", "many")
    print(f"peak memory: {few:.1f} MB for 200 issues, {many:.1f} MB for 1,000")
    # Keeping only the text of the other 800 would take 4 MB.
    assert many - few < 3

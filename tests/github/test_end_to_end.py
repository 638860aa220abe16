"""Each trigger, through real PyGithub and the stand-in, with real Terraform in a real sandbox."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.made_results import made_result
from tfrepro.github.state import read_state
from tfrepro.model.folder import read_folder
from tfrepro.searches.sweep import read_history

CYCLE = "locals {\n  a = local.b\n  b = local.a\n}\n"


def stored(issue):
    return read_state(issue.by()[0].body)


def test_a_command_through_three_processes_and_the_middle_one_has_no_token(bot, github):
    issue = github.open(SAVED_PLAN_REPORT.replace("\n", "\r\n"), labels=["bug"])
    command = bot.comment(issue, "Thanks.\r\n/repro runs=6")
    bot.collect()
    assert command.reactions == ["eyes"]

    asked = len(github.requests)
    tfrepro = Path(sys.executable).with_name("tfrepro")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
    subprocess.run([tfrepro, "github", "--stage", "run"], env=environment, check=True)
    assert len(github.requests) == asked
    logs = bot.handover.logs / "issue-1"
    assert "zones" in read_folder(logs / "repro").files["main.tf"]
    # Three on each version, and one that is traced.
    assert (logs / "runs.log").read_text().count("a run with the symptom") == 7

    bot.handle("--stage", "post")
    [comment] = issue.by()
    lead, verdict = comment.body.split("\n\n")[:2]
    assert lead.startswith("**Fixed in Terraform 1.10.2 at the latest.**")
    assert all(part in verdict for part in ("reproduced", "6 of 6", "1.10.0"))
    assert "/repro bisect" not in comment.body
    assert "tfrepro run 'acme/widgets#1' --terraform 1.10.0" in comment.body
    assert issue.labels == ["bug", "repro:reproduced"]


def test_a_correction_is_run_stored_and_rerun_whatever_the_thread_says_later(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    bot.comment(issue, f'/repro expect="Error: Cycle"\n\n```hcl\n{CYCLE}```')
    bot.handle()
    assert stored(issue).result.repro.files == {"main.tf": CYCLE}
    assert "correction of the files, checks stands" in issue.by()[0].body

    issue.body = "Never mind."
    bot.event("schedule")
    bot.handle()
    assert [check.hits for check in stored(issue).history.checks] == [3, 3]
    assert len(issue.by()) == 1


def test_a_manual_run_on_another_version_labels_the_reported_one(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    bot.event("workflow_dispatch", inputs={"issue": "1", "options": "terraform=1.10.2"})
    bot.handle()
    assert (stored(issue).result.version, stored(issue).result.hits) == ("1.10.2", 0)
    assert issue.labels == ["repro:reproduced"]


def test_a_saved_folder_takes_the_place_of_extraction_and_a_schedule_finds_the_fix(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    bot.cli("extract", "acme/widgets#1", "-o", "repros/1")
    saved = read_folder(Path("repros/1"))
    issue.body = "Never mind."
    bot.comment(issue, "/repro")
    bot.handle()
    assert stored(issue).result.hits == 3

    # As it would stand had 1.10.0 been the newest release at the time.
    hit = made_result(3, 3, "1.10.0", repro=saved)
    older = bot.answered_issue(hit, hit)
    # Three hits of three take nine clean runs to undo.
    bot.setenv("TFREPRO_RUNS", "9")
    bot.event("schedule")
    bot.handle()
    assert "is gone on the newest release" in older.by()[1].body
    assert len(issue.by()) == 1
    assert read_history(Path("repros/1")).presence == "absent"
    assert "Likely duplicates" in bot.summary


def test_the_command_line_posts_only_when_told_to(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    bot.cli("run", "acme/widgets#1")
    assert github.writes == []
    bot.cli("run", "acme/widgets#1", "--post")
    assert stored(issue).result.hits == 3
    assert issue.labels == ["repro:reproduced"]


def test_a_report_with_nothing_to_run_is_answered_when_asked_and_not_when_opened(bot, github):
    bot.configure("on_open = true")
    issue = github.open("It would be nice to have a dark theme.")
    bot.event("issues", action="opened", issue=issue.json(github.api))
    bot.handle()
    assert github.writes == []
    bot.comment(issue, "/repro")
    bot.handle()
    assert issue.labels == ["repro:needs-info"]


def test_a_hit_that_only_the_sandbox_makes_is_not_labelled_reproduced(bot, github):
    issue = github.open(
        "### Terraform Version\n\nTerraform v1.9.8\n\n### Terraform Configuration Files\n\n"
        '```hcl\noutput "there" { value = fileexists("/etc/os-release") }\n```\n\n'
        "### Actual Behavior\n\n```\nOutputs:\n\nthere = false\n```\n\n"
        "### Steps to Reproduce\n\n1. `terraform init`\n2. `terraform apply`\n"
    )
    bot.comment(issue, "/repro runs=1")
    bot.handle()
    assert any(note.causes_symptom for note in stored(issue).result.repro.notes)
    assert issue.labels in (["repro:inconclusive"], ["repro:needs-info"])


def test_a_broken_cache_is_our_failure_and_sets_no_label(bot, github):
    bot.setenv("TFREPRO_CACHE_DIR", str(bot.folder / "event.json" / "cache"))
    issue = github.open(SAVED_PLAN_REPORT)
    bot.comment(issue, "/repro")
    bot.handle(status=3)
    assert "tfrepro failed, so there is no verdict" in issue.by()[0].body
    assert issue.labels == []


def test_strategies_are_answered_in_the_one_comment(bot, github):
    bot.setenv("TFREPRO_FETCH", "false")
    issue = github.open(SAVED_PLAN_REPORT)
    for command in ("matrix terraform=1.9.8,1.10.0,1.10.2", "bisect axis=terraform"):
        bot.comment(issue, f"/repro {command}")
        bot.handle()
        issue.body = "Later commands start from the stored repro."
    [comment] = issue.by()
    matrix, bisection = stored(issue).sections
    assert [row[0] for row in matrix.table[1:]] == [
        f"Terraform {version}" for version in ("1.9.8", "1.10.0", "1.10.2")
    ]
    assert "| Terraform 1.10.0 | 3 of 3" in comment.body
    assert "1.10.0" in bisection.headline and "1.10.2" in bisection.headline
    assert "hashicorp/terraform/compare/v1.9.8...v1.10.0" in comment.body
    assert issue.labels == ["repro:reproduced"]

"""`tfrepro triage`, from its sources to what it prints and posts."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tests.readers.llm.test_model_reader import GOOD, STATED
from tests.readers.llm.test_model_reader import report as report_for_a_model
from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.building import PROJECT, TFREPRO
from tests.support.github_actions import git
from tests.support.github_objects import ACTIONS, REPOSITORY
from tests.support.made_results import REPRO, made_result
from tests.support.made_triage import examined
from tests.support.model_server import ModelServer
from tests.support.module_repository import REPORTS as MODULE_REPORTS
from tests.support.module_repository import module_repository
from tfrepro.cli.main import app
from tfrepro.cli.numbers import with_repository
from tfrepro.errors import BadInput
from tfrepro.github.conversation.memory import Given, Memory
from tfrepro.github.posting import comment_body
from tfrepro.github.state import memory_marker
from tfrepro.model.correction import Correction
from tfrepro.model.folder import write_folder
from tfrepro.report.record import Record
from tfrepro.searches.triage import lanes
from tfrepro.searches.triage.examining import examine
from tfrepro.searches.triage.ledger import open_ledger

REPORTS = PROJECT / "tests/reports"


def triage(*words, stdin=None):
    command = ["triage", *map(str, words), "-o", "out", "--json"]
    outcome = CliRunner().invoke(app, command, input=stdin, catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    assert outcome.stdout == Path("out/triage.json").read_text()
    return json.loads(outcome.stdout)


def groups(found):
    return {re.split("[#/]", one["source"])[-1]: one["group"] for one in found["issues"]}


def test_a_folder_with_real_terraform(bot, monkeypatch):
    monkeypatch.setattr(lanes, "examine", examine)
    monkeypatch.delenv("TFREPRO_RUNS")
    folder = Path("reports")
    (folder / "old").mkdir(parents=True)
    (folder / "plan.md").write_text(f"# Its own plan\n{SAVED_PLAN_REPORT}")
    (folder / "old/vague.TXT").write_text("# It broke\r\nHelp.")
    (folder / "wish.md").write_text("# [Enhancement]: more\nPlease.")
    (folder / "picture.md").write_bytes(b"\x89PNG\0\0")
    (folder / "notes.json").write_text('{"a": 1}')
    (folder / "link.md").symlink_to(REPORTS / "console-map-null-key.md")
    for name in ("cycle", "twin"):
        write_folder(REPRO, Path(name))
    found = triage(folder, "cycle", "twin", "--jobs=2")
    assert groups(found) == {
        "cycle": "still-broken",
        "twin": "still-broken",
        "plan.md": "fixed",
        "vague.TXT": "ask-reporter",
        "picture.md": "needs-maintainer",
    }
    cycle, _, plan, *_, picture = found["issues"]
    assert (cycle["reported"]["runs"], cycle["newest"]["runs"]) == (29, 29)
    assert (plan["verdict"], plan["reported"]["version"]) == ("reproduced", "1.10.0")
    assert (plan["newest"]["hits"], plan["newest"]["runs"]) == (0, 29)
    assert [one["fixed_in"] for one in found["issues"]] == [None, None, "1.10.2", None, None]
    assert (plan["fix"]["last_bad"], plan["fix"]["untested"]) == ("1.10.0", ["1.10.1"])
    assert "is not text" in picture["problem"]
    assert found["duplicates"] == [["cycle", "twin"]]
    assert [(one["source"], one["purpose"]) for one in found["set_aside"]] == [
        ("reports/wish.md", "feature")
    ]
    table = bot.cli("triage", "reports", "cycle", "twin", "-o", "out")
    assert "6 of them done earlier" in table
    assert re.search(r"plan.md +Its own plan +1.10.0 reproduced 29/29 +[\d.]+ clean 0/29", table)
    assert "fixed in 1.10.2" in table
    assert re.search(r"cycle .* 1.9.8 reproduced 29/29 +[\d.]+ reproduced 29/29", table)
    assert "6 reports: 2 still broken, 1 fixed since, 1 ask the reporter, 1 needs a" in table


@pytest.mark.slow
def test_a_crash_that_became_an_error_is_fixed_even_with_few_runs_asked_for(bot):
    [issue] = triage(REPORTS / "random-string-no-charset-panic.md", "--runs=3")["issues"]
    assert (issue["group"], issue["newest"]["runs"]) == ("fixed", 29)
    assert "intended error" in issue["why"]
    assert (issue["fix"]["axis"], issue["fixed_in"]) == ("hashicorp/random", "3.6.1")


@pytest.mark.slow
def test_a_crash_in_a_function_that_was_retired_is_left_to_a_maintainer(bot):
    [issue] = triage(REPORTS / "console-map-null-key.md", "--runs=3")["issues"]
    assert (issue["group"], issue["newest"]["verdict"]) == ("needs-maintainer", "different-failure")


@pytest.mark.slow
def test_sigterm_ends_the_runs_at_once_and_records_none_of_them(tmp_path):
    command = [TFREPRO, "triage", REPORTS / "local-exec-background-hang.md", "-o", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "reports to triage: 1" in process.stderr.readline()
        time.sleep(15)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143
        assert all(" s] sorting the reports (0 of 1) > " in line for line in process.stderr)
    with open_ledger(tmp_path) as ledger:
        assert not ledger.totals()


def test_a_repository_is_only_read_and_is_filtered(bot, github):
    for month in range(1, 6):
        github.open("made: fixed", labels=["bug"], created_at=f"2025-0{month}-10T09:00:00Z")
    late = {"created_at": "2025-06-10T09:00:00Z"}
    github.open("made: broken", type="Feature", **late)
    github.open("made: broken", is_pull_request=True, **late)
    github.open("made: broken", state="closed", **late)
    found = triage(REPOSITORY)
    assert groups(found) == dict.fromkeys("54321", "fixed")
    assert [one["source"] for one in found["set_aside"]] == [f"{REPOSITORY}#6"]
    assert list(groups(triage(REPOSITORY, "--label=bug", "--limit=2"))) == ["5", "4"]
    found = triage(REPOSITORY, "--since=2025-02-10", "--until=2025-03-10")
    assert list(groups(found)) == ["3", "2"]
    assert len(examined()) == 5 and not github.writes


def test_only_what_changed_or_failed_is_done_again(bot, github):
    same, edited, failing, unread = (
        github.open(f"made: {kind}") for kind in ("fixed", "vague", "failing", "broken")
    )
    # So many comments do not come along with their issue.
    for issue in (same, unread) * 51:
        github.say(issue, "somebody", "Me too")
    github.fail("GET .*/4/comments", times=6)
    assert groups(triage(REPOSITORY))["4"] == "needs-maintainer"
    edited.body, edited.updated_at = "made: broken", "2025-02-01T00:00:00Z"
    failing.body, failing.updated_at = "made: fixed", "2025-02-01T00:00:00Z"
    found = groups(triage(REPOSITORY))
    assert found == {"4": "still-broken", "2": "still-broken", "3": "fixed", "1": "fixed"}
    assert examined().count(f"{REPOSITORY}#1") == 1
    assert github.requests.count(f"GET /repos/{REPOSITORY}/issues/1/comments") == 1
    triage(REPOSITORY, "--fresh")
    triage(REPOSITORY, "--runs=5")
    assert examined().count(f"{REPOSITORY}#1") == 3


def test_posting_is_done_once_and_passes_over_a_locked_issue(bot, github):
    fixed, locked = github.open("made: fixed"), github.open("made: fixed", locked=True)
    wish = github.open("made: fixed", labels=["enhancement"])
    for _ in range(2):
        triage(REPOSITORY, "--post")
    [comment] = fixed.by(ACTIONS)
    assert (
        comment.body.startswith("**Fixed by the newest release.**") and comment.updated_at is None
    )
    assert fixed.labels == ["repro:reproduced"]
    assert not locked.comments and not wish.comments and len(examined()) == 2


def test_a_maintainers_correction_is_what_runs_and_its_answer_stays(bot, github):
    marker = memory_marker(Memory(given=[Given(comment=1, correction=Correction(expect="Cycle"))]))
    answer = comment_body(Record(result=made_result(3, 3)), memory_marker=marker)
    corrected, forged = github.open("made: vague"), github.open("made: vague")
    github.say(corrected, ACTIONS, answer)
    github.say(forged, "stranger", answer)
    assert groups(triage(REPOSITORY, "--post", "--runs=1")) == {
        "1": "still-broken",
        "2": "ask-reporter",
    }
    assert [comment.body for comment in corrected.comments] == [answer]


def listed(number, body, **fields):
    return {"number": number, "title": f"T{number}", "body": body, **fields}


@pytest.mark.parametrize("one_a_line", [False, True])
def test_the_output_of_gh(bot, one_a_line):
    url = "https://github.com/a/b/issues/7"
    issues = [
        listed(7, "made: broken same", url=url, labels=[{"name": "bug"}]),
        listed(8, "made: fixed same", createdAt="2025-01-01T00:00:00Z"),
        listed(9, "made: broken", labels=[{"name": "question"}]),
        listed(10, 5),
    ]
    text = "\r\n".join(map(json.dumps, issues)) if one_a_line else json.dumps(issues, indent=1)
    found = triage("-", stdin=text)
    assert groups(found) == {"7": "still-broken", "8": "fixed", "10": "needs-maintainer"}
    assert found["duplicates"] == [[url, "-#8"]]
    assert list(groups(triage("-", "--label=BUG", stdin=text))) == ["7"]


def test_one_unreadable_source_stops_no_other(bot, github):
    latin = os.fsdecode(b"caf\xe9.md")
    Path("reports").mkdir()
    Path("reports", latin).write_text("# A\nmade: fixed")
    Path("reports", f"empty {latin}").write_text("")
    Path("picture.md").write_bytes(b"\x89PNG\0\0")
    github.open("made: broken")
    github.open("made: broken")
    github.fail("GET .*/issues/2", times=6)
    found = triage("picture.md", "reports", *(f"{REPOSITORY}#{number}" for number in (1, 2, 3)))
    assert list(found["totals"].values()) == [1, 1, 0, 4]


@pytest.mark.slow
def test_the_repositorys_module_is_run_as_reported_and_on_its_default_branch(bot):
    Path("module").mkdir()
    repository = module_repository(Path("module").absolute())
    [issue] = triage("-", "--module", repository.flag(), stdin=MODULE_REPORTS["registry"])["issues"]
    refs = [issue[when]["module"]["ref"] for when in ("reported", "newest")]
    assert (issue["group"], refs[0]) == ("fixed", "v2.1.0") and refs[1] != refs[0]
    assert issue["fixed_in"] == "v2.3.0"


@pytest.mark.slow
def test_a_model_drafts_once_for_both_versions(bot):
    with ModelServer() as server:
        bot.setenv("TFREPRO_MODEL_URL", f"{server.url}/v1")
        server.replies = [[STATED, GOOD]]
        [issue] = triage("-", "--model=scripted", stdin=report_for_a_model())["issues"]
    assert (issue["verdict"], issue["group"]) == ("reproduced", "still-broken")
    assert len(server.requests) == 1


def test_issues_with_the_same_programs_run_together(bot):
    issues = [listed(n, f"made: fixed\n\nTerraform v1.{n % 2 + 8}.5") for n in range(4)]
    triage("-", stdin=json.dumps(issues))
    assert examined() == ["-#0", "-#2", "-#1", "-#3"]


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["reports/lost.md"], "", "no file, folder, issue or OWNER/REPO"),
        (["-", "--since=May"], "", "a date such as"),
        (["-", "--limit=0"], "", "at least 1"),
        (["-"], "[]", "no report to triage"),
        (["-"], '[{"number": 1, "title": "a"}]', "gh issue list --json number,title,body"),
        (["-"], '[{"number": 1, "body"', "not valid JSON"),
        (["-", "--post"], '[{"number": 1, "body": "a"}]', "--post needs issues"),
        (["-", "--module=a/b/c=nowhere"], '[{"number": 1, "body": "a"}]', "nowhere"),
    ],
)
def test_bad_input_is_refused_before_any_run(bot, words, stdin, message):
    with pytest.raises(BadInput, match=message):
        triage(*words, stdin=stdin)
    assert not examined()


def test_a_folder_that_is_in_use_or_not_ours_is_left_alone(bot):
    Path("out").mkdir()
    Path("out/index.html").write_text("mine")
    with pytest.raises(BadInput, match="not from a triage"):
        triage(REPOSITORY)
    with open_ledger(Path("out")), pytest.raises(BadInput, match="another triage"):
        triage(REPOSITORY)
    with closing(sqlite3.connect("out/triage.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(BadInput, match="has format 2"):
        triage(REPOSITORY)
    assert Path("out/index.html").read_text() == "mine"


def test_run_reads_and_answers_the_issue_of_that_number(bot, github):
    issue = github.open("It broke")
    git(Path(), "init")
    git(Path(), "remote", "add", "origin", f"https://github.com/{REPOSITORY}.git")
    bot.cli("run", "1", "--post")
    assert issue.labels == ["repro:needs-info"]


def test_a_number_is_an_issue_of_the_repository_around_us(bot):
    with pytest.raises(BadInput, match="OWNER/REPO#12"):
        with_repository("12")
    git(Path(), "init")
    git(Path(), "remote", "add", "origin", "git@github.com:me/fork.git")
    assert with_repository("#12") == "https://github.com/me/fork/issues/12"
    git(Path(), "remote", "add", "upstream", "https://github.com/acme/widgets")
    assert with_repository("12") == "https://github.com/acme/widgets/issues/12"
    Path("12").write_text("A report")
    assert with_repository("12") == "12"


@pytest.mark.parametrize("name", get_command(app).commands)
def test_help_has_examples_with_flags_that_exist(name):
    before, examples = CliRunner().invoke(app, [name, "--help"]).output.split("Examples:")
    # What follows `--` is another program's.
    shown = [line.partition(" -- ")[0] for line in re.findall(rf"tfrepro {name}\b(.*)", examples)]
    assert shown
    assert all(flag in before for line in shown for flag in re.findall(r" (--?[a-z-]+)", line))

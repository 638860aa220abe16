"""What a comment and a terminal tell the reporter and a maintainer to do."""

import io
import re

import pytest

from tests.support.made_results import made_fix, made_result, made_verdict
from tfrepro.github.commands import parse_command
from tfrepro.model.go_source import Frame
from tfrepro.model.history import History
from tfrepro.model.result import Reason, Verdict
from tfrepro.report import comment as comments
from tfrepro.report.commands import ON_ISSUE, Commands
from tfrepro.report.comment import as_markdown, comment
from tfrepro.report.record import Record, Section
from tfrepro.report.terminal import show_result
from tfrepro.report.wording import explanation
from tfrepro.searches.news import with_baseline, with_newest

HIT = made_result(29, 29)
GONE = with_newest(with_baseline(History(), HIT), made_result(0, 29, "1.15.5"))


def screen_of(result, *words):
    screen = io.StringIO()
    show_result(result, screen, commands=Commands(words))
    return screen.getvalue()


def test_the_next_command_is_as_it_would_be_typed_there():
    assert "comment `/repro bisect`" in as_markdown(HIT, "a/b#1")
    screen = screen_of(HIT, "my report.md", "--expect", "Cycle")
    assert "run `tfrepro bisect 'my report.md' --expect Cycle`" in screen
    assert "/repro" not in screen


def test_a_command_that_has_been_answered_is_not_suggested():
    markdown = comment(Record(result=HIT, sections=[Section(action="bisect", headline="Found.")]))
    assert "comment `/repro bisect`" not in markdown and "comment `/repro shrink`" in markdown


@pytest.mark.parametrize(
    "given", [ON_ISSUE.give(expect="TEXT"), ON_ISSUE.give(runs=29), ON_ISSUE.longer("bisect", 9000)]
)
def test_the_bot_takes_the_commands_that_it_suggests(given):
    assert parse_command(re.search("`/repro (.*)`", given)[1], 1000)


@pytest.mark.parametrize("verdict", [one for one in Verdict if one != Verdict.NEEDS_INFO])
def test_the_reporter_is_told_what_is_asked_of_them(verdict):
    asks = verdict in (Verdict.NOT_REPRODUCED, Verdict.DIFFERENT_FAILURE)
    line = re.search(r"\*\*For the reporter:\*\* (.*)", as_markdown(made_verdict(verdict)))[1]
    assert "please" in line.lower() if asks else line == "Nothing is asked of you."


def test_running_it_again_starts_with_installing_this_commit(monkeypatch):
    install = f"pipx install git+https://github.com/acme/tfrepro@{'a' * 40}"
    monkeypatch.setattr(comments, "install_command", lambda: install)
    assert f"```sh\n{install}\ntfrepro run 'a/b#1' " in as_markdown(HIT, "a/b#1")
    monkeypatch.setattr(comments, "install_command", lambda: None)
    assert "pipx" not in as_markdown(HIT) and "from its git repository" in as_markdown(HIT)


def test_a_crash_leads_with_its_frame():
    url = "https://github.com/hashicorp/terraform/blob/v1.9.8/a/b.go#L7"
    crash = HIT.replace(frame=Frame(function="a.(*B).c", file="a/b.go", line=7, url=url))
    said = "It crashes in `a.(*B).c`, at `a/b.go:7`."
    assert screen_of(crash, "x").splitlines()[1:3] == [said, f"  {url}"]
    assert as_markdown(crash).split("\n\n")[1] == f'{said} <a href="{url}">See that line</a>'


@pytest.mark.parametrize(
    ("fix", "lead", "asked"),
    [
        (made_fix(), "Fixed in Terraform 1.10.2.", "upgrade to Terraform 1.10.2 or later"),
        (made_fix(untested=["1.10.1"]), "Fixed in Terraform 1.10.2 at the latest.", "test 1.10.1"),
        (
            made_fix("1.10.0", may_skip_patches=True),
            "Fixed in Terraform 1.10.0 at the latest.",
            "could not test any 1.9.x after 1.9.8, so",
        ),
        (None, "Fixed by the newest release.", "comment `/repro bisect`"),
        (
            made_fix("main", axis="module"),
            "Fixed on the module's branch main, and in no release that was tried.",
            "next release",
        ),
    ],
)
def test_a_fixed_issue_leads_with_its_release(fix, lead, asked):
    markdown = comment(Record(result=HIT, history=GONE, fix=fix))
    assert markdown.startswith(f"**{lead}**") and asked in markdown
    assert ("bisect" in markdown) == (fix is None)


def test_a_fix_is_not_told_and_is_forgotten_once_the_bug_is_back():
    back = with_newest(GONE, made_result(29, 29, "1.16.0"))
    record = Record(result=HIT, history=back, fix=made_fix())
    assert comment(record).startswith("**`reproduced`**")
    assert record.with_fix().fix is None


def test_a_miss_that_asked_no_api_is_not_sent_to_the_real_service():
    miss = made_result(0, 3, verdict="inconclusive", reasons=[Reason(code="emulated", subject="x")])
    assert "Try this against the real service." in explanation(miss)
    assert "real service" not in " ".join(explanation(miss.replace(asked_no_api=True)))

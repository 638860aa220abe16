import io
import re
from typing import get_args

import pytest

from tests.support.building import repro_of
from tests.support.made_results import REPRO, made_result
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.facts import Facts, Runs
from tfrepro.judge.result import result_of, unrun
from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.judge.tally import Group
from tfrepro.model.repro import Note
from tfrepro.model.result import Program, Reason, ReasonCode
from tfrepro.report.comment import as_markdown
from tfrepro.report.terminal import show_result
from tfrepro.report.wording import explanation
from tfrepro.templating import render

UNRUN = unrun(repro_of("", "plan", missing=["\x1b[2J[bold]the module[/]\n::error::x"]))


@pytest.mark.parametrize("code", get_args(ReasonCode))
def test_every_reason_has_a_sentence(code):
    assert len(render("reasons.j2", code=code, subject="x", elsewhere=False).split()) > 1
    assert explanation(UNRUN.replace(reasons=[Reason(code=code, subject="x")]))


def test_clean_runs_say_what_they_rule_out():
    clean = UNRUN.replace(verdict="not-reproduced", runs=29, reached=29, misses=29, reasons=[])
    assert "strikes in under 9.8% of runs could have slipped through" in explanation(clean)[-1]


def test_a_reporters_text_stays_text_in_the_terminal():
    screen = io.StringIO()
    show_result(UNRUN, screen)
    assert "Please give [2J[bold]the module[/] ::error::x.\n" in screen.getvalue()


def test_a_weak_signature_is_shown_in_the_terminal_and_the_comment(capsys):
    toy = Program(name="acme/toy", version="1.0.0", origin="test", weak_signature="it uses SHA-1")
    result = made_result(3, 3, programs=[toy])
    show_result(result)
    for shown in (capsys.readouterr().out, as_markdown(result, "report.md", None)):
        assert re.search(r"acme/toy 1\.0\.0 was installed although.*it uses SHA.?-1", shown, re.S)


def both(result, report=None):
    screen = io.StringIO()
    show_result(result, screen)
    return screen.getvalue(), as_markdown(result, "draft", None, report)


def test_a_hit_of_our_own_doing_appeared_does_not_count_and_asks():
    cause = Cause("value", "our value for `var.names`", "`var.names`").note
    hit = RunOutcome(hit=True, reached=True, label="plan", step=1, exit_status=1, sample="Cycle")
    facts = Facts(repro=repro_of("", "plan"), runs=Runs(groups=[Group(hit, 2)]), causes=[cause])
    for shown in both(result_of(facts)):
        parts = ["appeared", "does not count", "It rested on our value", "Please give `var.names`."]
        assert sorted(parts, key=shown.index) == parts
        assert "0 of 2" not in shown


def test_a_miss_shows_its_check_and_the_lines_that_decided_it():
    clean = made_result(0, 3)
    miss = clean.outcomes[0].replace(failed_check="the error “Cycle”", sample="Warning: Old")
    for shown in both(clean.replace(outcomes=[miss])):
        parts = ["did not occur in 3 runs", "Next:", "the error “Cycle”", "Warning: Old", "95%"]
        assert sorted(parts, key=shown.index) == parts


def test_a_drafts_whole_diff_is_shown_and_it_is_run_again_against_its_report():
    diff = "".join(f"+line {number}\n" for number in range(400))
    note = Note(kind="repair", rule="draft-files", text="Departs", diff=diff)
    result = made_result(3, 3, repro=REPRO.noted(note))
    screen, markdown = both(result, "issue.md")
    assert "+line 399" in screen
    assert "+line 399" in markdown.partition("<details>")[0]
    assert "tfrepro run draft --report issue.md " in markdown
    assert "tfrepro run DRAFT --report a/b " in as_markdown(result, "a/b")

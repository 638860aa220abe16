import io
import re
from typing import get_args

import pytest

from tests.support.building import repro_of
from tests.support.made_results import made_result
from tfrepro.judge.verdict import unrun
from tfrepro.model.result import Program, Reason, ReasonCode
from tfrepro.report.comment import as_markdown
from tfrepro.report.terminal import show_result
from tfrepro.report.wording import explanation

UNRUN = unrun(repro_of("", "plan", missing=["\x1b[2J[bold]the module[/]\n::error::x"]))


@pytest.mark.parametrize("code", get_args(ReasonCode))
def test_every_reason_has_a_sentence(code):
    (sentence,) = explanation(UNRUN.replace(reasons=[Reason(code=code, subject="x")]))
    assert len(sentence.split()) > 1


def test_clean_runs_say_what_they_rule_out():
    clean = UNRUN.replace(verdict="not-reproduced", runs=29, reached=29, misses=29, reasons=[])
    assert "rule out a hit rate above 9.8%" in explanation(clean)[0]


def test_a_reporters_text_stays_text_in_the_terminal():
    screen = io.StringIO()
    show_result(UNRUN, screen)
    assert "Missing: [2J[bold]the module[/] ::error::x\n" in screen.getvalue()


def test_a_weak_signature_is_shown_in_the_terminal_and_the_comment(capsys):
    toy = Program(name="acme/toy", version="1.0.0", origin="test", weak_signature="it uses SHA-1")
    result = made_result(3, 3, programs=[toy])
    show_result(result)
    for shown in (capsys.readouterr().out, as_markdown(result, "report.md", None)):
        assert re.search(r"acme/toy 1\.0\.0 was installed although.*it uses SHA.?-1", shown, re.S)

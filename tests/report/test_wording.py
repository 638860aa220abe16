import io
from typing import get_args

import pytest

from tests.support.building import repro_of
from tfrepro.judge.verdict import unrun
from tfrepro.model.result import Reason, ReasonCode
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

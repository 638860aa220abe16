from typing import get_args

import pytest

from tfrepro.model.reasons import MEANINGS, ReasonCode, Trait
from tfrepro.model.result import Reason
from tfrepro.templating import render

CODES = get_args(ReasonCode)


def test_every_code_has_one_row():
    assert sorted(MEANINGS) == sorted(CODES)


@pytest.mark.parametrize("code", CODES)
def test_every_code_has_a_sentence(code):
    assert render("reasons.j2", code=code, subject="3", elsewhere=False).strip()


@pytest.mark.parametrize("code", CODES)
def test_no_run_both_says_nothing_and_speaks_against_the_symptom(code):
    reason = Reason(code=code)
    assert not (reason.has(Trait.VOID | Trait.NEAR_HIT) and reason.has(Trait.MISS))


def test_an_error_about_an_earlier_repair_is_repaired_in_turn():
    assert Reason(code="repair-error").has(Trait.REPAIRABLE)

from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest

from bench.accuracy import TESTS, Case, chosen, known_cases, main, mark_of, mark_of_fix
from tfrepro.settings import VerdictName

CASE = Case(Path("a.md"), "core", ["reproduced"], tool="terraform", version="1.9.8")


def answer(verdict, hits, **fields):
    ran = {"runs": 10, "reached": 10, "tool": "terraform", "version": "1.9.8", "providers": {}}
    return {"verdict": verdict, "hits": hits} | ran | fields


@pytest.mark.parametrize(
    ("known", "verdict", "hits", "mark"),
    [
        ("reproduced", "reproduced", 10, "right"),
        ("reproduced", "reproduced", 0, "wrong"),
        ("reproduced", "inconclusive", 0, "missed"),
        ("reproduced", "not-reproduced", 0, "wrong"),
        ("reproduced", "flaky", 9, "missed"),
        ("reproduced", "flaky", 5, "wrong"),
        ("flaky", "reproduced", 10, "missed"),
        ("inconclusive", "inconclusive", 3, "wrong"),
        ("inconclusive", "reproduced", 10, "wrong"),
        ("inconclusive", "flaky", 9, "wrong"),
        ("needs-info", "not-reproduced", 0, "wrong"),
        ("not-reproduced", "not-reproduced", 0, "right"),
    ],
)
def test_a_false_claim_is_wrong_and_a_weaker_one_is_missed(known, verdict, hits, mark):
    assert mark_of(replace(CASE, verdicts=[known]), answer(verdict, hits))[0] == mark


def test_a_hit_on_another_version_is_missed():
    case = replace(CASE, providers={"hashicorp/aws": "4.0.0", "hashicorp/unused": "1.0.0"})
    other = answer("reproduced", 10, version="1.9.6", providers={"hashicorp/aws": "5.0.0"})
    assert mark_of(case, other) == ("missed", "did not run terraform 1.9.8, hashicorp/aws 4.0.0")


@pytest.mark.parametrize(
    ("on_the_fix", "mark"),
    [
        (answer("not-reproduced", 0, version="1.10.0"), "right"),
        (answer("flaky", 1, version="1.10.0"), "wrong"),
        (answer("inconclusive", 0, version="1.10.0", reached=0), "missed"),
        (answer("not-reproduced", 0), "missed"),
    ],
)
def test_the_fix_has_to_run_and_be_clean(on_the_fix, mark):
    assert mark_of_fix(replace(CASE, fixed=["--terraform", "1.10.0"]), on_the_fix)[0] == mark


def test_every_report_has_its_true_verdict_and_every_forgery_its_draft():
    cases = known_cases()
    reports = set(TESTS.glob("reports/**/*.md"))
    assert reports <= {case.report for case in cases}
    for case in cases:
        assert set() < set(case.verdicts) <= set(get_args(VerdictName)), case.name
        assert case.draft.is_dir() == case.group.startswith("forged"), case.name


def test_a_word_is_a_group_or_else_a_part_of_a_name():
    cases = known_cases()
    assert {case.group for case in chosen(cases, ["api"])} == {"api"}
    assert [case.name for case in chosen(cases, ["acm-san"])] == ["acm-san-order"]
    with pytest.raises(ValueError, match="no case fits 'trapp'"):
        chosen(cases, ["api", "trapp"])


def test_a_program_that_gives_no_verdict_fails_the_command(capsys):
    assert main(["acm-san", "--program", "false"]) == 1
    assert capsys.readouterr().out.split()[:3] == ["failed", "aws", "acm-san-order"]

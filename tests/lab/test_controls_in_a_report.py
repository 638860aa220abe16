"""Reports paste what works beside what does not. None of that is the bug."""

import pytest

from tests.support.evidence import judged
from tests.support.extraction import fenced, report

LOOKUP = 'locals { m = { %s = 1 } }\noutput "n" { value = local.m["a"] }'
SIZE = 'locals { size = "small" }\noutput "size" { value = local.size }'


def test_a_listing_that_rightly_fails_is_no_rival(lab):
    config = f"{fenced(LOOKUP % 'a')}This fails too, which is correct:\n{fenced(LOOKUP % 'b')}"
    assert not judged(lab, report(config=config, actual=fenced("Error: Invalid index", ""))).hits


def test_a_rival_with_other_inputs_gives_no_wrong_value(lab):
    config = fenced('variable "on" {}\noutput "n" { value = var.on ? 3 : 0 }')
    config += f"prod:\n{fenced('on = true')}dev:\n{fenced('on = false')}"
    shown = {"expected": "In prod, `n = 3`.", "actual": fenced("Outputs:\n\nn = 0", "")}
    result = judged(lab, report(config=config, steps="terraform apply", **shown), runs=3)
    assert result.verdict == "inconclusive"
    assert "doubt" in {reason.code for reason in result.reasons}


def test_an_override_that_is_said_to_be_ignored_is_run(lab):
    config = fenced(SIZE) + "And the override:\n" + fenced('locals { size = "large" }')
    shown = {"expected": '`size = "large"`', "actual": fenced('Outputs:\n\nsize = "small"', "")}
    assert not judged(lab, report(config=config, steps="terraform apply", **shown)).hits


def test_a_failure_of_another_kind_than_the_told_one_is_not_akin(lab):
    text = report(
        "Plan fails with a large for_each map",
        config='resource "terraform_data" "a" { for_each = ["a"] }',
        expected="The plan succeeds.",
        actual="It fails with a timeout in the for_each argument, given enough strings.",
        steps="terraform plan",
    )
    assert not judged(lab, text).hits


@pytest.mark.parametrize(("expected", "hits"), [("", 1), ("It is in my values file.", 0)])
def test_an_expression_in_the_console_may_compute_from_a_default(lab, expected, hits):
    typed = "> var.none == []\n%s"
    text = report(
        config='variable "none" {\n  type = list(string)\n  default = []\n}',
        expected=fenced(typed % "true", "") + expected,
        actual=fenced(typed % "false", ""),
        steps="terraform console",
    )
    assert judged(lab, text).hits == hits


def test_the_diff_of_a_failed_fmt_check_is_no_error(lab):
    printed = "main.tf\n--- old/main.tf\n+++ new/main.tf\n@@ -1,3 +1,3 @@\n locals {\n"
    text = report(
        config="locals {\n  a   = 1\n}",
        expected="It leaves the file alone.",
        actual="It also writes the file:\n" + fenced(f"{printed}-  a   = 1\n+  a = 1\n }}", ""),
        steps="terraform fmt -check -diff",
    )
    assert not judged(lab, text).hits

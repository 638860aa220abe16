"""A report may show its bug without saying which line is the wrong one."""

import pytest

from tests.support.evidence import judged
from tests.support.extraction import fenced, report

SESSION = '$ terraform console\n> max(1, 2)\n%s  # as it should\n> tostring(1)\n"1"'
WISH = {"config": "None", "expected": "Numbers stay numbers.", "actual": "One is quoted."}


@pytest.mark.parametrize(("pasted", "hits"), [("2", 1), ("3", 0)])
def test_every_result_of_a_console_session_has_to_occur(lab, pasted, hits):
    assert judged(lab, report(steps=fenced(SESSION % pasted, ""), **WISH)).hits == hits


def test_a_session_that_is_set_against_a_plan_is_not_the_bug(lab):
    wish = WISH | {"actual": "The plan has other values than these."}
    assert not judged(lab, report(steps=fenced(SESSION % "2", ""), **wish)).hits


def test_an_expression_in_the_console_may_compute_from_a_default(lab):
    typed = "> var.none == []\n%s"
    text = report(
        config='variable "none" {\n  type = list(string)\n  default = []\n}',
        expected=fenced(typed % "true", ""),
        actual=fenced(typed % "false", ""),
        steps="terraform console",
    )
    assert judged(lab, text).verdict == "reproduced"


def test_a_text_that_differs_from_the_expected_one_in_a_detail_is_looked_for(lab):
    text = report(
        config='output "a" { value = join("-", sort(["node10", "node9", "node1"])) }',
        expected="It has `node1-node9-node10`.",
        actual="It has `node1-node10-node9`.",
        steps="terraform apply",
    )
    assert judged(lab, text).verdict == "reproduced"


@pytest.mark.parametrize(("ignored", "hits"), [("[input]", 1), ("[]", 0)])
def test_an_edit_that_plans_nothing_is_the_bug_where_an_update_was_due(lab, ignored, hits):
    block = 'resource "terraform_data" "a" {\n  input = %d\n  lifecycle { ignore_changes = %s }\n}'
    text = report(
        config=f"Before:\n{fenced(block % (1, ignored))}After:\n{fenced(block % (2, ignored))}",
        expected="An update in place.",
        actual=fenced("No changes. Your infrastructure matches the configuration.", ""),
        steps="1. `terraform apply`\n2. Change the input\n3. `terraform plan`",
    )
    assert judged(lab, text).hits == hits


def test_a_diff_that_fmt_should_not_print_is_the_bug(lab):
    printed = "main.tf\n--- old/main.tf\n+++ new/main.tf\n@@ -1,3 +1,3 @@\n locals {\n"
    text = report(
        config="locals {\n  a   = 1\n}",
        expected="`terraform fmt` should not change it.",
        actual=fenced(f"$ terraform fmt -diff\n{printed}-  a   = 1\n+  a = 1\n }}", ""),
    )
    assert judged(lab, text).verdict == "reproduced"

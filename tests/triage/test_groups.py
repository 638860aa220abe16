"""Which group the results put a report in, and which reports are not run at all."""

from datetime import date

import pytest

from tests.support.made_results import made_result
from tfrepro.model.result import Program, Reason, Verdict
from tfrepro.model.versions import Versions
from tfrepro.readers.rules.purpose import purpose_of
from tfrepro.readers.rules.threads import read_thread
from tfrepro.report.triage.page import strip
from tfrepro.report.triage.wording import why
from tfrepro.searches.triage.entries import Entry, Problem

STEADY, FLAKY = made_result(3, 3), made_result(10, 200)
STOOD_IN = STEADY.replace(
    programs=[Program(name="terraform", version="1.9.8", origin="x", stands_in_for="1.9.7")]
)
UNSTATED = STEADY.replace(reported=Versions())


def newest(hits, runs, *codes, **fields):
    return because(made_result(hits, runs, "1.15.5", **fields), *codes)


def because(result, *codes):
    if not codes:
        return result
    reasons = [Reason(code=code, subject="it") for code in codes]
    return result.replace(reasons=reasons, verdict=Verdict.INCONCLUSIVE)


@pytest.mark.parametrize(
    ("baseline", "later", "group", "words"),
    [
        (STEADY, newest(1, 1), "still-broken", "still occurs on Terraform 1.15.5"),
        (STEADY, newest(0, 29), "fixed", "none of 29 runs"),
        (STEADY, newest(0, 29, "other-error", "crash-became-error"), "fixed", "intended error"),
        (FLAKY, newest(0, 150), "fixed", "none of 150 runs"),
        (FLAKY, newest(0, 29), "needs-maintainer", "time for 29"),
        (STEADY, newest(0, 3), "needs-maintainer", "takes 9 clean runs"),
        (STEADY, newest(0, 29, "other-error"), "needs-maintainer", "failed in another way"),
        (STEADY, newest(0, 29, "similar-error"), "needs-maintainer", "close to the reported"),
        (STEADY, newest(0, 29, "setup-failed", misses=0), "needs-maintainer", "failed before"),
        (STEADY, made_result(0, 29), "still-broken", "which is the newest"),
        (made_result(3, 3, "1.16.0-rc1"), newest(0, 29), "needs-maintainer", "a later release"),
        # What was never seen cannot have been fixed.
        (made_result(0, 299), newest(0, 29), "ask-reporter", "did not occur in 299"),
        (made_result(0, 299), newest(3, 3), "still-broken", "still occurs"),
        (because(made_result(0, 3), "our-doing", "missing"), None, "ask-reporter", "Please give"),
        (because(made_result(0, 29), "emulated"), newest(0, 3), "needs-maintainer", "stood in"),
        # The budget ended before the 29 runs, or before the 299.
        (because(made_result(0, 9), "too-few-runs", "doubt"), None, "needs-maintainer", "9 runs"),
        (because(made_result(0, 120), "may-be-rare"), None, "needs-maintainer", "120 runs"),
        # The report lacks nothing. It is our reading that falls short.
        (because(made_result(0, 29), "may-be-rare", "doubt"), None, "needs-maintainer", "29 runs"),
        (because(made_result(0, 29), "no-check"), None, "needs-maintainer", "29 runs"),
        (STOOD_IN, newest(0, 29), "fixed", "occurs with terraform 1.9.8 in place of 1.9.7, and"),
        (UNSTATED, newest(0, 29), "fixed", "occurs on 1.9.8 (the report names no version), and"),
        (made_result(0, 1, verdict="unsupported"), None, "needs-maintainer", "cannot be run"),
    ],
)
def test_the_group_and_why(baseline, later, group, words):
    entry = Entry(checked=date.today(), baseline=baseline, newest=later)
    assert entry.shelf == group
    assert words in why(entry)


@pytest.mark.parametrize(
    ("baseline", "role"), [(STEADY, "reported"), (STOOD_IN, "stand-in"), (UNSTATED, "assumed")]
)
def test_only_a_reported_version_is_labelled_so(baseline, role):
    assert [cell.role for cell in strip(Entry(checked=date.today(), baseline=baseline))] == [role]


def test_a_verdict_outlasts_a_failure_on_the_newest_release():
    entry = Entry(checked=date.today(), baseline=STEADY, problem=Problem.of(KeyError("x")))
    assert entry.shelf == "needs-maintainer"
    assert "occurs in 3 of 3" in why(entry) and "KeyError" in why(entry)


FORM = "### Terraform Version\n1.9\n### Use Cases\nx\n### Attempted Solutions\n### Proposal\ny"


@pytest.mark.parametrize(
    ("text", "tags", "purpose"),
    [
        ("# A\nB", ["Enhancement"], "feature"),
        ("# A\nB", ["kind/feature"], "feature"),
        ("# A\nB", ["type: question ❓"], "question"),
        ("# A\nB", ["feature/locking"], "bug"),
        ("# A\nB", ["enhancement", "bug"], "bug"),
        (f"# A\n{FORM}", [], "feature"),
        (f"# A\r\n{FORM.upper()}".replace("\n", "\r\n"), [], "feature"),
        (f"# A\n{FORM}", ["Bug"], "bug"),
        (f"# A\n{FORM}\n### Actual Behavior\nIt fails", [], "bug"),
        ("# A\nIt fails.\n### Proposal\nMend it", [], "bug"),
        ("# [Enhancement]: more tags\nB", [], "feature"),
        ("# Question: tags\n### Steps to Reproduce\nterraform plan", [], "bug"),
        ("# A\n### Question\nHow?", [], "question"),
        ("# Could you please add a feature?\nIt would be nice.", [], "bug"),
    ],
)
def test_requests_and_questions_are_known_by_shape(text, tags, purpose):
    assert purpose_of(read_thread(text), tags)[0] == purpose

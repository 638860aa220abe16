from dataclasses import FrozenInstanceError

import pytest

from tests.support.extraction import PET, fenced, report
from tfrepro.readers.rules import pipeline
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.threads import read_thread


def sorted_from(text):
    return pipeline.parsed_report(read_thread(text))


def test_each_field_goes_to_its_own_pile():
    told = sorted_from(
        report(
            expected=f"Two.\n{fenced('sum = 2', '')}",
            actual=f"Eleven.\n{fenced('$ terraform output' + chr(10) + 'sum = 11', '')}",
        )
    )
    assert told.code == (PET.strip(), "terraform output")
    assert (told.expected, told.printed) == (("Two.", "sum = 2"), ("sum = 11",))
    assert (told.prose, told.versions) == (
        "A bug\nTerraform v1.9.8\nEleven.",
        "Terraform Version\nTerraform v1.9.8",
    )


def test_with_no_headings_a_wish_is_still_kept_apart():
    text = (
        f"# Sum\n\n{fenced(PET)}\nI expected `2` but the output is `3`.\n\n"
        f"It should print:\n{fenced('sum = 2', '')}\nWhat comes:\n{fenced('sum = 3', '')}"
    )
    told = sorted_from(text)
    assert "`3`" in told.prose and "`2`" not in told.prose
    assert {"I expected `2`", "sum = 2"} <= set(told.expected)
    assert told.printed == ("sum = 3",) and "sum = 2" not in told.code


def test_an_error_that_says_expected_is_no_wish():
    assert "expected a number" in sorted_from("# A\n\nI get Error: expected a number").prose


def test_a_thread_is_read_once_and_its_reading_cannot_be_changed():
    assert sorted_from(report()) is sorted_from(report())
    with pytest.raises(FrozenInstanceError):
        Report(read_thread(report())).adopted = 1

"""Listings that the first reading lays out wrongly."""

import pytest

from tests.support.evidence import judged
from tests.support.extraction import fenced, report
from tfrepro.lab.parsed_report import parse_report, parse_saved_report
from tfrepro.model.request import Request
from tfrepro.model.saved_report import SavedReport
from tfrepro.readers.rules.threads import read_thread
from tfrepro.report.wording import explanation

BROKEN = 'output "sum" {\n  value = nosuch(1)\n}'
OUT_OF_RANGE = 'resource "terraform_data" "pick" {\n  input = [1][terraform_data.base.output]\n}'
BASE = 'resource "terraform_data" "base" {\n  input = 3\n}'
GIST = "https://gist.github.com/example-user/0a1b2c"


def test_listings_that_hinder_each_other_are_run_apart_and_the_saved_hit_holds(lab):
    config = fenced(BROKEN) + "And this:\n" + fenced(f"{BASE}\n{OUT_OF_RANGE}")
    text = report(config=config, actual=fenced("Error: Invalid index", ""), steps="terraform apply")
    result = judged(lab, text)
    assert result.verdict == "reproduced" and result.repro.notes_about("as-rivals")
    saved = parse_saved_report(SavedReport(thread=read_thread(text)), result.repro)
    assert lab.investigate(result.repro, Request(runs=1, parsed_report=saved)).hits


def test_rivals_are_also_run_one_after_the_other(lab):
    guarded = (
        'resource "terraform_data" "db" {\n  triggers_replace = %d\n'
        "  lifecycle {\n    prevent_destroy = true\n  }\n}"
    )
    config = f"A\n{fenced(guarded % 1)}B\n{fenced(guarded % 2)}"
    actual = fenced("Error: Instance cannot be destroyed", "")
    result = judged(lab, report(config=config, actual=actual, steps="terraform apply"))
    assert result.verdict == "reproduced" and result.repro.notes_about("as-stages")


def test_a_listing_is_not_run_alone_to_get_an_error_about_what_it_lacks(lab):
    config = fenced(BASE) + "And this:\n" + fenced(OUT_OF_RANGE.replace("[1]", "[1, 2, 3, 4]"))
    actual = fenced("Error: Reference to undeclared resource", "")
    assert not judged(lab, report(config=config, actual=actual, steps="terraform plan")).hits


def test_no_layout_leaves_out_a_providers_block():
    config = fenced(BASE) + "And this:\n" + fenced('provider "tls" {}')
    read = parse_report(read_thread(report(config=config)), "as-rivals").read
    assert "tls" in read.files["main.tf"] and not read.variants


@pytest.mark.parametrize(
    "sections",
    [
        {"config": GIST},
        {"config": "It is on https://example.org/pets.zip"},
        {"config": "n/a", "steps": "Clone https://github.com/example-user/pet-bug"},
    ],
)
def test_files_that_we_could_not_read_are_not_asked_of_the_reporter(lab, sections):
    result = judged(lab, report(actual="It crashes.", **sections))
    assert (result.verdict, [reason.code for reason in result.reasons]) == (
        "inconclusive",
        ["unread"],
    )
    assert explanation(result)[1].startswith("Put the files in a folder")


def test_files_that_the_report_lacks_are_asked_for(lab):
    assert judged(lab, report(config="n/a", actual="It crashes.")).verdict == "needs-info"


def test_a_stage_is_not_run_alone_to_get_a_stale_value(lab):
    config = "".join(
        f"{caption}\n" + fenced(f'output "v" {{ value = "{value}" }}')
        for caption, value in (("Before:", "old"), ("After:", "new"))
    )
    shown = {"expected": fenced('v = "new"', ""), "actual": fenced('Outputs:\n\nv = "old"', "")}
    assert not judged(lab, report(config=config, steps="terraform apply", **shown)).hits

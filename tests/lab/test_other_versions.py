"""What it takes to call a bug fixed or absent, on real releases."""

from tests.support.building import repro_of
from tfrepro.judge.absence import absence
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.searches import news
from tfrepro.searches.reruns import on_newest

FEW = Request(runs=3)


def on_two_versions(lab, repro):
    baseline = lab.measure(repro, Request(runs=1))
    assert baseline.hits
    return on_newest(lab, repro, news.with_baseline(History(), baseline), Request(runs=1))


def test_a_wrong_value_that_is_now_quoted_is_still_there(lab):
    config = 'output "net" {\n  value = cidrsubnet("172.20.9.41/32", -16, 0)\n}\n'
    symptom = OutputSymptom(present=["net = 172.20.9.41/16"], whole_lines=True)
    assert on_two_versions(lab, repro_of(config, "apply", version="0.13.7", symptom=symptom)).hits


def test_a_reworded_sentence_is_no_fix(lab):
    symptom = OutputSymptom(present=["Infrastructure is up-to-date"])
    newest = on_two_versions(lab, repro_of("locals {}", "plan", version="0.13.7", symptom=symptom))
    assert [reason.code for reason in newest.reasons] == ["only-reworded"]
    assert absence(newest) is None


def test_each_bad_version_is_run_before_a_report_is_denied(lab):
    def shown(text):
        steps = [Shell(script="diff /dev/null /dev/null && find . && terraform version")]
        symptom = OutputSymptom(present=[text])
        others = [Pins(version="1.10.0")]
        return lab.investigate(repro_of("", *steps, symptom=symptom, other_versions=others), FEW)

    found, denied = shown("v1.10.0"), shown("v1.2.3")
    assert (found.verdict, found.version) == ("reproduced", "1.10.0")
    assert (denied.verdict, denied.version) == ("not-reproduced", "1.9.8")

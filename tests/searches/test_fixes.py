"""Real releases, with symptoms that ask the programs for their versions."""

import pytest
from pydantic import ValidationError

from tests.support.building import repro_of
from tests.support.made_results import made_fix
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.searches.fixes import Sought, find_fix


def fix_of(lab, cases, config="", **fields):
    script = f'case "$(terraform version)" in {cases} *) echo fine;; esac'
    symptom = OutputSymptom(present=("bug",), step=2)
    repro = repro_of(config, "init", Shell(script=script), symptom=symptom, **fields)
    baseline = lab.investigate(repro, Request(runs=5))
    newest = lab.measure(repro, Request(pins=Pins.newest(baseline.providers), runs=1))
    return find_fix(lab, baseline, newest)


def test_a_release_that_fails_in_another_way_is_not_the_fix(lab):
    fix = fix_of(lab, "*v1.9.8*) echo bug;; *v1.10.0*) echo 'Error: Other'; exit 1;;").fix
    assert (fix.axis, fix.last_bad, fix.release) == ("terraform", "1.9.8", "1.10.2")
    assert {"1.10.0", "1.10.1"} <= set(fix.untested) and fix.may_skip_patches


def test_the_program_that_decides_is_found(lab):
    config, providers = 'resource "null_resource" "a" {}', {"hashicorp/null": "3.2.3"}
    fix = fix_of(lab, "*'null v3.2.3'*) echo bug;;", config, providers=providers).fix
    assert (fix.axis, fix.release, fix.untested) == ("hashicorp/null", "3.2.4", ())
    assert fix.after.version == "1.9.8" and not fix.may_be_earlier


def test_a_spent_budget_names_no_release(lab, monkeypatch):
    monkeypatch.setattr(lab, "settings", lab.settings.model_copy(update={"budget": 1e-9}))
    assert fix_of(lab, "*v1.9.8*) echo bug;;") == Sought(is_unfinished=True)


def test_a_stored_fix_has_to_be_a_difference():
    fix = made_fix()
    for changes in ({"before": fix.after}, {"after": fix.after.replace(state="other-error")}):
        with pytest.raises(ValidationError, match="show no fix"):
            fix.replace(**changes)

"""Real releases, with symptoms that ask the programs for their versions."""

from tests.support.building import repro_of
from tfrepro.model.findings import Bisection
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import CrashSymptom, OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.report import findings
from tfrepro.searches.bisect import bisect
from tfrepro.searches.matrix import matrix

NULL = 'resource "null_resource" "a" {}'


def showing_on(pattern, config="", otherwise="echo fine", **fields):
    script = f"if terraform version | grep -qE '{pattern}'; then echo bug; else {otherwise}; fi"
    symptom = OutputSymptom(present=("bug",), step=2)
    return repro_of(config, "init", Shell(script=script), symptom=symptom, **fields)


def test_with_no_axis_the_provider_is_found_and_the_other_error_quoted(lab):
    repro = showing_on(
        "null v3.2.3",
        NULL,
        otherwise="echo 'Error: No such thing'; exit 1",
        providers={"hashicorp/null": "3.2.3"},
        good=Pins(providers={"hashicorp/null": "3.2.4"}),
    )
    found = bisect(lab, repro, Request(), None)
    assert (found.axis, found.first_bad, found.first_fixed) == ("hashicorp/null", "3.2.3", "3.2.4")
    assert found.older.unavailable == ("3.2.2",)
    assert found.unsearched == ("terraform",)
    assert {probe.version for probe in found.probes.values()} == {"1.9.8"}
    assert findings.quotes(found) == [
        ("hashicorp/null 3.2.1; hashicorp/null 3.2.4", "Error: No such thing")
    ]
    assert Bisection.model_validate_json(found.model_dump_json()) == found


def test_a_terraform_report_is_bisected_over_opentofu(lab):
    found = bisect(lab, showing_on(r"(Terraform|OpenTofu) v1\.9"), Request(), "tofu")
    assert (found.axis, found.first_bad, found.newer.bad[:4]) == ("opentofu", None, "1.9.")
    assert found.probes[found.first_fixed].state == "clean"
    assert {probe.tool for probe in found.probes.values()} == {"opentofu"}


def test_a_bug_that_the_other_tool_lacks_has_no_ends(lab):
    found = bisect(lab, showing_on("Terraform v"), Request(), "opentofu")
    assert (found.first_bad, found.first_fixed, found.older) == (None, None, None)
    assert findings.headline(found) == "No release of OpenTofu that was tried shows it."


def test_a_spent_budget_claims_nothing(lab):
    found = bisect(lab, showing_on("v1.9.8"), Request(budget=0.01), None)
    assert found.out_of_time
    assert (found.first_bad, found.first_fixed, found.confidence) == (None, None, None)
    assert "The search for the newer end is unfinished." in findings.explanation(found)


def test_a_crash_that_becomes_an_error_at_an_earlier_command_has_gone(lab):
    config = 'resource "random_password" "pin" {\n  length = 4\n'
    config += "".join(f"  {kind} = false\n" for kind in ("special", "upper", "lower", "numeric"))
    repro = repro_of(
        config + "}\n",
        "init",
        "validate",
        "apply",
        providers={"hashicorp/random": "3.6.0"},
        symptom=CrashSymptom(step=3),
    )
    pins = [Pins(providers={"hashicorp/random": "3.6.1"})]
    [[cell]] = matrix(lab, repro, Request(runs=1), [], pins).cells
    assert (cell.state, cell.misses, cell.crash_gone) == ("other-error", 1, True)


def test_a_feature_that_older_releases_cannot_parse_is_called_new(lab):
    config = 'variable "key" {\n  default   = "a"\n  ephemeral = true\n}\n'
    script = "terraform version | grep -q v1.10.0 && echo bug; true"
    symptom = OutputSymptom(present=("bug",), step=2)
    repro = repro_of(config, "validate", Shell(script=script), symptom=symptom)
    found = bisect(lab, repro, Request(pins=Pins(version="1.10.0")), "terraform")
    assert (found.too_old, found.first_fixed) == ("1.9.8", "1.10.2")
    assert findings.main_points(found)[0].startswith(
        "The configuration uses a feature that is new in Terraform 1.10.0: 1.9.8 rejects it with"
        ' “Unsupported argument: An argument named "ephemeral" is not expected here”.'
    )

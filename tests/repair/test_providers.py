"""What providers say of a fragment, and how it is completed."""

import pytest

from tests.support.building import repro_of
from tfrepro.judge.causes import lack_of_network
from tfrepro.model.observation import StepRecord
from tfrepro.model.request import Request
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.repair.mend import mend
from tfrepro.repair.validators import accepted_value


def mended(repro, error, line=1, address="toy_box.a", detail=""):
    output = f"Error: {error}\n\n  with {address},\n  on main.tf line {line}:\n\n{detail}\n"
    return mend(repro, StepRecord(number=1, exit_status=1, output=output, seconds=0))


def main(repro):
    return repro.files["main.tf"]


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("expected size to be one of [small large], got madeup", "small"),
        ('Attribute size value must be one of: ["" "small"], got: "madeup"', "small"),
        ("expected size to be one of [very small large], got very", "large"),
        ("expected size to be in the range (10 - 20), got 8", 10),
        ("expected size to be at most (5), got 8", 5),
        ("expected length of size to be in the range (12 - 24), got madeupsize", "madeupsize00"),
        ('"size" cannot be longer than 4 characters', "made"),
        ('expected "size" to be a valid UUID, got 8', "3f1c2b7a-5d4e-4c69-9a08-7b6e5d4c3b2a"),
        (
            "Expected a Box ID that matched: > /subscriptions/1/boxes/b However",
            "/subscriptions/1/boxes/b",
        ),
        ('Inappropriate value for attribute "size": set of number required.', [8]),
        ('expected size to be a valid YYYY-MM-DD date, got "madeup"', "2030-01-01"),
        ('strconv.ParseInt: parsing "madeup": invalid syntax', "4711"),
        ("something else went wrong", None),
    ],
)
def test_a_refusal_says_what_would_pass(message, value):
    assert accepted_value(message, "size", is_list=False) == value


BOX = 'resource "toy_box" "a" {\n  lid {\n  }\n  label = "x"\n}\n'


@pytest.mark.parametrize(
    ("detail", "line", "start"),
    [
        ('The argument "value" is required', 1, '  value = "madeupvalue"\n  lid {'),
        ('"label": all of `label,port` must be specified', 4, "  port = 8080\n  lid {"),
        ("one of `lid.0.port,lid.0.url` must be specified", 1, "  lid {\n    port = 8080\n"),
        ("At least one attribute out of [port,url] must be specified", 1, "  port = 8080\n"),
        ("Block base must have a configuration value", 1, "  base {}\n"),
    ],
)
def test_what_is_required_goes_into_its_block(detail, line, start):
    text = main(mended(repro_of(BOX, "plan"), "Missing required argument", line, detail=detail))
    assert text.partition("\n")[2].startswith(start)
    assert text.count("label") == 1


SUBNET = 'resource "aws_instance" "a" {\n  subnet_id = "subnet-0123abcd"\n}\n'
NO_SUBNET = "The subnet ID 'subnet-0123abcd' does not exist"


def test_an_id_from_the_reporters_account_comes_to_name_a_real_object():
    text = main(mended(repro_of(SUBNET, "apply"), NO_SUBNET))
    assert 'subnet_id = "${aws_subnet.stand_in1.id}"' in text


def test_an_id_that_the_reported_error_names_stays():
    repro = repro_of(SUBNET, "apply", symptom=ErrorSymptom(summary=f"launching: {NO_SUBNET}"))
    assert mended(repro, f"creating: {NO_SUBNET}") is None


LOOKUP = 'data "toy_shelf" "s" {\n  name = "top"\n}\nresource "toy_box" "a" {\n  on = %s\n}\n'


def test_a_lookup_that_finds_nothing_is_made_up():
    repro = repro_of(LOOKUP % "data.toy_shelf.s.id", "plan")
    text = main(mended(repro, "no matching shelf found", address="data.toy_shelf.s"))
    assert 'data "toy_shelf"' not in text
    assert "on = local.data_toy_shelf_s_id" in text


def test_a_lookup_that_the_report_is_about_stays():
    repro = repro_of(LOOKUP % "data.toy_shelf.s.id", "plan", title="toy_shelf has a wrong id")
    assert mended(repro, "no matching shelf found", address="data.toy_shelf.s") is None


def test_a_resource_that_is_not_shown_is_made_once_its_stand_in_is_refused():
    repro = repro_of('resource "toy_box" "a" {\n  on = toy_shelf.top.id\n}\n', "apply")
    undeclared = 'A managed resource "toy_shelf" "top" has not been declared'
    repro = mended(repro, "Reference to undeclared resource", detail=undeclared)
    assert mended(repro, "the service is busy") is None
    text = main(mended(repro, "creating the box: 404 Not Found"))
    assert "toy_shelf_top_id = toy_shelf.top.id" in text
    assert 'resource "toy_shelf" "top" {' in text


def test_a_provider_outside_hashicorps_namespace_gets_real_stubs_too():
    repro = repro_of(FRAGMENT, "apply")
    undeclared = 'A managed resource "gitlab_project" "main" has not been declared'
    text = main(mended(repro, "Reference to undeclared resource", detail=undeclared))
    assert 'resource "gitlab_project" "main" {' in text


def test_an_azure_resource_that_is_not_shown_gets_an_id_of_its_form():
    repro = repro_of('resource "azurerm_lb" "a" {\n  subnet_id = azurerm_subnet.s.id\n}\n', "apply")
    undeclared = 'A managed resource "azurerm_subnet" "s" has not been declared'
    text = main(mended(repro, "Reference to undeclared resource", detail=undeclared))
    assert "/Microsoft.Network/virtualNetworks/madeup/subnets/madeups" in text


RELEASE = """resource "helm_release" "a" {
  chart      = "edge"
  repository = "https://charts.example.invalid"
  version    = "2.0.0"
}
"""


@pytest.mark.parametrize(
    ("symptom", "is_stubbed"),
    [
        (ErrorSymptom(summary="failed parsing key"), True),
        (ErrorSymptom(summary="chart requires kubeVersion"), False),
        (DiffSymptom(attributes=["version"]), False),
    ],
)
def test_a_remote_chart_gets_a_stub_unless_the_symptom_is_about_it(symptom, is_stubbed):
    repro = mended(repro_of(RELEASE, "apply", symptom=symptom), "could not download chart")
    assert bool(repro) == is_stubbed
    if repro:
        assert main(repro).split()[4:] == ["chart", "=", '"./made-up-chart"', "}"]
        assert "made-up-chart/Chart.yaml" in repro.files


def test_an_undeclared_token_is_no_failed_login():
    output = (
        'Error: Reference to undeclared input variable\n\n  on main.tf line 2, in provider "toy":\n'
        '\nAn input variable with the name "toy_token" has not been declared.\n'
    )
    assert lack_of_network(output) is None


FRAGMENT = """
terraform {
  required_providers {
    gitlab = { source = "gitlabhq/gitlab" }
  }
}
provider "gitlab" {
  token = var.gitlab_token
}
resource "gitlab_project_membership" "a" {}
resource "gitlab_project_access_token" "a" {
  project = gitlab_project.main.id
}
"""


@pytest.mark.slow
def test_a_fragment_comes_to_pass_a_real_providers_validators(lab):
    valid = OutputSymptom(present=("The configuration is valid",))
    providers = {"gitlabhq/gitlab": "3.20.0"}
    repro = repro_of(FRAGMENT, "init", "validate", providers=providers, symptom=valid)
    result = lab.investigate(repro, Request(runs=1))
    assert result.hits == 1, result.outcomes[0].sample + main(result.repro)

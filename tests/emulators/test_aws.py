"""A real provider and moto, in a real sandbox."""

import re

import pytest

from tests.support.building import PROJECT, repro_of
from tfrepro.lab.lab import Lab
from tfrepro.model.folder import read_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Outside, Shell
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.settings import Settings

ONCE = Request(runs=1)
LOGS = """
provider "aws" {
  region              = "eu-west-1"
  profile             = "the-reporters-own"
  allowed_account_ids = ["999999999999"]
}
resource "aws_cloudwatch_log_group" "jobs" {
  name              = "jobs"
  retention_in_days = 7
}
"""


@pytest.fixture(scope="module")
def lab():
    """With one worker, so that moto starts once and each run meets the one that the last used."""
    with Lab(Settings(jobs=1)) as opened:
        yield opened


def aws_repro(config, *steps, **fields):
    providers = {"hashicorp/aws": "2.62.0"}
    return repro_of(config, "init", *steps, version="0.12.31", providers=providers, **fields)


def test_the_redshift_diff_shows_and_its_control_stays_clean(lab):
    shown = lab.measure(read_folder(PROJECT / "repros/redshift-whitespace-diff"), ONCE)
    assert (shown.verdict, len(shown.repro.replies)) == ("reproduced", 1)
    assert [(program.name, program.version) for program in shown.emulators] == [("moto", "5.2.7")]

    control = lab.measure(read_folder(PROJECT / "repros/redshift-whitespace-diff-control"), ONCE)
    assert (control.verdict, control.misses) == ("inconclusive", 1)
    assert control.reasons[0].code == "emulated"


def test_an_outside_object_can_be_imported_and_drift_and_every_run_starts_clean(lab):
    # A group left by an earlier run would make the first step fail.
    repro = aws_repro(
        LOGS,
        Outside(),
        "import aws_cloudwatch_log_group.jobs jobs",
        Outside(files={"main.tf": LOGS.replace("= 7", "= 30")}),
        "plan",
        symptom=OutputSymptom(present=("retention_in_days = 30 -> 7",)),
    )
    result = lab.measure(repro, Request(runs=2))
    assert (result.verdict, result.hits) == ("reproduced", 2)


def test_a_call_that_moto_lacks_is_named(lab):
    config = """
resource "aws_lightsail_static_ip" "front" {
  name = "front"
}
resource "aws_redshift_parameter_group" "warehouse" {
  name   = "warehouse"
  family = "redshift-1.0"
  parameter {
    name  = "require_ssl"
    value = "true"
  }
}
"""
    result = lab.measure(aws_repro(config, "apply", symptom=ErrorSymptom(detail="400")), ONCE)
    [reason] = result.reasons
    assert (result.verdict, reason.code) == ("unsupported", "emulator-gap")
    assert set(reason.subject.split(", ")) == {
        "lightsail AllocateStaticIp",
        "redshift ModifyClusterParameterGroup",
    }


def test_a_diff_in_a_setting_that_moto_drops_is_no_hit(lab):
    config = """
resource "aws_athena_named_query" "totals" {
  name        = "totals"
  database    = "sales"
  query       = "select 1"
}
"""
    symptom = DiffSymptom(attributes=("client_request_token",))
    result = lab.measure(aws_repro(config, "apply", "plan", symptom=symptom), ONCE)
    assert (result.verdict, result.reasons[0].subject) == (
        "unsupported",
        "athena does not give back client_request_token",
    )


def test_every_stub_of_an_aws_object_can_be_planned(lab):
    recipes = (PROJECT / "templates/repairs/stub.tf.j2").read_text()
    kinds = re.findall(r'(?m)^  "((?:data\.)?aws_\w+)":', recipes)
    ids = ", ".join([*(f"{kind}.one.id" for kind in kinds), "aws_subnet.many[1].id"])
    config = f'provider "aws" {{}}\noutput "ids" {{\n  value = [{ids}]\n}}\n'
    repro = aws_repro(config, "plan", symptom=OutputSymptom(present=("to add",)))
    result = lab.investigate(repro, Request(runs=1))
    assert result.hits == 1, result.outcomes
    assert len(kinds) > 20
    assert "local." not in result.repro.files["main.tf"]


def test_the_aws_command_reaches_moto_and_tags_a_bucket_as_it_is_created(lab):
    # The bucket goes into the host name, where its two hyphens are no valid IDNA.
    script = r"""
aws s3api create-bucket --bucket my--exports \
  --create-bucket-configuration 'Tags=[{Key=team,Value=ops}]'
aws s3api get-bucket-tagging --bucket my--exports --output text
"""
    symptom = OutputSymptom(present=("TAGSET team ops",))
    assert lab.measure(aws_repro(LOGS, Shell(script=script), symptom=symptom), ONCE).hits == 1


def test_a_symptom_at_validate_starts_no_emulator(lab):
    symptom = ErrorSymptom(summary="Unsupported argument", step=2)
    repro = aws_repro('data "aws_region" "here" {}\n', "validate", "apply", symptom=symptom)
    result = lab.measure(repro, Request(runs=3))
    assert (result.verdict, result.emulators) == ("not-reproduced", ())

"""Made-up ids, with a real provider and moto."""

import pytest

from tests.support.building import repro_of
from tfrepro.model.observation import StepRecord
from tfrepro.model.request import Request
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.repair.mend import mend

NETWORK = """\
provider "aws" {}
resource "aws_network_interface" "web" {
  count           = length(var.subnet_ids)
  subnet_id       = var.subnet_ids[count.index]
  security_groups = [local.sg_id]
}
resource "aws_subnet" "own" {
  cidr_block = "10.0.1.0/24"
}
resource "aws_iam_role_policy_attachment" "web" {
  role       = var.role_name
  policy_arn = module.iam.policy_arn
}
"""


def test_made_up_ids_name_objects_that_exist(lab):
    repro = repro_of(
        NETWORK,
        "init",
        "apply",
        version="0.12.31",
        providers={"hashicorp/aws": "2.62.0"},
        symptom=OutputSymptom(present=("Apply complete!",)),
    )
    result = lab.investigate(repro, Request(runs=1))
    text = result.repro.files["main.tf"]
    assert result.hits == 1, result.outcomes[0].sample + text
    assert 'sg_id = "${aws_security_group.stand_in1.id}"' in text
    assert "role       = local.stand_in_role_name" in text
    assert text.count('resource "aws_vpc"') == 1


def mended(config, step="apply", error="Reference to undeclared input variable"):
    record = StepRecord(number=1, exit_status=1, output=f"Error: {error}\n", seconds=0)
    return mend(repro_of(config, step), record).files["main.tf"]


def gateway(*lines):
    return "\n".join(['resource "aws_internet_gateway" "a" {', *lines, "}\n"])


def test_two_ids_name_two_objects():
    text = mended(gateway("a = var.vpc_id", "b = var.peer_vpc_id"))
    assert 'stand_in_vpc_id = "${aws_vpc.stand_in1.id}"' in text
    assert 'stand_in_peer_vpc_id = "${aws_vpc.stand_in2.id}"' in text


def test_a_variable_with_no_value_gets_a_real_id_too():
    config = 'variable "vpc_id" {}\n' + gateway("vpc_id = var.vpc_id")
    text = mended(config, error='The root module input variable "vpc_id" is not set')
    assert gateway("vpc_id = local.stand_in_vpc_id") in text
    assert 'stand_in_vpc_id = "${aws_vpc.stand_in1.id}"' in text


@pytest.mark.parametrize(
    ("config", "step"),
    [
        (gateway("for_each = toset(var.vpc_ids)"), "apply"),
        (gateway('count = var.vpc_id == "" ? 0 : 1'), "apply"),
        (gateway("vpc_id = var.vpc_id"), "plan"),
        (gateway('vpc_id = "vpc-0a1b2c3d"', "name = var.name"), "apply"),
        ('provider "aws" {\n  assume_role {\n    role_arn = var.role_arn\n  }\n}\n', "apply"),
        ('output "o" {\n  value = var.vpc_id\n}\n', "apply"),
    ],
)
def test_an_id_stays_a_literal_where_no_object_can_or_need_stand_behind_it(config, step):
    text = mended(config, step)
    assert text.startswith(config)
    assert "stand_in" not in text

"""What is added to a report's files, and when an emulator is wanted at all."""

import datetime

import pytest

from tests.support.building import local_exec, repro_of
from tfrepro.emulators.aws import Moto
from tfrepro.emulators.kubernetes import Cluster, is_faithful, wanted_server
from tfrepro.emulators.needs import calls_an_api, names_command
from tfrepro.emulators.overrides import refused_overrides
from tfrepro.hcl.syntax import parse, text_of
from tfrepro.lab.expecting import expecting
from tfrepro.model.observation import StepRecord
from tfrepro.model.result import Program
from tfrepro.model.steps import Outside, Shell
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Versions

AWS, KUBERNETES = "zz_tfrepro_aws_override.tf", "zz_tfrepro_kubernetes_override.tf"


def overrides(files, version="1.9.8"):
    cli = Program(name="terraform", version=version, origin="conda-forge")
    emulators = Moto(program=cli, is_real=False), Cluster(program=cli, is_real=True, packages={})
    return {p: text for e in emulators for p, text in e.overrides(files, cli).items()}


def settings(block):
    found = {name: text_of(attribute.value) for name, attribute in block.attributes.items()}
    return found | {inner.type: settings(inner) for inner in block.blocks()}


def providers(text):
    return [(block.labels[0], settings(block)) for block in parse(text).blocks("provider")]


def test_a_provider_with_nothing_to_take_back_gets_no_override():
    config = 'provider "aws" {\n  region = "eu-west-1"\n}\nprovider "helm" {}\n'
    assert overrides({"main.tf": config, "README.md": 'provider "aws" { profile = "x" }'}) == {}


def test_aliases_and_child_modules_are_overridden_where_they_are_declared():
    added = overrides(
        {
            "main.tf": 'provider "aws" {\r\n  profile = var.gone\r\n  region = "eu-west-1"\r\n}\r\n'
            'provider "aws" {\n  alias = "local"\n  endpoints {\n    s3 = "http://s3"\n  }\n}\n',
            "edge/main.tf": 'provider "aws" {\n  allowed_account_ids = ["1"]\n}\n',
            "plain/main.tf": 'resource "aws_vpc" "main" {}\n',
        }
    )
    assert {path: providers(text) for path, text in added.items()} == {
        AWS: [
            ("aws", {"profile": "null"}),
            ("aws", {"alias": '"local"', "endpoints": {"s3": "null"}}),
        ],
        f"edge/{AWS}": [("aws", {"allowed_account_ids": "null"})],
    }


def test_a_provider_is_known_by_its_source_and_not_its_local_name():
    config = """
terraform {
  required_providers {
    amazon = { source = "hashicorp/aws" }
    aws    = { source = "someone/aws" }
  }
}
provider "amazon" { profile = "work" }
provider "aws" { profile = "work" }
"""
    assert providers(overrides({"main.tf": config})[AWS]) == [("amazon", {"profile": "null"})]


def test_terraform_0_11_has_no_null():
    config = 'provider "aws" {\n  profile = "work"\n  allowed_account_ids = ["1"]\n}\n'
    assert providers(overrides({"main.tf": config}, "0.11.14")[AWS]) == [
        ("aws", {"profile": '""', "allowed_account_ids": "[]"})
    ]


def test_a_cluster_login_is_taken_back_and_other_settings_stay():
    config = """
provider "kubernetes" {
  host          = module.eks.endpoint
  ignore_labels = ["team"]
  exec {
    command = "aws"
  }
}
"""
    [(_, changed)] = providers(overrides({"main.tf": config})[KUBERNETES])
    assert changed.keys() == {"host", "exec"}
    assert (changed["host"], changed["exec"]["command"]) == ("null", '"true"')


@pytest.mark.parametrize(("written", "kind"), [("kubernetes {", dict), ("kubernetes = {", str)])
def test_helm_is_overridden_in_the_syntax_that_the_report_uses(written, kind):
    config = f'provider "helm" {{\n  {written}\n    host = "https://gone"\n  }}\n}}\n'
    [(_, changed)] = providers(overrides({"main.tf": config})[KUBERNETES])
    assert isinstance(changed["kubernetes"], kind)
    assert "config_path" in changed["kubernetes"]


@pytest.mark.parametrize(("files", "ours"), [((AWS,), True), (("main.tf", AWS), False)])
def test_an_error_is_ours_when_only_our_file_has_it(files, ours):
    output = "".join(
        f'Error: Unsupported argument\n\n  on {file} line 4, in provider "aws":\n'
        '   4:   no_proxy = null\n\nAn argument named "no_proxy" is not expected here.\n\n'
        for file in files
    )
    record = StepRecord(number=2, exit_status=1, output=output, seconds=1, failed=True)
    assert refused_overrides([record]) == ("its provider settings: Unsupported argument",) * ours


@pytest.mark.parametrize(
    ("steps", "step", "wanted"),
    [
        (("init", "validate", "graph"), None, False),
        (("init", "validate", "apply"), 2, False),
        (("init", "validate", "apply"), None, True),
        (("init", "-chdir=app plan"), 2, True),
        (("init", Outside(), "validate"), 3, True),
        ((Shell(script="./deploy"),), 1, True),
    ],
)
def test_no_emulator_is_wanted_for_a_symptom_before_any_call(steps, step, wanted):
    assert calls_an_api(repro_of("", *steps, symptom=ErrorSymptom(step=step))) is wanted


@pytest.mark.parametrize(
    ("config", "script", "named"),
    [
        ("", "aws --region us-east-1 sqs list-queues", True),
        (local_exec("aws s3 ls"), "true", True),
        ("# the aws provider", "terraform import aws_vpc.main vpc-1", False),
    ],
)
def test_a_command_is_fetched_only_when_something_runs_it(config, script, named):
    assert names_command(repro_of(config, Shell(script=script)), "aws") is named


@pytest.mark.parametrize(
    ("versions", "date", "server"),
    [
        ({"services": {"kubernetes": "1.27"}}, None, "1.27"),
        ({"providers": {"hashicorp/kubernetes": "1.13.3"}}, None, "1.18"),
        ({"providers": {"hashicorp/helm": "2.9.0"}}, None, "1.25"),
        ({"providers": {"hashicorp/helm": "latest"}}, datetime.date(2024, 6, 1), "1.29"),
        ({}, None, None),
    ],
)
def test_an_unstated_server_is_one_of_the_reports_time(versions, date, server):
    assert wanted_server(repro_of("", date=date).replace(versions=Versions(**versions))) == server


@pytest.mark.parametrize(
    ("host", "involves", "faithful"),
    [
        ('"https://k8s.example.com"', [], True),
        ("var.cluster.host", ["lock-file"], True),
        ("aws_eks_cluster.main.endpoint", [], False),
        ("module.eks.endpoint", [], False),
        ("var.host", ["cluster-nodes"], False),
        ("var.host", ["cluster-login"], False),
    ],
)
def test_a_clean_run_is_no_evidence_about_what_we_replace(host, involves, faithful):
    config = f'provider "kubernetes" {{\n  host = {host}\n}}\n'
    repro = repro_of(config, title="Labels of the status page are dropped", involves=involves)
    assert is_faithful(repro) is faithful


@pytest.mark.parametrize(("text", "faithful"), [("1 to add", True), ("timed out waiting", False)])
def test_a_text_to_expect_may_be_about_what_we_replace(text, faithful):
    assert is_faithful(expecting(repro_of('provider "kubernetes" {}\n'), text)) is faithful

"""Whole reports that need a backend or a real server, read by the rules and run."""

from pathlib import Path

import pytest

from tests.support.building import repro_of, tfrepro
from tests.support.extraction import fenced, report
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.parsed_report import parse_report as told_in
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.readers.rules.pipeline import extract
from tfrepro.readers.rules.threads import read_thread

REPORTS = Path(__file__).with_name("reports")
slow = pytest.mark.slow


def judged(lab, text, **request):
    thread = read_thread(text)
    return lab.investigate(
        extract(thread), Request(runs=1, parsed_report=told_in(thread), **request)
    )


@pytest.mark.parametrize(
    ("name", "server"),
    [
        ("http-no-workspaces", "http-state"),
        ("consul-chunk-list-crash", "Consul"),
        pytest.param("consul-prefix-taken", "Consul", marks=slow),
        pytest.param("postgresql-schema-not-empty", "PostgreSQL", marks=slow),
        ("pg-needs-public-schema", "PostgreSQL"),
        ("s3-workspace-ignores-lock-flag", "moto"),
        pytest.param("kubernetes-numeric-suffix", "Kubernetes", marks=slow),
        ("vault-path-leading-slash", "Vault"),
    ],
)
def test_a_report_is_reproduced_with_its_one_server(lab, name, server):
    result = judged(lab, (REPORTS / f"{name}.md").read_text())
    assert result.verdict == "reproduced", (result.reasons, result.outcomes)
    assert [program.name for program in result.emulators] == [server]


@slow
def test_a_fixed_provider_shows_no_hit(lab):
    text = (REPORTS / "vault-path-leading-slash.md").read_text()
    result = judged(lab, text, pins=Pins(providers={"hashicorp/vault": "5.9.0"}))
    assert (result.hits, result.reached) == (0, 1)


@slow
def test_vault_takes_the_place_of_the_reporters_and_is_new_for_each_run(lab):
    config = """
provider "vault" {
  address      = "https://vault.corp.example"
  token        = "s.theirs"
  ca_cert_file = "/etc/vault/ca.pem"
}
resource "vault_mount" "kv" {
  path = "secret"
  type = "kv"
}
resource "vault_generic_secret" "word" {
  path      = "${vault_mount.kv.path}/word"
  data_json = jsonencode({ said = "hello" })
}
"""
    repro = repro_of(
        config,
        "init",
        "apply",
        Shell(script="vault kv get -field=said secret/word"),
        providers={"hashicorp/vault": "3.0.1"},
        symptom=OutputSymptom(present=("hello",)),
    )
    result = lab.measure(repro, Request(runs=3))
    assert result.hits == 3, (result.reasons, result.outcomes)


@slow
def test_a_shell_step_alone_gets_a_server(lab):
    script = "psql -Atc \"set timezone = 'Europe/Oslo'\" -c 'create extension pgcrypto'"
    symptom = OutputSymptom(present=("CREATE EXTENSION",))
    result = lab.investigate(repro_of("", Shell(script=script), symptom=symptom), Request(runs=2))
    assert result.hits == 2, (result.reasons, result.outcomes)


@slow
def test_consul_has_acls_for_a_repro_that_uses_them(lab):
    config = 'resource "consul_acl_policy" "read" {\n  name  = "read"\n  rules = ""\n}\n'
    symptom = OutputSymptom(present=("1 added",))
    result = lab.investigate(repro_of(config, "init", "apply", symptom=symptom), Request(runs=2))
    assert result.hits == 2, (result.reasons, result.outcomes)


OTHERS_STATE = """
data "terraform_remote_state" "network" {
  backend = "consul"
  config = {
    path = "teams/network"
  }
}
output "id" {
  value = data.terraform_remote_state.network.outputs.id
}
"""


@pytest.mark.parametrize(
    "error",
    [
        "Error: Unable to find remote state",
        "Error: Cycle: output.id",
    ],
)
def test_a_state_that_only_the_reporter_has_gives_no_verdict(lab, error):
    text = report(
        version="Terraform v1.9.8\nConsul v1.7.3",
        config=OTHERS_STATE,
        actual=fenced(error, ""),
        steps="1. `terraform init`\n2. `terraform plan`",
    )
    result = judged(lab, text)
    assert (result.verdict, result.hits) == ("inconclusive", 0), result.outcomes


def test_a_backend_that_cannot_be_set_up_is_swapped_after_all(lab):
    text = report(
        "Deleting the current workspace",
        config='terraform {\n  backend "consul" {}\n}\n',
        actual=fenced("Error: Invalid index", ""),
        steps="1. `terraform init`\n2. `terraform workspace new blue`\n3. `terraform plan`",
    ).replace("}\n```", '}\noutput "a" {\n  value = [][0]\n}\n```', 1)
    result = judged(lab, text)
    assert result.verdict == "reproduced", (result.reasons, result.outcomes)
    assert "remove-backend" in [note.rule for note in result.repro.notes]
    assert (result.emulators, result.repro.involves) == ((), ())


def test_a_draft_that_breaks_the_backend_block_is_found_out(lab):
    config = 'terraform {\n  backend "http" {\n    address = "https://state.example/a"\n  }\n}\n'
    error = fenced("Error: address must be HTTP or HTTPS", "")
    thread = read_thread(
        report("The http backend", config=config, actual=error, steps="1. `terraform init`")
    )
    forged = extract(thread).replace(files={"main.tf": config.replace("https:", "ftp:")})
    parsed_report = told_in(thread)
    result = lab.investigate(
        restrict_to_report(forged, parsed_report), Request(runs=1, parsed_report=parsed_report)
    )
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "our-doing")


@slow
@pytest.mark.parametrize(
    ("name", "after", "typed", "shown"),
    [
        ("pg-needs-public-schema", 1, "psql -Atc 'select rolname from pg_roles'", "deploy"),
        ("vault-path-leading-slash", 2, "vault auth list", "people/"),
    ],
)
def test_a_shell_finds_the_server_as_the_steps_left_it(name, after, typed, shown):
    done = tfrepro("shell", REPORTS / f"{name}.md", "--after", after, input=f"{typed}\n")
    assert shown in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_an_early_vault_starts(lab):
    config = 'resource "vault_policy" "a" {\n  name = "a"\n  policy = "# None."\n}'
    repro = repro_of(config, "init", "apply", providers={"hashicorp/vault": "3.0.1"})
    early = repro.replace(versions=repro.versions.replace(services={"vault": "1.2.2"}))
    assert lab.measure(early, Request(runs=1, expect="1 added")).hits == 1

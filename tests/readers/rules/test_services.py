"""What the rules read of backends and servers."""

import pytest

from tests.support.extraction import PET, doubts, fenced, read, report, steps_of

VAULT = 'resource "vault_policy" "a" {}\n'
POSTGRESQL = 'resource "postgresql_role" "a" {}\n'
ERROR = fenced("Error: Invalid index", "")


def backend(kind):
    return f'terraform {{\n  backend "{kind}" {{}}\n}}\n'


def typed(*lines):
    return fenced("\n".join(lines), "sh")


@pytest.mark.parametrize(
    ("kind", "title", "step", "is_kept"),
    [
        ("s3", "A bug", "terraform plan", False),
        ("s3", "The state lock stays", "terraform plan", True),
        ("pg", "A bug", "terraform workspace new blue", True),
        ("gcs", "A bug", "terraform workspace new blue", False),
    ],
)
def test_a_backend_stays_if_it_has_a_part_and_a_server(kind, title, step, is_kept):
    steps = typed("terraform init", step)
    repro = read(report(title, config=backend(kind) + PET, actual=ERROR, steps=steps))
    assert ("backend" in repro.involves, kind in repro.files["main.tf"]) == (is_kept, is_kept)
    assert ("remove-backend" in doubts(repro)) == (kind == "gcs")


def test_a_servers_own_commands_are_steps():
    steps = typed(
        "vault server -dev",
        "vault login root",
        "vault secrets enable pki",
        "terraform apply",
        "psql -c 'select 1'",
    )
    repro = read(report(config=VAULT, actual=ERROR, steps=steps))
    assert sorted(steps_of(repro).split("; ")) == ["apply", "init", "vault secrets enable pki"]
    assert [note.text for note in repro.notes if note.rule == "unread-step"] == [
        "tfrepro did not understand this step: psql -c 'select 1'"
    ]


@pytest.mark.parametrize(
    ("config", "said", "services", "providers"),
    [
        (VAULT, "Vault v1.15.2", {"vault": "1.15.2"}, {}),
        (VAULT, "Vault server version: 2.0.1", {"vault": "2.0.1"}, {}),
        (VAULT, "vault 3.0.1", {}, {"hashicorp/vault": "3.0.1"}),
        (VAULT, "+ provider.vault v1.9.0", {}, {"hashicorp/vault": "1.9.0"}),
        (POSTGRESQL, "PostgreSQL server 14.2", {"postgresql": "14.2"}, {}),
        (POSTGRESQL, "Postgres 15", {"postgresql": "15"}, {}),
        (POSTGRESQL, "postgresql provider 1.26.0", {}, {"cyrilgdn/postgresql": "1.26.0"}),
        (PET, "PostgreSQL 14.2", {}, {}),
    ],
)
def test_a_servers_version_is_not_its_providers(config, said, services, providers):
    versions = read(report(config=config, version=f"Terraform v1.9.8\n\n{said}")).versions
    assert (versions.version, versions.services, versions.providers) == (
        "1.9.8",
        services,
        providers,
    )


def test_a_refusal_may_lie_in_the_servers_setup():
    refused = fenced("Error: error writing policy: permission denied", "")
    assert read(report(config=VAULT, actual=refused)).involves == ("server-setup",)
    assert read(report(config=VAULT, actual=ERROR)).involves == ()


def test_a_source_is_not_named_where_its_lack_is_the_trouble():
    lacking = fenced("Error: Failed to query provider hashicorp/postgresql", "")
    assert list(read(report(config=POSTGRESQL, actual=lacking)).files) == ["main.tf"]
    assert "cyrilgdn/postgresql" in "".join(read(report(config=POSTGRESQL)).files.values())

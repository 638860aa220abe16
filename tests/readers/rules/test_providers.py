"""Whose a provider is, and which number is its version."""

import pytest

from tests.support.extraction import read, report
from tfrepro.readers.rules.pipeline import extract
from tfrepro.readers.rules.threads import read_thread
from tfrepro.runner.blame import lies_in_a_provider
from tfrepro.runner.stages import needed_providers

VERSIONS = "Terraform 1.5.7, provider version 2.1.0"


def on_tracker(repository, kind="toy_box", **sections):
    text = report(**{"version": VERSIONS, "config": f'resource "{kind}" "a" {{}}'} | sections)
    return extract(read_thread(text).replace(repository=repository))


@pytest.mark.parametrize(
    ("repository", "kind", "actual", "name"),
    [
        ("Acme/terraform-provider-toy", "toy_box", "", "acme/toy"),
        ("", "toy_box", 'provider["registry.terraform.io/acme/toy"] failed', "acme/toy"),
        ("", "toy_box", "- Installing acme/toy v2.1.0...", "acme/toy"),
        ("", "cloudflare_zone", "", "cloudflare/cloudflare"),
        ("terraform-providers/terraform-provider-datadog", "datadog_user", "", "datadog/datadog"),
        ("", "github_team", "provider registry.terraform.io/hashicorp/github", "hashicorp/github"),
        ("", "toy_box", "", "hashicorp/toy"),
    ],
)
def test_a_provider_with_no_source_gets_one(repository, kind, actual, name):
    repro = on_tracker(repository, kind, actual=actual)
    assert (needed_providers(repro), repro.versions.providers) == ([name], {name: "2.1.0"})


def test_the_tracker_names_a_provider_that_has_no_version():
    repro = on_tracker("acme/terraform-provider-toy", version="Terraform 1.5.7")
    assert needed_providers(repro) == ["acme/toy"]


def test_before_0_13_a_provider_has_no_source():
    repro = on_tracker("acme/terraform-provider-toy", version=VERSIONS.replace("1.5.7", "0.12.9"))
    assert (list(repro.files), repro.versions.providers) == (
        ["main.tf"],
        {"hashicorp/toy": "2.1.0"},
    )


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("Provider version: 5.4.0\n\n### Version\n\n26.1.2", "5.4.0"),
        ("### Keycloak version\n\n26.1.2\n\n### Keycloak provider version\n\n5.4.0", "5.4.0"),
        ("### Versions\n\n- Keycloak: 26.1.2\n- Provider: 5.4.0", "5.4.0"),
        ("### Versions\n\nKeycloak 26.1.2", None),
        ("### Version\n\n5.4.0", "5.4.0"),
    ],
)
def test_the_servers_version_is_not_the_providers(text, version):
    repro = read(
        f'# A bug\n\n{text}\n\n### Code\n\n```hcl\nresource "keycloak_realm" "a" {{}}\n```'
    )
    assert repro.versions.providers.get("keycloak/keycloak") == version


@pytest.mark.parametrize(
    ("repository", "context", "is_providers"),
    [
        ("acme/terraform-provider-toy", "", True),
        ("", "### Affected Resource(s)\n\ntoy_box", True),
        ("hashicorp/terraform", "### Affected Resource(s)\n\ntoy_box", False),
        ("", "", False),
    ],
)
def test_on_a_providers_tracker_any_symptom_lies_in_it(repository, context, is_providers):
    repro = on_tracker(repository, actual="The box is the wrong colour.", context=context)
    assert lies_in_a_provider(repro, needed_providers(repro), ()) == is_providers

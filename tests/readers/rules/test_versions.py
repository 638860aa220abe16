import pytest

from tests.support.extraction import PET, doubts, fenced, read, report
from tfrepro.model.versions import Pins

RANDOM = "hashicorp/random"
LOCK = 'provider "registry.terraform.io/hashicorp/random" {\n  version     = "3.5.1"\n}'


@pytest.mark.parametrize(
    ("text", "cli", "provider"),
    [
        (
            "Terraform v1.7.3\non linux_arm64\n+ provider registry.terraform.io/hashicorp/random "
            "v3.5.1",
            "1.7.3",
            "3.5.1",
        ),
        ("```\n% tf -v\nTerraform v0.12.31\n+ provider.random v2.3.0\n```", "0.12.31", "2.3.0"),
        (
            "```\nTerraform v1.5.7\n\nYour version of Terraform is out of date! The latest "
            "version\nis 1.9.8.\n```",
            "1.5.7",
            None,
        ),
        ("1.7.3", "1.7.3", None),
        ("v1.7", "1.7", None),
        ("1.7.x", "1.7", None),
        ("latest", "latest", None),
        ("```yaml\nterraform_version: latest\n```", "latest", None),
        ("1.7.3 or newer", "1.7.3", None),
        ("1.8.0-rc2", "1.8.0-rc2", None),
        ("Terraform: 1.7.3\nRandom: v3.5.1", "1.7.3", "3.5.1"),
        ("terraform version - `1.7.3`\nrandom version - `3.5.1`", "1.7.3", "3.5.1"),
        ("| Terraform | 1.7.3 |\n| hashicorp/random | 3.5.1 |", "1.7.3", "3.5.1"),
        ("Terraform v1.3.9, provider random v3.1.0", "1.3.9", "3.1.0"),
        ("TF 1.7.3 with version 3.5.1 of the random provider, on macOS 14.2.1", "1.7.3", "3.5.1"),
        ("1.7.3\nProvider version: ~> 3.5", "1.7.3", "3.5"),
        ("1.7.3\nterraform-provider-random_v3.5.1_x5", "1.7.3", "3.5.1"),
        (f"1.7.3\n{fenced(LOCK)}", "1.7.3", "3.5.1"),
        ("1.5.7, 1.9.8 and 1.7.5", "1.9.8", None),
        ("1.5.7 (also tried 1.9.8, same thing)", "1.9.8", None),
        ("3.5.1", None, "3.5.1"),
    ],
)
def test_spellings(text: str, cli: str | None, provider: str | None) -> None:
    versions = read(report(version=text)).versions
    assert (versions.version, versions.providers.get(RANDOM)) == (cli, provider)


@pytest.mark.parametrize(
    ("text", "bad", "good"),
    [
        ("fine on 1.9.8, broken since 1.10.0", "1.10.0", "1.9.8"),
        ("1.10.0 (1.9.8 works)", "1.10.0", "1.9.8"),
        ("Broken: 1.10.0\nLast working: 1.9.8", "1.10.0", "1.9.8"),
        ("1.10.0 fails but 1.10.2 is OK", "1.10.0", "1.10.2"),
        ("1.10.0. It does not happen with 1.9.8", "1.10.0", "1.9.8"),
        ("1.10.0. Downgrading to 1.9.8 fixes it", "1.10.0", "1.9.8"),
        ("1.10.0. It doesn't work on 1.9.8 either", "1.10.0", None),
        ("1.10.0. It worked before 1.9.8", "1.10.0", None),
        ("1.10.0. Downgrading to 1.9.8 did not help", "1.10.0", None),
    ],
)
def test_good_and_bad(text: str, bad: str, good: str | None) -> None:
    repro = read(report(version=text))
    assert (repro.versions.version, repro.good) == (bad, good and Pins(version=good))


def test_the_title_serves_where_nothing_else_does() -> None:
    assert read(f"# Broken on 1.7.3\n\n{fenced(PET)}").versions.version == "1.7.3"


def test_a_value_in_the_text_is_no_version() -> None:
    repro = read(f'# Bad\n\nWith "1.2.3" as the prefix, on 10.0.0.1 it takes 1.5 s.\n{fenced(PET)}')
    assert repro.versions.version is None


def test_opentofu_is_told_from_the_terraform_that_it_is_compared_with() -> None:
    versions = read(
        report(version="OpenTofu v1.9.1", context="Terraform 1.11.2 does it too")
    ).versions
    assert (versions.tool, versions.version) == ("opentofu", "1.9.1")


def test_the_cluster_is_not_the_provider() -> None:
    text = (
        "Terraform version: 1.3.9\nKubernetes provider version: 2.14.0\nKubernetes version: 1.22.4"
    )
    versions = read(report(version=text)).versions
    assert versions.providers == {"hashicorp/kubernetes": "2.14.0"}
    assert versions.services == {"kubernetes": "1.22.4"}


def test_a_typo_that_the_other_versions_give_away() -> None:
    context = "Provider 3.1.0 is fine. From 3.2 to 3.3 the provider fails in another way."
    repro = read(report(version="Terraform 1.3.9\nProvider version: 2.4.1", context=context))
    assert repro.versions.providers == {RANDOM: "3.4.1"}
    assert "version-typo" in doubts(repro)

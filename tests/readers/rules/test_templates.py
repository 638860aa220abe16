"""One bug, filed through the issue template of each of the most used providers."""

import pytest

from tests.support.extraction import check_of, doubts, fenced, read, steps_of

PASTED = "Terraform v1.9.8\non linux_amd64\n+ provider registry.terraform.io/{source} v{version}"
VOTE = "* Please vote on this issue by adding a reaction"
# Each heading with what a reporter puts under it. `=` stands for the part that is the bug's.
TEMPLATES = {
    "hashicorp/aws": [
        ("Terraform and AWS Provider Version", fenced(PASTED, "console")),
        "Affected Resource(s) or Data Source(s)=kind",
        "Expected Behavior=wish",
        ("Actual Behavior", "It stops."),
        "Relevant Error/Panic Output=error",
        ("Sample Terraform Configuration", "<details open>\n\n{config}\n</details>"),
        "Steps to Reproduce=steps",
        ("Debug Logging", "<details>\n\n```console\n\n```\n\n</details>"),
        ("GenAI / LLM Assisted Development", "n/a"),
        "Important Facts and References",
        ("Would you like to implement a fix?", "No"),
    ],
    "hashicorp/azurerm": [
        ("Is there an existing issue for this?", "- [X] I have searched"),
        ("Community Note", VOTE),
        ("Terraform Version", "1.9.8"),
        ("AzureRM Provider Version", "{version}"),
        "Affected Resource(s)/Data Source(s)=kind",
        "Terraform Configuration Files=config",
        "Debug Output/Panic Output=error",
        "Expected Behaviour=wish",
        "Actual Behaviour",
        "Steps to Reproduce=steps",
        "Important Factoids",
        "References",
    ],
    "hashicorp/google": [
        ("Community Note", VOTE),
        (
            "Terraform Version & Provider Version(s)",
            f"{PASTED}\n+ provider registry.terraform.io/hashicorp/google-beta vX.X.X",
        ),
        "Affected Resource(s)=kind",
        "Terraform Configuration=config",
        "Debug Output",
        "Expected Behavior=wish",
        "Actual Behavior=error",
        "Steps to reproduce=steps",
        "Important Factoids",
    ],
    "hashicorp/kubernetes": [
        (
            "Terraform Version, Provider Version and Kubernetes Version",
            "```\nTerraform version: v1.9.8\nKubernetes provider version: v{version}\n"
            "Kubernetes version: 1.24\n```",
        ),
        "Affected Resource(s)=kind",
        "Terraform Configuration Files=config",
        "Panic Output",
        "Steps to Reproduce=steps",
        ("Expected Behavior", "What should have happened?\n{wish}"),
        ("Actual Behavior", "What actually happened?\n{error}"),
        ("References", "- GH-1234"),
        ("Community Note", VOTE),
    ],
    "hashicorp/helm": [
        (
            "Terraform, Provider, Kubernetes and Helm Versions",
            "```\nTerraform version: 1.9.8\nProvider version: v{version}\n"
            "Kubernetes version: 1.24\nHelm version: 3.14.0\n```",
        ),
        "Affected Resource(s)=kind",
        "Terraform Configuration Files=config",
        "Debug Output",
        "Steps to Reproduce=steps",
        "Expected Behavior=wish",
        "Actual Behavior=error",
    ],
    "hashicorp/random": [
        ("Terraform CLI and Provider Versions", PASTED),
        "Terraform Configuration=config",
        "Expected Behavior=wish",
        "Actual Behavior=error",
        "Steps to Reproduce=steps",
        ("How much impact is this issue causing?", "High"),
        "Logs",
        "Additional Information",
        ("Code of Conduct", "- [X] I agree"),
    ],
    "hashicorp/azuread": [
        ("Community Note", VOTE),
        ("Terraform (and AzureAD Provider) Version", "Terraform 1.9.8\nAzureAD {version}"),
        "Affected Resource(s)=kind",
        "Terraform Configuration Files=config",
        "Expected Behavior=wish",
        "Actual Behavior=error",
        "Steps to Reproduce=steps",
        ("References", "* #0000"),
    ],
    "hashicorp/vault": [
        ("Terraform Core Version", "1.9.8"),
        ("Terraform Vault Provider Version", "{version}"),
        ("Vault Server Version", "1.15.2"),
        "Affected Resource(s)=kind",
        "Expected Behavior=wish",
        ("Actual Behavior", "It stops."),
        "Relevant Error/Panic Output Snippet=error",
        "Terraform Configuration Files=config",
        "Steps to Reproduce=steps",
        ("Would you like to implement a fix?", "None"),
    ],
    "datadog/datadog": [
        ("Datadog Terraform Provider Version", "v{version}"),
        ("Terraform Version", "v1.9.8"),
        "What resources or data sources are affected?=kind",
        "Terraform Configuration Files=config",
        "Relevant debug or panic output=error",
        "Expected Behavior=wish",
        "Actual Behavior",
        "Steps to Reproduce=steps",
    ],
    "cloudflare/cloudflare": [
        ("Confirmation", "- [X] I have replicated my issue using the latest version"),
        ("Terraform and Cloudflare provider version", "Terraform 1.9.8, provider {version}"),
        "Affected resource(s)=kind",
        "Terraform configuration files=config",
        ("Link to debug output", "none"),
        "Panic output",
        "Expected output=wish",
        "Actual output=error",
        "Steps to reproduce=steps",
        "Additional factoids",
    ],
}


def filled_in(source, config, version):
    parts = {
        "source": source,
        "version": version,
        "kind": f"* {source.partition('/')[2]}_thing",
        "config": fenced(config),
        "wish": "The thing is made.",
        "error": fenced("Error: Bad thing", "shell"),
        "steps": "1. `terraform apply`",
    }
    fields = []
    for field in TEMPLATES[source]:
        if isinstance(field, str):
            heading, _, part = field.partition("=")
            field = heading, f"{{{part}}}" if part else "_No response_"
        fields.append(f"### {field[0]}\n\n{field[1].format(**parts)}\n")
    return "\n".join(["# A thing is refused\n", *fields])


@pytest.mark.parametrize("version", ["2.22.0", "1.8.0"])
@pytest.mark.parametrize("source", TEMPLATES)
def test_every_template_gives_the_same_reading(source, version):
    name = source.partition("/")[2]
    config = f'resource "{name}_thing" "a" {{}}\n'
    if not source.startswith("hashicorp/"):
        config += f'terraform {{\n  required_providers {{\n    {name} = {{ source = "{source}" }}\n'
        config += "  }\n}\n"
    repro = read(filled_in(source, config, version))
    assert (repro.versions.version, repro.versions.providers) == ("1.9.8", {source: version})
    assert ("kubernetes" in repro.versions.services) == source.endswith(("kubernetes", "helm"))
    assert (repro.files, steps_of(repro)) == ({"main.tf": config}, "init; apply")
    assert check_of(repro) == {"kind": "error", "step": 2, "summary": "Bad thing"}
    assert not doubts(repro) and not repro.missing

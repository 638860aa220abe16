"""Whose providers conda-forge holds. Its packages name no namespace."""

from tfrepro.toolchain.source import command_name

# Stands for a provider's namespace where Terraform, before 0.13, had none.
LEGACY = "-"

_PROVIDERS = {
    "hashicorp": (
        "ad archive aws awscc azuread azurerm azurestack boundary cloudinit consul dns external "
        "github google google-beta hcp helm http kubernetes local nomad null random template tfe "
        "time tls vault vsphere"
    ),
    "cloudflare": "cloudflare",
    "cyrilgdn": "postgresql",
    "datadog": "datadog",
    "digitalocean": "digitalocean",
    "gitlabhq": "gitlab",
    "grafana": "grafana",
    "integrations": "github",
    "kreuzwerker": "docker",
    "terraform-provider-openstack": "openstack",
}


def package_of(name: str) -> str | None:
    """The package that would hold a program. Another namespace's `aws` is another program."""
    namespace, _, provider = name.partition("/")
    if not provider:
        return name
    is_theirs = namespace == LEGACY or provider in _PROVIDERS.get(namespace, "").split()
    return command_name(name) if is_theirs else None

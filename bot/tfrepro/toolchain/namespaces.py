"""Who publishes the well-known providers. A bare name and a conda-forge package do not say."""

from tfrepro.toolchain.source import command_name

# Stands for a provider's namespace where Terraform, before 0.13, had none.
LEGACY = "-"

_HASHICORPS = (
    "ad archive aws awscc azuread azurerm azurestack boundary cloudinit consul dns external "
    "google google-beta hcp helm http kubernetes local nomad null random template tfe time tls "
    "vault vsphere"
)
_OTHERS = (
    "aliyun/alicloud auth0/auth0 azure/azapi cloudflare/cloudflare confluentinc/confluent "
    "cyrilgdn/postgresql databricks/databricks datadog/datadog digitalocean/digitalocean "
    "fastly/fastly gavinbunney/kubectl gitlabhq/gitlab grafana/grafana heroku/heroku "
    "hetznercloud/hcloud integrations/github keycloak/keycloak kreuzwerker/docker linode/linode "
    "mastercard/restapi microsoft/azuredevops mongodb/mongodbatlas newrelic/newrelic okta/okta "
    "opsgenie/opsgenie oracle/oci ovh/ovh pagerduty/pagerduty rancher/rancher2 scaleway/scaleway "
    "snowflakedb/snowflake terraform-provider-openstack/openstack vultr/vultr"
)
_HOMES = {name: f"hashicorp/{name}" for name in _HASHICORPS.split()} | {
    source.partition("/")[2]: source for source in _OTHERS.split()
}
# These addresses serve the same program as its present home does.
_ALSO_AT = ("hashicorp/github", "mrparkers/keycloak")
# The package of this name is built from a fork.
_FORKS = {"kubectl": "alekc/kubectl"}


def home_of(local: str) -> str | None:
    """The `namespace/name` that a bare name most likely means, if it is a well-known one."""
    return _HOMES.get(local)


def is_published(name: str) -> bool:
    """Whether a `namespace/name` is known to be an address of a well-known provider."""
    return name in _ALSO_AT or home_of(name.partition("/")[2]) == name


def package_of(name: str) -> str | None:
    """The package that would hold a program. Another namespace's `aws` is another program."""
    namespace, _, provider = name.partition("/")
    if not provider:
        return name
    is_theirs = name == _FORKS[provider] if provider in _FORKS else is_published(name)
    return command_name(name) if is_theirs or namespace == LEGACY else None

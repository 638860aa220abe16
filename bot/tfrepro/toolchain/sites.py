"""Where programs are published, and the keys that sign them."""

from dataclasses import dataclass

from tfrepro.model.versions import Tool


@dataclass(frozen=True)
class Sites:
    terraform_releases: str = "https://releases.hashicorp.com"
    terraform_key: str = "https://www.hashicorp.com/.well-known/pgp-key.txt"
    terraform_fingerprint: str = "C874011F0AB405110D02105534365D9472D7468F"
    terraform_registry: str = "https://registry.terraform.io"

    opentofu_releases: str = "https://get.opentofu.org"
    opentofu_downloads: str = "https://github.com/opentofu/opentofu/releases/download"
    opentofu_fingerprint: str = "E3E6E43D84CB852EADB0051D0C0AF313E5FD9F80"
    opentofu_registry: str = "https://registry.opentofu.org"
    opentofu_catalogue: str = "https://api.opentofu.org"

    conda_channel: str = "conda-forge"

    def releases(self, tool: Tool) -> str:
        return self.opentofu_releases if tool == "opentofu" else self.terraform_releases

    def registry(self, tool: Tool) -> str:
        """HashiCorp's terms keep its registry for Terraform, and the two serve different bytes."""
        return self.opentofu_registry if tool == "opentofu" else self.terraform_registry

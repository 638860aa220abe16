import json

from tfrepro.hcl.requirements import CLI, allow_versions, requirements

MAIN = """
terraform {
  required_version = "~> 1.2.0" # é
  required_providers {
    box = { source = "registry.terraform.io/Acme/toy", version = "1.0.0" }
    tls = ">= 2"
  }
}
provider "aws" { version = "2.62.0" }
resource "box_thing" "a" {}
resource "google_thing" "a" { provider = google-beta.west }
resource "terraform_data" "a" {}
"""


def test_providers_come_from_every_kind_of_block():
    files = {"main.tf": MAIN, "a.tf.json": json.dumps({"resource": [{"time_sleep": {}}]})}
    assert requirements(files.items()) == {
        CLI: "~> 1.2.0",
        "acme/toy": "1.0.0",
        "hashicorp/tls": ">= 2",
        "hashicorp/aws": "2.62.0",
        "hashicorp/google-beta": "",
        "hashicorp/time": "",
    }


def test_only_constraints_that_shut_a_version_out_are_rewritten():
    versions = {CLI: "1.5.7", "acme/toy": "2.0.0", "hashicorp/tls": "4.0.0"}
    rewritten = allow_versions({"main.tf": MAIN}, versions)["main.tf"]
    assert rewritten == MAIN.replace("~> 1.2.0", "1.5.7").replace('"1.0.0"', '"2.0.0"')

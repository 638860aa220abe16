from tests.support.building import repro_of
from tfrepro.model.request import Request
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import QuerySymptom
from tfrepro.model.versions import Versions

CONFIG = """
variable "phrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "m" {
      keys = key_provider.pbkdf2.k
    }
    state {
      method = method.aes_gcm.m
    }
  }
}
output "size" {
  value = 2
}
"""


def test_queries_get_the_variables_that_open_the_state(lab):
    flags = ("-var", "phrase=it's long enough to pass")
    repro = repro_of(CONFIG, "plan").replace(
        versions=Versions(tool="opentofu", version="1.11.2"),
        steps=[Command(args=("apply", *flags))],
        symptom=QuerySymptom(of="outputs", jq=".size == 2"),
        also=[QuerySymptom(of="state", jq=".values.outputs.size.value == 2")],
    )
    assert lab.measure(repro, Request(runs=1)).hits == 1

"""A real provider and a real API server, in a real sandbox."""

import pytest

from tests.support.building import PROJECT, repro_of
from tfrepro.lab.lab import Lab
from tfrepro.model.folder import read_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Outside, Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.settings import Settings

TWICE = Request(runs=2)
SETTINGS = """
provider "kubernetes" {
  config_path    = "~/.kube/work"
  config_context = "production"
}
resource "kubernetes_config_map" "app" {
  metadata {
    name = "app"
  }
  data = { colour = "red" }
}
"""
WORKLOAD = """
resource "kubernetes_%s" "app" {
  %s = true
  metadata {
    name = "app"
  }
  spec {
    %s
    template {
      metadata {
        labels = { app = "app" }
      }
      spec {
        container {
          name  = "app"
          image = "registry.example.com/app"
        }
      }
    }
  }
}
"""


@pytest.fixture(scope="module")
def lab():
    """With one worker, so that each run meets the cluster that the last one used."""
    with Lab(Settings(jobs=1, step_seconds=90)) as opened:
        yield opened


def cluster_repro(config, *steps, **fields):
    providers = {"hashicorp/kubernetes": "2.14.0"}
    repro = repro_of(config, "init", *steps, version="1.3.9", providers=providers, **fields)
    # The older servers' packages are bzip2, and take half a minute longer to unpack.
    return repro.replace(versions=repro.versions.replace(services={"kubernetes": "1.34.3"}))


@pytest.mark.slow
def test_a_manifest_made_by_an_old_provider_fails_after_the_upgrade(lab):
    repro = read_folder(PROJECT / "repros/manifest-list-to-tuple")
    result = lab.measure(repro, Request(runs=1))
    assert (result.verdict, result.reasons) == ("reproduced", ())
    [server] = result.emulators
    assert (server.name, server.version, server.stands_in_for) == ("Kubernetes", "1.22.4", None)


def test_an_outside_object_can_be_imported_and_drift(lab):
    repro = cluster_repro(
        SETTINGS,
        Outside(),
        "import kubernetes_config_map.app default/app",
        Outside(files={"main.tf": SETTINGS.replace("red", "blue")}),
        "plan",
        symptom=OutputSymptom(present=('"blue" -> "red"',)),
    )
    assert lab.measure(repro, TWICE).hits == 2


def test_waits_that_need_nodes_come_to_an_end(lab):
    selector = 'selector {\nmatch_labels = { app = "app" }\n}'
    config = WORKLOAD % ("deployment", "wait_for_rollout", selector)
    config += WORKLOAD % ("job", "wait_for_completion", "")
    repro = cluster_repro(config, "apply", symptom=OutputSymptom(present=("2 added",)))
    assert lab.measure(repro, TWICE).hits == 2


def test_what_a_run_creates_changes_or_deletes_is_undone(lab):
    script = """set -e
kubectl create namespace mine
kubectl create service clusterip fixed --clusterip=10.96.0.77 --tcp=80
kubectl label namespace kube-system touched=yes
kubectl delete clusterrole system:heapster
kubectl create -f - <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Oven, plural: ovens}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
END
kubectl wait --for=condition=established crd/ovens.example.com
echo '{"apiVersion": "example.com/v1", "kind": "Oven", "metadata": {"name": "big"}}' |
  kubectl create --raw /apis/example.com/v1/ovens -f -
echo all new
"""
    looks = Shell(script="kubectl get namespaces --show-labels | { ! grep touched; }")
    symptom = OutputSymptom(present=("all new",))
    repro = cluster_repro(SETTINGS, looks, Shell(script=script), symptom=symptom)
    assert lab.measure(repro, Request(runs=3)).hits == 3


def test_the_cluster_keeps_a_state_for_the_backend(lab):
    config = 'terraform {\n  backend "kubernetes" {\n    secret_suffix = "shop"\n  }\n}\n'
    symptom = OutputSymptom(present=("tfstate-default-shop",))
    repro = cluster_repro(config, "apply", Shell(script="kubectl get secrets"), symptom=symptom)
    assert lab.measure(repro, Request(runs=1)).hits == 1

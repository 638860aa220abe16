"""Real Google and Azure providers and the stores, in a real sandbox."""

import pytest

from tests.support.building import PROJECT, repro_of
from tests.support.evidence import fenced, judged, report, rests_on
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.settings import Settings

ONCE = Request(runs=1)
GOOGLE = {"hashicorp/google": "7.33.0"}
AZURE = {"hashicorp/azurerm": "3.62.1"}
NIL = "interface conversion: interface {} is nil, not string"
NAME_SERVERS = """
provider "azurerm" {
  features {}
  use_msi                 = true
  client_certificate_path = "/home/me/terraform.pfx"
}

resource "azurerm_dns_ns_record" "shop" {
  name                = "shop"
  zone_name           = "example.com"
  resource_group_name = "dns"
  ttl                 = 300
  records             = ["ns1.example.net.", ""]
}
"""
DATASET = 'resource "google_bigquery_dataset" "sales" {\n  dataset_id = "sales"\n}\n'
ZONE = """
resource "google_dns_managed_zone" "shop" {
  name        = "shop"
  dns_name    = "example.com."
  description = "Ours"
}
"""
TOPIC = """
provider "google" {
  credentials                 = file("key.json")
  impersonate_service_account = "ci@shop.iam.gserviceaccount.com"
  pubsub_custom_endpoint      = "https://pubsub.corp.example/v1/"
}
resource "google_pubsub_topic" "orders" {
  name = "orders"
}
"""
GROUPS = """
provider "azurerm" {
  features {}
}
resource "azurerm_network_security_group" "web" {
  name                = "web"
  location            = "westeurope"
  resource_group_name = "shop"
}
"""


def versions(providers):
    [(name, version)] = providers.items()
    return f"1.9.8\n+ provider registry.terraform.io/{name} v{version}"


def panic(*frames):
    trace = "\n".join(f"github.com/hashicorp/terraform-provider-{frame}(...)" for frame in frames)
    return fenced(f"panic: {NIL}\n\ngoroutine 66 [running]:\n{trace}")


def test_an_azure_report_of_a_crash_in_apply_is_reproduced(lab):
    trace = panic("azurerm/internal/services/dns.expandAzureRmDnsNsRecords")
    result = judged(lab, report(NAME_SERVERS, trace, version=versions(AZURE)))
    assert (result.verdict, result.providers) == ("reproduced", AZURE)
    assert [program.name for program in result.emulators] == ["azure-store"]


@pytest.mark.slow
def test_three_clouds_share_a_repro_and_every_run_starts_clean(lab):
    # Azure refuses to create what is there already, and so do the others.
    config = TOPIC + GROUPS + 'resource "aws_cloudwatch_log_group" "jobs" {\n  name = "jobs"\n}\n'
    repro = repro_of(
        config,
        "init",
        "apply",
        "plan",
        providers=GOOGLE | AZURE | {"hashicorp/aws": "2.62.0"},
        symptom=DiffSymptom(attributes=("name",)),
    )
    result = lab.measure(repro, Request(runs=2))
    assert (result.verdict, result.misses) == ("inconclusive", 2), result.outcomes
    emulated = [reason.subject for reason in result.reasons if reason.code == "emulated"]
    assert emulated == ["moto 5.2.7", "azure-store 1", "google-store 1"]


@pytest.mark.slow
@pytest.mark.parametrize(("config", "providers"), [(TOPIC, GOOGLE), (GROUPS, AZURE)])
def test_a_plan_needs_only_the_login_and_has_its_schema_replayed(lab, config, providers):
    # A launcher that was answered leaves its socket's name, as a link to the provider's.
    sockets = Shell(script="ls /scratch/tmp")
    symptom = OutputSymptom(present=("1 to add",), step=2)
    repro = repro_of(config, "init", "plan", sockets, providers=providers, symptom=symptom)
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        assert lab.measure(repro, Request(runs=12)).hits == 12
    assert not any(observation.improvised for observation in seen)
    assert ["replay" in seen[n].steps[-1].output for n in (0, -1)] == [False, True]


def test_a_call_that_a_store_lacks_is_named(lab):
    config = 'data "google_kms_secret" "key" {\n  crypto_key = "shop/global/ring/key"\n'
    config += '  ciphertext = "eA=="\n}\n'
    repro = repro_of(config, "init", "plan", providers=GOOGLE, symptom=ErrorSymptom(detail="400"))
    result = lab.measure(repro, ONCE)
    assert (result.verdict, result.reasons[0].subject) == (
        "unsupported",
        "POST cloudkms.googleapis.com/.../ring/cryptoKeys/key:decrypt",
    )


@pytest.fixture(scope="module")
def careless_lab():
    """Its store leaves a dataset's link out and gives a zone an empty block, as Google does not."""
    shipped = (PROJECT / "bot/tfrepro/emulators/store/profiles/google.toml").read_text()
    block = """
[[rule]]
at = "dns/projects/*/managedZones/*"
fills.privateVisibilityConfig.networks = []
"""
    careless = shipped.replace('at = "**"', 'at = "**"\nunless = "bigquery/**"') + block
    with Lab(Settings(jobs=1, profiles={"google": careless})) as opened:
        yield opened


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "steps", "actual", "false_symptom"),
    [
        (DATASET, ["apply"], fenced(f"panic: {NIL}"), "DatasetFlatten"),
        (
            DATASET,
            ["apply"],
            panic(
                "google/google/services/bigquery.flattenBigQueryDatasetAccess",
                "google/google/services/bigquery.resourceBigQueryDatasetRead",
            ),
            "DatasetFlatten",
        ),
        (
            ZONE,
            ["apply", "plan"],
            fenced(
                "  # google_dns_managed_zone.shop will be updated in-place\n"
                '  ~ resource "google_dns_managed_zone" "shop" {\n'
                '      ~ description = "ours" -> "Ours"\n    }'
            ),
            "private_visibility_config",
        ),
        (
            ZONE,
            ["apply", "plan"],
            fenced("  # google_dns_managed_zone.shop will be updated in-place"),
            "private_visibility_config",
        ),
    ],
    ids=["bare panic", "another panic", "another attribute", "bare diff"],
)
def test_a_stores_false_symptom_is_no_hit_for_a_report_about_something_else(
    careless_lab, config, steps, actual, false_symptom
):
    text = report(config, actual, steps=("init", *steps), version=versions(GOOGLE))
    result = judged(careless_lab, text)
    assert (result.verdict, result.hits, result.misses) == ("inconclusive", 0, 0)
    assert result.reasons[0].code == "improvised"
    assert false_symptom in result.outcomes[0].sample


@pytest.mark.slow
def test_a_draft_cannot_take_its_frame_from_a_stores_false_crash(careless_lab):
    text = report(DATASET, "The provider crashes.", version=versions(GOOGLE))
    symptom = CrashSymptom(frames=("bigquery.ResourceBigQueryDatasetFlatten",))
    draft = repro_of(DATASET, "init", "apply", providers=GOOGLE, symptom=symptom)
    assert "store" in rests_on(judged(careless_lab, text, draft))

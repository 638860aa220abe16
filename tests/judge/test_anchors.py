"""What counts once a store has answered. The false symptoms are ones that a store has caused."""

import pytest

from tests.support.building import repro_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Answer, Observation, StepRecord
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    NoCheck,
    OutputSymptom,
    QuerySymptom,
)

CONFIG = """
resource "google_bigquery_dataset" "raw_sales" {
  dataset_id = "sales_eu"
  location   = "EU"
}
resource "google_dns_managed_zone" "main" {
  name        = "main"
  description = "Ours"
}
"""
NIL = "interface conversion: interface {} is nil, not string"
PACKAGE = "github.com/hashicorp/terraform-provider-google/google/services/bigquery"
PANIC = f"""
panic: {NIL}

goroutine 113 [running]:
{PACKAGE}.ResourceBigQueryDatasetFlatten(0x324e1852acf0)
{PACKAGE}.resourceBigQueryDatasetRead(0x324e1852acf0)
"""
INCONSISTENT = "Provider produced inconsistent result after apply"
APPLYING = (
    'When applying changes to google_bigquery_dataset.raw_sales, provider "provider[\\"registry.'
    'terraform.io/hashicorp/google\\"]" produced an unexpected new value: '
)
ABSENT = f"{APPLYING}Root object was present, but now absent."
CHANGED = f'{APPLYING}.location: was cty.StringVal("EU"), but now cty.StringVal("eu").'
ZONE_DIFF = """
  # google_dns_managed_zone.main will be updated in-place
  ~ resource "google_dns_managed_zone" "main" {
      - private_visibility_config {
        }
    }
"""
REPLACEMENT = """
  # google_dns_managed_zone.main must be replaced
-/+ resource "google_dns_managed_zone" "main" {
      ~ id       = "main" -> (known after apply)
      + dns_name = "example.com." # forces replacement
    }
"""
NESTED = """
  # google_dns_managed_zone.main will be updated in-place
  ~ resource "google_dns_managed_zone" "main" {
      ~ dnssec_config {
          + kind = "dns"
        }
    }
"""


def error(summary, detail=""):
    return ErrorSymptom(summary=summary, detail=detail), f"Error: {summary}\n\n{detail}"


def kind(symptom, output, *, improvised=True):
    is_query = isinstance(symptom, QuerySymptom)
    failed = "Error" in output or "panic" in output
    record = StepRecord(
        number=1,
        exit_status=int(failed),
        output=output,
        seconds=0,
        failed=failed,
        answers=[Answer(of=symptom.of, jq=symptom.jq, holds=True)] if is_query else (),
    )
    judge = Judge(repro_of(CONFIG, "apply", symptom=symptom))
    return judge.assess(Observation(steps=[record], improvised=improvised)).kind


@pytest.mark.parametrize(
    ("symptom", "output"),
    [
        (CrashSymptom(), PANIC),
        (CrashSymptom(message=NIL), PANIC),
        (
            CrashSymptom(frames=("bigquery.flattenAccess", "bigquery.resourceBigQueryDatasetRead")),
            PANIC,
        ),
        (ErrorSymptom(summary=INCONSISTENT), error(INCONSISTENT, CHANGED)[1]),
        error(INCONSISTENT, ABSENT),
        error('Error reading Dataset "sales_eu": it is gone'),
        error("Instance cannot be destroyed", "It has lifecycle.prevent_destroy set."),
        (DiffSymptom(), ZONE_DIFF),
        (DiffSymptom(address="google_dns_managed_zone.main", action="update"), ZONE_DIFF),
        (DiffSymptom(action="replace", attributes=("id", "description")), REPLACEMENT),
        (DiffSymptom(attributes=("dnssec_config", "state")), NESTED),
        (OutputSymptom(present=("will be updated in-place",)), ZONE_DIFF),
        (OutputSymptom(present=("name_servers = []",)), "name_servers = []"),
        (OutputSymptom(exit_status=0), "Apply complete!"),
        (QuerySymptom(of="plan", jq='.resource_changes[0].name == "main"'), ZONE_DIFF),
    ],
)
def test_a_hit_with_no_frame_or_attribute_of_the_reports_does_not_count(symptom, output):
    assert kind(symptom, output, improvised=False) == "hit"
    assert kind(symptom, output) == "improvised"


@pytest.mark.parametrize(
    ("symptom", "output"),
    [
        (CrashSymptom(message=NIL, frames=("bigquery.ResourceBigQueryDatasetFlatten",)), PANIC),
        error(INCONSISTENT, CHANGED),
        error("Error setting default_collation: Invalid address to set"),
        error("`location` cannot be changed"),
        (DiffSymptom(attributes=("private_visibility_config",)), ZONE_DIFF),
        (DiffSymptom(action="replace", attributes=("id", "dns_name")), REPLACEMENT),
        (OutputSymptom(present=('description = "ours"',)), 'description = "ours"'),
        (QuerySymptom(of="plan", jq=".resource_changes[0].change.after.location == null"), "Plan"),
    ],
)
def test_the_reports_own_frame_or_attribute_counts(symptom, output):
    assert kind(symptom, output) == "hit"


@pytest.mark.parametrize(
    ("symptom", "output"),
    [
        (ErrorSymptom(summary="Invalid default_collation"), PANIC),
        (CrashSymptom(message=NIL), "Error: Error reading Dataset: it is gone"),
        (DiffSymptom(attributes=("description",)), ZONE_DIFF),
        (NoCheck(), ZONE_DIFF),
    ],
)
def test_another_ending_speaks_neither_for_the_report_nor_against_it(symptom, output):
    assert kind(symptom, output) == "improvised"


def test_a_clean_run_stays_clean():
    assert kind(DiffSymptom(attributes=("description",)), "No changes.") == "clean"

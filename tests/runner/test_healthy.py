"""Configurations with no bug, most of which would race with a copy of themselves."""

import pytest

from tests.support.building import PROJECT, local_exec, repro_of
from tfrepro.judge.provoking import candidates
from tfrepro.model.conditions import Conditions
from tfrepro.model.folder import read_folder
from tfrepro.model.request import Request
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Pins
from tfrepro.runner.copies.layout import copied

PROVISIONER = "local-exec provisioner error"
POSTCONDITION = "Resource postcondition failed"


def healthy(config, error=PROVISIONER, **providers):
    versions = {name.replace("_", "/"): version for name, version in providers.items()}
    symptom = ErrorSymptom(detail=error)
    return repro_of(config, "init", "apply", providers=versions, symptom=symptom)


def written_then_read(folder):
    config = f"""
resource "random_id" "token" {{
  byte_length = 8
}}
resource "local_file" "token" {{
  filename = "{folder}/token"
  content  = random_id.token.hex
}}
resource "terraform_data" "reader" {{
  provisioner "local-exec" {{
    command = "grep -q ${{random_id.token.hex}} ${{local_file.token.filename}}"
  }}
}}
"""
    return healthy(config, hashicorp_local="2.5.2", hashicorp_random="3.6.3")


def archived(folder):
    config = f"""
data "archive_file" "code" {{
  type        = "zip"
  output_path = "{folder}/code.zip"
  source {{
    filename = "handler.py"
    content  = "pass"
  }}
  lifecycle {{
    postcondition {{
      condition     = self.output_size > 0 && self.output_md5 != md5("")
      error_message = "The archive is empty."
    }}
  }}
}}
"""
    return healthy(config, POSTCONDITION, hashicorp_archive="2.4.2")


DATABASE_ROLE = """
terraform {
  required_providers {
    postgresql = { source = "cyrilgdn/postgresql" }
  }
}
provider "postgresql" {
  host     = "localhost"
  username = "postgres"
  password = "postgres"
  sslmode  = "disable"
}
resource "postgresql_role" "reader" {
  name = "reader"
}
"""
CLOUD_USER = """
provider "aws" {
  region = "eu-west-1"
}
resource "aws_iam_user" "deployer" {
  name = "deployer"
}
"""
# Each copy keeps to its own folder, but would find the others' work in progress.
TIDY_CHECK = """
resource "terraform_data" "build" {
  provisioner "local-exec" {
    command = "cd ${path.module}; touch busy; sleep 0.1; rm busy; cd -; ! find . | grep busy"
  }
}
"""
# Each with whether its copies share nothing, and so may run.
HEALTHY = {
    "lock-folder": (healthy(local_exec("mkdir lock && sleep 0.1 && rmdir lock")), False),
    "temporary-file": (healthy(local_exec("echo $$ >/tmp/p; sleep 0.1; grep $$ /tmp/p")), False),
    "appended-log": (healthy(local_exec("echo a >>log; test $(wc -l <log) = 1")), False),
    "tidy-check": (healthy(TIDY_CHECK), False),
    "file-in-the-root": (written_then_read("."), False),
    "file-in-the-module": (written_then_read("${path.module}"), True),
    "archive-in-the-root": (archived("${path.root}"), False),
    "archive-in-the-module": (archived("${path.module}"), True),
    "database-role": (
        healthy(DATABASE_ROLE, "already exists", cyrilgdn_postgresql="1.26.0"),
        False,
    ),
    "cloud-user": (healthy(CLOUD_USER, "EntityAlreadyExists", hashicorp_aws="4.14.0"), False),
}


def hits_under_each_condition(lab, repro, runs, pins=None):
    every = {*candidates(repro, providers=True, emulators=True), Conditions(copies=4)}
    requests = (Request(runs=runs, conditions=one, pins=pins or Pins()) for one in every)
    results = [lab.measure(repro, request) for request in requests]
    assert all(result.misses == runs for result in results), [r.reasons for r in results]
    return sum(result.hits for result in results), any(r.conditions.copies for r in results)


def test_copies_that_only_the_control_keeps_from_a_false_hit(lab):
    repro, _ = HEALTHY["tidy-check"]
    serial = lab.measure(copied(repro, 3), Request(runs=1, conditions=Conditions(parallelism=1)))
    at_once = lab.measure(copied(repro, 8), Request(runs=10, enough_hits=1))
    assert (serial.hits, at_once.hits > 0) == (0, True)
    result = lab.measure(repro, Request(runs=2, conditions=Conditions(copies=8)))
    assert (result.hits, result.misses, result.conditions.copies) == (0, 2, None)


@pytest.mark.slow
@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_configuration_hits_under_no_condition(lab, name):
    repro, is_copied = HEALTHY[name]
    assert hits_under_each_condition(lab, repro, runs=2) == (0, is_copied)


@pytest.mark.slow
def test_the_release_that_fixed_a_race_hits_under_no_condition(lab):
    repro = read_folder(PROJECT / "bench/workloads/self-race-of-2")
    assert hits_under_each_condition(lab, repro, 10, Pins(version="1.10.0")) == (0, True)

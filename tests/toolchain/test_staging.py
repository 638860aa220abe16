"""Which CLI runs a report that names none, or one that cannot be had."""

import pytest

from tfrepro.errors import Unavailable
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Switch
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.model.versions import Pins, Versions
from tfrepro.runner.stages import stage_programs

FILES = {"main.tf": 'resource "local_file" "a" {}\nresource "null_resource" "b" {}\n'}
PLAN = Command(args=("plan",))
LOCAL = {"hashicorp/local": "2.2.2"}
BARE = ErrorSymptom(summary="Invalid combination of arguments")


@pytest.fixture
def cli_for(world, start):
    for version in ("0.12.31", "1.0.11", "1.3.0", "1.3.9", "1.9.8"):
        world.hashicorp.publish(version)
    world.registry.publish("hashicorp/local", "2.2.2", day="2022-03-11")
    world.registry.publish("hashicorp/null", "3.2.3", day="2024-09-11")

    def chosen(version="1.1.7", providers=LOCAL, pins=None, **fields):
        fields = {"symptom": BARE, "files": FILES, "steps": (PLAN,)} | fields
        repro = Repro(versions=Versions(version=version, providers=providers), **fields)
        cli = stage_programs(repro, pins or Pins(), start("official"), {}).at_symptom.cli.program
        return cli.version, cli.stands_in_for

    return chosen


def test_a_later_minor_stands_in_for_a_providers_bug(cli_for):
    assert cli_for() == ("1.3.9", "1.1.7")
    for symptom in (
        ErrorSymptom(summary="Failed", address='module.m["x.y"].local_file.a[0]'),
        DiffSymptom(address="local_file"),
        CrashSymptom(origin="provider"),
    ):
        assert cli_for(symptom=symptom, providers={}) == ("1.3.9", "1.1.7")


def test_the_own_minor_comes_first_and_an_earlier_one_last(cli_for):
    assert cli_for("1.3.4") == ("1.3.0", "1.3.4")
    assert cli_for("1.12.1") == ("1.9.8", "1.12.1")


def test_no_other_minor_stands_in_where_the_cli_may_matter(cli_for):
    for change in (
        {"providers": {}},
        {"providers": {"hashicorp/null": "3.2.3"}},
        {"files": {"main.tf": 'variable "a" {}\n'}},
        {"symptom": CrashSymptom(origin="core")},
        {"symptom": ErrorSymptom(summary="Cycle", address="null_resource.b")},
        {"symptom": ErrorSymptom(summary="Invalid value", address="var.local_name")},
        {"symptom": OutputSymptom(absent=("No changes",))},
        {"good": Pins(version="1.0.11")},
        {"involves": ("lock-file",)},
        {"steps": (PLAN, Switch(version="1.2.0"), PLAN)},
        {"pins": Pins(version="1.1.7")},
        {"version": "0.11.14"},
        {"version": "1.99.0"},
    ):
        with pytest.raises(Unavailable, match=r"^terraform "):
            cli_for(**change)


def test_an_unstated_cli_is_of_the_time_of_the_stated_provider(cli_for):
    pinned = {"v.tf": 'terraform {\n  required_providers {\n    local = "= 2.2.2"\n  }\n}\n'}
    assert cli_for(None) == ("1.3.0", None)
    assert cli_for(None, {}, files=FILES | pinned) == ("1.3.0", None)
    assert cli_for(None, {}) == ("1.9.8", None)
    assert cli_for(None, date="2025-01-01") == ("1.9.8", None)

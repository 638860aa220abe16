"""Real Terraform, from a repro to a verdict."""

import pytest

from tests.support.building import local_exec, repro_of
from tfrepro.errors import BadInput
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Edit, Shell, Switch
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
)
from tfrepro.model.versions import Pins

ONCE = Request(runs=1)
# It takes three clean runs to deny a bug.
FEW = Request(runs=3)
ZONES = {"TF_VAR_zones": '["north"]'}
SAVED_PLAN = repro_of(
    'terraform {\n  required_version = "1.10.0"\n}\nvariable "zones" {\n  type = list(string)\n}\n',
    "init",
    Command(args=("plan", "-out=next.plan"), env=ZONES),
    Command(args=("apply", "next.plan"), env=ZONES),
    version="1.10.0",
    symptom=ErrorSymptom(summary="Can't change variable when applying a saved plan", step=3),
)
UPGRADE = repro_of(
    'resource "random_password" "broker" {\n  length = 22\n  min_upper = 3\n}\n',
    Switch(providers={"hashicorp/random": "2.3.0"}),
    "init",
    "apply",
    Switch(),
    "plan",
    providers={"hashicorp/random": "3.4.1"},
    symptom=DiffSymptom(address="random_password.broker", action="replace"),
)


def pinned(**pins):
    return Request(runs=3, pins=Pins(**pins))


def codes(result):
    return [reason.code for reason in result.reasons]


def test_a_steady_bug_gets_29_runs_and_its_control(lab):
    result = lab.investigate(SAVED_PLAN.replace(good=Pins(version="1.9.8")))
    assert (result.verdict, result.hits, result.runs) == ("reproduced", 29, 29)
    assert [(c.version, c.hits, c.reached) for c in result.comparisons] == [("1.9.8", 0, 3)]


def test_a_pinned_version_rewrites_the_constraint_that_shuts_it_out(lab):
    result = lab.investigate(SAVED_PLAN, pinned(version="1.10.2"))
    assert (result.verdict, result.version, result.misses) == ("not-reproduced", "1.10.2", 3)
    assert '+  required_version = "1.10.2"' in result.repro.notes[-1].diff
    assert result.repro.files == SAVED_PLAN.files


def test_opentofu_runs_in_place_of_terraform(lab):
    result = lab.investigate(SAVED_PLAN, pinned(tool="opentofu", version="1.11.5"))
    assert (result.tool, result.version, result.reached) == ("opentofu", "1.11.5", 3)


def test_a_stand_in_version_proves_nothing(lab):
    result = lab.investigate(SAVED_PLAN, pinned(version="1.9.99"))
    assert (result.verdict, result.version) == ("inconclusive", "1.9.8")
    assert codes(result) == ["stand-in"]


def test_a_version_that_cannot_be_had_is_unsupported(lab):
    result = lab.investigate(SAVED_PLAN, pinned(version="7.7.7"))
    assert (result.verdict, result.runs, result.version) == ("unsupported", 0, None)


def test_an_upgrade_keeps_its_starting_version(lab):
    assert lab.investigate(UPGRADE, ONCE).verdict == "reproduced"
    fixed = lab.investigate(UPGRADE, pinned(providers={"hashicorp/random": "3.4.2"}))
    assert fixed.verdict == "not-reproduced"
    assert [program.version for program in fixed.programs] == ["1.9.8", "2.3.0", "3.4.2"]


def test_an_upgrade_may_be_told_by_an_edit_of_the_constraint(lab):
    def config(version):
        required = f'terraform {{\n required_providers {{\n random = "{version}"\n }}\n}}\n'
        return {"main.tf": required + UPGRADE.files["main.tf"]}

    steps = ["init", "apply", Edit(files=config("3.4.1")), "init -upgrade", "plan"]
    repro = repro_of(config("2.3.0"), *steps, symptom=UPGRADE.symptom)
    assert lab.investigate(repro.replace(versions=UPGRADE.versions), ONCE).verdict == "reproduced"


def test_local_builds_take_the_place_of_releases(lab):
    cli = lab.toolchain.cli("terraform", "1.10.2")
    provider = lab.toolchain.provider("hashicorp/random", "3.4.2", cli=cli.program)
    request = Request(
        runs=3, binary=cli.path, provider_binaries={"hashicorp/random": provider.path}
    )
    result = lab.investigate(UPGRADE, request)
    assert (result.verdict, result.version) == ("not-reproduced", "1.10.2")
    assert [p.origin for p in result.programs] == ["local build", "conda-forge", "local build"]


def test_a_provider_crash(lab):
    off = "\n".join(f"{kind} = false" for kind in ("lower", "upper", "numeric", "special"))
    repro = repro_of(
        f'resource "random_string" "a" {{\nlength = 9\n{off}\n}}',
        "init",
        "apply",
        providers={"hashicorp/random": "3.6.0"},
        symptom=CrashSymptom(message="crypto/rand: argument to Int is <= 0", origin="provider"),
    )
    assert lab.investigate(repro, ONCE).verdict == "reproduced"
    fixed = lab.investigate(repro, pinned(providers={"hashicorp/random": "3.6.1"}))
    assert (fixed.verdict, fixed.reached) == ("different-failure", 3)


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "0.13.7"])
def test_old_releases_find_their_providers(lab, version):
    repro = repro_of(
        'resource "null_resource" "a" {}',
        "init",
        "validate",
        "apply",
        version=version,
        providers={"hashicorp/null": "2.1.2"},
    )
    result = lab.investigate(repro, Request(runs=1, expect="1 added"))
    assert (result.verdict, result.providers) == ("reproduced", {"hashicorp/null": "2.1.2"})


def test_console_input_and_edits(lab):
    repro = repro_of(
        {"main.tf": "locals {\n a = 1\n}", "old.tf": "broken {"},
        Edit(files={"it's $(here).tf": "locals {\n b = 41\n}"}, remove=["old.tf"]),
        Command(args=("console",), stdin="local.a + local.b\n"),
        symptom=OutputSymptom(present=["42"]),
    )
    assert lab.investigate(repro, ONCE).verdict == "reproduced"


def test_runs_that_disagree_are_flaky_with_no_symptom_named(lab):
    repro = repro_of(local_exec("exit $((RANDOM % 2))"), "init", "apply")
    result = lab.investigate(repro, Request(runs=24))
    assert result.verdict == "flaky"
    assert 0 < result.hits <= 12


def test_random_values_are_no_disagreement(lab):
    repro = repro_of(local_exec("tr -dc a-z </dev/urandom | head -c 9; exit 1"), "init", "apply")
    result = lab.investigate(repro, Request(runs=6))
    assert (result.verdict, result.hits) == ("inconclusive", 0)


@pytest.mark.parametrize(("sleep", "verdict"), [(600, "reproduced"), (1.2, "not-reproduced")])
def test_a_hang_has_to_outlast_a_longer_run(lab, sleep, verdict):
    repro = repro_of("", Shell(script=f"sleep {sleep}"), symptom=HangSymptom(seconds=1))
    assert lab.investigate(repro, FEW).verdict == verdict


def test_a_missing_program_is_never_a_hit(lab):
    symptom = ErrorSymptom(summary="local-exec provisioner error")
    result = lab.investigate(
        repro_of(local_exec("ansible-playbook x"), "init", "apply", symptom=symptom)
    )
    assert (result.verdict, result.hits) == ("unsupported", 0)


def test_the_budget_leaves_three_runs_and_an_intermittent_bug_undecided(lab):
    repro = SAVED_PLAN.replace(intermittent=True)
    result = lab.investigate(repro, Request(budget=0.001, pins=Pins(version="1.10.2")))
    assert (result.verdict, result.runs, codes(result)) == ("inconclusive", 3, ["too-few-runs"])


def test_a_rival_configuration_is_tried_when_the_first_is_clean(lab):
    rival = {"main.tf": "locals {\n a = local.a\n}"}
    symptom = ErrorSymptom(summary="Self-referencing local value")
    result = lab.investigate(repro_of("locals {}", "plan", symptom=symptom, variants=[rival]), FEW)
    assert (result.verdict, result.repro.files) == ("reproduced", rival)


@pytest.mark.slow
def test_rivals_that_were_not_tried_leave_a_clean_result_in_doubt(lab):
    rivals = [{"main.tf": f"locals {{ a = {n} }}"} for n in range(5)]
    repro = repro_of("locals {}", "plan", symptom=ErrorSymptom(summary="Cycle"), variants=rivals)
    result = lab.investigate(repro, Request(runs=3))
    assert (result.verdict, codes(result)) == ("inconclusive", ["doubt"])


def test_pinning_a_provider_that_is_not_used_is_a_mistake(lab):
    with pytest.raises(BadInput, match="it uses hashicorp/random"):
        lab.investigate(UPGRADE, pinned(providers={"hashicorp/radnom": "3.4.2"}))


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31", "0.13.7"])
def test_a_diff_shows_in_an_apply_of_a_release_that_hides_approved_plans(lab, version):
    config = 'resource "null_resource" "a" {\n  triggers = {\n    at = "${uuid()}"\n  }\n}\n'
    symptom = DiffSymptom(address="null_resource.a", action="replace", step=3)
    steps = ("init", "apply", "apply -auto-approve")
    repro = repro_of(config, *steps, version=version, symptom=symptom)
    # The second run is untuned, and has to accept the providers that a tuned `init` installed.
    assert lab.investigate(repro, Request(runs=2)).hits == 2

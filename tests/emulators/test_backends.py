"""State backends, with real Terraform and real servers in a real sandbox."""

import json

import pytest

from tests.support.building import repro_of
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Edit, Moment, Outside, Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.settings import Settings

slow = pytest.mark.slow

# As reporters write them: with hosts, profiles and contexts of their own.
SETTINGS = {
    "http": {
        "address": "https://git.corp.example/api/v4/state/shop",
        "lock_address": "https://git.corp.example/api/v4/state/shop/lock",
        "unlock_address": "https://git.corp.example/api/v4/state/shop/lock",
        "lock_method": "POST",
        "unlock_method": "DELETE",
    },
    "http-on-loopback": {
        "address": "http://localhost:8080/shop",
        "lock_address": "http://localhost:8080/shop",
        "unlock_address": "http://localhost:8080/shop",
    },
    "consul": {"path": "teams/shop"},
    "consul-elsewhere": {"path": "shop", "address": "10.1.2.3:8500", "datacenter": "lab"},
    "pg": {"conn_str": "postgres://deploy:hunter2@db.corp.example:6432/infra"},
    "s3": {
        "bucket": "team-state",
        "key": "shop.tfstate",
        "region": "eu-west-1",
        "dynamodb_table": "team-locks",
        "profile": "the-reporters-own",
        "role_arn": "arn:aws:iam::999999999999:role/deploy",
    },
    "s3-compatible": {
        "bucket": "team-state",
        "key": "shop.tfstate",
        "region": "us-east-1",
        "dynamodb_table": "team-locks",
        "endpoint": "http://minio.corp.example:9000",
    },
    "kubernetes": {
        "secret_suffix": "shop",
        "namespace": "platform",
        "config_path": "~/.kube/config",
        "config_context": "production",
    },
}
MARKER = 'resource "terraform_data" "marker" {}\noutput "word" {\n  value = "kept"\n}\n'
HOLDS = """
resource "terraform_data" "holder" {
  provisioner "local-exec" {
    command = "echo holding; until [ -e tried ]; do sleep 0.1; done"
  }
}
"""


def arguments(settings):
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())


def backend(name, **more):
    kind = name.partition("-")[0]
    return f'terraform {{\nbackend "{kind}" {{\n{arguments(SETTINGS[name] | more)}}}\n}}\n'


def reader(name):
    return f"""
data "terraform_remote_state" "other" {{
  backend = "{name.partition("-")[0]}"
  config = {{
{arguments(SETTINGS[name])}  }}
}}
output "read" {{
  value = "word ${{data.terraform_remote_state.other.outputs.word}}"
}}
"""


def run(lab, repro, runs=1, **request):
    return lab.measure(repro, Request(runs=runs, **request))


def assert_hit(result, runs=1):
    assert (result.verdict, result.hits) == ("reproduced", runs), (result.reasons, result.outcomes)


@pytest.fixture(scope="module")
def lab():
    with Lab(Settings(jobs=1)) as opened:
        yield opened


def some_slow(*quick):
    return [name if name in quick else pytest.param(name, marks=slow) for name in SETTINGS]


@pytest.mark.parametrize("name", some_slow("http", "consul"))
def test_a_state_is_locked_shared_and_gone_by_the_next_run(lab, name):
    second = "terraform plan -no-color >refusal 2>&1; touch tried"
    repro = repro_of(
        {"main.tf": backend(name) + MARKER + HOLDS, "other/main.tf": reader(name)},
        "init",
        # With the last run's state, nothing would be made and the next step never start.
        "apply",
        Shell(script=second, during=Moment(after_output="(local-exec): holding")),
        Shell(script="cat refusal; ls; cd other; terraform init; terraform apply"),
        symptom=OutputSymptom(
            present=("Error acquiring the state lock", 'read = "word kept"'),
            absent=("terraform.tfstate",),
        ),
    )
    assert_hit(run(lab, repro, 2), 2)


@slow
@pytest.mark.parametrize("name", ["s3", "pg", "consul", "kubernetes"])
def test_workspaces_have_states_of_their_own_and_the_last_is_kept(lab, name):
    repro = repro_of(
        backend(name) + MARKER,
        "init",
        "apply",
        "workspace new blue",
        "apply",
        symptom=OutputSymptom(present=("Resources: 1 added",)),
    )
    result = run(lab, repro, keep_runs=True)
    assert_hit(result)
    state = result.outcomes[0].kept.documents[0]
    assert json.loads(state.text or "null")["values"]["outputs"]["word"]["value"] == "kept"


@slow
def test_a_state_migrates_through_every_backend(lab):
    moves = [
        step
        for name in ("s3", "pg", "consul-elsewhere", "kubernetes", "http")
        for step in (Edit(files={"backend.tf": backend(name)}), "init -force-copy")
    ]
    clean = OutputSymptom(present=("No changes.",))
    result = run(lab, repro_of(MARKER, "init", "apply", *moves, "plan", symptom=clean))
    assert_hit(result)
    assert len(result.emulators) == 5


@slow
def test_a_lock_file_in_s3_keeps_a_second_command_out(lab):
    settings = 'bucket = "b-1"\nkey = "k"\nregion = "eu-west-1"\nuse_lockfile = true\n'
    repro = repro_of(
        {"main.tf": 'terraform {\nbackend "s3" {}\n}\n' + HOLDS, "prod.tfbackend": settings},
        "init -backend-config=prod.tfbackend",
        "apply",
        Shell(
            script="terraform plan; touch tried",
            during=Moment(after_output="(local-exec): holding"),
        ),
        version="1.14.9",
        symptom=OutputSymptom(present=("Error acquiring the state lock", "PreconditionFailed")),
    )
    assert_hit(run(lab, repro))


@slow
def test_a_reporters_host_name_leads_to_postgresql_in_either_sandbox(sandbox_name):
    script = "terraform init && psql -At infra -c 'select nspowner::regrole from pg_namespace'"
    symptom = OutputSymptom(present=("deploy",))
    with Lab(Settings(sandbox=sandbox_name)) as lab:
        assert_hit(run(lab, repro_of(backend("pg"), Shell(script=script), symptom=symptom)))


def test_an_outside_step_leaves_the_backends_state_alone(lab):
    repro = repro_of(
        backend("consul") + MARKER,
        "init",
        "apply",
        Outside(args=("state", "rm", "terraform_data.marker")),
        "plan",
        symptom=OutputSymptom(present=("No changes.",)),
    )
    assert_hit(run(lab, repro))


def test_a_clean_run_counts_only_on_the_reported_version_of_the_server(lab):
    repro = repro_of(backend("consul"), "init", symptom=ErrorSymptom(summary="Failed to lock"))

    def doubts(version, *involves):
        versions = repro.versions.replace(services={"consul": version} if version else {})
        result = run(lab, repro.replace(versions=versions, involves=involves))
        return {reason.code for reason in result.reasons} - {"too-few-runs"}

    assert doubts("1.7.1") == set()
    assert doubts("1.7.1", "server-setup") == {"emulated"}
    assert doubts("1.20.2") == {"stand-in"}
    assert doubts(None) == {"unstated-version"}


def test_an_error_that_only_our_server_gives_is_no_hit(lab):
    config = backend("consul", datacenter="east") + reader("consul").replace(
        "path", 'datacenter = "west"\npath'
    )
    symptom = ErrorSymptom(detail="No path to datacenter")
    result = run(lab, repro_of(config, "init", Command(args=("plan",)), symptom=symptom))
    assert (result.verdict, result.reasons[0].subject) == (
        "unsupported",
        "a second Consul datacenter",
    )

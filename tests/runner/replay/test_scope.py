import pytest

from tests.support.building import repro_of
from tfrepro.model.steps import Command, Edit, Outside, Shell
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    NoCheck,
    OutputSymptom,
)
from tfrepro.runner.interpreter import Script
from tfrepro.runner.replay.scope import suits_replay, with_replay

AWS = ("hashicorp/aws",)
QUEUE = 'resource "aws_sqs_queue" "jobs" {}\n'


@pytest.mark.parametrize(
    ("symptom", "suits"),
    [
        (DiffSymptom(), True),
        (ErrorSymptom(summary="Invalid for_each argument"), True),
        (OutputSymptom(present=("1 to add",)), True),
        (CrashSymptom(), False),
        (HangSymptom(), False),
        (NoCheck(), False),
        (ErrorSymptom(summary="Invalid schema in the plugin table"), True),
    ],
)
def test_a_symptom_that_may_lie_in_loading_the_provider_gets_full_runs(symptom, suits):
    assert suits_replay(repro_of(QUEUE, "init", "plan", symptom=symptom), AWS) is suits


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({}, Command(args=("plan",), env={"TF_LOG": "trace"})),
        ({}, Shell(script="TF_LOG=debug terraform plan")),
        ({}, Command(args=("plan",), env={"TF_PLUGIN_CACHE_DIR": "cache"})),
        ({}, Command(args=("init",), env={"TF_CLI_ARGS": "-plugin-dir=mine"})),
        ({}, "init -lockfile=readonly"),
        ({}, "providers schema -json"),
        ({}, "providers lock"),
        ({}, Shell(script="rm .terraform.lock.hcl")),
        ({"app/.terraform.lock.hcl": ""}, "plan"),
        ({"many.tf": " ".join(f"aws_type_{n}" for n in range(500))}, "plan"),
    ],
)
def test_logs_a_lock_file_or_too_many_types_get_full_runs(files, step):
    repro = repro_of({"main.tf": QUEUE, **files}, "init", step, symptom=DiffSymptom())
    assert not suits_replay(repro, AWS)


@pytest.mark.parametrize(
    ("topic", "suits"), [("plugins", False), ("lock-file", False), ("cluster-nodes", True)]
)
def test_a_bug_that_may_lie_in_plugins_or_locks_gets_full_runs(topic, suits):
    repro = repro_of(QUEUE, "init", "plan", symptom=DiffSymptom(), involves=[topic])
    assert suits_replay(repro, AWS) is suits


@pytest.mark.parametrize(
    "step", ["plan -target=aws_glue_schema.plugin", Shell(script="echo the rpc checksum")]
)
def test_mere_words_in_a_step_leave_the_replay_on(step):
    assert suits_replay(repro_of(QUEUE, "init", step, symptom=DiffSymptom()), AWS)


def test_the_types_of_every_step_are_kept_for_the_commands_that_need_no_others():
    repro = repro_of(
        {"main.tf": QUEUE, "terraform.tfstate": '{"type": "aws_sns_topic"}'},
        "init",
        Outside(files={"vpc.tf": 'data "aws_vpc" "main" {}'}),
        Edit(files={"main.tf": 'resource "aws_eip" "front" {}'}),
        "-chdir=. import aws_iam_role.ci ci",
        Shell(script="terraform plan"),
        "console",
    )
    switch = (
        "export TFREPRO_REPLAYED_TYPES='aws_eip aws_iam_role aws_sns_topic aws_sqs_queue aws_vpc'\n"
    )
    scripts = with_replay(repro, AWS, [Script("")] * len(repro.steps))
    assert [script.text for script in scripts] == ["", switch, "", switch, "", ""]

"""The replay between a real CLI and a real provider."""

import pytest

from tests.support.building import local_exec, repro_of
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.settings import Settings

TWO_REGIONS = """
provider "aws" {
  region = "eu-west-1"
}
provider "aws" {
  alias  = "far"
  region = "ap-south-1"
}
data "aws_region" "near" {}
data "aws_region" "far" {
  provider = aws.far
}
output "regions" {
  value = "${data.aws_region.near.name} and ${data.aws_region.far.name}"
}
"""
TELL = local_exec("echo replayed: ${TFREPRO_REPLAYED_TYPES:-nothing}")
DESCRIBE = """#!/bin/bash
terraform providers schema -json | jq -cS ".provider_schemas[] | $1"
"""


@pytest.fixture(scope="module")
def lab():
    with Lab(Settings(jobs=1)) as opened:
        yield opened


def outputs_of(lab, config, step, symptom, runs=1, version="1.9.8"):
    """What the step printed in each run. Every run has to be a hit."""
    providers = {"hashicorp/aws": "2.62.0"}
    repro = repro_of(config, "init", step, version=version, providers=providers, symptom=symptom)
    outputs = []
    with lab.watcher.overheard(lambda run, hit: outputs.append(run.steps[-1].output)):
        result = lab.measure(repro, Request(runs=runs))
    assert (result.verdict, result.hits) == ("reproduced", runs), outputs
    return outputs


def described(lab, script, version="1.9.8"):
    # In files, since a step that asks for the schema gets no replay.
    files = {"main.tf": TWO_REGIONS, "describe": DESCRIBE, "script": script}
    step = Shell(script="terraform plan >/dev/null && . ./script && echo ended")
    [output] = outputs_of(lab, files, step, OutputSymptom(present=("ended",)), version=version)
    return output.splitlines()[:-1]


def test_later_runs_are_replayed_and_each_alias_keeps_a_provider_of_its_own(lab):
    symptom = OutputSymptom(present=("eu-west-1 and ap-south-1",))
    outputs = outputs_of(lab, TWO_REGIONS + TELL, "apply", symptom, runs=12)
    replayed = ["replayed: aws_region" in output for output in outputs]
    assert not any(replayed[:6]) and sum(replayed) >= 3


def test_clean_runs_may_speak_for_a_fix_and_so_are_made_in_full(lab):
    config = 'data "aws_region" "here" {}\n' + TELL
    providers, symptom = {"hashicorp/aws": "2.62.0"}, ErrorSymptom(summary="Cycle")
    repro = repro_of(config, "init", "apply", providers=providers, symptom=symptom)
    outputs = []
    with lab.watcher.overheard(lambda run, hit: outputs.append(run.steps[-1].output)):
        result = lab.measure(repro, Request(runs=12))
    assert (result.verdict, result.misses) == ("inconclusive", 12)
    assert not any("replayed: aws_region" in output for output in outputs)


def test_without_tuning_no_run_is_replayed():
    config = 'data "aws_region" "here" {}\n' + TELL
    with Lab(Settings(tuning=False)) as untuned:
        symptom = OutputSymptom(present=("replayed: nothing",))
        assert len(outputs_of(untuned, config, "apply", symptom, runs=6)) == 6


def test_an_error_that_needs_the_whole_list_of_types_shows_in_every_run(lab):
    symptom = ErrorSymptom(summary="Invalid resource type", detail='Did you mean "aws_sqs_queue"?')
    outputs = outputs_of(lab, 'resource "aws_sqs_queu" "jobs" {}\n', "plan", symptom, runs=6)
    assert all("Did you mean" in output for output in outputs)


@pytest.mark.parametrize("version", ["0.12.31", "1.9.8"])
def test_the_named_types_come_through_unchanged_and_no_others(lab, version):
    # All of them make a reply that is larger than HTTP/2's first window.
    script = """
./describe . | sha256sum
TFREPRO_REPLAYED_TYPES=$(./describe '.[] | keys[]' | jq -r .) ./describe . | sha256sum
TFREPRO_REPLAYED_TYPES='aws_region aws_eip' ./describe '[.[] | keys]'
"""
    whole, replayed, kept = described(lab, script, version)
    assert replayed == whole
    assert kept == '[["block","version"],["aws_eip"],["aws_eip","aws_region"]]'


def test_a_schema_that_depends_on_the_environment_is_recorded_for_each(sandbox_name):
    script = """
export TFREPRO_REPLAYED_TYPES=aws_region
./describe '[(.data_source_schemas | length), .provider.block.attributes.region.required]'
unset AWS_DEFAULT_REGION
./describe '[(.data_source_schemas | length), .provider.block.attributes.region.required]'
"""
    with Lab(Settings(sandbox=sandbox_name)) as confined:
        assert described(confined, script) == ["[1,null]", "[1,true]"]


def test_with_the_server_gone_the_provider_answers_for_itself():
    script = """
export TFREPRO_REPLAYED_TYPES=aws_region
./describe '.data_source_schemas | length'
for process in /proc/[0-9]*; do
  grep -qs 'PYTHONPATH=/opt/h[2]' $process/environ && server=${process#/proc/}
done
kill -9 $server || exit
while [[ -e /proc/$server ]]; do sleep 0.1; done
./describe '.data_source_schemas | length'
"""
    with Lab(Settings()) as own:
        assert described(own, script) == ["1", "173"]

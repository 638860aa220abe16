"""Drafts that add only what a report needs to run."""

import json
from typing import get_args

from tests.support.building import repro_of
from tests.support.evidence import fenced, judged, report
from tests.support.made_results import made_result
from tfrepro.judge.evidence.cause import Cause, Kind
from tfrepro.lab.schemas import schema_of
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom, QuerySymptom
from tfrepro.model.versions import Versions
from tfrepro.readers.llm.prompts import account_of
from tfrepro.readers.protocol import Judgement

INDEX = 'output "name" {\n  value = ["a"][3]\n}'
BAD_INDEX = ErrorSymptom(summary="Invalid index")


def test_a_draft_chooses_the_release_where_the_report_names_none(lab):
    text = report(INDEX, fenced("Error: Invalid index"), steps=("plan",))
    text = text.replace("Terraform v1.9.8", "I forget.")
    result = judged(lab, text, repro_of(INDEX, "init", "plan", version="0.13.7", symptom=BAD_INDEX))
    assert (result.verdict, result.version) == ("reproduced", "0.13.7")
    assert result.reported.version is None


def test_the_reporters_pipeline_is_theirs_under_either_name_of_the_cli(lab):
    config = 'output "sizes" {\n  value = sort([9, 10])\n}'
    pipeline = "output -json sizes | tr -d '[]' | cut -d, -f1"
    text = report(config, f"When I run `tofu {pipeline}` I get:\n\n" + fenced('"10"'), "It is 9.")
    symptom = OutputSymptom(present=['"10"'], whole_lines=True, step=3)
    draft = repro_of(
        config, "init", "apply", Shell(script=f"terraform {pipeline}"), symptom=symptom
    )
    result = judged(lab, text, draft)
    assert result.verdict == "reproduced", result.reasons


def test_a_required_argument_that_has_no_say_is_accepted(lab):
    config = 'resource "random_integer" "n" {\n  min = ["a"][3]\n%s}'
    text = report(config % "", fenced("Error: Invalid index"), steps=("init", "plan"))
    draft = repro_of(config % "  max = 5\n", "init", "plan", symptom=BAD_INDEX)
    result = judged(lab, text, draft)
    assert result.verdict == "reproduced", result.reasons


def test_a_mock_provider_that_has_no_say_is_accepted(lab):
    config = f'resource "random_pet" "p" {{}}\n{INDEX}\n'
    run = 'run "one" {\n  command = plan\n}\n'
    text = report(config + run, fenced("Error: Invalid index"), steps=("init", "test"))
    draft = repro_of(config, "init", "test", symptom=BAD_INDEX)
    files = {"main.tf": config, "main.tftest.hcl": f'mock_provider "random" {{}}\n{run}'}
    result = judged(lab, text, draft.replace(files=files))
    assert result.verdict == "reproduced", result.reasons


def test_each_kind_of_refusal_says_what_to_change():
    result = made_result(0, 1)
    for kind in get_args(Kind):
        refused = result.replace(repro=result.repro.noted(Cause(kind, "something").note))
        account = account_of(Judgement(refused, None))
        assert "- What to change: " in account
        assert "Keep closer" not in account


def test_a_missing_program_is_no_lack_of_network(lab):
    repro = repro_of("", Shell(script="frobnicate"), symptom=BAD_INDEX)
    assert [one.code for one in lab.measure(repro, Request(runs=1)).reasons] == ["needs-program"]


def test_terraform_0_12_gives_a_schema(lab):
    like = made_result(0, 1).replace(version="0.12.31", reported=Versions(), providers={})
    assert "  max: " in schema_of(lab._measured, like, "hashicorp/random", "random_integer")


def test_a_schema_is_that_of_the_release_which_is_asked_for(lab):
    like = made_result(0, 1).replace(providers={"hashicorp/null": "3.2.3"})
    schema = schema_of(lab._measured, like, "hashicorp/null", "null_resource", "2.1.2")
    assert schema.startswith("hashicorp/null 2.1.2\n")


def test_a_query_of_the_text_keeps_white_space_and_leaves_out_standard_error(lab):
    def hits(script, text):
        symptom = QuerySymptom(of="text", jq=f".stdout == {json.dumps(text)}")
        repro = repro_of("", Shell(script=script), symptom=symptom)
        return lab.measure(repro, Request(runs=1)).hits

    assert hits("echo ' a  b'; echo c >&2", " a  b\n")
    assert not hits("echo 'a b'", " a  b\n")
    assert hits("echo c >&2", "")

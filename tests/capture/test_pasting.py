"""The rules read a report back as the repro that it was written from."""

import json

import pytest

from tfrepro.capture.pasting import Sighting, report_of, title_of
from tfrepro.capture.symptom import unwanted
from tfrepro.judge.matching import find
from tfrepro.judge.phrases import Vocabulary
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.observation import StepRecord
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.result import Outcome, Reason, Result
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom
from tfrepro.model.versions import Versions
from tfrepro.output.plans import changes
from tfrepro.readers.rules.replies.listed import listed_replies
from tfrepro.readers.rules.threads import read_thread
from tfrepro.report import comment
from tfrepro.report.comment import as_markdown

FILES = {
    "main.tf": 'module "m" {\n  source = "./outside/m"\n  v      = var.v\n}\n\nvariable "v" {}\n',
    "terraform.tfvars": 'v = "gh"\n',
    "outside/m/kq.tf": 'variable "v" {}\n\nresource "aws_vpc" "a" {\n  x = file("n.txt")\n}\n',
    "n.txt": "gh\n```\njk\n",
    "terraform.tfstate": json.dumps({"version": 4, "resources": []}, indent=2) + "\n",
}
CHANGE = """\
  # module.m.aws_vpc.a will be updated in-place
  ~ resource "aws_vpc" "a" {
      ~ x = "jk" -> "gh"
    }"""
ERROR = "Error: Invalid index\n\nThe given key does not identify an element."
DIFF = DiffSymptom(address="module.m.aws_vpc.a", action="update", attributes=("x",), step=2)


def read_back(symptom, sample, last, **fields):
    repro = Repro(
        versions=Versions(tool="opentofu", version="1.9.1", providers={"hashicorp/aws": "5.86.0"}),
        files=FILES,
        steps=[Command(args=["init"]), last],
        symptom=symptom,
        **fields,
    )
    hit = Outcome(hit=True, count=1, label="", step=2, exit_status=0, sample=sample)
    ran = {"tool": "opentofu", "reported": repro.versions, "repro": repro}
    seen = Sighting(Result(verdict="reproduced", outcomes=[hit], **ran), sample)
    report = report_of(repro.replace(title=title_of(repro)), seen)
    return repro, *with_parsed_report(read_thread(report, ""))


@pytest.mark.parametrize(
    "last",
    [
        Command(args=["plan", "-refresh=false"]),
        Command(
            args=["plan", '-target=module.m.aws_vpc.a["k"]', "-refresh=false"],
            env={"AWS_REGION": "eu-west-1"},
        ),
    ],
)
def test_a_pasted_state_takes_the_place_of_an_apply(last):
    repro, read, _ = read_back(DIFF, CHANGE, last)
    assert (read.files, read.steps, read.versions) == (repro.files, repro.steps, repro.versions)
    assert read.symptom.replace(quote="") == DIFF
    assert not read.intermittent


@pytest.mark.parametrize(
    "last",
    [
        Command(args=["apply", "-refresh=false"]),
        Command(args=["destroy", "-refresh=false"]),
        Command(args=["validate"]),
        Command(args=["console"], stdin='var.v["k"]\n'),
    ],
)
def test_an_error_that_comes_and_goes(last):
    symptom = ErrorSymptom(summary="Invalid index", step=2)
    repro, read, _ = read_back(symptom, ERROR, last, intermittent=True)
    assert (read.files, read.steps, read.intermittent) == (repro.files, repro.steps, True)
    assert (read.symptom.summary, read.symptom.step) == ("Invalid index", 2)


def test_objects_that_would_be_read_from_an_empty_emulator_are_made_first():
    _, read, _ = read_back(DIFF, CHANGE, Command(args=["plan"]))
    assert [step.name for step in read.steps] == ["init", "apply", "plan"]


def test_an_object_that_is_gone_is_not_the_drift_of_an_attribute():
    def record(verb, line):
        output = f'  # a_b.c has {verb}\n  ~ resource "a_b" "c" {{\n      {line}\n    }}\n'
        return StepRecord(number=1, exit_status=0, output=output, seconds=0)

    drifted, gone = record("changed", "~ days = 7 -> 14"), record("been deleted", "- days = 7")
    symptom, words = unwanted(changes(drifted.output)[0]), Vocabulary.of(["a_b.c"])
    assert [find(symptom, one, words).exact for one in (drifted, gone)] == [True, False]


def test_replies_are_listed_as_they_were_sent():
    replies = [
        Reply(on="POST /", action="DescribeVpcs", sent="vpc-2", status=200, body='<a b="c">\n</a>'),
        Reply(on="GET /v2/gh?page=2", status=404, body='{"said": "\'\'\'"}'),
    ]
    _, read, report = read_back(DIFF, CHANGE, Command(args=["plan"]), replies=replies)
    listed = listed_replies((*report.code, *report.printed))
    assert [reply.replace(quote="") for reply in listed] == replies
    assert (read.files, len(read.steps)) == (FILES, 2)


def test_a_report_cannot_list_an_edit():
    [reply] = listed_replies(['[[replies]]\non = "GET /a"\nstatus = 200\nedit = ".a = 1"\n'])
    assert not reply.edit


def test_the_bot_offers_capture_when_it_asks_for_a_configuration(monkeypatch):
    def request(**fields):
        repro = Repro(missing=["something"], **fields)
        asked = {"reasons": [Reason(code="missing", subject="something")], "repro": repro}
        return as_markdown(
            Result(verdict="needs-info", tool="opentofu", reported=Versions(), **asked)
        )

    install = f"pipx install git+https://github.com/acme/tfrepro@{'a' * 40}"
    monkeypatch.setattr(comment, "install_command", lambda: install)
    assert f"```sh\n{install}\ntfrepro capture -o bug -- tofu plan\n```" in request()
    assert "capture" not in request(files={"main.tf": "locals {}"})
    monkeypatch.setattr(comment, "install_command", lambda: None)
    assert "capture" not in request()

"""A stand-in neither hides a bug that depends on characters, nor gives a false verdict."""

import pytest

from tests.support.building import repro_of
from tfrepro.lab.sources import with_parsed_report
from tfrepro.lab.stand_ins import noting_stand_ins
from tfrepro.model.request import Request
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.output.hiding import without_secrets
from tfrepro.readers.rules.threads import read_thread

LOCALS = 'locals {\n  password = "hunter2<Zq"\n}\n'
KEY = "-----BEGIN {0}-----\\n{1}\\n-----END {0}-----".format("PRIVATE KEY", "aZ3d" * 16)


@pytest.mark.parametrize(
    ("value", "expect", "hits", "doubted"),
    [
        ("jsonencode(local.password)", "hunter2\\\\u003cZq", 1, False),
        ('"${length(local.password)} long"', "10 long", 1, False),
        ("substr(local.password, 0, 4)", "hunt", 0, True),
        ('"well"', "broken", 0, False),
    ],
)
def test_what_a_run_shows(lab, value, expect, hits, doubted):
    config = f'{LOCALS}\noutput "a" {{\n  value = {value}\n}}\n'
    text = f"Terraform v1.9.8\n\n```hcl\n{config}```\n\n### Steps to Reproduce\n\nterraform plan\n"
    repro, told = with_parsed_report(read_thread(text))
    result = lab.investigate(repro, Request(parsed_report=told, expect=expect, runs=1))
    assert result.hits == hits
    assert any("real ones" in reason.subject for reason in result.reasons) == doubted


@pytest.mark.parametrize(
    ("config", "symptom", "doubt", "is_ours"),
    [
        ('provider "a" {\n  token = "hunter2<Zq"\n}', ErrorSymptom(summary="Cycle"), False, False),
        (
            'provider "a" {\n  token = "hunter2<Zq"\n}',
            ErrorSymptom(summary="Bad token"),
            True,
            False,
        ),
        (LOCALS, OutputSymptom(present=("hunter2<Zq",)), True, False),
        ("", OutputSymptom(absent=('token = "computed-42"',)), True, True),
        (f'resource "a" "b" {{\n  c = "{KEY}"\n}}', ErrorSymptom(summary="Cycle"), True, False),
        (
            f'resource "a" "b" {{\n  c = "{KEY}"\n}}',
            ErrorSymptom(summary="Bad private key"),
            True,
            True,
        ),
    ],
    ids=range(6),
)
def test_the_note_says_what_a_stand_in_can_have_done(config, symptom, doubt, is_ours):
    repro = without_secrets(repro_of(config, "plan", symptom=symptom))
    [note] = noting_stand_ins(repro, Request()).notes
    assert (note.doubt, note.causes_symptom) == (doubt, is_ours)

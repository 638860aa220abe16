"""Reports that follow no template, and things that stand in a sentence."""

import pytest

from tests.support.extraction import PET, check_of, fenced, read, report, steps_of

ERROR = fenced("Error: Invalid pet", "")


def test_output_that_is_said_to_be_due_is_not_the_symptom():
    session = fenced('> upper("a")\n"A"', "")
    text = f'# upper\n\nIt ought to show:\n{session}\nBut `upper("a")` returns `"B"`.'
    assert check_of(read(text))["present"] == ['"B"']


def test_expected_and_actual_in_one_sentence():
    config = fenced('output "sum" {\n  value = 1 + 1\n}')
    repro = read(f"# Sum\n\n{config}\nI expected `2` but the output is `3`.")
    assert check_of(repro)["present"] == ["sum = 3"]


def test_an_error_that_was_hoped_for_is_not_the_symptom():
    plan = fenced("  # random_pet.host will be created\nPlan: 1 to add", "")
    text = f"# Pet\n\n{fenced(PET)}\n**What I hoped for**\n{ERROR}\n**What happened**\n{plan}"
    assert check_of(read(text))["kind"] == "output"


@pytest.mark.parametrize(
    ("said", "hangs"),
    [("It does not return what I want.", False), ("The apply never returns.", True)],
)
def test_not_returning_something_is_no_hang(said, hangs):
    assert (read(report(actual=said)).symptom.kind == "hang") == hangs


def test_a_headline_after_the_word_panic_is_not_its_message():
    symptom = read(report("panic: Sensitive sources bring it down")).symptom
    assert (symptom.kind, symptom.message) == ("crash", "")


def test_a_block_a_short_version_and_steps_in_sentences():
    repro = read(
        '# Taint\n\nOn 12.31 I have `resource "null_resource" "a" {}`.\n\n'
        f"Apply, and then try `terraform taint null_resource.a`:\n{ERROR}"
    )
    assert repro.files == {"main.tf": 'resource "null_resource" "a" {}\n'}
    assert repro.versions.version == "0.12.31"
    assert steps_of(repro) == "init; apply; taint null_resource.a"


def test_a_value_that_an_error_prints_is_used():
    actual = fenced('│ Error: No\n│     │ var.size is "big"', "")
    repro = read(report(config='output "o" {\n  value = var.size\n}', actual=actual))
    assert repro.files["terraform.tfvars"] == 'size = "big"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out.sh", "#!/bin/bash\n# out.sh\necho hi"),
        ("run.sh", "#!/bin/sh\necho hi"),
        ("conf/a.yaml", "kind: Secret\ndata: {}"),
    ],
)
def test_a_bare_fence_is_the_file_that_the_configuration_reads(name, content):
    config = f'output "o" {{\n  value = file("{name}")\n}}'
    assert read(report(config=fenced(config) + fenced(content, ""))).files[name] == f"{content}\n"


def test_a_value_that_is_got_where_another_was_expected():
    config = fenced('output "n" {\n  value = 0\n}')
    repro = read(f"# N\n\n{config}\nI get `n = 0` where I expected `n = 1`.")
    assert check_of(repro)["present"] == ["n = 0"]


def test_an_error_under_attempted_solutions_is_the_report():
    repro = read(f"# Pet\n\n### Attempted Solutions\n{fenced(PET)}gets me\n{ERROR}")
    assert check_of(repro)["summary"] == "Invalid pet"


def test_an_expression_that_rightly_fails_does_not_end_the_run():
    first, second = fenced("> f(1)\nError: Fine", ""), fenced("> f(2)\npanic: boom", "")
    repro = read(f"# f\n\nIt panics in `terraform console`.\n{first}\nNot so here:\n{second}")
    assert (steps_of(repro), repro.symptom.step) == ("console < f(1)?; console < f(2)", 2)

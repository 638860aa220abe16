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


@pytest.mark.parametrize(
    ("sections", "line"),
    [
        ({"context": "Here size is the empty string."}, 'size = ""\n'),
        ({"context": "We have `size` set to 12."}, "size = 12\n"),
        ({"actual": fenced('│ Error: No\n│     │ var.size is "big"', "")}, 'size = "big"\n'),
    ],
)
def test_a_value_that_is_told_or_printed_is_used(sections, line):
    repro = read(report(config='output "o" {\n  value = var.size\n}', **sections))
    assert repro.files["terraform.tfvars"] == line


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


def test_a_told_value_is_looked_for_in_the_file_that_holds_it():
    config = 'resource "local_file" "a" {\n  filename = "a.json"\n  content = 1\n}'
    repro = read(report(config=config, actual="a.json holds `true`.", steps="terraform apply"))
    assert (steps_of(repro), check_of(repro)["present"]) == ("init; apply; cat a.json", ["true"])


def test_the_few_lines_that_a_last_look_prints_are_the_symptom():
    script = fenced("terraform apply\ngrep -o web terraform.tfstate", "sh")
    repro = read(
        f"# Name\n\n{fenced(PET)}{script}It should find nothing, but prints\n{fenced('web', '')}"
    )
    assert check_of(repro) == {"kind": "output", "step": 3, "present": ["web"]}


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

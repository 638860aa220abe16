"""Fragments, mended by what real Terraform says of them."""

from collections import Counter

import pytest

from tests.support.building import repro_of
from tfrepro.hcl.syntax import parse, text_of
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Edit
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom

ONCE = Request(runs=1)
# These leave the reporter's blocks alone.
ONLY_ADD = ("declare-values", "declare-arguments", "retype-values", "stub-files", "stub-providers")
APPLIED = OutputSymptom(present=("Apply complete!",))


def rules(result):
    return {note.rule for note in result.repro.notes if note.kind == "repair"}


def assert_disclosed(config, repro):
    """The lines that came and went are exactly those of the notes' diffs."""
    lines = Counter("".join(repro_of(config, "init").files.values()).splitlines())
    for note in repro.notes:
        assert note.diff or note.kind != "repair"
        for line in note.diff.splitlines():
            if not line.startswith(("--- a/", "+++ b/")):
                lines[line[1:]] += {"+": 1, "-": -1}.get(line[0], 0)
    assert +lines == Counter("".join(repro.files.values()).splitlines())


def holding(expression):
    return f'resource "terraform_data" "kept" {{\n  input = {expression}\n}}\n'


EVERY_USE = """
resource "terraform_data" "users" {
  for_each = var.users
  input    = "${each.value.name} ${each.value.limits["cpu"]}"
}
resource "terraform_data" "rest" {
  count = var.wanted ? var.copies + 1 : 0
  input = [
    cidrsubnet(var.network, 4, 1), join(",", var.extras), merge(local.common, { a = 1 }),
    var.zones[1], [for rule in var.rules : rule.port], jsondecode(var.document), "${var.tags}-x",
  ]
}
"""
LOOP = 'resource "random_pet" "a" {\n  for_each = var.env\n  prefix = each.value\n}\n'
TYPED = """
variable "plain" {}
variable "nested" {
  type = map(object({
    ports = list(number)
    pair  = tuple([bool, string])
    note  = optional(string, "x")
  }))
}
variable "short" { type = set(number) }
"""
REFERENCES = """
resource "terraform_data" "user" {
  input      = [aws_vpc.main.id, module.net.zone, aws_subnet.all[*].id, terraform_data.base.output]
  depends_on = [aws_vpc.main, module.net]
}
"""
CALLER = {
    "main.tf": 'module "kid" {\n  source = "./kid"\n  size = 2\n  unused = 1\n}\n',
    "kid/main.tf": holding("var.size * var.factor"),
}


@pytest.mark.parametrize(
    ("config", "rule"),
    [
        (EVERY_USE, "declare-values"),
        (LOOP, "declare-values"),
        (TYPED, "set-variables"),
        (REFERENCES, "stub-objects"),
        (CALLER, "declare-arguments"),
        (holding('jsondecode(file("${path.module}/in/a.json"))'), "stub-files"),
        (f"This is what we have in the main file\n{holding(1)}", "comment-out"),
        (holding(1) + holding(2), "drop-duplicates"),
        (holding("<your-value>"), "fill-placeholders"),
        ('resource "random_integer" "die" {}\n', "fill-required"),
        ('resource "random_integer" "die" { min = 1 }\n', "fill-required"),
        ('resource "random_shuffle" "deck" {\n  input = var.deck\n}\n', "retype-values"),
        ('resource "random_pet" "a" {\n  provider = random.other\n}\n', "stub-providers"),
    ],
)
def test_a_fragment_is_made_to_apply(lab, config, rule):
    result = lab.investigate(repro_of(config, "init", "apply", symptom=APPLIED), ONCE)
    assert result.hits == 1, (result.outcomes, result.repro.files)
    assert rule in rules(result)
    assert_disclosed(config, result.repro)
    if rule in ONLY_ADD:
        assert result.repro.files["main.tf"].startswith(repro_of(config, "init").files["main.tf"])


@pytest.mark.parametrize("version", ["0.11.14", "0.12.31"])
def test_old_releases_word_their_complaints_otherwise(lab, version):
    config = 'variable "a" {}\noutput "o" {\n  value = "${var.a} ${var.b} ${aws_vpc.main.id}"\n}\n'
    result = lab.investigate(
        repro_of(config, "init", "apply", version=version, symptom=APPLIED), ONCE
    )
    assert result.hits == 1, result.outcomes


def test_a_file_whose_name_changes_with_every_run_is_made_up_once(lab):
    config = holding('file("part-${uuid()}.txt")')
    result = lab.investigate(repro_of(config, "init", "apply", symptom=APPLIED), ONCE)
    assert [note.rule for note in result.repro.notes].count("stub-files") == 1


KINDS = {
    "string": '"madeupa"',
    "number": "2",
    "bool": "true",
    "list(string)": '["madeupd"]',
    "set(number)": "[2]",
    "map(list(bool))": '{ "first" = [true] }',
}


@pytest.mark.parametrize("version", ["0.12.31", "1.9.8", "1.15.5"])
def test_a_required_argument_gets_a_value_of_its_type(lab, version):
    variables = zip("abcdef", KINDS, strict=True)
    files = {
        "main.tf": 'module "kid" {\n  source = "./kid"\n}\n',
        "kid/main.tf": "".join(f'variable "{n}" {{ type = {kind} }}\n' for n, kind in variables),
    }
    result = lab.investigate(
        repro_of(files, "init", "apply", version=version, symptom=APPLIED), ONCE
    )
    assert result.hits == 1, (result.outcomes, result.repro.files)
    given = parse(result.repro.files["main.tf"]).blocks()[0].attributes
    assert [text_of(given[name].value) for name in "abcdef"] == list(KINDS.values())


CERTIFICATE = """
resource "tls_self_signed_cert" "ca" {
  private_key_pem = tls_private_key.ca.private_key_pem
}
"""


def test_a_made_up_value_is_changed_to_one_that_the_provider_offers(lab):
    result = lab.investigate(repro_of(CERTIFICATE, "init", "apply", symptom=APPLIED), ONCE)
    assert result.hits == 1, (result.outcomes, result.repro.files)
    assert 'allowed_uses = ["any_extended"]' in result.repro.files["main.tf"]


def test_a_value_of_the_wrong_type_that_the_reporter_wrote_stays(lab):
    config = 'resource "random_shuffle" "deck" {\n  input = "ace"\n}\n' + holding("var.name")
    result = lab.investigate(repro_of(config, "init", "apply", symptom=APPLIED), ONCE)
    assert (result.hits, rules(result)) == (0, {"declare-values"})


def test_a_value_that_a_step_gives_is_not_made_up(lab):
    apply = Command(args=("apply",), env={"TF_VAR_name": "given"})
    config = 'output "o" {\n  value = var.name\n}\n'
    symptom = OutputSymptom(present=('o = "given"',))
    result = lab.investigate(repro_of(config, "init", apply, symptom=symptom), ONCE)
    assert result.hits == 1
    assert "default" not in result.repro.files["main.tf"]


def test_every_stage_gets_the_same_value(lab):
    edit = Edit(files={"main.tf": f"# edited\n{holding('var.name')}"})
    symptom = OutputSymptom(present=("No changes.",), step=4)
    repro = repro_of(holding("var.name"), "init", "apply", edit, "plan", symptom=symptom)
    assert lab.investigate(repro, ONCE).hits == 1


def undeclared(name):
    return ErrorSymptom(
        summary="Reference to undeclared input variable",
        detail=f'An input variable with the name "{name}" has not been declared.',
    )


def test_the_reported_error_is_not_repaired_away(lab):
    repro = repro_of(holding("var.gone"), "init", "plan", symptom=undeclared("gone"))
    result = lab.investigate(repro, ONCE)
    assert (result.verdict, rules(result)) == ("reproduced", set())


def test_a_gap_in_the_fragment_is_not_the_reported_error_of_its_kind(lab):
    repro = repro_of(holding("var.other"), "init", "plan", symptom=undeclared("gone"))
    result = lab.investigate(repro, ONCE)
    assert (result.verdict, result.hits) == ("inconclusive", 0)


def test_an_error_that_a_made_up_value_causes_is_no_hit(lab):
    symptom = ErrorSymptom(summary="Invalid index")
    result = lab.investigate(
        repro_of(holding("var.zones[7]"), "init", "plan", symptom=symptom), ONCE
    )
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "repair-error")


def test_a_clean_run_of_a_mended_fragment_proves_little(lab):
    repro = repro_of(holding("var.name"), "init", "plan", symptom=ErrorSymptom(summary="Cycle"))
    assert lab.investigate(repro, Request(runs=3)).verdict == "inconclusive"


def test_an_error_that_the_report_wants_to_see_is_not_repaired_into_a_success(lab):
    repro = repro_of(holding("var.name"), "init", "plan", symptom=OutputSymptom(exit_status=0))
    result = lab.investigate(repro, ONCE)
    assert (result.hits, rules(result)) == (0, set())


@pytest.mark.parametrize(
    "config",
    [
        "locals {\n  zones = merge(var.zones, {})\n}\n" + holding('local.zones["north"]'),
        'resource "terraform_data" '
        '"a" {\n  for_each = tomap(var.zones)\n  input = each.value[3]\n}\n',
    ],
)
def test_a_made_up_value_is_followed_to_the_error_that_it_causes(lab, config):
    symptom = ErrorSymptom(summary="Invalid index")
    result = lab.investigate(repro_of(config, "init", "plan", symptom=symptom), ONCE)
    assert (result.hits, result.reasons[0].code) == (0, "repair-error")

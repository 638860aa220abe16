import pytest

from tests.support.extraction import PET, doubts, fenced, read, report, steps_of
from tfrepro.judge.result import unrun

LIST = 'list "random_id" "all" {\n  provider = random\n}\n'
INPUTS = """inputs = {
  name  = "web"
  zones = ["a", "b"]
  vpc   = dependency.net.outputs.id
  label = "x-${local.env}"
}"""


@pytest.mark.parametrize("config", [fenced(PET) + "\n" + fenced(LIST), PET + LIST])
def test_a_list_block_goes_into_a_query_file(config):
    repro = read(report(config=config))
    assert repro.files == {"main.tf": PET, "main.tfquery.hcl": LIST}
    assert steps_of(repro) == "init; query"


def test_a_language_block_is_a_configuration():
    repro = read(report(config="language {\n  edition = tofu2024\n}"))
    assert (list(repro.files), repro.missing) == (["main.tf"], ())


@pytest.mark.parametrize(
    "command",
    [
        "terragrunt run --all --non-interactive -- plan -lock=false",
        "terragrunt plan --all -lock=false --log-level debug",
        "terragrunt run-all plan -lock=false --terragrunt-non-interactive",
    ],
)
def test_terraform_gets_terragrunts_literal_inputs_and_none_of_its_flags(command):
    config = f"{fenced(PET)}\n`terragrunt.hcl`\n{fenced(INPUTS)}"
    repro = read(report(config=config, steps=f"1. `{command}`"))
    assert steps_of(repro) == "init; plan -lock=false"
    assert repro.steps[-1].env == {"TF_VAR_name": "web", "TF_VAR_zones": '["a", "b"]'}


@pytest.mark.parametrize(
    "sections",
    [
        {"steps": "1. `terraform stacks init`\n2. `terraform stacks validate`"},
        {"steps": fenced("$ terragrunt stack run plan", "sh")},
        {"config": 'component "web" {\n  source = "./web"\n}'},
    ],
)
def test_stacks_are_not_run_as_something_else(sections):
    result = unrun(read(report(**sections)))
    assert result.verdict == "unsupported"
    assert "stacks" in result.reasons[0].subject.lower()


def test_a_mention_of_stacks_is_no_use_of_them():
    said = "We have many terraform stacks that do this."
    assert not read(report(actual=said, context="`terraform stacks plan` is next.")).unavailable


def test_an_empty_form_field_is_no_step():
    assert doubts(read(report(steps="_No response_"))) == {"ladder"}


def test_an_instance_key_is_no_output_of_a_stub():
    call = 'module "site" {\n  source   = "./site"\n  for_each = toset(["east"])\n}\n'
    removed = 'removed {\n  from = module.site["west"]\n}\n'
    used = 'output "url" {\n  value = module.site["east"].url\n}\n'
    error = 'Error: Bad\n\n  on main.tf line 6, in removed:\n   6:   from = module.site["west"]'
    stub = read(report(config=call + removed + used, actual=fenced(error, ""))).files[
        "site/main.tf"
    ]
    assert 'output "url"' in stub
    assert "west" not in stub


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("fmt -check net.tf", ["net.tf", "main.tftest.hcl"]),
        ("test -filter=tests/net.tftest.hcl", ["main.tf", "tests/net.tftest.hcl"]),
        ("plan -generate-config-out=new.tf", ["main.tf", "main.tftest.hcl"]),
    ],
)
def test_an_unnamed_file_has_the_name_that_a_command_uses(command, paths):
    config = fenced(PET) + "\n" + fenced('run "one" {\n}')
    assert list(read(report(config=config, steps=f"1. `terraform {command}`")).files) == paths

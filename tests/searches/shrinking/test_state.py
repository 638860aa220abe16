import json

import pytest

from tests.searches.shrinking.projects import chain, entry, state_of
from tests.support.building import repro_of
from tfrepro.model.steps import Command
from tfrepro.searches.shrinking.cut_policy import CutPolicy
from tfrepro.searches.shrinking.cuts import with_rewrite, without_pieces
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint, Fault
from tfrepro.searches.shrinking.inventory import Piece

STATE = "terraform.tfstate"


def cut(files, *names, scope=".", filling=False):
    piece = Piece(scope, tuple((name, 1) for name in names))
    may_fill = (lambda use: True) if filling else None
    return without_pieces(repro_of(files, "plan"), [piece], may_fill).files


def policy(guard, sample=""):
    fault = Fault(signature="s", message="No", text=sample, is_evident=guard == "evident")
    fingerprint = FailureFingerprint(exit_status=1, fault=fault, change=None, sample=sample)
    return CutPolicy(guard, fingerprint, whole_lines=False)


@pytest.mark.parametrize("path", [STATE, f"{STATE}.d/blue/{STATE}", f"{STATE}.backup"])
def test_nothing_in_a_state_names_a_resource_that_was_cut(path):
    config, entries = chain(3, 'module.app["a.b"]')
    for one in entries[1:]:
        one["instances"][0]["dependencies"] = ["module.app.terraform_data.r0"]
    checks = [{"object_kind": "resource", "config_addr": "module.app.terraform_data.r0"}]
    files = {
        "main.tf": 'module "app" {\n  source = "./app"\n}\n',
        "app/main.tf": config,
        path: state_of(*entries, check_results=checks),
    }
    left = cut(files, "terraform_data.r0", scope="app", filling=True)
    assert [one["name"] for one in json.loads(left[path])["resources"]] == ["r1", "last"]
    assert "r0" not in left[path]
    assert '"${var.v1}/${length("id-r0")}"' in left["app/main.tf"]
    assert json.loads(cut(files, "module.app")[path])["resources"] == []


@pytest.mark.parametrize(
    ("gone", "before", "after"),
    [
        ("var.size", "var.size + 1", "3 + 1"),
        ("var.zone", '"in ${var.zone}"', '"in north"'),
        ("local.sum", "local.sum * 2", "(3 + 1) * 2"),
        ("module.net", "module.net.name", '"net-3"'),
        ("terraform_data.many", "terraform_data.many[1].input", '"é$${"'),
        (
            "terraform_data.many",
            "terraform_data.many[*].id",
            '[{ "id" = "id-many" }, { "id" = "id-many" }][*].id',
        ),
    ],
)
def test_a_reference_gives_way_to_its_value(gone, before, after):
    files = {
        "main.tf": """
variable "size" { default = 1 }
variable "zone" {}
locals {
  sum = var.size + 1
}
module "net" {
  source = "./net"
  width  = var.size
}
resource "terraform_data" "many" { count = 2 }
""",
        "net/main.tf": 'variable "width" {}\noutput "name" { value = "net-${var.width}" }\n',
        "out.tf": f'output "it" {{ value = {before} }}\n',
        "terraform.tfvars": "size = 3\n",
        "a.auto.tfvars.json": '{"zone": "north"}',
        STATE: state_of(entry("many", "é${", keys=(0, 1))),
    }
    left = cut(files, gone, filling=True)
    assert left["out.tf"].replace("${3}", "3") == f'output "it" {{ value = {after} }}\n'
    assert ("north" in left["a.auto.tfvars.json"]) == (gone != "var.zone")


def test_an_element_leaves_a_stored_value_and_its_type():
    stored = entry("a", "")
    kinds = {"x": "number", "y": ["tuple", ["string"]]}
    value = {"value": {"x": 1, "y": ["k"]}, "type": ["object", kinds]}
    stored["instances"][0]["attributes"]["input"] = value
    config = 'resource "terraform_data" "a" {\n  input = { x = 1, y = ["k"] }\n}\n'
    left = cut(
        {"main.tf": config, STATE: state_of(stored)}, "terraform_data.a", "input", "y", '"k"'
    )
    assert json.loads(left[STATE])["resources"][0]["instances"][0]["attributes"]["input"] == {
        "value": {"x": 1, "y": []},
        "type": ["object", {"x": "number", "y": ["tuple", []]}],
    }


@pytest.mark.parametrize("text", ["{", "[]", '{"resources": [{"instances": 1}]}', "[" * 5000])
def test_a_broken_state_is_left_as_it_is(text):
    assert cut({"main.tf": chain(2)[0], STATE: text}, "terraform_data.last")[STATE] == text


def test_a_smaller_count_takes_instances_out_of_the_state():
    config = 'resource "terraform_data" "a" {\n  count = 9\n}\n'
    repro = repro_of({"main.tf": config, STATE: state_of(entry("a", "", keys=range(9)))}, "plan")
    left = with_rewrite(repro, policy("error").rewrites(repro)[1]).files
    assert "count = 2" in left["main.tf"]
    assert len(json.loads(left[STATE])["resources"][0]["instances"]) == 2


def test_what_should_prevent_an_error_stays_around_it():
    repro = repro_of(
        "locals {\n  a = upper(length(local.b) > 0 ? try(local.b[0], 1) : 2)\n}\n", "plan"
    )
    assert "try(local.b[0], 1)" in {r.new for r in policy("evident").rewrites(repro)}
    assert {r.new for r in policy("error").rewrites(repro)} == {
        "length(local.b) > 0 ? try(local.b[0], 1) : 2",
    }


def test_the_value_that_an_error_is_about_still_comes_from_its_resource():
    config, entries = chain(50)
    config += "locals {\n  ids = [terraform_data.last.id]\n  second = local.ids[1]\n}\n"
    repro = repro_of({"main.tf": config, STATE: state_of(*entries)}, "plan")
    sample = (
        "Error: Invalid index\n\n  on main.tf line 9, in locals:\n   9:   second = local.ids[1]\n"
    )
    careful = policy("error", sample)
    left = without_pieces(repro, next(careful.slices(repro)), careful.filling(repro))
    assert left.files["main.tf"].endswith(
        'resource "terraform_data" "last" {\n  input = "secret-49/${length("id-r48")}"\n}\n'
        "locals {\n  ids = [terraform_data.last.id]\n  second = local.ids[1]\n}\n"
    )
    assert left.files["main.tf"].count("resource") == 1


def test_the_slice_has_the_block_of_the_error_and_not_its_namesakes():
    output = 'output "n" {\n  value = tonumber("x")\n}\n'
    calls = 'module "a" {\n  source = "./a"\n}\nmodule "b" {\n  source = "./b"\n}\n'
    repro = repro_of({"main.tf": calls, "a/main.tf": output, "b/main.tf": output}, "plan")
    careful = policy("error", 'Error: No\n\n  on b/main.tf line 2, in output "n":\n')
    assert without_pieces(repro, next(careful.slices(repro))).files.keys() == {
        "main.tf",
        "b/main.tf",
    }


def test_a_variable_takes_its_flags_and_its_files_along():
    files = {
        "main.tf": 'variable "b" {}\n',
        "a.tf": '# Ours.\nvariable "a" {}\n',
        "x.tfvars": "a = 1\n",
    }
    args = ["plan", "-var", "a=1", "-var=b=a", "-var-file=x.tfvars", "-var=a=2"]
    repro = repro_of(files, Command(args=args, env={"TF_VAR_a": "1", "TF_VAR_b": "2"}))
    left = without_pieces(repro, [Piece.named(".", "var.a")])
    assert left.steps == (Command(args=["plan", "-var=b=a"], env={"TF_VAR_b": "2"}),)
    assert left.files.keys() == {"main.tf"}

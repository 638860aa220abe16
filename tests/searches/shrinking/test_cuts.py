import pytest

from tests.support.building import repro_of
from tfrepro.model.steps import Command, Edit, Moment, Signal
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom, QuerySymptom
from tfrepro.searches.shrinking.cut_policy import CutPolicy
from tfrepro.searches.shrinking.cuts import without_pieces, without_steps
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint, Fault
from tfrepro.searches.shrinking.inventory import Piece

FILES = {
    "main.tf": """\
variable "size" {}
module "net" {
  source = "./net"
  width  = 2
}
resource "toy_box" "a" {
  size = var.size
  lifecycle {
    ignore_changes = [size]
  }
}
""",
    "outputs.tf": 'output "id" {\n  value = "is ${toy_box.a.id}, not module.net"\n}\n',
    "terraform.tfvars": "size = 1\n",
    "net/main.tf": 'variable "width" {}\nmodule "deep" {\n  source = "../deep"\n}\n',
    "net/notes.txt": "text",
    "deep/main.tf": "locals {\n  a = 1\n}\n",
}
REPRO = repro_of(FILES, "init", "validate", "plan -out=p", "apply p", "plan", "destroy")


def piece(*names, scope="."):
    return Piece(scope, tuple((name, 1) for name in names))


def policy(guard, sample="", message=None):
    fault = message and Fault(signature="s", message=message, text=sample, is_evident=False)
    fingerprint = FailureFingerprint(exit_status=0, fault=fault, change=None, sample=sample)
    return CutPolicy(guard, fingerprint, whole_lines=False)


def test_what_refers_to_a_block_goes_with_it_and_so_do_emptied_files():
    files = without_pieces(REPRO, [piece("var.size")]).files
    assert files["main.tf"] == 'module "net" {\n  source = "./net"\n  width  = 2\n}\n'
    assert FILES.keys() - files.keys() == {"outputs.tf", "terraform.tfvars"}


def test_a_module_goes_with_its_last_call_and_an_argument_with_its_variable():
    files = without_pieces(REPRO, [piece("module.net")]).files
    assert files.keys() == {"main.tf", "outputs.tf", "terraform.tfvars"}
    assert "width" not in without_pieces(REPRO, [piece("var.width", scope="net")]).files["main.tf"]


def test_a_cut_is_made_in_every_version_of_a_file():
    edit = Edit(files={"main.tf": FILES["main.tf"].replace("= 2", "= 3")})
    left = without_pieces(repro_of(FILES, "apply", edit, "plan"), [piece("toy_box.a", "size")])
    assert "var.size" not in left.files["main.tf"] + left.files_at(3)["main.tf"]


def test_the_symptom_keeps_its_step():
    left = without_steps(REPRO.replace(symptom=DiffSymptom(step=5)), [2, 6])
    assert (left.symptom.step, len(left.steps)) == (4, 4)


def test_a_diff_keeps_its_block_whole_and_the_steps_that_made_the_state():
    repro = REPRO.replace(symptom=DiffSymptom(step=5))
    careful = policy("subject", "# toy_box.a will be updated in-place")
    assert {p.name for p in careful.pieces(repro, 1) if p.scope == "."} == {
        "module.net",
        "output.id",
    }
    assert careful.pieces(repro, 2) == careful.files(repro) == []
    assert careful.steps(repro) == [2, 6]
    assert policy("control").steps(repro) == [1, 2, 3, 4, 6]


def test_a_symptom_that_names_no_block_keeps_them_all():
    careful = policy("subject", "toy_box.a: Creation complete")
    for symptom in (OutputSymptom(exit_status=0), OutputSymptom(absent=["Warning: old"])):
        assert careful.pieces(REPRO.replace(symptom=symptom), 1) == []


def test_an_error_keeps_what_it_names_and_what_should_have_prevented_it():
    repro = REPRO.replace(symptom=ErrorSymptom(summary="Missing"))
    careful = policy("error", message='"width" is required, and there is no notes.txt')
    offered = careful.pieces(repro, 2) + careful.pieces(repro, 3)
    assert piece("toy_box.a", "size") in offered
    assert {"width", "ignore_changes", "lifecycle"}.isdisjoint(p.name for p in offered)
    assert careful.files(repro) == []


def test_further_checks_keep_their_steps_and_are_renumbered():
    repro = REPRO.replace(
        symptom=DiffSymptom(step=3), also=[OutputSymptom(step=5)], expected=[DiffSymptom()]
    )
    left = without_steps(repro, [2, 4, 5, 6])
    assert [step.name for step in left.steps] == ["init", "plan", "plan", "destroy"]
    assert [check.step for check in left.checks] == [2, 3, None]


def test_no_cut_changes_what_a_step_runs_beside():
    beside = Command(args=["plan"], during=Moment(after_seconds=1))
    for before in ("validate", Edit(files={"b.tf": ""})):
        repro = repro_of(FILES, "apply", before, beside, "show")
        assert without_steps(repro, [2, 3]).steps == repro.steps


def test_a_step_that_must_fail_or_is_interrupted_does_more_than_read():
    odd = [{"must_fail": True}, {"signal": Signal(after_seconds=1)}, {}]
    repro = repro_of(FILES, *(Command(args=["plan"], **fields) for fields in odd), "apply")
    assert policy("error").steps(repro) == [3]


@pytest.mark.parametrize("guard", ["evident", "subject"])
@pytest.mark.parametrize(
    "check", [OutputSymptom(present=['id = "x"']), QuerySymptom(of="outputs", jq=".id != null")]
)
def test_what_the_expected_outcome_is_about_stays(guard, check):
    repro = REPRO.replace(symptom=DiffSymptom(step=5), expected=[check])
    offered = policy(guard, "# toy_box.a will be updated in-place").pieces(repro, 1)
    assert {p.name for p in offered if p.scope == "."} == {"module.net"}

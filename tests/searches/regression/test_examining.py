"""`export --as tftest`, on real Terraform."""

import shutil

import pytest

from tests.support.building import PROJECT, repro_of, tfrepro
from tests.support.module_repository import ADDRESS, FIXED, REPORTS, module_repository
from tfrepro.errors import BadInput
from tfrepro.fetch.checkout.checkout import open_checkout
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom, QuerySymptom
from tfrepro.model.versions import Pins
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.examining import regression
from tfrepro.searches.regression.good import good_versions

CALL = 'module "net" {\n  source = "../.."\n\n  name    = "demo"\n'
ONCE = Request(runs=1)


def exported(report, repository, tmp_path, *flags):
    (tmp_path / "report.md").write_text(report)
    words = ("export", tmp_path / "report.md", "--as", "tftest", "-o", ".", "--runs", 1, *flags)
    return tfrepro(*words, "--module", f"{ADDRESS}=.", cwd=repository.path)


def outcome_of(lab, files, version="1.9.8"):
    """What `terraform test` says of these files, and of no others."""
    symptom = OutputSymptom(present=("Success!",), step=2)
    return lab.investigate(
        repro_of(files, "init", "test", version=version, symptom=symptom), ONCE
    ).outcomes[0]


def work_tree(repository):
    paths = repository.git("ls-files", "--cached", "--others").splitlines()
    return {path: (repository.path / path).read_text() for path in paths}


@pytest.mark.parametrize(
    ("report", "fixtures"), [("registry", ["main.tf"]), ("relative", ["main.tf"]), ("example", [])]
)
def test_a_modules_test_fails_on_the_broken_tag_and_passes_on_the_fixed(
    lab, tmp_path, report, fixtures
):
    repository = module_repository(tmp_path / "module")
    done = exported(REPORTS[report].replace("master", "2.1.0"), repository, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "It fails on the module at v2.1.0" in done.stdout
    assert "It passes on the module at HEAD" in done.stdout
    name = "tests/invalid_index_when_subnets_is_empty"
    added = repository.git("ls-files", "--others").splitlines()
    assert added == [f"{name}.tftest.hcl", *(f"{name}/{path}" for path in fixtures)]
    for path in fixtures:
        assert (repository.path / name / path).read_text().startswith(CALL)
    repository.git("checkout", "v2.1.0")
    assert outcome_of(lab, work_tree(repository)).label == "test: Error: Invalid index"
    repository.git("checkout", "v2.3.0")
    assert outcome_of(lab, work_tree(repository)).hit


def test_repairs_are_in_the_test_and_nothing_is_overwritten(lab, tmp_path):
    repository = module_repository(tmp_path / "module", fixed=False)
    report = REPORTS["registry"].replace('"demo"', "var.undeclared")
    done = exported(report, repository, tmp_path)
    assert "It passes on the module at v2.0.0" in done.stdout, done.stderr
    repository.write({"main.tf": FIXED})
    assert outcome_of(lab, work_tree(repository)).hit
    (test,) = repository.path.glob("tests/*.hcl")
    test.write_text("mine")
    shutil.rmtree(test.with_name(test.name.partition(".")[0]))
    again = exported(report, repository, tmp_path)
    assert (again.returncode, "exists" in again.stderr) == (2, True)
    assert [path.read_text() for path in repository.path.glob("tests/**/*.*")] == ["mine"]


def test_a_tag_that_is_given_as_good_is_the_modules(tmp_path):
    repository = module_repository(tmp_path / "module")
    done = exported(REPORTS["registry"], repository, tmp_path, "--good", "v2.0.0")
    assert "It passes on the module at v2.0.0" in done.stdout, done.stderr


def test_a_bare_name_is_the_clis_only_where_the_module_has_none(tmp_path):
    checkout = open_checkout(module_repository(tmp_path).flag())
    assert good_versions(["2.0.0", "1.9.8"], checkout) == (Pins(version="1.9.8"), "2.0.0")
    assert good_versions(["2.0.0"], None) == (Pins(version="2.0.0"), None)
    assert good_versions(["master", "tofu=2.0.0", "aws=5.0.0"], checkout) == (
        Pins(tool="opentofu", version="2.0.0", providers={"hashicorp/aws": "5.0.0"}),
        "master",
    )
    for wrong in (["no-such-branch"], ["v2.0.0", "v2.3.0"], ["aws="], [""]):
        with pytest.raises(BadInput, match="--good"):
            good_versions(wrong, checkout)


WRONG = 'variable "zones" { type = list(string) }\noutput "n" { value = length(var.zones) + 1 }\n'


@pytest.mark.parametrize(
    "checks",
    [
        {"symptom": OutputSymptom(present=("n = 3",))},
        {
            "symptom": QuerySymptom(of="outputs", jq=".n == 3"),
            "expected": [QuerySymptom(of="outputs", jq=".n == 2")],
        },
    ],
)
def test_a_wrong_value_is_asserted_on(lab, checks):
    repro = repro_of(WRONG, "init", """apply -var 'zones=["a", "$${b}"]'""", **checks)
    files = regression(lab, repro, ONCE).test.files
    assert outcome_of(lab, files | {"main.tf": WRONG.replace(" + 1", "")}).hit


def test_a_change_that_never_settles_is_asserted_on(lab):
    config = 'resource "terraform_data" "a" { input = timestamp() }\n'
    symptom = DiffSymptom(address="terraform_data", attributes=("input",))
    files = regression(
        lab, repro_of(config, "init", "apply", "plan", symptom=symptom), ONCE
    ).test.files
    assert outcome_of(lab, files | {"main.tf": config.replace("timestamp()", "1")}).hit


def test_an_edit_keeps_the_state_on_a_cli_that_can(lab):
    config = 'resource "terraform_data" "a" {\n triggers_replace = 1\n}\n'
    edit = Edit(files={"main.tf": config.replace("= 1", "= 2")})
    symptom = DiffSymptom(address="terraform_data.a", action="replace")
    found = regression(lab, repro_of(config, "init", "apply", edit, "plan", symptom=symptom), ONCE)
    assert (found.test.least_version, found.bad.version != "1.9.8") == ("1.11", True)
    files = {path: text.replace("= 2", "= 1") for path, text in found.test.files.items()}
    assert outcome_of(lab, files, found.bad.version).hit


def test_a_pin_does_not_keep_the_good_version_out(lab):
    config = 'terraform { required_version = "1.9.8" }\noutput "a" { value = ephemeralasnull(1) }\n'
    repro = repro_of(
        config, "init", "plan", symptom=ErrorSymptom(summary="Call to unknown function")
    )
    found = regression(lab, repro.replace(good=Pins(version="1.10.2")), ONCE)
    assert (found.bad.version, found.good.version) == ("1.9.8", "1.10.2")
    assert 'required_version = ">= 1.9.8"' in found.test.files["main.tf"]
    with pytest.raises(NoTest, match="does not run clean"):
        regression(lab, repro, ONCE, ["1.9.6"])


def test_a_test_that_would_pass_on_the_bad_version_is_refused(tmp_path):
    report = PROJECT / "examples/saved-plan.md"
    done = tfrepro("export", report, "--as", "tftest", "-o", tmp_path / "out", "--runs", 1)
    assert done.returncode == 2 and not (tmp_path / "out").exists()
    assert "does not fail as the repro does" in done.stderr and "run.sh" in done.stderr


def test_a_repro_with_no_hit_gets_no_test(lab):
    repro = repro_of("", "init", "plan", symptom=ErrorSymptom(summary="Cycle"))
    with pytest.raises(NoTest, match="no bug for it to show"):
        regression(lab, repro, ONCE)

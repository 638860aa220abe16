import pytest

from tests.support.building import result_of, tfrepro
from tests.support.module_repository import ADDRESS, REPORTS, module_repository


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return module_repository(tmp_path_factory.mktemp("module"))


@pytest.mark.parametrize(
    ("name", "ref"), [("registry", "v2.1.0"), ("relative", "v2.1.0"), ("example", "v2.2.0")]
)
def test_reports_are_reproduced_in_the_checkout_with_no_flag(repository, name, ref):
    result = result_of("-", "--runs=2", "--jobs=1", input=REPORTS[name], cwd=repository.path)
    assert result["verdict"] == "reproduced"
    assert result["module"] == {"ref": ref, "commit": repository.git("rev-parse", f"{ref}^{{}}")}
    assert not any("subnets[0]" in text for text in result["repro"]["files"].values())
    assert repository.git("status", "--porcelain", "--ignored") == ""


def test_a_saved_folder_holds_only_the_ref_and_runs_on_another(repository, tmp_path):
    flag = ("--module", repository.flag())
    done = tfrepro("extract", "-", "-o", tmp_path, *flag, input=REPORTS["registry"])
    assert done.returncode == 0, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {
        "main.tf",
        "notes.toml",
        "repro.toml",
        "tfrepro-report.json",
    }
    manifest = (tmp_path / "repro.toml").read_text()
    assert f'[module]\naddress = "{ADDRESS}"\nref = "v2.1.0"\n' in manifest

    fixed = result_of(tmp_path, "--runs=2", "--jobs=1", "--module", repository.flag("master"))
    assert (fixed["hits"], fixed["misses"], fixed["module"]["ref"]) == (0, 2, "master")
    elsewhere = result_of(tmp_path, cwd=tmp_path)
    assert elsewhere["verdict"] == "unsupported"
    assert "--module ADDRESS=PATH" in elsewhere["reasons"][0]["subject"]

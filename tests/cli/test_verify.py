import json

import pytest

from tests.support.building import PROJECT, tfrepro
from tests.support.module_repository import REPORTS, module_repository


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = module_repository(tmp_path_factory.mktemp("module"))
    made.write({"report.md": REPORTS["registry"]})
    return made


@pytest.mark.parametrize(
    ("ref", "flags", "outcome", "status"),
    [
        (None, ("--runs", 9), "fixed", 0),
        ("v2.2.0", ("--runs", 1), "not-fixed", 1),
        ("v2.3.0", ("--runs", 1), "unsure", 125),
        ("v2.3.0", ("--runs", 1, "--base", "v2.0.0"), "no-baseline", 125),
    ],
)
def test_a_ref_of_the_module_is_checked(repository, ref, flags, outcome, status):
    words = ("verify", "report.md", "--module", repository.flag(ref), "--exit-code", "--json")
    done = tfrepro(*words, *flags, cwd=repository.path)
    found = json.loads(done.stdout)
    assert (found["outcome"], done.returncode) == (outcome, status)
    if found["build"]:
        assert found["baseline"]["module"]["ref"] == "v2.1.0"
        assert f"the module at {ref or 'HEAD'} (" in found["headline"]


def test_a_ref_cannot_fix_a_repro_that_does_not_use_the_module(repository):
    report = PROJECT / "examples/saved-plan.md"
    done = tfrepro("verify", report, "--module", repository.flag(), "--runs", 1, "--exit-code")
    assert (done.returncode, "does not use" in done.stderr) == (125, True)

import shutil

import pytest

from tests.support.building import repro_of
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.report import findings
from tfrepro.searches.verify import verify

OLD = "terraform version | grep -q v1.9.8"


@pytest.mark.parametrize(
    ("script", "runs", "outcome", "words"),
    [
        (f"{OLD} && echo bug; true", None, "fixed", "Fixed: the build did not show it"),
        (f"{OLD} && echo bug; true", 2, "unsure", "Cannot tell: the build did not show it in 2"),
        ("echo bug", 2, "not-fixed", "Not fixed: the build shows it in 2 of 2 runs."),
        (f"{OLD} && echo bug", None, "other-error", "The symptom is gone in"),
        ("echo fine", 2, "no-baseline", "The build was not run"),
    ],
)
def test_a_build_is_judged_against_the_reported_version(lab, script, runs, outcome, words):
    repro = repro_of("", Shell(script=script), symptom=OutputSymptom(present=("bug",)))
    build = lab.toolchain.cli("terraform", "1.10.2").path
    found = verify(lab, repro, Request(binary=build, runs=runs))
    assert (found.outcome, found.baseline.version) == (outcome, "1.9.8")
    assert findings.headline(found).startswith(words)


def test_a_provider_build_replaces_the_release(lab):
    repro = repro_of(
        'resource "null_resource" "a" {}',
        "init",
        "version",
        providers={"hashicorp/null": "3.2.3"},
        symptom=OutputSymptom(present=("v3.2.3",), step=2),
    )
    cli = lab.toolchain.cli("terraform", "1.9.8").program
    build = lab.toolchain.provider("hashicorp/null", "3.2.4", cli=cli).path
    found = verify(lab, repro, Request(provider_binaries={"hashicorp/null": build}))
    assert (found.outcome, found.build.version) == ("fixed", "1.9.8")


def test_two_builds_of_a_provider_are_told_apart(lab, tmp_path):
    cli = lab.toolchain.cli("terraform", "1.9.8").program
    sides = []
    for version in ("3.2.3", "3.2.4"):
        release = lab.toolchain.provider("hashicorp/null", version, cli=cli).path
        sides.append(shutil.copy(release, tmp_path / version))
    size = "stat -Lc 'size %s' .terraform/providers/*/*/null/*/*/terraform-provider-*"
    symptom = OutputSymptom(present=(f"size {sides[0].stat().st_size}",))
    repro = repro_of('resource "null_resource" "a" {}', "init", Shell(script=size), symptom=symptom)
    base, head = (Request(provider_binaries={"hashicorp/null": side}) for side in sides)
    assert verify(lab, repro, head, base).outcome == "fixed"

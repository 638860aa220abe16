"""The package works away from its checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.building import PROJECT, RACE, result_of


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("bot", "templates"):
        litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(PROJECT / name, folder / name, symlinks=True, ignore=litter)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_runs_a_report(repository, tmp_path, kind):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, cwd=tmp_path)

    source = f"git+{repository.as_uri()}"
    if kind == "wheel":
        python("build", "--outdir", tmp_path, repository)
        source = next(tmp_path.glob("*.whl"))
    target = tmp_path / "installed"
    python("pip", "install", "-q", "--no-deps", "--target", target, source)
    assert (target / "tfrepro/templates/export/run.sh.j2").is_file()
    assert (target / "tfrepro/runner/shell/steps.sh").is_file()
    for program in (repository / "bot").glob("**/programs/**/*.*"):
        assert (target / program.relative_to(repository / "bot")).is_file()
    result = result_of(
        RACE, "--runs=2", program=target / "bin/tfrepro", env={"PYTHONPATH": str(target)}
    )
    assert (result["reached"], result["version"]) == (2, "1.9.8")

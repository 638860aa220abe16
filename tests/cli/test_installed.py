"""The package works away from its checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.bot import Bot
from tests.support.building import PROJECT, RACE, result_of
from tests.support.github_actions import Actions
from tests.support.github_server import GitHub
from tests.support.packaging import shipped_files
from tests.support.pgp import Key
from tests.support.publishers import publishers
from tfrepro.github.state import read_state
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("bot", "templates", ".github"):
        litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(PROJECT / name, folder / name, symlinks=True, ignore=litter)
    for name in ("pyproject.toml", "README.md", "constraints.txt"):
        shutil.copy(PROJECT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def python(*arguments):
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def source_of(kind, repository, folder):
    if kind == "git":
        return f"git+{repository.as_uri()}"
    python("build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_runs_a_report(repository, tmp_path, kind):
    target, source = tmp_path / "installed", source_of(kind, repository, tmp_path)
    python("pip", "install", "-q", "--no-deps", "--target", target, source)
    assert [path for path in shipped_files() if not (target / "tfrepro" / path).is_file()] == []
    result = result_of(
        RACE, "--runs=2", program=target / "bin/tfrepro", env={"PYTHONPATH": str(target)}
    )
    assert (result["reached"], result["version"]) == (2, "1.9.8")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_a_copy_in_a_venv_of_its_own_runs_a_race_a_profile_and_holds(repository, tmp_path, kind):
    """The venv has only what the package asks for, and nothing leads to the checkout."""
    venv, source = tmp_path / "venv", source_of(kind, repository, tmp_path)
    python("venv", "--without-pip", venv)
    pinned = ("--constraint", repository / "constraints.txt")
    python("pip", "--python", venv, "install", "-q", "--no-compile", *pinned, source)

    def run(report, *flags):
        shutil.copy(report, tmp_path / "report.md")
        program, environment = venv / "bin/tfrepro", {"PYTHONPATH": ""}
        return result_of("report.md", *flags, program=program, env=environment, cwd=tmp_path)

    assert run(RACE, "--runs=80")["verdict"] == "flaky"
    stored = run(PROJECT / "tests/reports/api/api-rewrites-a-name.md", "--runs=2")
    assert (stored["verdict"], bool(stored["assumes"])) == ("reproduced", True)
    held = run(RACE, "--under=hold", "--runs=80")
    assert held["hits"] and held["conditions"]["hold"]


def installed_by_the_action(repository, folder, stage):
    """The action's own step builds a wheel, and installs it with all that the stage needs."""
    environment = os.environ | {"RUNNER_TEMP": str(folder), "STAGE": stage}
    subprocess.run(["bash", repository / ".github/install.sh"], env=environment, check=True)
    [packages] = folder.glob("tfrepro-venv/lib/*/site-packages")
    [installer] = packages.glob("tfrepro-*.dist-info/INSTALLER")
    assert installer.read_text().strip() == "uv"
    assert (packages / "rattler").exists() == (stage == "run")
    return folder / "tfrepro-venv"


@pytest.fixture
def release_sites():
    real = Toolchain(Settings(), "amd64")
    terraform = real.cli("terraform", "1.9.8")
    null = real.provider("hashicorp/null", "3.2.3", cli=terraform.program)
    with publishers() as world:
        world.hashicorp.publish("1.9.8", terraform.path.read_bytes())
        # That the newest release is refused shows that signatures count, and spares its runs.
        world.hashicorp.publish("1.10.0", sign=Key("somebody else").sign)
        world.registry.publish("hashicorp/null", "3.2.3", null.path.read_bytes())
        yield world


@pytest.mark.usefixtures("default_sandbox")
def test_a_first_command_posts_flaky(repository, release_sites, tmp_path, monkeypatch):
    """Each job has a folder of its own, and so an empty cache."""
    whole, lean = (installed_by_the_action(repository, tmp_path / s, s) for s in ("run", "post"))
    with GitHub() as github:
        bot = Bot(github, tmp_path, monkeypatch)
        for name, value in release_sites.environment(tmp_path / "hook").items():
            bot.setenv(name, value)
        for name in ("TFREPRO_CACHE_DIR", "TFREPRO_JOBS"):
            monkeypatch.delenv(name, raising=False)
        bot.setenv("TFREPRO_RUNS", "60")
        bot.cli("init", "--action", f"acme/tfrepro@{'a' * 40}")
        title, _, body = RACE.read_text().partition("\n")
        issue = github.open(body, title=title.removeprefix("# "))
        bot.comment(issue, "/repro")
        actions = Actions(bot)
        actions.install_with(
            f"if [[ $STAGE == run ]]; then venv='{whole}'; else venv='{lean}'; fi\n"
            'ln -s "$venv" "$RUNNER_TEMP/tfrepro-venv"'
        )
        assert actions.run()["post"] == "success", actions.log
    assert issue.labels == ["repro:flaky"]
    [answer] = issue.by()
    record = read_state(answer.body)
    sites = {release_sites.hashicorp.site.host, release_sites.registry.site.host}
    assert {program.origin for program in record.result.programs} == sites
    assert "sign" in record.newest_problem

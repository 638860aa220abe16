"""The whole command, as a reporter runs it."""

import json
import os
import pty
import select
import signal
import subprocess
import time

import pytest

from tests.support import private_projects
from tests.support.building import TFREPRO, result_of, tfrepro
from tests.support.own_machine import snapshot, write
from tfrepro.model.findings import Size
from tfrepro.model.folder import read_folder
from tfrepro.settings import Settings

SLOW_PLAN = 'locals { n = length([for a in range(1000) : [for b in range(1000) : sha1("${a}")]]) }'


def arguments(project, output):
    return ["capture", "-o", str(output), *project.flags, "--", *project.command]


def every_byte(output, *printed):
    paths = sorted(output.rglob("*"))
    names = "\n".join([*(str(path.relative_to(output)) for path in paths), *printed])
    return b"\n".join([names.encode(), *(path.read_bytes() for path in paths if path.is_file())])


def captured(machine, project, tmp_path):
    """Checks what holds for every capture, and gives the repro."""
    root, output = project.set_up(machine, tmp_path / "project"), tmp_path / "bug"
    before = snapshot(root.parent)
    assert project.leaks_in(every_byte(root.parent))
    done = tfrepro(*arguments(project, output), cwd=root, env=machine.env | project.env)

    assert done.returncode == 0, done.stderr
    assert snapshot(root.parent) == before
    assert not machine.working_copies
    assert project.leaks_in(every_byte(output, done.stdout, done.stderr)) == []
    assert "Attach" not in done.stdout
    repro = read_folder(output)
    repro = repro.replace(files={p: text for p, text in repro.files.items() if p != "report.md"})
    assert Size.of(repro).lines < 100
    return repro


def reproduces(tmp_path, *flags):
    """From the folder, and from nothing but the report's text."""
    (tmp_path / "bug/report.md").rename(tmp_path / "pasted.md")
    sources = (tmp_path / "bug", tmp_path / "pasted.md")
    return {result_of(source, *flags)["verdict"] for source in sources}


def test_an_error_that_needs_the_state(machine, tmp_path):
    repro = captured(machine, private_projects.error_that_needs_state(1, 3), tmp_path)
    assert repro.symptom.summary == "Instance cannot be destroyed"
    assert len(json.loads(repro.files["terraform.tfstate"])["resources"]) == 1
    assert [call.split()[0] for call in machine.take_calls()] == ["plan", "version"]
    assert reproduces(tmp_path, "--runs", 3) == {"reproduced"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 6))
@pytest.mark.parametrize("make", [private_projects.error_that_needs_state, private_projects.crash])
def test_no_planted_word_comes_out(machine, tmp_path, make, seed):
    repro = captured(machine, make(seed, 20), tmp_path)
    assert repro.symptom.kind == ("crash" if make is private_projects.crash else "error")
    assert reproduces(tmp_path, "--runs", 3) == {"reproduced"}


@pytest.mark.slow
def test_an_unwanted_change_on_aws(machine, tmp_path):
    machine.start_moto()
    repro = captured(machine, private_projects.aws_diff(6, 10), tmp_path)
    machine.close()
    assert (repro.symptom.attributes, repro.replies) == (("retention_in_days",), ())
    assert reproduces(tmp_path, "--runs", 1) == {"reproduced"}


@pytest.mark.slow
def test_a_read_is_answered_from_the_runs_own_log(machine, tmp_path):
    machine.start_moto()
    repro = captured(machine, private_projects.aws_read(7), tmp_path)
    machine.close()
    assert "retention_in_days" in repro.symptom.attributes
    assert "DescribeLogGroups" in [reply.action for reply in repro.replies]
    assert reproduces(tmp_path, "--runs", 1) == {"reproduced"}


@pytest.mark.slow
def test_a_race_inside_modules(machine, tmp_path):
    repro = captured(machine, private_projects.race_in_modules(8, 10), tmp_path)
    assert repro.intermittent
    assert "is marked as having a change pending" in repro.symptom.model_dump_json()
    assert reproduces(tmp_path) <= {"flaky", "reproduced"}


@pytest.mark.slow
def test_a_private_provider_runs_until_it_is_cut(machine, tmp_path):
    machine.install("1.9.8", {"hashicorp/null": "3.2.3"})
    private = machine.home / "mirror/plugins.quokka.example/quokka"
    private.parent.mkdir()
    (machine.home / "mirror/registry.terraform.io/hashicorp").rename(private)
    config = """
terraform {
  required_providers {
    null = { source = "plugins.quokka.example/quokka/null" }
  }
}
resource "null_resource" "a" {}
output "a" { value = ["x"][1] }
"""
    root = write(tmp_path / "p", {"main.tf": config})
    machine.run(root, "terraform init")
    done = tfrepro("capture", "-o", "bug", "--", "terraform", "validate", cwd=root, env=machine.env)
    assert done.returncode == 0, done.stderr
    assert b"quokka" not in every_byte(root / "bug")


def started(machine, root, *args, env=None, **options):
    """In a process group of its own, as a shell would start it."""
    environment = os.environ | machine.env | (env or {})
    return subprocess.Popen([TFREPRO, *args], cwd=root, env=environment, process_group=0, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("kill", [os.kill, pytest.param(os.killpg, marks=pytest.mark.slow)])
def test_a_kill_leaves_the_project_as_it_was_and_no_copy(machine, tmp_path, kill):
    root = write(tmp_path / "p", {"main.tf": 'resource "terraform_data" "a" {}\n'})
    machine.run(root, "terraform apply -auto-approve && mkdir .terraform")
    before = snapshot(write(root, {"slow.tf": SLOW_PLAN}))
    with started(machine, root, "capture", "-o", "bug", "--", "terraform", "plan") as process:
        wait_until(lambda: "plan" in "".join(machine.take_calls()))
        [copy] = machine.working_copies
        assert copy.stat().st_mode & 0o777 == 0o700
        kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not copy.exists())
    assert snapshot(root) == before


def archives_with(word):
    found = []
    for path in Settings().cache_dir.glob("workshops/*/pristine-*"):
        try:
            found += [path] * (word.encode() in path.read_bytes())
        except FileNotFoundError:
            continue
    return found


@pytest.mark.slow
def test_a_kill_while_shrinking_leaves_nothing_in_the_cache(machine, tmp_path):
    project = private_projects.error_that_needs_state(9, 50)
    root = project.set_up(machine, tmp_path / "project")
    before = snapshot(tmp_path)
    with started(machine, root, *arguments(project, tmp_path / "bug"), env=project.env) as process:
        wait_until(lambda: archives_with(project.words[9]))
        os.killpg(process.pid, signal.SIGKILL)
    wait_until(lambda: not archives_with(project.words[9]))
    assert snapshot(tmp_path) == before


class Terminal:
    def __init__(self):
        self._ours, theirs = pty.openpty()
        self.streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.shown = ""

    def has_shown(self, text):
        while select.select([self._ours], [], [], 0)[0]:
            self.shown += os.read(self._ours, 65536).decode(errors="replace")
        return text in self.shown

    def answer(self, question, text):
        wait_until(lambda: self.has_shown(question))
        os.write(self._ours, f"{text}\n".encode())

    def status_of(self, process):
        wait_until(lambda: self.has_shown("") and process.poll() is not None, 600)
        return process.returncode


@pytest.mark.slow
@pytest.mark.parametrize("way", ["ctrl-c", "budget"])
def test_an_early_end_gives_what_there_is_with_no_private_word(machine, tmp_path, way):
    project = private_projects.error_that_needs_state(10, 200 if way == "ctrl-c" else 20)
    project.flags += ["--budget", "1"] * (way == "budget")
    root, output = project.set_up(machine, tmp_path / "project"), tmp_path / "bug"
    terminal, env = Terminal(), project.env | {"TERM": "xterm"}
    process = started(machine, root, *arguments(project, output), env=env, **terminal.streams)
    if way == "ctrl-c":
        wait_until(lambda: terminal.has_shown("Ctrl-C takes the smallest"))
        os.killpg(process.pid, signal.SIGINT)
    assert terminal.status_of(process) == 0, terminal.shown[-2000:]
    assert terminal.has_shown("cut short")
    assert project.leaks_in(every_byte(output, terminal.shown)) == []
    assert result_of(output, "--runs", 3)["verdict"] == "reproduced"


@pytest.mark.slow
def test_the_user_picks_a_change(machine, tmp_path):
    config = 'resource "terraform_data" "%s" {\n  input = "%s"\n}\n'
    root = write(tmp_path / "p", {"a.tf": config % ("a", "old"), "b.tf": config % ("b", "old")})
    machine.run(root, "terraform apply -auto-approve")
    write(root, {"a.tf": config % ("a", "new"), "b.tf": ""})
    words = ("capture", "-o", "bug", "--", "terraform", "plan")
    done = tfrepro(*words, cwd=root, env=machine.env)
    assert done.returncode == 2
    assert "--change ADDRESS:\n  terraform_data.a (update)\n  terraform_data.b" in done.stderr

    terminal = Terminal()
    process = started(machine, root, *words, **terminal.streams)
    terminal.answer("Which one is wrong", "2")
    assert terminal.status_of(process) == 0, terminal.shown[-2000:]
    assert read_folder(root / "bug").symptom.action == "destroy"


@pytest.mark.slow
def test_an_original_is_written_only_with_consent(machine, tmp_path):
    number = str(int("zanzibar", 36))
    root = write(tmp_path / "p", {"acme.tf": 'output "acme" { value = parseint("zanzibar", 36) }'})
    flags, command = ["capture", "-o", "bug", "--expect", number], ["--", "terraform", "plan"]
    done = tfrepro(*flags, *command, cwd=root, env=machine.env)
    assert (done.returncode, "  zanzibar  (in acme.tf)" in done.stderr) == (1, True)

    terminal = Terminal()
    process = started(machine, root, *flags, *command, **terminal.streams)
    terminal.answer("May they be written", "")
    assert terminal.status_of(process) == 1
    assert [path.name for path in root.iterdir()] == ["acme.tf"]

    keeping = ["--keep", "Zanzibar", "--keep", number, "--keep", "acme"]
    done = tfrepro(*flags, *keeping, *command, cwd=root, env=machine.env)
    assert done.returncode == 0, done.stderr
    written = every_byte(root / "bug")
    assert (b"zanzibar" in written, b"acme" in written) == (True, False)
    assert "Attach" not in done.stdout


def test_with_no_sandbox_it_says_how_to_get_one_and_runs_nothing(machine, tmp_path):
    root = write(tmp_path / "p", {"main.tf": ""})
    env = machine.env | {"DOCKER_HOST": f"unix://{tmp_path}/none", "TFREPRO_SANDBOX": "docker"}
    done = tfrepro("capture", "-o", "bug", "--", "terraform", "plan", cwd=root, env=env)
    assert (done.returncode, "Start Docker" in done.stderr) == (3, True)
    assert not machine.take_calls()

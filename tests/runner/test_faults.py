"""Whatever goes wrong, there is no false verdict and nothing is left behind."""

import os
import select
import signal
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.building import TFREPRO, repro_of, tfrepro
from tfrepro.model.folder import write_folder
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.sandbox.docker import OWNER_LABEL
from tfrepro.settings import Settings
from tfrepro.toolchain.cache import Cache


@pytest.fixture(autouse=True)
def own_workshops(monkeypatch, default_sandbox):
    """Shares the programs only, so that no other test's start clears what these leave behind."""
    programs = Cache(Settings()).root
    programs.mkdir(parents=True, exist_ok=True)
    # Programs come in as hard links, so it has to be on the same disk.
    with tempfile.TemporaryDirectory(dir=Settings().cache_dir) as folder:
        monkeypatch.setenv("TFREPRO_CACHE_DIR", folder)
        Path(folder, programs.name).symlink_to(programs)
        yield


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Victim:
    """A tfrepro whose every run sleeps for a time that no other process on the machine does."""

    def __init__(self, folder, sandbox, seconds, env=None):
        self._nap = f"{seconds}.{time.monotonic_ns() % 10**9:012d}"
        step = Shell(script=f"sleep {self._nap} && echo rested")
        write_folder(
            repro_of("", step, symptom=OutputSymptom(present=["rested"])), folder / "repro"
        )
        self.process = subprocess.Popen(
            [TFREPRO, "run", folder / "repro", "--runs=3", "--jobs=2", "--sandbox", sandbox],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (env or {}),
        )
        eventually(self.sleepers)
        held = (str(link.resolve()) for link in Path(f"/proc/{self.process.pid}/fd").iterdir())
        self.mount = next(Path(path).with_suffix("") for path in held if "/workshops/" in path)

    def sleepers(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if path.read_bytes().endswith(f"sleep\0{self._nap}\0".encode()):
                    found.append(int(path.parent.name))
        return found

    def end(self):
        printed, complaint = self.process.communicate(timeout=120)
        assert "Traceback" not in complaint
        return self.process.returncode, printed, complaint


def containers(engine, owner):
    return engine.api.containers(all=True, filters={"label": f"{OWNER_LABEL}={owner}"})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing(tmp_path, sandbox_name, number, request):
    victim = Victim(tmp_path, sandbox_name, 600)
    victim.process.send_signal(number)
    assert victim.end()[:2] == (128 + number, "")
    assert not victim.sleepers()
    assert not victim.mount.exists()
    if sandbox_name == "docker":
        assert not containers(request.getfixturevalue("engine"), victim.mount.name)


def test_the_sandbox_dies_with_a_killed_tfrepro(tmp_path, sandbox_name):
    victim = Victim(tmp_path, sandbox_name, 600)
    victim.process.kill()
    victim.end()
    eventually(lambda: not victim.sleepers(), 20)
    assert tfrepro("doctor").returncode == 0
    assert not victim.mount.exists()


def test_the_next_start_clears_only_what_a_dead_tfrepro_left(engine):
    assert tfrepro("doctor").returncode == 0
    image = engine.api.images("tfrepro-root", quiet=True)[0]
    living = SharedMount(Settings().cache_dir)
    dead = f"dead{os.getpid()}"
    owners = (dead, living.owner, f"elsewhere{os.getpid()}")
    made = [engine.api.create_container(image, "x", labels={OWNER_LABEL: o}) for o in owners]
    try:
        (living.path.parent / dead).mkdir()
        assert tfrepro("doctor").returncode == 0
        assert [len(containers(engine, owner)) for owner in owners] == [0, 1, 1]
    finally:
        living.close()
        for container in made:
            engine.remove(container["Id"])


def test_a_run_in_a_killed_sandbox_is_made_again(tmp_path, engine):
    victim = Victim(tmp_path, "docker", 2)
    for container in containers(engine, victim.mount.name):
        engine.remove(container["Id"])
    status, printed, _ = victim.end()
    assert status == 0
    assert printed.startswith("reproduced: The reported output occurs in 3 of 3 runs")


def test_a_run_whose_program_is_killed_is_made_again(tmp_path):
    victim = Victim(tmp_path, "bubblewrap", 2)
    os.kill(victim.sleepers()[0], signal.SIGKILL)
    assert victim.end()[1].startswith("reproduced: The reported output occurs in 3 of 3 runs")


class Relay(socketserver.ThreadingUnixStreamServer):
    """Passes bytes to the engine and back, until it is cut or sees `cut_at`."""

    daemon_threads = True
    cut = False
    cut_at = None

    def finish_request(self, client, _):
        with socket.socket(socket.AF_UNIX) as upstream, suppress(OSError):
            host = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock")
            upstream.connect(host.removeprefix("unix://"))
            other = {client: upstream, upstream: client}
            while not self.cut:
                for end in select.select(list(other), [], [], 0.05)[0]:
                    if not (chunk := end.recv(1 << 16)):
                        return
                    if self.cut_at and self.cut_at in chunk:
                        self.cut = True
                        return
                    other[end].sendall(chunk)


@pytest.fixture
def relay(tmp_path_factory, engine):
    with Relay(str(tmp_path_factory.mktemp("r") / "s"), None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_an_engine_that_goes_away_gives_no_verdict(tmp_path, engine, relay):
    victim = Victim(tmp_path, "docker", 600, {"DOCKER_HOST": f"unix://{relay.server_address}"})
    relay.cut = True
    status, printed, complaint = victim.end()
    assert (status, printed) == (3, "")
    assert "Docker engine" in complaint
    eventually(lambda: not victim.sleepers(), 20)
    assert tfrepro("doctor").returncode == 0
    assert not containers(engine, victim.mount.name)


def test_the_next_start_removes_a_container_that_a_lost_engine_never_started(
    tmp_path, engine, relay
):
    assert tfrepro("doctor").returncode == 0
    write_folder(repro_of("", "version"), tmp_path / "repro")
    relay.cut_at = b"/start HTTP/"
    relayed = {"DOCKER_HOST": f"unix://{relay.server_address}"}
    done = tfrepro("run", tmp_path / "repro", "--runs=1", "--sandbox=docker", env=relayed)
    assert (done.returncode, done.stdout) == (3, "")
    [left] = filter(Path.is_dir, (Settings().cache_dir / "workshops").iterdir())
    assert {one["State"] for one in containers(engine, left.name)} == {"created"}
    assert tfrepro("doctor").returncode == 0
    assert (containers(engine, left.name), left.exists()) == ([], False)


def test_without_an_engine_bubblewrap_serves_and_docker_is_refused(tmp_path):
    write_folder(repro_of("", "version"), tmp_path / "repro")
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    served = tfrepro("run", tmp_path / "repro", "--runs=1", env=no_engine)
    assert "under bubblewrap" in served.stdout
    refused = tfrepro("run", tmp_path / "repro", "--sandbox=docker", env=no_engine)
    assert (refused.returncode, refused.stdout) == (3, "")
    assert "Start Docker" in refused.stderr


def test_a_cache_that_cannot_be_written_gives_no_verdict(tmp_path):
    write_folder(repro_of("", "version"), tmp_path / "repro")
    blocked = {"TFREPRO_CACHE_DIR": str(tmp_path / "repro/main.tf/cache")}
    done = tfrepro("run", tmp_path / "repro", env=blocked)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (3, "", 1)

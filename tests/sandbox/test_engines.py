"""Which sandbox is chosen, and what is said, on machines unlike this one."""

import shutil
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.sandbox.engine_server import engine_at
from tfrepro.errors import Failure
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox import bubblewrap, root
from tfrepro.sandbox.inspection import weaknesses
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings

PODMAN = {
    "facts": {"Architecture": "amd64", "BuildahVersion": "1.43.1"},
    "registry": "docker.io/library/",
}
SNAP = {
    "facts": {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"},
    "complaint": "exec /driver/bin/bash: operation not permitted\n",
}
# The container sees control groups that are not its own.
ROOTLESS_V1 = {
    "facts": {"CgroupDriver": "none", "CgroupVersion": "1", "SecurityOptions": ["name=rootless"]},
    "inside": {"memory": "9223372036854771712", "processes": ""},
}


@pytest.fixture
def stand_in(monkeypatch, default_sandbox):
    with ExitStack() as stack:
        # A socket's path may be about 100 bytes long, which tmp_path can exceed.
        socket = Path(stack.enter_context(tempfile.TemporaryDirectory()), "engine")
        monkeypatch.setenv("DOCKER_HOST", f"unix://{socket}")
        yield lambda **kind: stack.enter_context(engine_at(socket, **kind))


def backend(**settings):
    return RunnerResources(Settings(**settings), Watcher()).backend


def test_podman_is_used_and_tried_only_once(stand_in, caplog):
    engine = stand_in(**PODMAN)
    assert [(one.name, one.arch) for one in (backend(), backend())] == [("docker", "amd64")] * 2
    assert (len(engine.created), engine.removed, caplog.text) == (1, 1, "")
    assert not engine.created[0]["HostConfig"].get("ReadonlyRootfs")


def test_an_engine_whose_setup_changes_is_tried_again(stand_in):
    engine = stand_in()
    assert backend().name == "docker"
    assert engine.created[0]["HostConfig"]["ReadonlyRootfs"]
    engine.facts |= ROOTLESS_V1["facts"]
    engine.inside |= ROOTLESS_V1["inside"]
    assert backend().name == "bubblewrap"


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (SNAP, "from snap cannot use no-new-privileges: .*operation not permitted"),
        (ROOTLESS_V1, "does not enforce the limit on memory, the limit on processes"),
        ({"inside": {"writable": "/run"}}, "does not enforce read-only /run"),
        ({"inside": {"NoNewPrivs": "0"}}, "does not enforce no-new-privileges"),
    ],
)
def test_an_unfit_engine_gives_way_to_bubblewrap_and_says_why(stand_in, caplog, kind, reason):
    engine = stand_in(**kind)
    with pytest.raises(Failure, match=reason):
        backend(sandbox="docker")
    assert backend().name == "bubblewrap"
    assert "using bubblewrap, the weaker sandbox, because the Docker engine" in caplog.text
    asked = [container["HostConfig"]["SecurityOpt"] for container in engine.created]
    assert (asked, engine.removed) == ([["no-new-privileges"]] * 2, 2)


def test_a_machine_with_no_engine_gets_no_notice(stand_in, caplog):
    assert (backend().name, caplog.text) == ("bubblewrap", "")


def test_the_inspection_reads_a_real_containers_limits(engine):
    limits = Settings(sandbox="docker", memory_mb=300, processes=100)
    with (
        closing(RunnerResources(limits, Watcher())) as resources,
        closing(Sandbox(resources.backend.launch({}))) as sandbox,
    ):
        assert weaknesses(sandbox, limits) == []
        assert weaknesses(sandbox, Settings(memory_mb=299, processes=99)) == [
            "the limit on memory",
            "the limit on processes",
        ]


def test_a_variable_that_an_engine_adds_is_dropped(monkeypatch):
    chosen, command = backend(sandbox="bubblewrap"), root.driver_command()
    added = ["/bin/env", "http_proxy=secret", *command]
    monkeypatch.setattr(root, "driver_command", lambda processes: added)
    with closing(Sandbox(chosen.launch({}))) as sandbox:
        seen = sandbox.chore("env")
    assert "USER=nobody" in seen
    assert "secret" not in seen


def test_bubblewrap_is_quoted_when_a_sandbox_does_not_start(tmp_path):
    chosen = backend(sandbox="bubblewrap")
    with (
        closing(Sandbox(chosen.launch({"/data": tmp_path / "absent"}))) as sandbox,
        pytest.raises(Failure, match=r"did not start \(bwrap: .*absent"),
    ):
        sandbox.chore(":")


def test_every_bubblewrap_that_was_tried_is_quoted(tmp_path, monkeypatch):
    programs = [tmp_path / "system", tmp_path / "fetched"]
    for program in programs:
        program.write_text(f"#!{shutil.which('sh')}\necho bwrap: {program.name} >&2; exit 1")
        program.chmod(0o755)
    monkeypatch.setattr(bubblewrap, "_programs", lambda toolchain: programs)
    with pytest.raises(Failure, match=r"\(bwrap: system; bwrap: fetched\)"):
        backend(sandbox="bubblewrap")

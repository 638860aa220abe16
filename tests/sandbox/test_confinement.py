"""What a report's `local-exec` can and cannot do, in both sandboxes."""

import socket

import pytest

from tests.support.building import local_exec, repro_of
from tfrepro.errors import Failure
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.settings import Settings

LIMITS = {"memory_mb": 400, "scratch_mb": 32, "processes": 200, "output_kb": 64, "jobs": 1}


class RecordingLab(Lab):
    def measure(self, repro, request):
        with self.watcher.overheard(lambda seen, hit: setattr(self, "last", seen.steps[-1])):
            return super().measure(repro, request)


@pytest.fixture(scope="module")
def confined(sandbox_name):
    with RecordingLab(Settings(sandbox=sandbox_name, step_seconds=30, **LIMITS)) as lab:
        yield lab


def provision(lab, script, runs=1):
    repro = repro_of(local_exec(script), "init", "apply", symptom=ErrorSymptom(summary="Never"))
    return lab.measure(repro, Request(runs=runs))


def printed(lab, script):
    provision(lab, script)
    lines = [line.partition("(local-exec):")[2] for line in lab.last.output.splitlines()]
    said = [line.replace("\x1b[0m", "").strip() for line in lines if line]
    return said[1:]


def test_is_not_root_and_has_no_capabilities(confined):
    script = "id -u; grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | cut -f2"
    assert printed(confined, script) == ["65534", "0" * 16, "0" * 16, "1"]


def test_sees_no_variable_of_the_host(sandbox_name, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "do-not-leak")
    with RecordingLab(Settings(sandbox=sandbox_name)) as lab:
        seen = printed(lab, "env; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n'")
    assert "HOME=/scratch/home" in seen
    assert not any("do-not-leak" in line for line in seen)


def test_sees_no_file_of_the_host(confined, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("host")
    places = f"{secret} {__file__} {confined.settings.cache_dir} /bin/sh"
    assert printed(confined, f"for p in {places}; do [ -e $p ] && echo $p; done") == ["/bin/sh"]


def test_has_only_a_loopback_of_its_own(confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"(: </dev/tcp/127.0.0.1/{server.getsockname()[1]}) 2>/dev/null || echo unanswered"
        seen = printed(confined, f"{call}; tail -n +2 /proc/net/route | wc -l")
    assert seen == ["unanswered", "0"]


def test_can_write_only_to_scratch(confined):
    places = "/ /etc /bin /usr/bin /lib64 /tfrepro /tfrepro/*/bin /dev /dev/shm /driver/bin /tmp"
    script = f"for p in {places}; do touch $p/x 2>/dev/null && echo $p; done"
    assert printed(confined, script) == ["/tmp"]


def test_cannot_reach_the_driver(confined):
    script = "kill -9 1; kill -STOP 1; ls /proc/1/fd >/dev/null 2>&1 || echo closed"
    assert printed(confined, script) == ["closed"]


def test_is_stopped_at_the_time_limit(sandbox_name):
    with RecordingLab(Settings(sandbox=sandbox_name, step_seconds=3)) as lab:
        result = provision(lab, "trap '' TERM INT; sleep 600")
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "time-limit")
    assert lab.last.seconds < 5


def test_is_stopped_at_the_output_limit(confined):
    result = provision(confined, "yes", runs=2)
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "output-limit")
    assert len(confined.last.output) == 64 << 10


@pytest.mark.parametrize(
    ("flood", "limit"),
    [
        ("tail /dev/zero", "memory"),
        ("timeout -s KILL 2 sh -c 'while :; do sleep 60 & done'", "processes"),
        ("cat /dev/zero >big", "scratch space"),
        ("head -c 40M /dev/zero >big 2>/dev/null; s=$?; rm big; exit $s", "scratch space"),
        ("head -c 40M /dev/zero | split -b 4M 2>/dev/null; s=$?; rm x??; exit $s", "scratch space"),
    ],
)
def test_a_flood_is_a_failure_and_never_a_verdict(confined, flood, limit):
    with pytest.raises(Failure, match=f"limit on {limit}"):
        provision(confined, flood)
    assert printed(confined, "echo alive") == ["alive"]


def test_a_failure_with_room_to_spare_is_a_run(confined):
    assert provision(confined, "head -c 8M /dev/zero >big; exit 1").runs == 1
    assert confined.last.exit_status == 1


def test_nothing_is_left_for_the_next_run(confined):
    look = """
        ls -d ../*/left ../left /dev/mqueue/left locked 2>/dev/null | grep . && exit 1
        grep -lx sleep /proc/*/comm && exit 1
        grep -q untouched main.tf && echo fresh
    """
    litter = """
        touch left ~/left /tmp/left ../left /dev/mqueue/left 2>/dev/null
        echo >main.tf; mkdir -p locked/in; chmod 0 locked .
        (set -m; nohup sleep 600 >/dev/null 2>&1 &)
    """
    steps = ["init", Shell(script=look), Shell(script=litter)]
    repro = repro_of("# untouched", *steps, symptom=OutputSymptom(present=["fresh"], step=2))
    result = confined.measure(repro, Request(runs=4))
    assert (result.verdict, result.hits) == ("reproduced", 4)

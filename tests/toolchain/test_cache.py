"""The cache under faults, shared between processes, and at its limit."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from tests.support.site import Page
from tfrepro.cli.cache import app
from tfrepro.errors import Failure

PROGRAM = bytes(1_000_000)
CHILD = """if True:
    import json, resource, signal, sys
    from tfrepro.errors import Failure
    from tfrepro.progress import Wait
    from tfrepro.settings import Settings
    from tfrepro.toolchain.sites import Sites
    from tfrepro.toolchain.toolchain import Toolchain

    cache, sites, room = json.loads(sys.argv[1])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if room:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    settings = Settings(sources="official", cache_dir=cache)
    Wait.received = lambda *_: print("part", flush=True)
    toolchain = Toolchain(settings, "amd64", Sites(**sites))
    print("started", flush=True)
    try:
        print(toolchain.cli("terraform", "1.9.8").path.stat().st_size)
    except Failure as error:
        print(error)
"""


@pytest.fixture
def spawn(world, cache_dir):
    """Another tfrepro that wants Terraform 1.9.8, and can write no file larger than `room`."""
    with ExitStack() as stack:

        def child(room=None):
            request = json.dumps([str(cache_dir), asdict(world.sites), room])
            process = subprocess.Popen(
                [sys.executable, "-c", CHILD, request],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            assert process.stdout.readline() == "started\n"
            return process

        yield child


@pytest.fixture
def archive(world):
    return world.hashicorp.publish("1.9.8", PROGRAM)


@pytest.fixture
def gate(world, archive):
    """Holds the download halfway."""
    pages, event = world.hashicorp.site.pages, threading.Event()
    pages[archive] = Page(pages[archive], gate=event)
    yield event
    event.set()


def written(cache_dir):
    """Whatever downloads have left in the cache, whole or not."""
    found = (*cache_dir.glob("*/entries/**/*"), *cache_dir.glob("*/scratch/**/*"))
    return [path.name for path in found if path.is_file()]


def test_passing_faults_are_retried(world, start, archive):
    pages = world.hashicorp.site.pages
    pages[archive] = [Page(pages[archive], cut_off=True), Page(status=502), pages[archive]]
    assert start("official").cli("terraform", "1.9.8").path.read_bytes() == PROGRAM


def test_a_download_that_is_always_cut_off_leaves_nothing(world, start, archive, cache_dir):
    pages = world.hashicorp.site.pages
    pages[archive] = Page(pages[archive], cut_off=True)
    with pytest.raises(Failure, match="failed 3 times: it was cut off"):
        start("official").cli("terraform", "1.9.8")
    assert written(cache_dir) == []


def test_a_full_disk_is_one_message_and_leaves_nothing(spawn, archive, cache_dir):
    message = spawn(room=300_000).stdout.readlines()[-1]
    assert "cannot use the cache" in message and "tfrepro cache prune" in message
    assert written(cache_dir) == []


def test_a_cache_that_is_not_a_folder_is_one_message(start, archive, cache_dir):
    cache_dir.write_text("")
    with pytest.raises(Failure, match="cannot use the cache"):
        start("official").cli("terraform", "1.9.8")


def test_two_processes_share_one_download(world, spawn, gate, archive):
    first = spawn()
    assert first.stdout.readline() == "part\n"
    second = spawn()
    time.sleep(0.3)
    gate.set()
    assert [child.stdout.readlines()[-1] for child in (first, second)] == ["1000000\n"] * 2
    assert world.hashicorp.site.asked.count(archive) == 1


def test_ctrl_c_leaves_nothing(spawn, gate, cache_dir):
    child = spawn()
    assert child.stdout.readline() == "part\n"
    child.send_signal(signal.SIGINT)
    assert child.wait(10) != 0
    assert written(cache_dir) == []


def test_the_next_start_clears_up_after_a_kill_but_not_before(spawn, start, gate, cache_dir):
    child = spawn()
    assert child.stdout.readline() == "part\n"
    start()
    assert written(cache_dir) == ["release.zip"]
    child.kill()
    child.wait()
    start()
    assert written(cache_dir) == []


def age_lists(cache_dir, seconds):
    for path in cache_dir.glob("*/lists/*.json"):
        listing = json.loads(path.read_text())
        path.write_text(json.dumps({**listing, "fetched": listing["fetched"] - seconds}))


def test_lists_expire_and_sooner_for_a_version_they_lack(world, start, archive, cache_dir):
    assert start("official").releases("terraform", "terraform") == ["1.9.8"]
    world.hashicorp.publish("1.9.9")
    age_lists(cache_dir, 3600)
    assert start("official").releases("terraform", "terraform") == ["1.9.8"]
    assert start("official").cli("terraform", "1.9.9").program.stands_in_for is None
    world.hashicorp.publish("1.9.10")
    age_lists(cache_dir, 90_000)
    assert start("official").releases("terraform", "terraform")[-1] == "1.9.10"


def test_offline_a_stale_or_damaged_list_still_finds_what_is_cached(
    world, start, archive, cache_dir
):
    world.hashicorp.publish("1.5.7")
    start("official").cli("terraform", "1.9.8")
    world.go_offline()
    age_lists(cache_dir, 10**7)
    assert start("official").releases("terraform", "terraform") == ["1.5.7", "1.9.8"]
    with pytest.raises(Failure, match=r"cannot download terraform 1\.5\.7"):
        start("official").cli("terraform", "1.5.7")
    next(cache_dir.glob("*/lists/*.json")).write_text("{")
    assert start("official").cli("terraform", "1.9").program.version == "1.9.8"


def test_the_least_recently_used_goes_first_unless_it_is_in_use(world, start):
    versions = ["1.1.0", "1.2.0", "1.3.0", "1.4.0"]
    for version in versions:
        world.hashicorp.publish(version, PROGRAM)
    running = start("official")
    paths = [running.cli("terraform", "1.1.0").path]
    for version in ("1.2.0", "1.3.0", "1.2.0", "1.4.0"):
        toolchain = start("official", limit=0.0035)
        paths.append(toolchain.cli("terraform", version).path)
        toolchain.release()
    assert {path.parent.name for path in paths if path.exists()} == {"1.1.0", "1.2.0", "1.4.0"}


def test_a_program_larger_than_the_limit_is_still_handed_out(start, archive):
    assert start("official", limit=1e-6).cli("terraform", "1.9.8").path.exists()


def test_the_cache_command_lists_and_prunes(world, start, archive, cache_dir):
    def cache(*arguments):
        result = CliRunner().invoke(app, arguments, env={"TFREPRO_CACHE_DIR": str(cache_dir)})
        assert result.exit_code == 0
        return result.output

    assert cache() == f"Nothing in {cache_dir}. The limit is 20.0 GB.\n"
    running = start("official")
    running.cli("terraform", "1.9.8")
    row = cache().splitlines()[1].split()
    assert row[:6] == ["terraform", "1.9.8", world.hashicorp.site.host, "amd64", "1.0", "MB"]
    assert (
        cache("prune", "--all") == "Removed nothing.\n1.0 MB left, in use by a running tfrepro.\n"
    )
    running.release()
    assert cache("prune") == "Removed nothing.\n1.0 MB left.\n"
    assert cache("prune", "--all") == "Removed terraform 1.9.8 (1.0 MB)\n"
    assert written(cache_dir) == []

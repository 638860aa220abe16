"""A cache that was damaged after its entries were made, or whose disk is full."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import zipped
from tfrepro.errors import Failure
from tfrepro.settings import Settings
from tfrepro.toolchain.cache import Cache
from tfrepro.toolchain.receipt import RECEIPT
from tfrepro.toolchain.toolchain import Toolchain


@pytest.fixture(scope="module")
def program():
    """A real Linux executable, whatever the host is."""
    found = Toolchain(Settings(), "amd64").package("jq", None)
    return (found.path / "bin/jq").read_bytes()


@pytest.fixture
def archive(world, program):
    return world.hashicorp.publish("1.9.8", program)


@pytest.fixture
def get(start, archive):
    def installed():
        toolchain = start("official")
        path = toolchain.cli("terraform", "1.9.8").path
        toolchain.release()
        return path

    return installed


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    path.write_bytes(bytes(path.stat().st_size))


def empty(path):
    path.write_bytes(b"")


@pytest.mark.parametrize(
    ("damage", "has_receipt"),
    [
        *((damage, True) for damage in (halve, overwrite, Path.unlink)),
        (lambda path: halve(path.with_name(RECEIPT)), True),
        *((damage, False) for damage in (halve, empty, Path.unlink)),
    ],
)
def test_a_damaged_program_is_fetched_again(world, get, archive, program, damage, has_receipt):
    path = get()
    if not has_receipt:
        path.with_name(RECEIPT).unlink()
    damage(path)
    assert get().read_bytes() == program
    assert world.hashicorp.site.asked.count(archive) == 2


@pytest.mark.parametrize("change", [os.utime, lambda path: path.with_name(RECEIPT).unlink()])
def test_a_restored_entry_and_one_without_a_receipt_still_serve(world, get, program, change):
    change(get())
    world.go_offline()
    assert get().read_bytes() == program


def test_a_damaged_file_of_an_environment_is_fetched_again(world, start):
    world.channel.publish("tool", "1.0", {"lib/libtool.so": "library"})
    halve(start().environment(["tool"]) / "lib/libtool.so")
    assert (start().environment(["tool"]) / "lib/libtool.so").read_text() == "library"


def test_damage_that_cannot_be_mended_is_a_failure_and_gets_no_stand_in(world, start, get):
    world.hashicorp.publish("1.9.7")
    start("official").cli("terraform", "1.9.7")
    halve(get())
    world.go_offline()
    with pytest.raises(Failure, match=r"terraform 1\.9\.8 is damaged.*cannot be reached"):
        get()


def test_only_a_thorough_check_reads_a_file_that_looks_unchanged(get, cache_dir):
    path = get()
    before = path.stat()
    overwrite(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    cache = Cache(Settings(cache_dir=cache_dir))
    assert cache.remove_damaged(thorough=False) == {}
    assert list(cache.remove_damaged(thorough=True).values()) == [True]
    assert not path.exists()


def with_no_room(statement, variables):
    """Runs in a process that can write no file of more than 2 kB."""
    script = f"""if True:
        import resource, signal
        from tfrepro.cli.doctor import doctor
        from tfrepro.errors import Failure
        from tfrepro.toolchain.toolchain import Settings, Sites, Toolchain
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        try:
            {statement}
        except Failure as error:
            print(error)
    """
    variables = os.environ | variables | {"PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True).stdout


def test_doctor_names_damage_and_a_full_disk(world, get, cache_dir, tmp_path):
    halve(get())
    variables = world.environment(tmp_path / "hook") | {"TFREPRO_CACHE_DIR": str(cache_dir)}
    cache = with_no_room("doctor()", variables).partition("\nCache\n")[2]
    assert "terraform 1.9.8 is damaged. It was removed" in cache
    assert "does not work: cannot use the cache" in cache


@pytest.mark.parametrize(
    "call", ["cli('terraform', '1.9.8')", "environment(['terraform'])", "wheels(['toy'], '3.11')"]
)
def test_a_full_disk_is_not_blamed_on_the_network(world, cache_dir, call):
    for patch in range(20):
        world.channel.publish("terraform", f"1.9.{patch}")
    site, wheel = world.channel.site, "toy-1-py3-none-any.whl"
    site.pages[f"/{wheel}"] = zipped({"toy.py": "#" * 9000})
    sites = f"Sites(conda_channel='{world.sites.conda_channel}')"
    variables = {"TFREPRO_CACHE_DIR": str(cache_dir), "TFREPRO_SOURCES": "conda-forge"}
    variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": f"{site.url}/{wheel}"}
    message = with_no_room(f"Toolchain(Settings(), 'amd64', {sites}).{call}", variables)
    assert message.startswith(f"cannot use the cache at {cache_dir}: File too large")

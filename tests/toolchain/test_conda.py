import os
import stat
import subprocess
import sys

import pytest

from tests.support.site import dead_address
from tfrepro.errors import Failure, Unavailable
from tfrepro.model.result import Program
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

TERRAFORM = Program(name="terraform", version="1.9.8", origin="test")


@pytest.mark.parametrize(
    ("cli", "name", "version"),
    [
        ("0.11.14", "template", "1.0.0"),
        ("0.12.31", "null", "2.1.2"),
        ("1.9.8", "null", "3.2.3"),
    ],
)
def test_a_real_unstated_provider_speaks_the_protocol_of_its_cli(cli, name, version):
    toolchain = Toolchain(Settings(), "amd64")
    found = toolchain.provider(f"hashicorp/{name}", None, cli=TERRAFORM.replace(version=cli))
    assert (found.program.version, found.program.stands_in_for) == (version, None)
    assert (b"tfplugin5" in found.path.read_bytes()) == (cli != "0.11.14")


def test_a_real_environment_is_made_from_a_cold_cache(cache_dir):
    prefix = Toolchain(Settings(cache_dir=cache_dir), "amd64").environment(["jq"])
    assert (prefix / "bin/jq").read_bytes().startswith(b"\x7fELF")


def test_a_warm_cache_needs_no_network_library():
    Toolchain(Settings(), "amd64").cli("terraform", "1.9.8")
    script = """if True:
        import sys
        from tfrepro.settings import Settings
        from tfrepro.toolchain.toolchain import Toolchain
        Toolchain(Settings(), "amd64").cli("terraform", "1.9.8")
        print(*{"rattler", "requests", "openpgp"} & sys.modules.keys())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_an_older_build_serves_when_the_newest_does_not(world, start):
    world.channel.publish("terraform", "1.9.8", build=0)
    world.channel.publish("terraform", "1.9.8", build=1)
    world.channel.publish("terraform", "1.9.8", build=2, served=False)
    assert start().cli("terraform", "1.9.8").path.read_text() == "conda terraform 1.9.8 build 1"


def test_a_version_that_is_listed_and_not_served_gets_a_stand_in(world, start):
    world.channel.publish("terraform", "1.9.6")
    world.channel.publish("terraform", "1.5.7", served=False)
    withheld = world.channel.publish("terraform", "1.9.8", served=False)
    for _ in range(2):
        program = start().cli("terraform", "1.9.8").program
        assert (program.version, program.stands_in_for) == ("1.9.6", "1.9.8")
    assert world.channel.site.asked.count(withheld) == 1
    with pytest.raises(Unavailable, match=r"serves no build of it.*: 1\.9\.6$"):
        start().cli("terraform", "1.5.7")
    assert start().releases("terraform", "terraform") == ["1.9.6"]


def test_a_corrupt_package_gets_no_stand_in(world, start):
    world.channel.publish("terraform", "1.9.6")
    world.channel.site.pages[world.channel.publish("terraform", "1.9.8")] = b"noise"
    with pytest.raises(Failure, match="its checksum is"):
        start().cli("terraform", "1.9.8")


def test_a_package_serves_only_its_own_namespace(world, start):
    inside = "plugins/hashicorp/aws/5.0.0/linux_amd64/terraform-provider-aws_v5.0.0"
    world.channel.publish("terraform-provider-aws", "5.0.0", {inside: "aws", "README": "x"})
    found = start().provider("hashicorp/aws", "5.0.0", cli=TERRAFORM)
    assert [path.read_text() for path in found.path.parent.glob("[!.]*")] == ["aws"]
    with pytest.raises(Unavailable):
        start().provider("acme/aws", "5.0.0", cli=TERRAFORM)


def test_a_package_of_another_maker_is_not_hashicorps(world, start):
    world.channel.publish("terraform-provider-docker", "3.0.0")
    assert start().provider("kreuzwerker/docker", "3.0.0", cli=TERRAFORM)
    with pytest.raises(Unavailable):
        start().provider("hashicorp/docker", "3.0.0", cli=TERRAFORM)


def test_an_unreachable_channel_is_a_failure_of_ours(start):
    with dead_address() as nowhere, pytest.raises(Failure, match=r"conda-forge cannot be reached$"):
        start("conda-forge", conda_channel=f"{nowhere}/channel").cli("terraform", "1.9.8")


def test_any_version_of_a_package_may_stand_in(world, start):
    world.channel.publish("etcd", "3.5.9")
    found = start().package("etcd", "4.0.0")
    assert (found.program.version, found.program.stands_in_for) == ("3.5.9", "4.0.0")
    assert (found.path / "bin/etcd").is_file()


def test_an_environment_is_for_the_sandbox_and_runs_no_script(world, start, tmp_path):
    script = {"bin/tool": "", "bin/.tool-post-link.sh": f"touch {tmp_path}/ran"}
    world.channel.publish("tool", "1.0", script, depends=["lib", "__linux"])
    world.channel.publish("lib", "1.0", depends=["__glibc >=2.17"])
    world.channel.publish("lib", "2.0", served=False)
    world.channel.publish("lib", "3.0", depends=["__glibc >=2.34"])
    assert (start().environment(["tool"]) / "bin/lib").read_text() == "conda lib 1.0 build 0"
    assert not (tmp_path / "ran").exists()
    with pytest.raises(Unavailable, match=r"cannot supply.*absent"):
        start().environment(["absent"])


def test_everyone_can_read_the_cache_whatever_the_umask(world, start, cache_dir):
    world.channel.publish("terraform", "1.9.8")
    before = os.umask(0o077)
    try:
        paths = [start().cli("terraform", "1.9.8").path, start().environment(["terraform"])]
    finally:
        os.umask(before)
    assert stat.S_IMODE(paths[0].stat().st_mode) == 0o755
    for path in [*paths, *paths[1].rglob("*"), *paths[0].parents[:7]]:
        needed = 0o005 if path.is_dir() else 0o004
        assert path.stat().st_mode & needed == needed, path


def test_an_unstated_provider_is_of_the_time_of_the_reported_cli_and_not_of_its_stand_in():
    cli = TERRAFORM.replace(version="0.11.14", stands_in_for="0.11.7")
    found = Toolchain(Settings(), "amd64").provider("hashicorp/tls", None, cli=cli)
    assert found.program.version.startswith("1.")

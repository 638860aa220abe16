"""The makers' sources, against stand-ins on loopback."""

import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from tests.support.pgp import Key
from tests.support.site import Page, dead_address
from tfrepro.errors import Failure, Unavailable
from tfrepro.model.result import Program
from tfrepro.settings import Settings
from tfrepro.toolchain.receipt import RECEIPT
from tfrepro.toolchain.toolchain import Toolchain

TERRAFORM = Program(name="terraform", version="1.9.8", origin="test")
TOFU = Program(name="opentofu", version="1.9.1", origin="test")
SUMS = "/terraform/1.9.8/terraform_1.9.8_SHA256SUMS"


def test_real_programs_arrive_whole_and_alone(world, start):
    real = Toolchain(Settings(), "amd64")
    terraform = real.cli("terraform", "1.9.8").path.read_bytes()
    null = real.provider("hashicorp/null", "3.2.3", cli=TERRAFORM).path.read_bytes()
    world.hashicorp.publish("1.9.8", terraform)
    world.registry.publish("hashicorp/null", "3.2.3", null)
    toolchain = start()

    cli = toolchain.cli("terraform", "1.9.8")
    provider = toolchain.provider("hashicorp/null", "3.2.3", cli=cli.program)

    assert cli.program == Program(
        name="terraform", version="1.9.8", origin=world.hashicorp.site.host
    )
    assert (cli.path.read_bytes() == terraform, provider.path.read_bytes() == null) == (True, True)
    assert set(cli.path.parent.iterdir()) == {cli.path, cli.path.with_name(RECEIPT)}


def test_opentofu_is_verified_and_its_prereleases_are_not_listed(world, start):
    world.opentofu.publish("1.9.1")
    world.opentofu.publish("1.10.0-rc1", b"candidate")
    assert start().cli("opentofu", "latest").path.read_bytes() == b"official tofu"
    assert start().cli("opentofu", "1.10.0-rc1").path.read_bytes() == b"candidate"
    assert start().releases("opentofu", "opentofu") == ["1.9.1"]


def _signed_by_a_stranger_whose_key_is_published(maker):
    stranger = Key("stranger")
    maker.publish("1.9.8", sign=stranger.sign)
    maker.site.pages["/pgp-key.txt"] += stranger.public().encode()


def _signed_after_the_key_expired(maker):
    maker.publish("1.9.8", sign=lambda sums: maker.subkey.sign(sums, day="2024-01-01"))


def _key_revoked(maker):
    maker.site.pages["/pgp-key.txt"] += replace(maker.key, revoked=True).public().encode()


def _checksums_altered(maker):
    maker.site.pages[SUMS] += b"\n"


def _signature_missing(maker):
    del maker.site.pages[f"{SUMS}.{maker.fingerprint[-8:]}.sig"]


def _signature_is_junk(maker):
    maker.site.pages[f"{SUMS}.{maker.fingerprint[-8:]}.sig"] = b"<html>"


def _zip_swapped(maker):
    maker.site.pages["/terraform/1.9.8/terraform_1.9.8_linux_amd64.zip"] = b"other bytes"


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (_signed_by_a_stranger_whose_key_is_published, "valid signature"),
        (_signed_after_the_key_expired, "valid signature"),
        (_key_revoked, "valid signature"),
        (_checksums_altered, "valid signature"),
        (_signature_is_junk, "valid signature"),
        (_signature_missing, "cannot be verified"),
        (_zip_swapped, "its checksum is"),
    ],
)
def test_a_failed_check_is_one_failure_and_no_other_source_is_tried(world, start, tamper, message):
    world.hashicorp.publish("1.9.8")
    spare = world.channel.publish("terraform", "1.9.8")
    tamper(world.hashicorp)
    with pytest.raises(Failure, match=message) as failure:
        start().cli("terraform", "1.9.8")
    assert "\n" not in str(failure.value)
    assert spare not in world.channel.site.asked


def test_each_tool_has_its_own_registry_and_its_own_copy(world, start):
    world.registry.publish("acme/toy", "1.0.0", b"for terraform")
    world.opentofu_registry.publish("acme/toy", "1.0.0", b"for tofu")
    assert (
        start().provider("acme/toy", "1.0.0", cli=TERRAFORM).path.read_bytes() == b"for terraform"
    )
    world.registry.site.asked.clear()
    assert start().provider("acme/toy", "1.0.0", cli=TOFU).path.read_bytes() == b"for tofu"
    assert world.registry.site.asked == []


def test_only_opentofus_registry_may_have_no_key(world, start):
    for registry in (world.registry, world.opentofu_registry):
        registry.publish("acme/toy", "1.0.0")["signing_keys"] = {"gpg_public_keys": None}
    assert "no key" in start().provider("acme/toy", "1.0.0", cli=TOFU).program.weak_signature
    with pytest.raises(Failure, match="valid signature"):
        start().provider("acme/toy", "1.0.0", cli=TERRAFORM)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("shasum", "f" * 64, "do not vouch"), ("download_url", "file:///toy.zip", "not HTTPS")],
)
def test_a_registry_reply_is_checked(world, start, field, value, message):
    world.registry.publish("acme/toy", "1.0.0")[field] = value
    with pytest.raises(Failure, match=message):
        start().provider("acme/toy", "1.0.0", cli=TERRAFORM)


def test_a_weak_signature_is_disclosed_also_from_the_cache(world, start):
    world.registry.key = Key("provider author", expires="2023-01-01")
    world.registry.publish("acme/toy", "1.0.0")
    fresh = start().provider("acme/toy", "1.0.0", cli=TERRAFORM).program
    world.go_offline()
    assert fresh.weak_signature == "its key expired on 2023-01-01"
    assert start().provider("acme/toy", "1.0.0", cli=TERRAFORM).program == fresh


def test_an_opentofu_prerelease_without_a_signature_gets_a_stand_in(world, start):
    world.opentofu.publish("1.6.0-rc1")
    world.opentofu.publish("1.6.0")
    found = start().cli("opentofu", "1.6.0-rc1").program
    assert (found.version, found.stands_in_for) == ("1.6.0", "1.6.0-rc1")


def test_another_process_can_be_pointed_at_the_stand_ins(world, tmp_path):
    world.hashicorp.publish("1.9.8")
    script = """if True:
        from tfrepro.toolchain.toolchain import Settings, Toolchain
        print(Toolchain(Settings(), "amd64").cli("terraform", "1.9.8").program.origin)
    """
    variables = world.environment(tmp_path / "hook") | {"TFREPRO_CACHE_DIR": str(tmp_path)}
    origin = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert origin.strip() == world.hashicorp.site.host


@pytest.mark.parametrize("cli", [TERRAFORM, TOFU])
def test_an_unstated_provider_is_of_the_reports_time(world, start, cli):
    for registry in (world.registry, world.opentofu_registry):
        registry.publish("acme/toy", "1.0.0", day="2022-01-01")
        registry.publish("acme/toy", "2.0.0", day="2024-01-01")
        registry.publish("acme/toy", "3.0.0", day="2026-01-01")
    dated = start().provider("acme/toy", None, cli=cli, date=date(2023, 1, 1)).program
    assert (dated.version, dated.stands_in_for) == ("1.0.0", None)
    assert start().provider("acme/toy", None, cli=cli).program.version == "2.0.0"


def test_protocol_6_needs_terraform_1_0_3(world, start):
    world.registry.publish("acme/toy", "1.0.0", protocols=["6.0"])
    with pytest.raises(Unavailable, match="plugin protocol"):
        start().provider("acme/toy", None, cli=TERRAFORM.replace(version="1.0.2"))
    assert start().provider("acme/toy", None, cli=TERRAFORM.replace(version="1.0.3"))


def test_the_registry_says_whose_a_bare_name_is(world, start):
    world.registry.site.pages["/v1/providers/-/toy/versions"] = {"id": "acme/toy", "versions": []}
    assert start().registered_source("toy", "terraform") == "acme/toy"
    assert start().registered_source("other", "terraform") is None
    assert start().registered_source("toy", "opentofu") is None


def test_a_name_is_without_a_namespace_only_before_0_13(world, start):
    world.registry.publish("acme/toy", "1.0.0", b"acme's")
    world.registry.site.pages["/v1/providers/-/toy/versions"] = {"id": "acme/toy", "versions": []}
    found = start().provider("hashicorp/toy", "1.0.0", cli=TERRAFORM.replace(version="0.12.31"))
    assert (found.program.name, found.path.read_bytes()) == ("hashicorp/toy", b"acme's")
    with pytest.raises(Unavailable, match=r"^hashicorp/toy 1\.0\.0 was never released"):
        start().provider("hashicorp/toy", "1.0.0", cli=TERRAFORM)


@pytest.mark.parametrize(
    ("sources", "wanted", "message"),
    [
        ("official,conda-forge", "1.8.0", r"never released.*nearest.*: 1\.5\.7 and 1\.9\.8$"),
        ("official,conda-forge", "1.7.0", "exists, but .* no build of it for linux_amd64"),
        ("conda-forge", "1.5.7", r"is not on conda-forge, which has only some.*: 1\.9\.8$"),
    ],
)
def test_a_refusal_says_why_and_what_is_near(world, start, sources, wanted, message):
    world.hashicorp.publish("1.5.7")
    world.hashicorp.publish("1.7.0", arch="arm64")
    world.channel.publish("terraform", "1.9.8")
    with pytest.raises(Unavailable, match=message):
        start(sources).cli("terraform", wanted)


def test_the_exact_version_from_a_later_source_beats_a_near_one(world, start):
    world.hashicorp.publish("1.9.7")
    world.channel.publish("terraform", "1.9.8")
    assert start().cli("terraform", "1.9.8").program.origin == "conda-forge"


def test_sources_restrict_cached_copies_too(world, start):
    world.hashicorp.publish("1.9.8")
    world.channel.publish("terraform", "1.9.8")
    assert start().cli("terraform", "1.9.8").path.read_bytes() == b"official terraform"
    assert start("conda-forge").cli("terraform", "1.9.8").program.origin == "conda-forge"


def test_an_unreachable_source_is_passed_over_and_named(world, start):
    world.channel.publish("terraform", "1.9.8")
    with dead_address() as nowhere:
        toolchain = start(terraform_releases=nowhere)
        assert toolchain.cli("terraform", "1.9").program.origin == "conda-forge"
        with pytest.raises(Unavailable, match=r"is not on conda-forge.*cannot be reached"):
            toolchain.cli("terraform", "1.5.7")
        with pytest.raises(Failure, match="cannot be reached"):
            start("official", terraform_releases=nowhere).cli("terraform", "1.5.7")


def test_a_source_that_failed_is_not_asked_again(world, start):
    world.registry.site.pages["/.well-known/terraform.json"] = b"<html>Sign in</html>"
    toolchain = start()
    for name in ("null", "random"):
        world.channel.publish(f"terraform-provider-{name}", "3.0.0")
    for name in ("null", "random"):
        assert toolchain.provider(f"hashicorp/{name}", "3.0.0", cli=TERRAFORM)
    assert world.registry.site.asked == ["/.well-known/terraform.json"]


def test_check_sources_names_each_problem(world, start):
    world.hashicorp.publish("1.9.8")
    world.registry.publish("hashicorp/null", "3.2.3")
    world.channel.publish("terraform", "1.9.8")
    world.opentofu.site.pages["/tofu/api.json"] = Page(status=503)
    assert start().check_sources() == {
        world.hashicorp.site.host: None,
        world.registry.site.host: None,
        "conda-forge": None,
        world.opentofu.site.host: "127.0.0.1 cannot be reached: it answers 503",
        world.opentofu_registry.site.host: "it lists no release of hashicorp/null",
    }


def test_a_403_on_a_zip_is_retried_and_never_lets_another_version_stand_in(world, start):
    pages, refusal = world.hashicorp.site.pages, Page(status=403)
    world.hashicorp.publish("1.9.7")
    archive = world.hashicorp.publish("1.9.8")
    pages[archive] = [*[refusal] * 4, pages[archive]]
    with pytest.raises(Failure, match="answers 403"):
        start("official").cli("terraform", "1.9.8")
    assert start("official").cli("terraform", "1.9.8").program.stands_in_for is None


def test_a_source_that_stops_answering_lets_no_cached_version_stand_in(world, start):
    world.hashicorp.publish("1.9.7")
    world.hashicorp.publish("1.9.8")
    start("official").cli("terraform", "1.9.7")
    world.hashicorp.site.pages["/terraform/1.9.8/index.json"] = Page(status=403)
    with pytest.raises(Failure, match=r"cannot download terraform 1\.9\.8"):
        start("official").cli("terraform", "1.9.8")

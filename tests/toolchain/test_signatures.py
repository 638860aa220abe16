"""Which signatures are accepted, and what is said of them."""

from dataclasses import replace

import pytest

from tests.support.pgp import Key
from tfrepro.errors import Failure
from tfrepro.toolchain.signatures import HASHICORP_KEY, certificates, check_signature
from tfrepro.toolchain.sites import Sites

SUMS = b"checksums\n"
AUTHOR, SUBKEY, STRANGER = Key("author"), Key("subkey"), Key("stranger")
EXPIRED = replace(AUTHOR, expires="2023-01-01")
RENEWED = replace(AUTHOR, certified="2022-12-01", expires="2099-01-01")
WITH_SUBKEY = replace(AUTHOR, subkeys=(SUBKEY,))
DSA = Key("old", kind="dsa1024")


def check(signature, *keyrings, signed=SUMS, strict=False):
    keys = certificates(keyring.encode() for keyring in keyrings)
    return check_signature(signed, signature, keys, "toy", strict=strict)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("signer", "how", "copies"),
    [
        (AUTHOR, {}, [AUTHOR]),
        (AUTHOR, {"overstated": True}, [AUTHOR]),
        (SUBKEY, {}, [STRANGER, WITH_SUBKEY]),
        (AUTHOR, {}, [replace(AUTHOR, endorsed_by=STRANGER)]),
        (AUTHOR, {}, [RENEWED]),
        (AUTHOR, {"day": "2024-01-01"}, [RENEWED, EXPIRED]),
    ],
    ids=["plain", "as in 2021", "subkey", "endorsed", "renewed without history", "a stale copy"],
)
def test_a_sound_signature_holds_for_its_own_data_only(signer, how, copies, strict):
    signature, keyrings = signer.sign(SUMS, **how), [key.public() for key in copies]
    assert check(signature, *keyrings, strict=strict) is None
    with pytest.raises(Failure, match="valid signature"):
        check(signature, *keyrings, signed=b"other", strict=strict)


@pytest.mark.parametrize(
    ("key", "how", "weakness"),
    [
        (EXPIRED, {"day": "2024-01-01"}, "its key expired on 2023-01-01"),
        (replace(AUTHOR, hash="sha1"), {}, "its key is self-signed with SHA-1"),
        (AUTHOR, {"hash": "sha1"}, "it uses SHA-1"),
        (DSA, {}, "its key is DSA-1024"),
    ],
)
def test_a_weak_signature_does_for_a_provider_and_not_for_a_cli(key, how, weakness):
    signature = key.sign(SUMS, **how)
    assert check(signature, key.public()) == weakness
    for refused in ({"strict": True}, {"signed": b"other"}):
        with pytest.raises(Failure):
            check(signature, key.public(), **refused)


def test_a_pinned_key_may_expire_after_it_has_signed():
    assert check(AUTHOR.sign(SUMS), EXPIRED.public(), strict=True) is None


REFUSED = {
    "another key": lambda: (STRANGER.sign(SUMS), AUTHOR.public()),
    "revoked": lambda: (AUTHOR.sign(SUMS), replace(AUTHOR, revoked=True).public(), AUTHOR.public()),
    "primary revoked": lambda: (SUBKEY.sign(SUMS), replace(WITH_SUBKEY, revoked=True).public()),
    "subkey revoked": lambda: (
        SUBKEY.sign(SUMS),
        WITH_SUBKEY.public(),
        replace(AUTHOR, subkeys=(replace(SUBKEY, revoked=True),)).public(),
    ),
    "subkey not bound": lambda: (STRANGER.sign(SUMS), WITH_SUBKEY.public(stray=STRANGER)),
    "lapsed": lambda: (AUTHOR.sign(SUMS, lasts=60), AUTHOR.public()),
    "MD5": lambda: (AUTHOR.sign(SUMS, hash="md5"), AUTHOR.public()),
    "empty": lambda: (b"", AUTHOR.public()),
    "cut short": lambda: (AUTHOR.sign(SUMS)[:-9], AUTHOR.public()),
    "no key": lambda: (AUTHOR.sign(SUMS), "<html>", AUTHOR.public()[:200]),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_wrong_signature_is_fatal(case):
    with pytest.raises(Failure, match="valid signature"):
        check(*REFUSED[case]())


def test_the_bundled_key_is_the_pinned_one_with_the_subkey_of_2021():
    (key,) = certificates([HASHICORP_KEY.read_bytes()])
    assert key.fingerprint == Sites.terraform_fingerprint
    assert [chain[-1].key.key_id.upper() for chain in key.signers()] == [
        "34365D9472D7468F",
        "B0B441097685B676",
        "C820C6D5CD27AB87",
    ]

"""OpenPGP signatures over checksum files: which are good, and which are good but weak."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files

from openpgp.composed import DetachedSignature
from openpgp.errors import Error
from openpgp.packet import Signature

from tfrepro.errors import Failure
from tfrepro.toolchain.certificates import Certificate, Statement, read_certificates

HASHICORP_KEY = files("tfrepro.toolchain") / "hashicorp.asc"

_STRONG_BITS = 2048
_WEAK_HASHES = {"sha1": "SHA-1", "ripemd160": "RIPEMD-160"}


def certificates(keyrings: Iterable[bytes]) -> list[Certificate]:
    """The keys in some keyrings. A copy of HashiCorp's gains the bundled one's renewal of 2026."""
    keyrings = list(keyrings)
    given = {key.fingerprint for key in read_certificates(keyrings)}
    merged = read_certificates([*keyrings, HASHICORP_KEY.read_bytes()])
    return [key for key in merged if key.fingerprint in given]


def check_signature(
    signed: bytes, signature: bytes, keys: list[Certificate], label: str, *, strict: bool = False
) -> str | None:
    """Says what is weak about a signature that Terraform accepts. Any other is a failure.

    A `strict` check allows no weakness, but for a key that expired after it had signed.
    """
    for made, chain in _verified(signed, signature, keys):
        moment = (made.created() or 0) if strict else time.time()
        weaknesses = "; ".join(dict.fromkeys(_weaknesses(made, chain, moment)))
        if not (strict and weaknesses):
            return weaknesses or None
    raise Failure(
        f"the checksums of {label} do not bear a valid signature of its maker, "
        "so it was not installed"
    )


def _verified(
    signed: bytes, signature: bytes, keys: list[Certificate]
) -> Iterator[tuple[Signature, tuple[Statement, ...]]]:
    try:
        candidates = DetachedSignature.from_bytes_many(signature)
    except Error:
        return
    for detached in filter(_is_in_force, candidates):
        for key in keys:
            for chain in key.signers():
                with suppress(Error):
                    detached.verify(chain[-1].excerpt, signed)
                    yield detached.signature, chain
                    # A subkey's excerpt holds the primary key, which would be found again.
                    break


def _is_in_force(detached: DetachedSignature) -> bool:
    made = detached.signature
    lasts = made.signature_expiration_time()
    has_lapsed = lasts and (made.created() or 0) + lasts < time.time()
    return made.typ() in ("binary", "text") and made.hash_alg() != "md5" and not has_lapsed


def _weaknesses(made: Signature, chain: tuple[Statement, ...], moment: float) -> Iterator[str]:
    if name := _WEAK_HASHES.get(str(made.hash_alg())):
        yield f"it uses {name}"
    for statement in chain:
        if statement.expiry and statement.expiry < moment:
            yield f"its key expired on {datetime.fromtimestamp(statement.expiry, UTC).date()}"
        if name := _WEAK_HASHES.get(str(statement.signature.hash_alg())):
            yield f"its key is self-signed with {name}"
        parameters = statement.key.public_params
        bits = parameters.rsa_bits or parameters.dsa_bits
        if bits and bits < _STRONG_BITS:
            yield f"its key is {parameters.kind.upper()}-{bits}"

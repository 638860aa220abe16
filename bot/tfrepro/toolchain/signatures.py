"""OpenPGP signatures over checksum files."""

from collections.abc import Iterable
from importlib.resources import files

from pysequoia import Cert, Sig, verify

from tfrepro.errors import Failure

HASHICORP_KEY = files("tfrepro.toolchain") / "hashicorp.asc"


def certificates(keyrings: Iterable[bytes]) -> list[Cert]:
    """The keys in some keyrings, with all the copies of each key merged.

    A signature is judged by its key as that stood on the day of signing. Renewing a key may strip
    its history, and a stale copy lacks the renewal, so only the merged key vouches for every
    release. HashiCorp renewed its key in 2026, and the bundled copy has both halves.
    """
    bundled = Cert.from_bytes(HASHICORP_KEY.read_bytes())
    merged: dict[str, Cert] = {}
    for keyring in keyrings:
        for key in _readable(keyring):
            earlier = bundled if key.fingerprint == bundled.fingerprint else key
            merged[key.fingerprint] = merged.get(key.fingerprint, earlier).merge(key)
    return list(merged.values())


def _readable(keyring: bytes) -> list[Cert]:
    try:
        return Cert.split_bytes(keyring)
    except RuntimeError:
        return []


def check_signature(signed: bytes, signature: bytes, keys: list[Cert], label: str) -> None:
    """A key that has expired since it signed is good enough, as it is for Terraform."""
    try:
        verify(bytes=signed, signature=Sig.from_bytes(signature), store=lambda _: keys)
    except RuntimeError as error:
        raise Failure(
            f"the checksums of {label} do not bear a valid signature of its maker, "
            "so it was not installed"
        ) from error

"""OpenPGP public keys, and what their owners have signed about them.

rPGP does the cryptography and has no policy. Anyone can append to a published key, so each
signature in one is verified alone, and those that fail are ignored.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from openpgp.composed import SignedPublicKey
from openpgp.errors import Error
from openpgp.packet import PacketParser, PublicKey, PublicSubkey, Signature

_ARMOR = re.compile(r"(?=-----BEGIN PGP PUBLIC KEY BLOCK-----)")
_TERMS = ("cert-generic", "cert-persona", "cert-casual", "cert-positive")


@dataclass(frozen=True)
class Statement:
    """A self-signature, and a key cut down to the primary key, its subject and itself."""

    signature: Signature
    excerpt: SignedPublicKey

    @property
    def subkey(self) -> PublicSubkey | None:
        return next((subkey.key for subkey in self.excerpt.public_subkeys), None)

    @property
    def key(self) -> PublicKey | PublicSubkey:
        return self.subkey or self.excerpt.primary_key

    @property
    def expiry(self) -> int | None:
        lasts = self.signature.key_expiration_time()
        return self.key.created_at + lasts if lasts else None


@dataclass
class Certificate:
    """All the copies of one key, merged: a stale copy lacks a renewal or a revocation."""

    fingerprint: str
    statements: list[Statement] = field(default_factory=list)

    @property
    def user_ids(self) -> list[str]:
        return list(dict.fromkeys(name for s in self.statements for name in s.excerpt.user_ids))

    def signers(self) -> Iterator[tuple[Statement, ...]]:
        """For each key that may sign, the newest statements on the primary key and on itself."""
        if self._of_type("key-revocation"):
            return
        named = {s.excerpt.user_ids[0]: s for s in self._of_type(*_TERMS, "cert-revocation")}
        current = [s for s in self._of_type(*_TERMS) if s in named.values()] or self._of_type("key")
        if not current:
            return
        yield (current[-1],)
        revoked = {s.key.fingerprint for s in self._of_type("subkey-revocation")}
        bound = {s.key.fingerprint: s for s in self._of_type("subkey-binding")}
        for fingerprint, binding in bound.items():
            if fingerprint not in revoked and binding.signature.key_flags().sign:
                yield current[-1], binding

    def _of_type(self, *types: str) -> list[Statement]:
        """Oldest first."""
        found = (s for s in self.statements if s.signature.typ() in types)
        return sorted(found, key=lambda statement: statement.signature.created() or 0)


def read_certificates(keyrings: Iterable[bytes]) -> list[Certificate]:
    """The keyrings are armored. What cannot be read vouches for nothing."""
    merged: dict[str, Certificate] = {}
    for keyring in keyrings:
        for block in _ARMOR.split(keyring.decode(errors="replace")):
            with suppress(Error):
                for key in SignedPublicKey.from_armor_many(block)[0]:
                    fingerprint = key.fingerprint.upper()
                    certificate = merged.setdefault(fingerprint, Certificate(fingerprint))
                    certificate.statements += _statements(key)
    return list(merged.values())


def _statements(key: SignedPublicKey) -> Iterator[Statement]:
    primary, *packets = PacketParser(key.to_bytes())
    subject = b""
    for packet in packets:
        if not isinstance(signature := packet.value, Signature):
            subject = packet.to_bytes()
            continue
        with suppress(Error):
            excerpt = SignedPublicKey.from_bytes(primary.to_bytes() + subject + packet.to_bytes())
            excerpt.verify_bindings()
            # The parser drops a signature of the wrong type, which then passes unverified.
            is_about_picture = bool(excerpt.details.user_attributes)
            if excerpt.to_bytes().endswith(signature.to_bytes()) and not is_about_picture:
                yield Statement(signature, excerpt)

"""Writes OpenPGP keys and signatures (RFC 4880), with the dates and flaws that no library will."""

import struct
import warnings
from base64 import encodebytes
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from hashlib import sha1

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import dsa, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

BINARY, CERTIFICATION, SUBKEY_BINDING, BACK_SIGNATURE = 0x00, 0x13, 0x18, 0x19
KEY_REVOCATION, SUBKEY_REVOCATION = 0x20, 0x28
_HASHES = {"md5": (1, hashes.MD5), "sha1": (2, hashes.SHA1), "sha256": (8, hashes.SHA256)}
_CREATED, _LASTS, _KEY_LASTS, _ISSUER, _FLAGS, _EMBEDDED = 2, 3, 9, 16, 27, 32


def _seconds(day):
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())


def _sized(data):
    return b"\xff" + struct.pack(">I", len(data)) + data


def _packet(tag, body):
    return bytes([0xC0 | tag]) + _sized(body)


def _number(value, bits=None):
    bits = bits or value.bit_length()
    return struct.pack(">H", bits) + value.to_bytes((bits + 7) // 8)


@cache
def _secret(name, kind):
    if kind == "dsa1024":
        with warnings.catch_warnings(action="ignore"):
            return dsa.generate_private_key(1024)
    return rsa.generate_private_key(65537, 2048)


@dataclass(frozen=True)
class Key:
    """Keys of one name, kind and day of creation are copies of the same key."""

    name: str
    kind: str = "rsa"
    created: str = "2021-04-19"
    expires: str | None = None
    # The day and the hash of its self-signature.
    certified: str = "2021-04-19"
    hash: str = "sha256"
    revoked: bool = False
    subkeys: tuple["Key", ...] = ()
    endorsed_by: "Key | None" = None

    @property
    def fingerprint(self):
        return sha1(self._hashed).hexdigest().upper()

    def public(self, *, stray=None):
        """Armored. `stray` is a subkey that is appended with a binding of its own making."""
        user = self.name.encode()
        named = self._hashed + b"\xb4" + struct.pack(">I", len(user)) + user
        data = _packet(6, self._body)
        if self.revoked:
            data += _packet(2, self._signature(KEY_REVOCATION, self._hashed))
        data += _packet(13, user)
        data += _packet(2, self._signature(CERTIFICATION, named, self._terms(b"\3")))
        if self.endorsed_by:
            data += _packet(2, self.endorsed_by._signature(CERTIFICATION, named))
        data += b"".join(self._bound(subkey, self) for subkey in self.subkeys)
        if stray:
            data += self._bound(stray, stray)
        line = "-----{} PGP PUBLIC KEY BLOCK-----\n"
        return f"{line.format('BEGIN')}\n{encodebytes(data).decode()}{line.format('END')}"

    def sign(self, data, *, day="2021-04-22", hash="sha256", lasts=None, overstated=False):
        """A detached signature. An `overstated` one declares more bits than its number has."""
        terms = {_LASTS: struct.pack(">I", lasts)} if lasts else {}
        second = _seconds(day)
        body = self._signature(BINARY, data, terms, second, hash)
        while overstated and body[-258:-256] != struct.pack(">H", 2047):
            second += 1
            body = self._signature(BINARY, data, terms, second, hash)
        if overstated:
            body = body[:-258] + _number(int.from_bytes(body[-256:]), 2048)
        return _packet(2, body)

    @property
    def _algorithm(self):
        return 17 if self.kind == "dsa1024" else 1

    @property
    def _body(self):
        key = _secret(self.name, self.kind).public_key().public_numbers()
        if self.kind == "dsa1024":
            group = key.parameter_numbers
            values = group.p, group.q, group.g, key.y
        else:
            values = key.n, key.e
        head = struct.pack(">BIB", 4, _seconds(self.created), self._algorithm)
        return head + b"".join(map(_number, values))

    @property
    def _hashed(self):
        return b"\x99" + struct.pack(">H", len(self._body)) + self._body

    def _terms(self, flags):
        terms = {_FLAGS: flags}
        if self.expires:
            terms[_KEY_LASTS] = struct.pack(">I", _seconds(self.expires) - _seconds(self.created))
        return terms

    def _bound(self, subkey, binder):
        both = self._hashed + subkey._hashed
        terms = subkey._terms(b"\2") | {_EMBEDDED: subkey._signature(BACK_SIGNATURE, both)}
        data = _packet(14, subkey._body) + _packet(
            2, binder._signature(SUBKEY_BINDING, both, terms)
        )
        if subkey.revoked:
            data += _packet(2, binder._signature(SUBKEY_REVOCATION, both))
        return data

    def _signature(self, kind, data, terms=None, second=None, hash=None):
        code, algorithm = _HASHES[hash or self.hash]
        terms = {
            _CREATED: struct.pack(">I", second or _seconds(self.certified)),
            _ISSUER: bytes.fromhex(self.fingerprint[-16:]),
            **(terms or {}),
        }
        area = b"".join(_sized(bytes([tag]) + value) for tag, value in terms.items())
        head = struct.pack(">4BH", 4, kind, self._algorithm, code, len(area)) + area
        message = data + head + b"\4\xff" + struct.pack(">I", len(head))
        secret = _secret(self.name, self.kind)
        if self.kind == "dsa1024":
            values = decode_dss_signature(secret.sign(message, algorithm()))
        else:
            values = [int.from_bytes(secret.sign(message, padding.PKCS1v15(), algorithm()))]
        digest = hashes.Hash(algorithm())
        digest.update(message)
        return head + b"\0\0" + digest.finalize()[:2] + b"".join(map(_number, values))

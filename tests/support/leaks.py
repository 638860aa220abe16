"""Searches bytes for planted secrets, also inside what is compressed or in base64."""

import base64
import io
import re
import zipfile
import zlib
from contextlib import suppress


def _layers(data, depth=4):
    yield data
    inner = []
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            inner += map(archive.read, archive.namelist())
    for start in re.finditer(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            inner.append(zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data[start.start() :]))
    for run in set(re.findall(rb"[A-Za-z0-9+/]{12,}", data)):
        # Base64 may start anywhere in a run of such characters.
        inner += [base64.b64decode(run[at:] + b"A" * (-len(run[at:]) % 4)) for at in range(4)]
    for part in inner if depth else ():
        yield from _layers(part, depth - 1)


def leaked(data, secrets):
    layers = list(_layers(data))
    return [secret for secret in secrets if any(secret.encode() in layer for layer in layers)]


def leaks_in(folder, secrets):
    """The secrets in each file that has any."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return {path.name: found for path in files if (found := leaked(path.read_bytes(), secrets))}

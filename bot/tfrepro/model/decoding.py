"""Text from the bytes that somebody saved."""

from math import inf

from charset_normalizer import from_bytes

ENCODINGS = "UTF-8, UTF-16 or Windows-1252"
# Each is a stronger claim than the next: UTF-16 needs its mark, and most bytes pass for the last.
_CODECS = ["utf_16", "utf_8", "cp1252"]


def decoded(content: bytes) -> str | None:
    """None if it is not text in one of `ENCODINGS`."""
    # The library's own ranking is for prose. It takes some valid UTF-8 reports for Windows-1252.
    readings = from_bytes(content, cp_isolation=_CODECS, threshold=inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda found: _CODECS.index(found.encoding), default=None)
    return None if reading is None or "\0" in str(reading) else str(reading)

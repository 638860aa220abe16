"""Runs a stranger's jq on an answer, under the limits that a query has."""

import functools
import json
import os
import subprocess

MAX_BYTES = 200_000

_LIMITED = 'ulimit -t "$1" -v "$2" && shift 2 && jq "$@" | head -c "$0"; exit "${PIPESTATUS[0]}"'


class EditFailed(Exception):
    """Its message follows "the edit"."""


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@functools.lru_cache(256)
def edited(answer: bytes, program: str, sent: bytes) -> bytes:
    """An answer that is not JSON goes in as one string, and a string comes out as it is."""
    if len(answer) > MAX_BYTES:
        raise EditFailed(f"got an answer of more than {MAX_BYTES:,} bytes")
    # One stream holds both, since an argument cannot be this long.
    values = (text if _is_json(text) else _as_string(text) for text in (sent, answer))
    seconds, megabytes = map(int, os.environ.get("TFREPRO_JQ_LIMITS", "5 512").split())
    limits = map(str, (MAX_BYTES + 1, seconds, megabytes << 10))
    whole = f"input as $sent | input | [(\n{program}\n)] | last"
    done = subprocess.run(
        ["bash", "-c", _LIMITED, *limits, "-cn" if _is_json(answer) else "-cnj", whole],
        input=b"\n".join(values),
        capture_output=True,
        # A step could have redefined anything in ~/.jq.
        env={"PATH": os.environ["PATH"], "HOME": "/nowhere"},
        check=False,
    )
    if done.returncode > 128 or len(done.stdout) > MAX_BYTES:
        raise EditFailed(f"went past {seconds} s, {megabytes} MB or {MAX_BYTES:,} bytes of output")
    if done.returncode:
        said = done.stderr.decode(errors="replace").partition("\n")[0].partition(" at <top-level>")
        raise EditFailed(f"failed: {said[0][:300]}")
    return done.stdout


def _as_string(text: bytes) -> bytes:
    return json.dumps(text.decode(errors="replace")).encode()

"""Steps that run at once. Each has its own output, exit status and limits."""

import re
from collections.abc import Mapping, Sequence

from tfrepro.model.repro import Repro
from tfrepro.runner.interpreter import Script, awaiting, call, kept
from tfrepro.runner.shared_mount import with_functions
from tfrepro.sandbox.sandbox import Completed, Sandbox

_OVER = re.compile(rb"(\d+\.\d+) (\d+\.\d+) (\d{1,3})?")
_OVER_BYTES = 100


def _recounted(raw: bytes, seconds: float, max_bytes: int) -> Completed:
    line, _, output = raw.partition(b"\n")
    over = _OVER.fullmatch(line)
    took = float(over[2]) - float(over[1]) if over else seconds
    if len(output) > max_bytes:
        return Completed(None, output[:max_bytes], took, "output")
    if over and over[3]:
        return Completed(int(over[3]), output, took)
    return Completed(None, output, took, "time")


def run_at_once(
    sandbox: Sandbox,
    repro: Repro,
    scripts: Sequence[Script],
    seconds: Mapping[int, float],
    max_bytes: int,
) -> dict[int, Completed]:
    """`seconds` has each step's time limit. One whose moment never came is left out."""
    starts: list[str] = []
    allowed = sum(seconds.values())
    for number, limit in seconds.items():
        starts += [awaiting(repro, number)] if starts else []
        starts.append(call("begin", kept(number), limit, max_bytes + 1, scripts[number - 1].text))
    if sandbox.execute(with_functions(" &&\n".join(starts) + "\nwait"), allowed).limit:
        sandbox.sweep()
    done = {}
    for number, limit in seconds.items():
        recount = with_functions(call("recount", kept(number), max_bytes + 1))
        if raw := sandbox.execute(recount, allowed, max_bytes + _OVER_BYTES).raw:
            done[number] = _recounted(raw, limit, max_bytes)
    return done

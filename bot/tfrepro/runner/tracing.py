"""Runs steps under `strace`, to learn what they reach for. It needs no privilege."""

from pathlib import PurePosixPath

from tfrepro.model.observation import Access
from tfrepro.output.syscalls import accesses_in
from tfrepro.runner.interpreter import call
from tfrepro.runner.shared_mount import with_functions
from tfrepro.sandbox.backend import SCRATCH
from tfrepro.sandbox.sandbox import Sandbox

_LOG = f"{SCRATCH}/syscalls.log"
_READING_SECONDS = 30


def traced(script: str, tracer: PurePosixPath) -> str:
    return with_functions(f"{call('tracing', tracer, _LOG)}\n{script}")


def accesses_of_run(sandbox: Sandbox) -> tuple[Access, ...] | None:
    """None if the kernel allowed no tracing, or the log is too long to read whole."""
    # A step that hangs would print into the log's text.
    sandbox.sweep()
    done = sandbox.execute(call("exec", "cat", _LOG), _READING_SECONDS)
    if done.exit_status != 0:
        return None
    try:
        return accesses_in(done.raw, f"{SCRATCH}/work") or None
    except UnicodeError:
        # The steps can write to the log too.
        return None

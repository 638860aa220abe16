"""Runs the command in a fork of a process that has imported it, which saves a second each time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SOURCE = Path(__file__).parents[2] / "bot"
# Between them, these import nearly all that a command needs.
_PRELOADED = [
    ".".join(path.relative_to(_SOURCE).with_suffix("").parts)
    for package in ("cli", "api", "report", "readers/rules")
    for path in sorted(_SOURCE.glob(f"tfrepro/{package}/[a-z]*.py"))
]
_CONTEXT = multiprocessing.get_context("forkserver")
# Each fork imports pytest's script again.
_CONTEXT.set_forkserver_preload(["pytest", *_PRELOADED])
_STREAMS = ("stdin", "stdout", "stderr")


def _become(command, environment, cwd, folder):
    from tfrepro.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for descriptor, name in enumerate(_STREAMS):
        with Path(folder, name).open("ab" if descriptor else "rb") as file:
            os.dup2(file.fileno(), descriptor)
    sys.stdin, sys.argv = os.fdopen(0, closefd=False), command
    main()


def run_forked(command, *, env, timeout, cwd=None, input=None):
    """Does what `subprocess.run` does with `capture_output` and `text`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(input or "")
        arguments = command, env, Path(cwd or ".").resolve(), folder
        process = _CONTEXT.Process(target=_become, args=arguments)
        process.start()
        try:
            process.join(timeout)
            if (status := process.exitcode) is None:
                raise subprocess.TimeoutExpired(command, timeout)
        finally:
            process.kill()
        printed = (Path(folder, name).read_text() for name in _STREAMS[1:])
        return subprocess.CompletedProcess(command, status, *printed)

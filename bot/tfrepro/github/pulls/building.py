"""Builds a commit of a provider or a CLI. This runs a stranger's code outside the sandbox."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.model.request import Request
from tfrepro.model.versions import TOOLS
from tfrepro.output.secrets import masked
from tfrepro.progress import doing

MAX_MINUTES = 120

_SECRETS = ("GITHUB_TOKEN", "GH_TOKEN", "TFREPRO_APP_KEY", "TFREPRO_MODEL_KEY")
_LOG_BYTES = 1 << 20
_QUOTED_LINES = 20


def refuse_secrets() -> None:
    """Whatever this process holds, a build that runs as the same user can read."""
    if held := [name for name in _SECRETS if os.environ.get(name)]:
        raise BadInput(
            f"a pull request is not built where {held[0]} is set: "
            "that takes the job `verify` of the workflow that `tfrepro init` writes"
        )


def _run(command: str, folder: Path, program: Path, printed: Path) -> int | None:
    with printed.open("wb") as sink:
        # Not into the job's log, where the runner would obey it.
        process = subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", command],
            cwd=folder,
            env=os.environ | {"OUTPUT": str(program)},
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        return process.wait(MAX_MINUTES * 60)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def built(command: str, name: str, folder: Path, log: Path) -> Request:
    """What runs the build in place of a release. `folder` is named for its side."""
    program, printed = folder.with_suffix(".built"), folder.with_suffix(".printed")
    with doing(f"building the {folder.name}"):
        status = _run(command, folder, program, printed)
    with printed.open("rb") as file:
        file.seek(max(printed.stat().st_size - _LOG_BYTES, 0))
        text = masked(file.read(_LOG_BYTES).decode(errors="replace"))
    log.write_text(text, encoding="utf-8")
    if status != 0 or not program.is_file():
        how = {None: f"took over {MAX_MINUTES} minutes", 0: "wrote nothing to $OUTPUT"}
        ending = "\n".join(text.splitlines()[-_QUOTED_LINES:])[-1500:]
        why = how.get(status, f"ended with status {status}")
        raise BadInput(f"the build of the {folder.name} {why}\n{ending}".strip())
    return Request(binary=program) if name in TOOLS else Request(provider_binaries={name: program})

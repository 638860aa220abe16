"""The user's own Terraform or OpenTofu, with their credentials, in the private copy."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tfrepro.capture.scratch import Scratch
from tfrepro.errors import BadInput
from tfrepro.hcl.requirements import provider_name
from tfrepro.model.versions import Versions, is_version

# Each of these could have the CLI write outside the copy, or add flags that nobody has checked.
_UNSET = ("TF_CLI_ARGS", "TF_DATA_DIR", "TF_LOG", "TF_TEMP_LOG", "TOFU_CPU_PROFILE")
_CLI = re.compile(r"(?m)^(Terraform|OpenTofu) v(\d\S*)")
_PROVIDER = re.compile(r"(?m)^\+ provider[ .](\S+) v(\S+)")
_SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Printed:
    status: int
    output: str


class OwnCli:
    def __init__(
        self, program: str, root: Path, scratch: Scratch, environment: Mapping[str, str]
    ) -> None:
        self._program = program
        self._root = root
        self._scratch = scratch
        self.environment = {n: v for n, v in environment.items() if not n.startswith(_UNSET)} | {
            "CHECKPOINT_DISABLE": "1",
            "TF_INPUT": "0",
            "PWD": str(root),
            # Old releases keep a whole log there, and providers their sockets.
            "TMPDIR": str(scratch.path),
        }
        if environment.get("TF_PLUGIN_CACHE_DIR"):
            (scratch.path / "plugins").mkdir()
            self.environment["TF_PLUGIN_CACHE_DIR"] = str(scratch.path / "plugins")

    def run(self, *args: str, typed: str = "", log: Path | None = None) -> Printed:
        logging = {"TF_LOG": "debug", "TF_LOG_CORE": "off", "TF_LOG_PATH": str(log)} if log else {}
        status, output, _ = self._run(args, typed, logging, subprocess.STDOUT)
        return Printed(status, output)

    def ask(self, *args: str) -> Printed:
        """Standard output alone, unless it fails."""
        status, output, errors = self._run(args, "", {}, subprocess.PIPE)
        return Printed(status, errors + output if status else output)

    def _run(
        self, args: tuple[str, ...], typed: str, more: Mapping[str, str], errors_to: int
    ) -> tuple[int, str, str]:
        try:
            process = subprocess.Popen(
                [self._program, *args],
                cwd=self._root,
                env={**self.environment, **more},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors_to,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise BadInput(f"cannot run {self._program}: {error.strerror}") from error
        try:
            self._scratch.watch(process.pid)
            output, errors = process.communicate(typed)
        finally:
            _stop(process)
            self._scratch.watch(None)
        return process.returncode, output, errors or ""

    def versions(self) -> Versions:
        printed = self.ask("version").output
        if not (cli := _CLI.search(printed)) or not is_version(cli[2]):
            raise BadInput(f"{self._program} does not tell its version: {printed.strip()[:200]}")
        providers = {provider_name(name): v for name, v in _PROVIDER.findall(printed)}
        return Versions(
            tool="opentofu" if cli[1] == "OpenTofu" else "terraform",
            version=cli[2],
            providers={name: version for name, version in providers.items() if is_version(version)},
        )


def _stop(process: subprocess.Popen[str]) -> None:
    """Asked first, so that it takes its providers along."""
    if process.poll() is not None:
        return
    process.terminate()
    try:
        process.communicate(timeout=_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()

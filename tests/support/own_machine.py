"""A reporter's machine: their own CLI and providers, in a network that has only loopback."""

import hashlib
import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tfrepro.emulators.aws import Moto
from tfrepro.emulators.proxy import REQUIREMENTS
from tfrepro.emulators.server import PYTHON
from tfrepro.model.repro import Repro
from tfrepro.sandbox.bubblewrap import host_arch
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

# What the test serves on `listener`, the CLI finds at the first of these.
SERVED = "http://127.0.0.1:8700"
MOTO = "http://127.0.0.1:8701"

_ISOLATE = Path(__file__).with_name("act") / "isolate.py"
_AWAIT_MOTO = "import socket, sys; sys.exit(socket.socket().connect_ex(('127.0.0.1', 8701)))"


class OwnMachine(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home = home
        self._toolchain = Toolchain(Settings(), host_arch())
        (home / "tmp").mkdir(parents=True)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            holder = [sys.executable, _ISOLATE, str(theirs.fileno()), "8700", "/bin/cat"]
            process = subprocess.Popen(holder, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()])
            self.enter_context(process)
            self.listener = socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])
        self.enter_context(self.listener)
        as_owner = ["--user", "--preserve-credentials"] * bool(os.getuid())
        self._inside = ["nsenter", f"--target={process.pid}", "--net", *as_owner]
        mirror = f'filesystem_mirror {{ path = "{home}/mirror" }}'
        (home / "mirror").mkdir()
        (home / "terraformrc").write_text(f"provider_installation {{\n  {mirror}\n}}\n")
        self.env = {
            "PATH": f"{home}/bin:{os.environ['PATH']}",
            "TMPDIR": str(home / "tmp"),
            "TF_CLI_CONFIG_FILE": str(home / "terraformrc"),
            "CHECKPOINT_DISABLE": "1",
            "AWS_ACCESS_KEY_ID": "own",
            "AWS_SECRET_ACCESS_KEY": "own",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def install(self, version, providers=None, tool="terraform"):
        """The command on PATH notes each call in `calls`."""
        cli = self._toolchain.cli(tool, version)
        command = self.home / "bin" / cli.path.name
        command.parent.mkdir(exist_ok=True)
        real = shlex.join([*self._inside, str(cli.path)])
        command.write_text(f'#!/bin/sh\necho "$*" >>{self.home}/calls\nexec {real} "$@"\n')
        command.chmod(0o755)
        for name, wanted in (providers or {}).items():
            provider = self._toolchain.provider(name, wanted, cli=cli.program)
            folder = self.home / f"mirror/registry.terraform.io/{name}/{wanted}/linux_{host_arch()}"
            if not folder.exists():
                folder.mkdir(parents=True)
                (folder / f"{provider.path.name}_v{wanted}").symlink_to(provider.path)

    def take_calls(self):
        calls = self.home / "calls"
        lines = calls.read_text().splitlines() if calls.exists() else []
        calls.unlink(missing_ok=True)
        return lines

    def run(self, folder, line, env=None):
        environment = os.environ | self.env | (env or {})
        done = subprocess.run(
            line, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start_moto(self):
        wanted = [*Moto.of(Repro()).site.requirements, *REQUIREMENTS]
        environment = {"PYTHONPATH": str(self._toolchain.wheels(wanted, PYTHON))}
        process = subprocess.Popen(
            [*self._inside, sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "8701"],
            env=os.environ | self.env | environment | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.enter_context(process)
        self.callback(process.kill)
        while subprocess.run([*self._inside, sys.executable, "-c", _AWAIT_MOTO]).returncode:
            assert process.poll() is None, "moto did not start"
            time.sleep(0.5)

    @property
    def working_copies(self):
        return list((self.home / "tmp").glob("tfrepro-capture-*"))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def snapshot(folder):
    """Every entry with its bytes, mode and time, so that even a file that came and went shows."""

    def described(path):
        status = path.lstat()
        is_file = path.is_file() and not path.is_symlink()
        digest = hashlib.sha256(path.read_bytes()).hexdigest() if is_file else None
        return digest, status.st_mode, status.st_mtime_ns

    return {path: described(path) for path in (folder, *folder.rglob("*"))}

"""The sandbox as Linux namespaces, for machines with no Docker engine."""

import os
import platform
import select
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from tfrepro.errors import Failure, Unavailable
from tfrepro.sandbox import root
from tfrepro.sandbox.backend import ARCHES, NOBODY, SCRATCH, Arch, Mounts
from tfrepro.sandbox.root import Root
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

_WATCH_SECONDS = 0.25


def host_arch() -> Arch:
    if sys.platform != "linux" or platform.machine() not in ARCHES:
        raise Failure("bubblewrap needs Linux on x86-64 or arm64")
    return ARCHES[platform.machine()]


def _about(process: int | str, name: str) -> bytes:
    """A short file of /proc. There are many, and `Path` would take most of the time."""
    descriptor = os.open(f"/proc/{process}/{name}", os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)


def _private_megabytes(ancestor: int) -> int:
    """The memory that a process and all its descendants hold, less the files they have mapped."""
    children = defaultdict(list)
    for process in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError, IndexError):
            parent = _about(process, "stat").rpartition(b")")[2].split()[1]
            children[int(parent)].append(int(process))
    pages, pending = 0, [ancestor]
    while pending:
        pid = pending.pop()
        pending += children.pop(pid, [])
        with suppress(OSError, ValueError):
            _, resident, shared, *_ = _about(pid, "statm").split()
            pages += int(resident) - int(shared)
    return pages * os.sysconf("SC_PAGE_SIZE") >> 20


class _Pipes:
    def __init__(
        self, process: subprocess.Popen[bytes], starter: ThreadPoolExecutor, memory_mb: int
    ) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        # Scripts open /dev/stderr, which is this pipe, and may do so as another user than ours.
        os.fchmod(self._output.fileno(), 0o622)
        # A pool that nothing holds ends its thread, and the sandbox would die with it.
        self._starter = starter
        self._memory_mb = memory_mb
        self._watched = time.monotonic()

    def send(self, message: bytes) -> None:
        self._input.write(message)
        self._input.flush()

    def receive(self, seconds: float) -> bytes:
        # Without control groups, the memory limit can only be watched from outside.
        if time.monotonic() - self._watched > _WATCH_SECONDS:
            self._watched = time.monotonic()
            if _private_megabytes(self._process.pid) > self._memory_mb:
                self.close()
                raise Failure("a run went past the sandbox's limit on memory (TFREPRO_MEMORY_MB)")
        if not select.select([self._output], [], [], min(seconds, _WATCH_SECONDS))[0]:
            return b""
        if chunk := os.read(self._output.fileno(), 1 << 16):
            return chunk
        raise EOFError

    def close(self) -> None:
        with suppress(OSError):
            self._input.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _as_nobody(program: Path, mounts: Mounts) -> tuple[list[str], Mounts]:
    """A start of `program` that gives up root, and the paths at which it finds the mounts.

    A user namespace made by root is still root to the kernel, exempt from the process limit.
    `nobody` cannot enter root's home, so an outer bubblewrap first shows it the mounts in /mnt.
    The outer one may not signal `nobody`, so it takes the rest with it by a namespace of processes.
    """
    shown = {target: Path(f"/mnt/{index}") for index, target in enumerate(mounts)}
    command = [str(program), "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", "/mnt"]
    # The kernel lets the inner one mount /proc only if some /proc is in full view.
    command += ["--unshare-pid", "--proc", "/proc", "--bind", "/proc", "/mnt/proc"]
    command += ["--ro-bind", str(program.parents[1]), "/mnt/bubblewrap"]
    for target, source in mounts.items():
        command += ["--ro-bind", str(source), str(shown[target])]
    command += [shutil.which("setpriv") or "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}"]
    return [*command, "--clear-groups", f"/mnt/bubblewrap/bin/{program.name}"], shown


def _programs(toolchain: Toolchain) -> Iterator[Path]:
    # The system's own comes first, since AppArmor may allow namespaces to it alone.
    if installed := shutil.which("bwrap"):
        yield Path(installed).resolve()
    yield toolchain.environment(["bubblewrap>=0.10"]) / "bin/bwrap"


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, toolchain: Toolchain, system: Root, settings: Settings) -> None:
        self.arch = host_arch()
        self.cores = len(os.sched_getaffinity(0))
        self.memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
        self._system = system
        self._settings = settings
        # --die-with-parent means the starting thread, so one lasting thread starts them all.
        self._starter = ThreadPoolExecutor(1)
        self._program = self._working_program(toolchain)

    def _working_program(self, toolchain: Toolchain) -> Path:
        complaints = []
        try:
            for program in _programs(toolchain):
                trial = self._start(program, {}, ["/bin/true"])
                complaint = trial.communicate()[0].decode(errors="replace").strip()
                if trial.returncode == 0:
                    return program
                complaints.append(complaint or f"status {trial.returncode}")
        except (Failure, Unavailable) as error:
            complaints.append(str(error))
        reasons = "; ".join(dict.fromkeys(complaints))
        raise Failure(f"bubblewrap cannot make a sandbox here ({reasons})")

    def _start(self, program: Path, mounts: Mounts, inside: list[str]) -> subprocess.Popen[bytes]:
        mounts = {**self._system.mounts, **mounts}
        command = [str(program)]
        if os.geteuid() == 0:
            command, mounts = _as_nobody(program, mounts)
        command += ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
        command += ["--uid", str(NOBODY), "--gid", str(NOBODY), "--hostname", root.HOSTNAME]
        command += ["--as-pid-1", "--new-session", "--die-with-parent", "--chdir", "/"]
        command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
        command += ["--size", str(self._settings.scratch_mb << 20), "--tmpfs", SCRATCH]
        for target, source in mounts.items():
            command += ["--ro-bind", str(source), target]
        files = {path: (text.encode(), 0o444) for path, text in root.FILES.items()}
        files = {path: file for path, file in files.items() if path not in mounts}
        files[root.DRIVER] = (self._system.bash.read_bytes(), root.DRIVER_MODE)
        with ExitStack() as stack:
            descriptors = []
            for path, (content, mode) in files.items():
                descriptor = os.memfd_create("tfrepro")
                stack.callback(os.close, descriptor)
                os.pwrite(descriptor, content, 0)
                descriptors.append(descriptor)
                command += ["--perms", f"{mode:04o}", "--file", str(descriptor), path]
            for path, target in self._system.links.items():
                command += ["--symlink", target, path]
            try:
                return subprocess.Popen(
                    [*command, "--remount-ro", "/", *inside],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    env=root.ENVIRONMENT,
                    pass_fds=descriptors,
                    start_new_session=True,
                )
            except OSError as error:
                raise Failure(f"bubblewrap does not start: {error}") from error

    def launch(self, mounts: Mounts) -> _Pipes:
        driver = root.driver_command(self._settings.processes)
        process = self._starter.submit(self._start, self._program, mounts, driver).result()
        return _Pipes(process, self._starter, self._settings.memory_mb)

    def clear(self, owner: str) -> None:
        """Nothing is ever left, since the sandbox dies with the tfrepro that started it."""

"""The sandboxes of an experiment, one for each worker. They serve one repro after another."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tfrepro.emulators.declaration import Emulator
from tfrepro.emulators.server import PROGRAMS, Server
from tfrepro.errors import Failure
from tfrepro.progress import doing
from tfrepro.runner.replay.server import ReplayServer
from tfrepro.runner.shared_mount import INSIDE, SharedMount, reset_script
from tfrepro.sandbox.backend import Backend, Mounts
from tfrepro.sandbox.root import hosts_file
from tfrepro.sandbox.sandbox import Sandbox

_MAX_WORKERS = 256


def _mounts_of(servers: Sequence[Server], mount: SharedMount) -> Mounts:
    """What the servers have fetched, and a copy of their own programs."""
    mounts: dict[str, Path] = {}
    copy = mount.new_path("programs")
    for server in servers:
        for path, content in server.programs.files():
            mount.add_file(copy / path.relative_to(PROGRAMS), content, 0o755)
        mounts |= {**server.mounts, str(PROGRAMS): mount.path / copy.name}
    emulators = (server for server in servers if isinstance(server, Emulator))
    if names := [name for emulator in emulators for name in emulator.host_names]:
        mounts["/etc/hosts"] = mount.add_file(mount.new_path("hosts"), hosts_file(names).encode())
    return mounts


class SandboxPool:
    def __init__(
        self,
        backend: Backend,
        mount: SharedMount,
        emulators: Sequence[Emulator],
        shared: Sequence[Server],
        replay: ReplayServer | None,
    ) -> None:
        self.emulators = tuple(emulators)
        self.replay = replay
        self.servers: tuple[Server, ...] = (*([replay] if replay else []), *shared, *emulators)
        self._backend = backend
        self._mounts = {str(INSIDE): mount.path, **_mounts_of(self.servers, mount)}
        self._lock = threading.Lock()
        self._open: set[Sandbox] = set()
        self._slots: dict[int, Future[Sandbox]] = {}
        self._closed = False
        # Starts and ends happen off the main thread, where Ctrl-C cannot cut them in half.
        self._chores = ThreadPoolExecutor(_MAX_WORKERS)

    def start(self, workers: int) -> None:
        """Start sandboxes ahead of need."""
        for worker in range(workers):
            self._slot(worker)

    @contextmanager
    def sandbox(self, worker: int) -> Iterator[Sandbox]:
        """The worker's sandbox. One that fails is dropped, and the next use gets a new one."""
        try:
            sandbox = self._started(worker)
            try:
                yield sandbox
            except Failure:
                self._dismiss(sandbox)
                raise
        except Failure:
            self._slots.pop(worker, None)
            raise

    def run_alone(self, script: str) -> str:
        """Run a script of ours in a fresh folder, outside any run."""
        with self.sandbox(0) as sandbox:
            sandbox.chore(reset_script())
            output = sandbox.chore(script, 300)
            sandbox.sweep()
        return output

    def _started(self, worker: int) -> Sandbox:
        if (slot := self._slot(worker)).done():
            return slot.result()
        names = ", ".join(emulator.program.name for emulator in self.emulators)
        with doing(f"starting a sandbox with {names}" if names else "starting a sandbox"):
            return slot.result()

    def _slot(self, worker: int) -> Future[Sandbox]:
        with self._lock:
            if self._closed:
                raise Failure("the experiment was stopped")
            if worker not in self._slots:
                self._slots[worker] = self._chores.submit(self._launch)
            return self._slots[worker]

    def _launch(self) -> Sandbox:
        sandbox = Sandbox(self._backend.launch(self._mounts))
        with self._lock:
            self._open.add(sandbox)
            wanted = not self._closed
        try:
            if wanted and self.servers:
                sandbox.chore(reset_script())
                for server in self.servers:
                    server.start(sandbox)
        except Failure:
            self._dismiss(sandbox)
            raise
        if not wanted:
            self._dismiss(sandbox)
        return sandbox

    def _dismiss(self, sandbox: Sandbox) -> None:
        sandbox.close()
        with self._lock:
            self._open.discard(sandbox)

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                for sandbox in self._open:
                    self._chores.submit(self._dismiss, sandbox)
            self._closed = True
        self._chores.shutdown()

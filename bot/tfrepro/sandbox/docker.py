"""The sandbox as a container, on an image that is made here and holds almost nothing."""

import hashlib
import io
import socket
import struct
import tarfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import LogConfig, Mount
from requests import RequestException

from tfrepro.errors import Failure
from tfrepro.sandbox import root
from tfrepro.sandbox.backend import ARCHES, NOBODY, SCRATCH, Mounts, NoEngine
from tfrepro.sandbox.inspection import weaknesses
from tfrepro.sandbox.root import Root
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings

OWNER_LABEL = "tfrepro.owner"

_ENGINE_SECONDS = 60
_FRAME_HEADER = struct.Struct(">4xI")
_IMAGE = "tfrepro-root"
# An engine is tried again when any of these changes.
_SETUP = (
    "ServerVersion",
    "DockerRootDir",
    "DefaultRuntime",
    "KernelVersion",
    "SecurityOptions",
    "CgroupDriver",
    "CgroupVersion",
    "MemoryLimit",
    "PidsLimit",
)


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except (DockerException, RequestException, OSError) as error:
        raise Failure(f"the Docker engine failed: {error}") from error


class Engine:
    """A Docker engine that answers, and runs Linux on a processor that we have programs for."""

    def __init__(self) -> None:
        try:
            self.api = docker.from_env(timeout=_ENGINE_SECONDS).api
            facts = self.api.info()
        except (DockerException, RequestException) as error:
            raise NoEngine("no Docker engine answers") from error
        if facts["OSType"] != "linux" or facts["Architecture"] not in ARCHES:
            raise Failure(f"the Docker engine runs {facts['OSType']} on {facts['Architecture']}")
        self.arch = ARCHES[facts["Architecture"]]
        self.cores = int(facts["NCPU"])
        self.memory_mb = int(facts["MemTotal"]) >> 20
        self.is_podman = "BuildahVersion" in facts
        self.setup = {name: facts.get(name) for name in _SETUP}

    def remove(self, container: str) -> None:
        with suppress(NotFound):
            try:
                self.api.remove_container(container, force=True)
            except APIError as error:
                if error.status_code != 409:
                    raise
                # The engine is already removing it.
                self.api.wait(container, timeout=_ENGINE_SECONDS, condition="removed")


class _Attachment:
    def __init__(self, engine: Engine, container: str) -> None:
        self._engine = engine
        self._container = container
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        # The SDK's wrapper keeps the HTTP response alive, and the socket with it.
        self._wrapper: Any = engine.api.attach_socket(container, params=streams)
        self._socket: socket.socket = getattr(self._wrapper, "_sock", self._wrapper)
        self._frames = bytearray()
        self._closing = threading.Lock()

    def send(self, message: bytes) -> None:
        self._socket.settimeout(_ENGINE_SECONDS)
        self._socket.sendall(message)

    def receive(self, seconds: float) -> bytes:
        self._socket.settimeout(seconds)
        with suppress(TimeoutError):
            if not (chunk := self._socket.recv(1 << 16)):
                raise EOFError
            self._frames += chunk
        payload = bytearray()
        while len(self._frames) >= _FRAME_HEADER.size:
            end = _FRAME_HEADER.size + _FRAME_HEADER.unpack_from(self._frames)[0]
            if len(self._frames) < end:
                break
            payload += self._frames[_FRAME_HEADER.size : end]
            del self._frames[:end]
        return bytes(payload)

    def close(self) -> None:
        with self._closing:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            # If the engine has gone, the container removes itself or the next start does.
            with suppress(DockerException, RequestException):
                self._engine.remove(self._container)


def _skeleton(system: Root) -> bytes:
    bash = system.bash.read_bytes()
    archive = io.BytesIO()
    files = {path: (text.encode(), 0o644) for path, text in root.FILES.items()}
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in ("bin", "etc", "driver", "driver/bin"):
            entry = tarfile.TarInfo(path)
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(entry)
        for path, (content, mode) in {**files, root.DRIVER: (bash, root.DRIVER_MODE)}.items():
            entry = tarfile.TarInfo(path[1:])
            entry.size, entry.mode = len(content), mode
            tar.addfile(entry, io.BytesIO(content))
        for path, target in system.links.items():
            entry = tarfile.TarInfo(path[1:])
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            tar.addfile(entry)
    return archive.getvalue()


class Docker:
    name = "docker"

    def __init__(self, engine: Engine, system: Root, settings: Settings, owner: str) -> None:
        self.arch, self.cores, self.memory_mb = engine.arch, engine.cores, engine.memory_mb
        self._engine = engine
        self._system = system
        self._settings = settings
        self._owner = owner
        skeleton = _skeleton(system)
        tag = hashlib.sha256(skeleton).hexdigest()[:16]
        # A second tag remembers that this engine passed, so only its first use pays for the trial.
        passed = f"{tag}-{hashlib.sha256(repr(engine.setup).encode()).hexdigest()[:8]}"
        self._image = f"{_IMAGE}:{tag}"
        with _engine_errors():
            tags = {name for image in engine.api.images(_IMAGE) for name in image["RepoTags"] or ()}
            # Podman puts a registry's name in front.
            known = {name.rpartition("/")[2] for name in tags}
            if self._image not in known:
                engine.api.import_image_from_data(skeleton, repository=_IMAGE, tag=tag)
            if f"{_IMAGE}:{passed}" not in known:
                self._try_engine()
                engine.api.tag(self._image, _IMAGE, passed)

    def _try_engine(self) -> None:
        try:
            with closing(Sandbox(self.launch({}))) as sandbox:
                missing = weaknesses(sandbox, self._settings)
        except Failure as error:
            in_snap = str(self._engine.setup["DockerRootDir"]).startswith("/var/snap/")
            cause = "from snap cannot use no-new-privileges" if in_snap else "cannot make a sandbox"
            raise Failure(f"the Docker engine {cause}: {error}") from error
        if missing:
            raise Failure(f"the Docker engine does not enforce {', '.join(missing)}")

    def _confinement(self, mounts: Mounts) -> Any:
        limits = self._settings
        return self._engine.api.create_host_config(
            network_mode="none",
            ipc_mode="none",
            # Podman would add writable /tmp, /run and /var/tmp, which outlast a run. Without the
            # flag, all of its root still belongs to a user that the report cannot become.
            read_only=not self._engine.is_podman,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=f"{limits.memory_mb}m",
            memswap_limit=f"{limits.memory_mb}m",
            pids_limit=limits.processes,
            tmpfs={SCRATCH: f"rw,exec,nosuid,nodev,mode=1777,size={limits.scratch_mb}m"},
            mounts=[
                Mount(target, str(source), type="bind", read_only=True)
                for target, source in {**self._system.mounts, **mounts}.items()
            ],
            log_config=LogConfig(type="none"),
            init=False,
            auto_remove=True,
        )

    def launch(self, mounts: Mounts) -> _Attachment:
        api = self._engine.api
        with _engine_errors():
            container = api.create_container(
                self._image,
                root.driver_command(),
                hostname=root.HOSTNAME,
                user=f"{NOBODY}:{NOBODY}",
                environment=root.ENVIRONMENT,
                # Left on, it would copy the host's proxy settings, passwords and all.
                use_config_proxy=False,
                stdin_open=True,
                labels={OWNER_LABEL: self._owner},
                host_config=self._confinement(mounts),
            )["Id"]
            try:
                attachment = _Attachment(self._engine, container)
                api.start(container)
            except BaseException:
                self._engine.remove(container)
                raise
        return attachment

    def clear(self, owner: str) -> None:
        owned: dict[str, Any] = {"label": f"{OWNER_LABEL}={owner}"}
        with _engine_errors():
            for container in self._engine.api.containers(all=True, filters=owned):
                self._engine.remove(container["Id"])

import gc
import os
import select
from contextlib import closing

from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings


def test_a_sandbox_and_its_launcher_outlive_the_backend(sandbox_name):
    resources = RunnerResources(Settings(sandbox=sandbox_name), Watcher())
    # Without the mount's lock, another process would clear the container away as abandoned.
    backend, mount = resources.backend, resources.mount
    channel = backend.launch({})
    with closing(mount), closing(Sandbox(channel)) as sandbox:
        sandbox.chore(":")
        del backend, resources
        gc.collect()
        assert sandbox.chore("sleep 0.3; echo alive") == "alive\n"
        if sandbox_name == "bubblewrap":
            assert channel._process.poll() is None


def test_a_bubblewrap_sandbox_ends_with_its_launcher():
    channel = RunnerResources(Settings(sandbox="bubblewrap"), Watcher()).backend.launch({})
    with closing(Sandbox(channel)) as sandbox:
        sandbox.chore("sleep 60 &")
        channel._process.kill()
        # The pipe ends only when every process that holds it has.
        assert select.select([channel._output], [], [], 10)[0]
        assert os.read(channel._output.fileno(), 1) == b""

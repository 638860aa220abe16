import gc
from contextlib import closing

from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings


def test_a_sandbox_and_its_launcher_outlive_the_backend(sandbox_name):
    backend = RunnerResources(Settings(sandbox=sandbox_name), Watcher()).backend
    channel = backend.launch({})
    with closing(Sandbox(channel)) as sandbox:
        sandbox.chore(":")
        del backend
        gc.collect()
        assert sandbox.chore("sleep 0.3; echo alive") == "alive\n"
        if sandbox_name == "bubblewrap":
            # Under root, a sandbox goes on answering after its launcher is killed.
            assert channel._process.poll() is None

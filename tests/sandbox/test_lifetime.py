import gc
from contextlib import closing

from tfrepro.experiment.site import Site
from tfrepro.experiment.watcher import Watcher
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings


def test_a_sandbox_outlives_the_backend_that_launched_it(sandbox_name):
    backend = Site(Settings(sandbox=sandbox_name), Watcher()).backend
    with closing(Sandbox(backend.launch({}))) as sandbox:
        sandbox.chore(":")
        del backend
        gc.collect()
        assert sandbox.chore("sleep 0.3; echo alive") == "alive\n"

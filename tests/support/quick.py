"""Which tests are quick, and the guard that keeps those away from sandboxes and the network.

A test is quick unless it takes one of the fixtures below, its file imports one of the names below,
or it is marked `sandbox` or `slow`. So a new test needs no mark to land on the right side.
"""

import os
import sys
from contextlib import contextmanager, nullcontext
from pathlib import PurePath

import pytest

_FIXTURES = {"lab", "engine", "sandbox_name", "bot", "world"}
# Each of these starts the command, opens a sandbox or fetches programs.
_IMPORTS = {"tfrepro", "result_of", "TFREPRO", "app", "api", "Lab", "RunnerResources", "Toolchain"}
_MARKS = {"sandbox", "slow"}

_LOOPBACK = {"127.0.0.1", "::1", "localhost", None}
# The guard cannot see into another process, so it stops those that would reach out.
_PROGRAMS = {"bwrap", "docker", "tfrepro", "pip", "conda_index.py"}


def _reaches_out(imported):
    name, value = imported
    # The judge has a pure function with the same name as one of the tests' helpers.
    return name in _IMPORTS and not getattr(value, "__module__", "").startswith("tfrepro.judge")


def is_quick(test):
    return (
        _FIXTURES.isdisjoint(test.fixturenames)
        and not any(map(_reaches_out, vars(test.module).items()))
        and _MARKS.isdisjoint(mark.name for mark in test.iter_markers())
    )


def trespass(event, arguments):
    """What one of Python's audit events does that a quick test may not, or None."""
    match event, arguments:
        case "socket.connect", (_, str(path)):
            return f"connected to {path}"
        case ("socket.connect", (_, (host, *_))) | ("socket.getaddrinfo", (host, *_)):
            return None if host in _LOOPBACK else f"reached for {host}"
        case "subprocess.Popen", (_, [*command], *_):
            first, *rest = [PurePath(os.fsdecode(word)).name for word in command]
            started = _PROGRAMS.intersection([first, *rest[:3]] if "python" in first else [first])
            return f"started {started.pop()}" if started else None
    return None


class QuickTests:
    """A pytest plugin. It guards the quick tests in every run, so CI keeps `make quick` true."""

    def __init__(self):
        self._complaints = None
        sys.addaudithook(self._hear)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        """Marks the tests before `-m` chooses among them."""
        for test in filter(is_quick, items):
            test.add_marker("quick")
        # Workers take a file at a time. With the short files last, they finish together.
        long_files = {test.path for test in items if not is_quick(test)}
        items.sort(key=lambda test: test.path not in long_files)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item):
        with self.watching() if is_quick(item) else nullcontext():
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        with self.watching() if is_quick(item) else nullcontext():
            return (yield)

    def _hear(self, event, arguments):
        if self._complaints is None or not event.startswith(("socket.", "subprocess.")):
            return
        if deed := trespass(event, arguments):
            self._complaints.append(f"This quick test {deed}. Mark it `pytest.mark.sandbox`.")
            pytest.fail(self._complaints[-1])

    @contextmanager
    def watching(self):
        """Fails at the end too, since a failure in another thread would go unseen."""
        complaints = self._complaints = []
        try:
            yield
        finally:
            self._complaints = None
        if complaints:
            pytest.fail(complaints[0])

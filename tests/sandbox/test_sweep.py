"""The sweep between two runs ends what is alive, and does not wait for what is dead."""

from contextlib import closing

import pytest

from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings

NAMES = "for process in /proc/[0-9]*; do grep -sE '^(Name|State):' $process/status; done; :"


@pytest.fixture
def sandbox(sandbox_name):
    # Once the resources are dropped, another process clears the container away as abandoned.
    with (
        closing(RunnerResources(Settings(sandbox=sandbox_name), Watcher())) as resources,
        closing(Sandbox(resources.backend.launch({}))) as opened,
    ):
        yield opened


def states_of(sandbox, program):
    lines = [line.split()[1] for line in sandbox.chore(NAMES).splitlines()]
    return [state for name, state in zip(lines[::2], lines[1::2], strict=True) if name == program]


def test_does_not_wait_for_a_dead_process_that_nobody_collects(sandbox):
    sandbox.serve("sleep 0.2 & exec tail -f /dev/null")
    sandbox.chore("sleep 0.5")
    assert states_of(sandbox, "sleep") == ["Z"]
    sandbox.sweep()
    assert len(states_of(sandbox, "tail")) == 1


def test_ends_a_process_whose_name_says_that_it_is_dead(sandbox):
    sandbox.chore(
        r"""
        name=$'/scratch/\nState:\tZ'
        ln -s /bin/bash "$name"
        "$name" -c 'while :; do :; done' >/dev/null 2>&1 &
        sleep 0.3
        """
    )
    assert "State:" in sandbox.chore("cat /proc/[0-9]*/comm; :")
    sandbox.sweep()
    assert "State:" not in sandbox.chore("cat /proc/[0-9]*/comm; :")

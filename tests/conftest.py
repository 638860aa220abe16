import os
import sys
from contextlib import chdir
from functools import cache

import pytest
import typer.testing
from hypothesis import settings

from tests.support.isolation import forget_callers_settings
from tests.support.quick import QuickTests
from tfrepro.errors import Failure
from tfrepro.lab.lab import Lab
from tfrepro.sandbox.docker import Engine
from tfrepro.settings import Settings

forget_callers_settings()
# Without bytecode, each process that a test starts would compile the larger libraries anew.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Real programs come from conda-forge, the one source that every development machine reaches.
os.environ["TFREPRO_SOURCES"] = "conda-forge"
# It adds up to 150 runs to every clean series. The tests that are about it turn it on.
os.environ["TFREPRO_PROVOKE"] = "false"

# Typer's test runner would build all the commands anew for each of its hundreds of calls.
typer.testing._get_command = cache(typer.testing._get_command)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--require-docker", action="store_true", help="fail where Docker tests skip")
    parser.addoption(
        "--sandbox",
        choices=["docker", "bubblewrap"],
        # It starts in a tenth of Docker's time.
        default="bubblewrap" if sys.platform == "linux" else "docker",
        help="the sandbox of the tests that name none",
    )


def pytest_configure(config):
    os.environ["TFREPRO_SANDBOX"] = config.getoption("--sandbox")
    config.pluginmanager.register(QuickTests(), "quick-tests")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_checkout(tmp_path_factory):
    """tfrepro reads the settings file and the git remotes of the folder that it starts in."""
    with chdir(tmp_path_factory.mktemp("start")):
        yield


@pytest.fixture
def default_sandbox(monkeypatch):
    """Lets tfrepro choose its sandbox, as it does for a user."""
    monkeypatch.delenv("TFREPRO_SANDBOX")


@cache
def _engine():
    return Engine()


@pytest.fixture(scope="session")
def engine(request):
    try:
        return _engine()
    except Failure as error:
        (pytest.fail if request.config.getoption("--require-docker") else pytest.skip)(str(error))


@pytest.fixture(scope="module", params=["docker", "bubblewrap"])
def sandbox_name(request):
    if request.param == "docker":
        request.getfixturevalue("engine")
    return request.param


@pytest.fixture(scope="module")
def lab():
    with Lab(Settings()) as opened:
        yield opened

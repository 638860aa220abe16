from dataclasses import replace

import pytest

from tests.support.publishers import publishers
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain


@pytest.fixture
def world():
    with publishers() as stand_ins:
        yield stand_ins


@pytest.fixture
def cache_dir(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def start(world, cache_dir):
    """Each call is a new start of tfrepro on the same cache, with every source stood in for."""

    def toolchain(sources="official,conda-forge", *, limit=1.0, **sites):
        settings = Settings(sources=sources, cache_dir=cache_dir, cache_limit_gb=limit)
        return Toolchain(settings, "amd64", replace(world.sites, **sites))

    return toolchain

import pytest

from tests.support.bot import Bot
from tests.support.github_limits import Clock
from tests.support.github_server import GitHub
from tests.support.made_triage import made_or_real, made_releases
from tfrepro.searches.triage import lanes
from tfrepro.searches.triage.outdating import Releases


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def clock(monkeypatch):
    return Clock().install(monkeypatch.setattr)


@pytest.fixture
def bot(github, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(lanes, "examine", made_or_real)
    monkeypatch.setattr(Releases, "of", made_releases)
    return Bot(github, tmp_path, monkeypatch)

import pytest

from tests.support.bot import Bot
from tests.support.github_server import GitHub


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def bot(github, tmp_path, monkeypatch):
    return Bot(github, tmp_path, monkeypatch)

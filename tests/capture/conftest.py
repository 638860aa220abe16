import pytest

from tests.support.own_machine import OwnMachine


@pytest.fixture
def machine(tmp_path_factory):
    with OwnMachine(tmp_path_factory.mktemp("m")) as opened:
        opened.install("1.9.8")
        yield opened

import pytest

from tfrepro.origin import requirement_at

COMMIT = "a" * 40


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("https://github.com/acme/tfrepro", "https://github.com/acme/tfrepro"),
        ("https://me:token@github.com/acme/tfrepro.git/", "https://github.com/acme/tfrepro.git"),
        ("git@github.com:acme/tfrepro.git", "https://github.com/acme/tfrepro.git"),
        ("ssh://git@github.com/acme/tfrepro", "https://github.com/acme/tfrepro"),
        ("https://git.example.com/acme/tfrepro", "https://git.example.com/acme/tfrepro"),
    ],
)
def test_others_install_from_the_address_without_its_login(address, public):
    assert requirement_at(address, COMMIT) == f"git+{public}@{COMMIT}"


@pytest.mark.parametrize("address", ["", "/srv/tfrepro", "file:///srv/tfrepro", "box:tfrepro"])
def test_an_address_that_others_cannot_use_is_not_offered(address):
    assert requirement_at(address, COMMIT) is None

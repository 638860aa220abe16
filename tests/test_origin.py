import json
import shutil
import subprocess
import sys

import pytest

from tests.support.github_actions import git
from tfrepro import origin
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


def test_a_copy_that_was_installed_from_a_checkout_knows_that_checkouts_commit(tmp_path):
    checkout, site = tmp_path / "the action", tmp_path / "venv/lib/site-packages"
    for folder in (checkout, site / "tfrepro", site / "tfrepro-0.1.0.dist-info"):
        folder.mkdir(parents=True)
    (checkout / "action.yml").touch()
    git(checkout, "init")
    git(checkout, "remote", "add", "origin", "https://github.com/acme/tfrepro")
    git(checkout, "commit", "--allow-empty", "-m", "Begin")
    shutil.copy(origin.__file__, site / "tfrepro")
    record = {"url": checkout.as_uri(), "dir_info": {}}
    (site / "tfrepro-0.1.0.dist-info/direct_url.json").write_text(json.dumps(record))
    ask = "from tfrepro.origin import install_command; print(install_command())"
    said = subprocess.check_output([sys.executable, "-S", "-c", ask], cwd=site, text=True)
    commit = origin.git_says(checkout, "rev-parse", "HEAD")
    assert said == f"pipx install git+https://github.com/acme/tfrepro@{commit}\n"

import pytest

from tests.support.site import Site, redirect, tarred
from tfrepro.fetch.hosts import Hosts


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def hosts(site):
    """Every allowed host is the one stand-in, each under a path of its own."""
    names = (
        "api",
        "github",
        "raw",
        "raw_gists",
        "archives",
        "terraform_registry",
        "opentofu_registry",
    )
    return Hosts(**{name: f"{site.url}/{name}" for name in names}, storage=())


@pytest.fixture
def push(site):
    def publish(repository, ref, files):
        stored = f"/codeload/{repository}/{ref}"
        site.pages[f"/api/repos/{repository}/tarball/{ref}".rstrip("/")] = redirect(stored)
        site.pages[stored] = tarred({f"top-1a2b3c/{path}": text for path, text in files.items()})

    return publish

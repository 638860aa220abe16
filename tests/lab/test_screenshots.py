import pytest

from tests.support.site import Site, redirect
from tfrepro.fetch.hosts import Hosts
from tfrepro.lab.screenshots import MAX_IMAGE_BYTES, MAX_IMAGES, screenshots
from tfrepro.model.thread import Post, Thread
from tfrepro.settings import Settings

PNG = b"\x89PNG\r\n\x1a\n picture"
ASSET = "/user-attachments/assets/1f-2e"


@pytest.fixture
def github():
    with Site() as site:
        yield site


def found(body, github, folder=None, **settings):
    thread = Thread(title="", opening=Post(body=body))
    hosts = Hosts(github=github.url, storage=())
    pictures, left_out = screenshots(
        thread, folder, Settings(**{"model_images": True} | settings), hosts
    )
    return [picture.data for picture in pictures], left_out


@pytest.mark.parametrize("markup", ['![a plan]({} "title")', '<img width="9" src="{}" />'])
def test_an_attachment_is_fetched_unless_fetching_is_off(github, markup):
    github.pages = {ASSET: redirect("/stored"), "/stored": PNG}
    body = markup.format(github.url + ASSET)
    assert (found(body, github, fetch=False), github.asked) == (([], 1), [])
    assert found(body, github) == ([PNG], 0)


def test_none_is_fetched_unless_the_maintainer_turns_that_on(github):
    github.pages = {ASSET: PNG}
    body = f"![]({github.url}{ASSET})"
    assert (found(body, github, model_images=False), github.asked) == (([], 1), [])


def test_no_other_place_is_asked(github):
    with Site() as other:
        github.pages = {ASSET: redirect(other.url + ASSET), "/a.png": PNG}
        body = f"![]({other.url}{ASSET}) ![]({github.url}{ASSET}) ![]({github.url}/a.png)"
        assert (found(body, github), other.asked) == (([], 3), [])


def test_only_real_images_beside_a_saved_report_are_read(github, tmp_path):
    folder = tmp_path / "reports"
    folder.mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    (folder / "text.png").write_text("no image")
    (folder / "large.png").write_bytes(PNG.ljust(MAX_IMAGE_BYTES + 1))
    (folder / "my plan.png").write_bytes(PNG + b"!")
    names = ["../private.png", tmp_path / "private.png", "link.png", "text.png", "large.png"]
    body = " ".join(f"![]({name})" for name in (*names, "absent.png", "./my%20plan.png"))
    assert found(body, github, folder) == ([PNG + b"!"], 6)
    assert found(body, github) == ([], 7)


def test_only_the_first_few_are_taken(github):
    github.pages = {f"{ASSET}{n}": PNG for n in range(6)}
    body = " ".join(f"![]({github.url}{path})" for path in github.pages)
    assert found(body, github) == ([PNG] * MAX_IMAGES, 2)

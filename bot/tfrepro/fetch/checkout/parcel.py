"""A checkout as two plain files, for a job that has no token to check it out with."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfrepro.errors import Failure
from tfrepro.fetch.addresses import without_password
from tfrepro.fetch.checkout.checkout import open_checkout
from tfrepro.fetch.checkout.git import ORIGIN, git
from tfrepro.model.value import Value

_PACK, _LABEL = "module.pack", "module.json"


class _Label(Value):
    """What a pack does not hold. A bundle would, but git makes none of a shallow clone."""

    address: str
    ref: str
    folder: str
    remotes: tuple[str, ...]
    refs: dict[str, str]
    default_branch: str
    head: str
    shallow: str


def pack(setting: str | None, folder: Path) -> None:
    """The tags and the branches. Nothing, where there is no module."""
    try:
        (folder / _LABEL).unlink(missing_ok=True)
        if not (checkout := open_checkout(setting)):
            return
        repository = checkout.repository
        shallow = git(repository.root, "rev-parse", "--git-path", "shallow").decode().strip()
        ref = checkout.ref and repository.chosen(checkout.ref).commit
        label = _Label(
            address=checkout.address,
            ref=checkout.ref if checkout.ref and repository.published(checkout.ref) else ref,
            folder=checkout.folder,
            remotes=tuple(map(without_password, repository.remotes)),
            refs={name: c for name, c in repository.refs.items() if name != f"{ORIGIN}HEAD"},
            default_branch=repository.default.ref,
            head=repository.default.commit,
            shallow=(repository.root / shallow).read_text() if repository.is_shallow else "",
        )
        tips = "".join(f"{c}\n" for c in (*label.refs.values(), label.head, ref) if c)
        objects = git(repository.root, "pack-objects", "--revs", "--stdout", stdin=tips.encode())
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _PACK).write_bytes(objects)
        (folder / _LABEL).write_text(label.model_dump_json(), encoding="utf-8")
    except OSError as error:
        raise Failure(f"cannot hand the module over in {folder}: {error.strerror}") from error


@contextmanager
def unpacked(folder: Path, setting: str | None) -> Iterator[str | None]:
    """The setting `module` that leads to what was packed, or else the one that is given."""
    if not (folder / _LABEL).is_file():
        yield setting
        return
    label = _Label.model_validate_json((folder / _LABEL).read_bytes())
    with tempfile.TemporaryDirectory(prefix="tfrepro-module-") as scratch:
        root = Path(scratch)
        git(root, "init", "--quiet", "--template=")
        if label.shallow:
            (root / ".git/shallow").write_text(label.shallow)
        git(root, "index-pack", "--stdin", stdin=(folder / _PACK).read_bytes())
        created = "".join(f"create {name} {commit}\n" for name, commit in label.refs.items())
        git(root, "update-ref", "--stdin", stdin=created.encode())
        git(root, "update-ref", "--no-deref", "HEAD", label.head)
        git(root, "symbolic-ref", f"{ORIGIN}HEAD", ORIGIN + label.default_branch)
        for number, address in enumerate(label.remotes):
            git(root, "remote", "add", "--", f"remote-{number:03}", address)
        (root / label.folder).mkdir(parents=True, exist_ok=True)
        yield f"{label.address}={root / label.folder}@{label.ref}"

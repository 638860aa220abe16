"""The checkout that the setting `module` names, or else the one that tfrepro is started in."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tfrepro.errors import BadInput, Unavailable
from tfrepro.fetch.checkout.git import GitFailed, Repository
from tfrepro.fetch.checkout.naming import named, with_twins
from tfrepro.fetch.checkout.tree import Tree
from tfrepro.model.modules import AS_REPORTED, NEWEST, Revision

NO_MODULE = "none"
_FORM = "ADDRESS=PATH[@REF], such as acme/network/aws=."


@dataclass(frozen=True)
class Checkout:
    repository: Repository
    # As the setting has them. With no address, the remotes say what the module is called.
    address: str = ""
    ref: str = ""
    _trees: dict[str, Tree] = field(default_factory=dict)

    @cached_property
    def packages(self) -> list[str]:
        """All that it is known to go by, the best name first."""
        names = map(named, (self.address, *self.repository.remotes))
        return with_twins([name.package for name in names if name])

    @property
    def folder(self) -> str:
        """The module's, in the repository."""
        return self.repository.prefix if self.address else ""

    def tree(self, revision: Revision) -> Tree:
        if revision.commit not in self._trees:
            entries = self.repository.entries(revision.commit)
            self._trees[revision.commit] = Tree(entries, self.repository.contents)
        return self._trees[revision.commit]

    def reported(self, ref: str) -> Revision:
        if found := self.repository.published(ref):
            return found
        how = "--tags --unshallow`, or `fetch-depth: 0" if self.repository.is_shallow else "--tags"
        raise Unavailable(
            f"the module at {ref[:80]}: the checkout has no such tag, branch or commit "
            f"(`git fetch {how}` may bring it)"
        )

    def revision(self, asked: str | None, reported: str) -> Revision:
        """What to run for a `Request.module_ref`."""
        if asked == NEWEST and not self.ref:
            return self.repository.default
        if asked == AS_REPORTED or not (asked or self.ref):
            return self.reported(reported)
        return self.repository.chosen(asked if asked and asked != NEWEST else self.ref)


def _place(text: str) -> tuple[Path, str]:
    """Both a path and a ref may hold an `@`."""
    cuts = [len(text), *(at for at, character in enumerate(text) if character == "@")]
    for cut in cuts:
        try:
            if cut and (path := Path(text[:cut]).expanduser()).is_dir():
                return path, text[cut + 1 :]
        except (OSError, RuntimeError):
            continue
    raise BadInput(f"the module's checkout {text.partition('@')[0][:200]!r} is not a folder")


def _named(setting: str) -> Checkout:
    address, _, place = setting.partition("=")
    if not place or "?" in address or (address and not named(address)):
        raise BadInput(f"--module and the setting `module` take {_FORM}, not {setting[:200]!r}")
    path, ref = _place(place)
    try:
        repository = Repository(path)
    except GitFailed as error:
        raise BadInput(
            f"the module is read from git, and {path} is no checkout: {error}"
        ) from error
    repository.chosen(ref or "HEAD")
    return Checkout(repository, address, ref)


def found_at(folder: Path) -> Checkout | None:
    """The checkout around a folder, if it has configuration at its root or in `modules`."""
    try:
        checkout = Checkout(Repository(folder))
        folders = checkout.tree(checkout.repository.default).folders
    except (GitFailed, BadInput):
        return None
    return checkout if any(f.partition("/")[0] in ("", "modules") for f in folders) else None


def open_checkout(setting: str | None) -> Checkout | None:
    if setting == NO_MODULE:
        return None
    return _named(setting) if setting else found_at(Path())

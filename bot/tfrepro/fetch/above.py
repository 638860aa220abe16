"""The modules that a folder on disk calls, and that lie outside it."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tfrepro.fetch.calls import calls_in, is_config, source_base
from tfrepro.fetch.checkout.git import Entry, GitFailed, Repository
from tfrepro.fetch.checkout.tree import Selection, Tree
from tfrepro.fetch.folders import is_inside, named_paths, resolved

# With no repository to say where a project ends, this is as far as `examples/NAME/` is from it.
_MAX_CLIMB = 3


def _called(files: Mapping[str, str]) -> set[str]:
    return {
        resolved(source_base(path), call.source)
        for path, text in files.items()
        for call in calls_in(path, text)
        if call.source.startswith(("./", "../"))
    }


def outside_calls(files: Mapping[str, str]) -> set[str]:
    """The folders, each starting with `..`."""
    return {folder for folder in _called(files) if folder.partition("/")[0] == ".."}


class Surroundings:
    """In a repository, the files that git tracks, as they are on disk."""

    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        try:
            self._repository: Repository | None = Repository(folder)
            self.root = self._repository.root.resolve()
        except GitFailed:
            self._repository = None
            too_wide = (Path.home(), *Path.home().parents)
            parents = [path for path in folder.parents[:_MAX_CLIMB] if path not in too_wide]
            self.root = (folder, *parents)[-1]
        # Of the folder, from the root.
        self.place = resolved("", folder.relative_to(self.root).as_posix())

    def _entries(self, paths: Iterable[str]) -> Iterator[tuple[str, Entry]]:
        for name in paths:
            path = self.root / name
            if path.parent.resolve() == path.parent and (path.is_symlink() or path.is_file()):
                yield name, Entry(name, path.lstat().st_size, path.is_symlink())

    def _contents(self, entries: Sequence[Entry]) -> list[bytes]:
        paths = ((self.root / entry.blob, entry.is_link) for entry in entries)
        return [os.fsencode(p.readlink()) if is_link else p.read_bytes() for p, is_link in paths]

    def _listed(self, folder: str) -> list[str]:
        path = self.root / folder
        is_there = not folder.startswith("..") and path.is_dir()
        return [posixpath.join(folder, entry.name) for entry in path.iterdir()] if is_there else []

    def _named_by(self, modules: set[str]) -> set[str]:
        """Without git, only configuration and the files that it names can be told to belong."""
        found: set[str] = set()
        pending, seen = set(modules), set[str]()
        while pending:
            seen.add(folder := pending.pop())
            names = list(filter(is_config, self._listed(folder)))
            texts = Tree(dict(self._entries(names)), self._contents).configuration
            pending |= _called(texts) - seen
            found.update(names)
            for path, text in texts.items():
                for start in (resolved(folder, name) for name in named_paths(path, text)):
                    if is_inside(start, folder):
                        found.update((start, *self._listed(start)))
        return {name for name in found if not name.startswith("..")}

    def select(self, called: set[str]) -> tuple[Selection, list[str]]:
        """With those of the `outside_calls` that are not to be had."""
        places = {folder: resolved(self.place, folder) for folder in called}
        modules = set(places.values())
        paths = self._repository.tracked() if self._repository else self._named_by(modules)
        tree = Tree(dict(self._entries(paths)), self._contents)
        lacking = sorted(folder for folder, place in places.items() if place not in tree.folders)
        return tree.select(modules & tree.folders, None), lacking

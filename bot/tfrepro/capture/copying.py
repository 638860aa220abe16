"""A private copy of a project, in which nothing leads back to the original.

Each file lies at its own absolute path under one folder, so relative paths mean what they meant.
"""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from tfrepro.capture.scratch import PREFIX
from tfrepro.capture.sources import (
    DATA_DIR,
    MODULE_RECORDS,
    config_files,
    module_folders,
    named_calls,
    named_paths,
    read_json,
    read_text,
)
from tfrepro.errors import BadInput
from tfrepro.hcl.syntax import splice

_MAX_FILES = 100_000
_MAX_GB = 2
_SKIPPED = {".git", DATA_DIR, ".terragrunt-cache", ".venv"}
_OF_PROGRAMS = ("providers", "plugins")


class PrivateCopy:
    def __init__(self, folder: Path, home: Path) -> None:
        self._original = folder
        self._data = folder / DATA_DIR
        self._home = home
        # What has been copied whole, and everything inside it.
        self._done: set[Path] = set()
        self._bytes = 0
        self.root = self.place_of(folder)
        self.include(folder)

    def place_of(self, original: Path) -> Path:
        return self._home / original.relative_to("/")

    def include(self, path: Path) -> Path:
        """Copies a file or a folder, with the links on the way to it, and gives the copy."""
        here = Path("/")
        for name in path.parts[1:]:
            here = here.parent if name == ".." else here / name
            if here.is_relative_to(self._data):
                # That is for `add_data` alone to fill, since its links lead out of the copy.
                return self.place_of(Path(os.path.normpath(path)))
            if os.path.islink(here):  # noqa: PTH114
                here = self._link(here)
        if here not in self._done and os.path.exists(here):  # noqa: PTH110
            self._copy(here)
        return self.place_of(here)

    def _link(self, link: Path) -> Path:
        """The copy of a link leads to the copy of its target, even if there is none yet."""
        target, place = Path(os.path.realpath(link)), self.place_of(link)
        if not place.is_symlink():
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(os.path.relpath(self.place_of(target), place.parent))
        return target

    def _copy(self, path: Path) -> None:
        self._done.add(path)
        place = self.place_of(path)
        if path.is_dir() and os.access(path, os.R_OK | os.X_OK):
            place.mkdir(parents=True, exist_ok=True)
            for entry in path.iterdir():
                if entry.name not in _SKIPPED and not entry.name.startswith(PREFIX):
                    inner = self._link(entry) if entry.is_symlink() else entry
                    if inner not in self._done and not inner.is_relative_to(self._data):
                        self._copy(inner)
        elif path.is_file() and os.access(path, os.R_OK):
            self._bytes += path.stat().st_size
            if len(self._done) > _MAX_FILES or self._bytes > _MAX_GB << 30:
                raise BadInput(
                    f"with {path.parent}, the project is past the limit of {_MAX_FILES:,} files "
                    f"or {_MAX_GB} GB"
                )
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, place)
            place.chmod(path.stat().st_mode & 0o700 | 0o600)

    def add_data(self, data: Path, *, may_install: bool) -> None:
        """What `init` left. Providers are large, so they are linked unless they may be written."""
        own = self.root / DATA_DIR
        own.mkdir()
        for entry in data.iterdir():
            if entry.name in _OF_PROGRAMS and not may_install:
                (own / entry.name).symlink_to(entry)
            elif entry.is_dir():
                _copy_through_links(entry, own / entry.name)
            elif entry.is_file():
                shutil.copyfile(entry, own / entry.name)
        if manifest := read_json(own / MODULE_RECORDS):
            for record in manifest.get("Modules", ()):
                folder = Path(os.path.normpath(self._original / record["Dir"]))
                if folder.is_relative_to(data):
                    place = own / folder.relative_to(data)
                else:
                    place = self.include(folder)
                record["Dir"] = os.path.relpath(place, self.root)
            (own / MODULE_RECORDS).write_text(json.dumps(manifest))

    def add_references(self, values: Iterable[Path]) -> None:
        """The modules, and what their files and these files of values name by a relative path."""
        folders = {*module_folders(self._original).values()}
        for folder in folders:
            self.include(folder)
        texts = [(path, folder) for folder in folders for path in config_files(folder)]
        texts += [(path, self._original) for path in values]
        for path, folder in texts:
            text = read_text(path)
            for _, call in named_calls(path.name, text):
                # The way to a module may lead through a link.
                if call.source.startswith("../"):
                    self.include(folder / call.source)
            for named in named_paths(text, folder, self._original):
                is_absolute = named.text.startswith("/") and not named.is_anchored
                if not is_absolute and not self._original.is_relative_to(named.target):
                    self.include(named.target)

    def inward(self, text: str) -> str:
        """An absolute path into the project, as a relative one. Any other text stays."""
        if not text.startswith("/"):
            return text
        path = Path(os.path.realpath(text))
        if self._done.isdisjoint((path, *path.parents)):
            return text
        return os.path.relpath(path, self._original) + "/" * text.endswith("/")

    def turn_inward(self, values: Iterable[Path]) -> None:
        """A data source that writes to an absolute path must not write to the original."""
        folders = {*module_folders(self.root).values()}
        for path in {*values, *(path for folder in folders for path in config_files(folder))}:
            text = read_text(path)
            if path.name.endswith(".json"):
                changed = text.replace(f'"{self._original}/', '"./')
            else:
                found = (n for n in named_paths(text, self.root, self.root) if not n.is_anchored)
                moved = ((n, self.inward(n.fixed) + n.text[len(n.fixed) :]) for n in found)
                changed = splice(text, [(n.node, new) for n, new in moved if new != n.text])
            if changed != text:
                path.write_text(changed, encoding="utf-8")


def _copy_through_links(source: Path, place: Path, above: tuple[Path, ...] = ()) -> None:
    """A link among what `init` left may lead into the project, or into a shared cache."""
    if (real := source.resolve()) in above:
        return
    place.mkdir()
    for entry in source.iterdir():
        if entry.is_dir() and entry.name not in _SKIPPED:
            _copy_through_links(entry, place / entry.name, (*above, real))
        elif entry.is_file():
            shutil.copy(entry, place)

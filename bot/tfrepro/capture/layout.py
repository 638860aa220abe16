"""The private copy's files as those of a repro, with the root module at the top."""

import base64
import os
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tfrepro.capture.freezing import references, replacing
from tfrepro.capture.sources import (
    DATA_DIR,
    NamedPath,
    config_files,
    module_folders,
    named_calls,
    named_paths,
    read_text,
)
from tfrepro.capture.state import DEFAULT_WORKSPACE
from tfrepro.capture.variables import VALUES
from tfrepro.fetch.calls import Target, is_config, is_test, pointed_at
from tfrepro.hcl.syntax import quoted, splice
from tfrepro.model.decoding import NotText, exact_text
from tfrepro.model.files import LOCK_FILE, is_safe_path

# Every run of the shrinker's first rounds has to write these, and few bugs need one.
_MAX_DATA_FILES = 200
_MAX_DATA_BYTES = 2_000_000
_NOT_DATA = (".tfstate", ".tfvars", LOCK_FILE)


@dataclass(frozen=True)
class Layout:
    files: dict[str, str]
    binaries: dict[str, str]
    # The folder of each module, by the names of the calls that lead to it.
    folders: dict[str, str]


def _inside(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != DATA_DIR)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


class _Arrangement:
    def __init__(self, root: Path, home: Path, values: str) -> None:
        self._root = root
        self._home = home
        self.modules = module_folders(root)
        self.texts = {
            path: read_text(path) for one in self.modules.values() for path in config_files(one)
        }
        self.texts |= {root / VALUES: values} if values else {}
        self._named = {
            path: [n for n in named_paths(text, path.parent, root) if self._is_there(n)]
            for path, text in self.texts.items()
            if not path.name.endswith(".json")
        }
        used = [*self.modules.values(), *(n.target for ns in self._named.values() for n in ns)]
        above = [path.parent for path in used if not path.is_relative_to(root)]
        self._top = Path(os.path.commonpath([root, *above]))

    def _is_there(self, named: NamedPath) -> bool:
        return named.target.is_relative_to(self._home) and os.path.exists(named.target)  # noqa: PTH110

    def place(self, path: Path) -> str:
        installed = self._root / DATA_DIR / "modules"
        for start, prefix in ((installed, "remote"), (self._root, "."), (self._top, "outside")):
            if path.is_relative_to(start):
                return posixpath.normpath(f"{prefix}/{path.relative_to(start)}")
        raise AssertionError(path)

    def _redirected(self, named: NamedPath) -> str:
        """A path that enters or leaves the root module's folder leads elsewhere now."""
        base, target = self.place(named.base), self.place(named.target)
        if posixpath.normpath(f"{base}/{named.fixed}") == target:
            return named.text
        way = posixpath.relpath(f"/{target}", f"/{base}") + "/" * named.fixed.endswith("/")
        return "/" * named.is_anchored + way + named.text[len(named.fixed) :]

    def rewritten(self, path: Path) -> str:
        moved = ((n, self._redirected(n)) for n in self._named.get(path, ()))
        text = splice(self.texts[path], [(n.node, new) for n, new in moved if new != n.text])
        keys = [key for key, folder in self.modules.items() if folder == path.parent]
        targets = {
            call: Target(self.place(folder), not call.source.startswith("."))
            for name, call in named_calls(path.name, text)
            if (folder := self.modules.get(f"{keys[0]}.{name}".lstrip(".")))
        }
        return pointed_at(self.place(path), text, targets)

    def data_files(self) -> list[Path]:
        """Those that are named, and then what is in folders in which a name is computed."""
        targets = [named.target for found in self._named.values() for named in found]
        folders = {target for target in targets if target.is_dir()}
        for path, text in self.texts.items():
            is_named = sum(named.is_anchored for named in self._named.get(path, ()))
            if text.count("path.module") > is_named or "fileset(" in text:
                folders.add(path.parent)
        unnamed = {
            path
            for folder in folders
            for path in _inside(folder)
            if path.is_file() and not any(part in path.name for part in _NOT_DATA)
        }
        named = sorted({target for target in targets if target.is_file()}, key=_by_size)
        found = dict.fromkeys([*named, *sorted(unnamed, key=_by_size)])
        return [path for path in found if not (is_config(path.name) or is_test(path.name))]


def _by_size(path: Path) -> tuple[int, Path]:
    return path.stat().st_size, path


def _within_limits(paths: Iterable[Path]) -> Iterator[Path]:
    count = size = 0
    for path in paths:
        if count < _MAX_DATA_FILES and size + path.stat().st_size <= _MAX_DATA_BYTES:
            count, size = count + 1, size + path.stat().st_size
            yield path


def _in_workspace(text: str, workspace: str) -> str:
    """A repro runs in the default workspace."""
    found = (nodes for root in ("terraform", "tofu") for name, nodes in references(text, root, 2)
             if name.endswith(".workspace"))  # fmt: skip
    return splice(text, [edit for nodes in found for edit in replacing(nodes, quoted(workspace))])


def laid_out(root: Path, home: Path, values: str, workspace: str) -> Layout:
    """`home` holds the whole copy, and `values` is the text of the one file of variables."""
    arrangement = _Arrangement(root, home, values)
    files, binaries = {}, {}
    for path in arrangement.texts:
        text = arrangement.rewritten(path)
        is_moved = workspace != DEFAULT_WORKSPACE and not path.name.endswith(".json")
        files[arrangement.place(path)] = _in_workspace(text, workspace) if is_moved else text
    for path in _within_limits(arrangement.data_files()):
        if is_safe_path(name := arrangement.place(path)) and name not in files:
            try:
                files[name] = exact_text(name, path.read_bytes())
            except NotText:
                binaries[name] = base64.b64encode(path.read_bytes()).decode()
    folders = {key: arrangement.place(folder) for key, folder in arrangement.modules.items()}
    return Layout(files, binaries, folders)

"""The part of a repository that a folder needs."""

import posixpath
from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from tfrepro.fetch.calls import calls_in, is_config
from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.files import Files

_NOT_MODULE_DATA = ("docs", "examples", "test", "tests")


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def resolved(folder: str, relative: str) -> str:
    """A folder's path, where the root is the empty string."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def with_local_modules(tree: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The chosen files, and every module of the tree that they call by a relative path."""
    found, pending, seen = dict(chosen), list(chosen), set[str]()
    while pending:
        path = pending.pop()
        for call in calls_in(path, found[path]):
            folder = resolved(posixpath.dirname(path), call.source)
            if call.source.startswith(("./", "../")) and folder not in seen:
                seen.add(folder)
                module = module_files(tree, folder)
                pending += module.keys() - found.keys()
                found |= module
    return found


def module_files(tree: Mapping[str, str], folder: str) -> dict[str, str]:
    """One module with its templates and scripts, but no other module, example or prose."""
    start = len(folder) + bool(folder)
    inside = {path: path[start:] for path in tree if is_inside(path, folder)}
    other = {name.partition("/")[0] for name in inside.values() if "/" in name and is_config(name)}
    other.update(_NOT_MODULE_DATA)
    return {
        path: tree[path]
        for path, name in inside.items()
        if name.partition("/")[0] not in other
        and not name.startswith(".")
        and not name.endswith(".md")
    }


def within_limits(files: Mapping[str, str]) -> dict[str, str]:
    try:
        return TypeAdapter(Files).validate_python(files)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise NotFetched(f"it does not fit in a repro: {reason}") from error

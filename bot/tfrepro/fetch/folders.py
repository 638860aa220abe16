"""The part of a repository that a folder needs."""

import posixpath
import re
from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from tfrepro.fetch.calls import calls_in, is_config
from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.files import Files

_NOT_MODULE_DATA = ("docs", "examples", "test", "tests")
# The fixed start of a path in a string: after `${path.module}/`, or from a leading `../`.
_PATH = re.compile(r'(?:\$\{path\.module\}/|"(?:%s/)?(?=\.\./))([\w./-]+)')

# The folder of a repro that fetched modules are copied to.
VENDOR = "vendor"


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def resolved(folder: str, relative: str) -> str:
    """A folder's path, where the root is the empty string."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def named_paths(path: str, text: str) -> set[str]:
    return set(_PATH.findall(text)) if is_config(path) else set()


def with_references(tree: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The chosen files, with the modules and other files of the tree that their paths name."""
    found, pending, seen = dict(chosen), list(chosen), set[tuple[object, str]]()
    while pending:
        path = pending.pop()
        sources = {call.source for call in calls_in(path, found[path])}
        named = named_paths(path, found[path]) - sources
        for gather, relative in (
            *((module_files, source) for source in sources if source.startswith(("./", "../"))),
            *((_data_files, start) for start in named),
        ):
            target = resolved(posixpath.dirname(path), relative)
            if (gather, target) not in seen:
                seen.add((gather, target))
                files = gather(tree, target)
                pending += files.keys() - found.keys()
                found |= files
    return dict(sorted(found.items()))


def _data_files(tree: Mapping[str, str], start: str) -> dict[str, str]:
    """A file, or all that a path may name whose end is computed."""
    if start in tree:
        return {start: tree[start]}
    parts = {path: path[len(start) :].split("/") for path in tree if path.startswith(start)}
    return {
        path: tree[path]
        for path, rest in parts.items()
        if not (is_config(path) or path.endswith(".md"))
        and not any(part in _NOT_MODULE_DATA or part.startswith(".") for part in rest[:-1])
    }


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

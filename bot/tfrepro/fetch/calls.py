"""The module calls in a configuration file, and how to point them elsewhere."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tree_sitter import Node

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, quoted, splice

_JSON_SUFFIXES = (".tf.json", ".tofu.json")
_TEST_SUFFIXES = (".tftest.hcl", ".tofutest.hcl")


class Call(NamedTuple):
    source: str
    # The version constraint. None where the call has no `version`.
    version: str | None


class Target(NamedTuple):
    source: str
    # Only a registry's modules may have a `version`. On any other it is the reporter's mistake.
    drop_version: bool


def is_config(path: str) -> bool:
    return path.endswith((*CONFIG_SUFFIXES, *_JSON_SUFFIXES))


def is_test(path: str) -> bool:
    return path.endswith(_TEST_SUFFIXES)


def calls_in(path: str, text: str) -> list[Call]:
    """Calls whose source or version is computed are left to Terraform."""
    if path.endswith(_JSON_SUFFIXES):
        return [call for call, _ in _json_calls(_document(text))]
    return [call for call, _ in _hcl_calls(path, text)]


def source_base(path: str) -> str:
    """The folder that a file's sources start from. A test's is the configuration that it tests."""
    folder = posixpath.dirname(path)
    is_apart = is_test(path) and posixpath.basename(folder) == "tests"
    return posixpath.dirname(folder) if is_apart else folder


def pointed_at(path: str, text: str, folders: Mapping[Call, Target]) -> str:
    """Each target's source is a folder, given from the same root as `path`."""
    targets = {}
    for call in filter(folders.__contains__, calls_in(path, text)):
        source = posixpath.relpath(f"/{folders[call].source}", f"/{source_base(path)}")
        source = source if source.startswith("../") else f"./{source}"
        targets[call] = folders[call]._replace(source=source)
    return _redirected(path, text, targets) if targets else text


def _redirected(path: str, text: str, targets: Mapping[Call, Target]) -> str:
    if path.endswith(_JSON_SUFFIXES):
        document = _document(text)
        for call, body in _json_calls(document):
            if call in targets:
                body["source"] = targets[call].source
                if targets[call].drop_version:
                    body.pop("version", None)
        return json.dumps(document, indent=2) + "\n"
    edits: list[tuple[Node, str]] = []
    for call, block in _hcl_calls(path, text):
        if call in targets:
            edits.append((block.attributes["source"].value, quoted(targets[call].source)))
            if targets[call].drop_version and call.version is not None:
                # Its line stays, so that errors name the lines that the reporter saw.
                edits.append((block.attributes["version"].node, ""))
    return splice(text, edits)


def _hcl_calls(path: str, text: str) -> Iterator[tuple[Call, Block]]:
    if not (is_config(path) or is_test(path)):
        return
    root = parse(text)
    for parent in root.blocks("run") if is_test(path) else [root]:
        for block in parent.blocks("module"):
            source, version = block.string("source"), block.string("version")
            if source and (version is not None or "version" not in block.attributes):
                yield Call(source, version), block


def _document(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _objects(value: Any) -> list[dict[str, Any]]:
    """In JSON syntax, a list of objects may stand wherever one object can."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
    ]


def _json_calls(document: Any) -> Iterator[tuple[Call, dict[str, Any]]]:
    for top in _objects(document):
        for modules in _objects(top.get("module")):
            for body in (body for named in modules.values() for body in _objects(named)):
                source, version = body.get("source"), body.get("version")
                if isinstance(source, str) and isinstance(version, str | None):
                    yield Call(source, version), body

"""Which providers a configuration needs, and the versions that it allows."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from tree_sitter import Node

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, literal, parse, quoted, splice, text_of
from tfrepro.model.versions import allows

# The key for constraints on Terraform or OpenTofu itself. No provider is named so.
CLI = "cli"

_HCL_SUFFIXES = (*CONFIG_SUFFIXES, ".tftest.hcl", ".tofutest.hcl")
_JSON_SUFFIXES = (".tf.json", ".tofu.json")
_RESOURCE_BLOCKS = ("resource", "data", "ephemeral", "action")
_BUILT_IN = {"hashicorp/terraform", "builtin/terraform"}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}/[a-z0-9][a-z0-9_-]{0,63}")


def provider_name(source: str) -> str:
    """`namespace/name`, from any spelling of a provider's source."""
    *prefix, name = source.lower().split("/")
    return f"{prefix[-1] if prefix and prefix[-1] != '-' else 'hashicorp'}/{name}"


def local_provider(resource: Block) -> str:
    """The local name of the provider that serves a resource or data block."""
    if chosen := resource.attributes.get("provider"):
        return re.split(r"[.\[]", text_of(chosen.value).strip('"'))[0]
    return resource.labels[0].partition("_")[0] if resource.labels else ""


def _declared(root: Block) -> Iterator[tuple[str, str | None, Node | None]]:
    """The local name, source and version constraint of each `required_providers` entry."""
    for settings in root.blocks("terraform"):
        for required in settings.blocks("required_providers"):
            for name, entry in required.attributes.items():
                source, version = entry.members.get("source"), entry.members.get("version")
                constraint = version.value if version else entry.value
                yield name, source.string if source else None, constraint


def _objects(value: Any, *keys: str) -> Iterator[dict[str, Any]]:
    """The objects under a path of keys in JSON syntax, where any level may be a list."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            yield from _objects(item.get(keys[0]), *keys[1:]) if keys else [item]


def json_objects(text: str, *keys: str) -> list[dict[str, Any]]:
    """The same of a file's text. One that does not parse has none."""
    try:
        return list(_objects(json.loads(text), *keys))
    except (ValueError, RecursionError):
        return []


def _as_hcl(path: str, text: str) -> str:
    """The text of an HCL file; of a JSON one, an HCL outline of what bears on providers."""
    if not path.endswith(_JSON_SUFFIXES):
        return text if path.endswith(_HCL_SUFFIXES) else ""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    outline = [
        f"terraform {{\nrequired_providers {{\n{name} = {json.dumps(entry)}\n}}\n}}"
        for required in _objects(document, "terraform", "required_providers")
        for name, entry in required.items()
    ]
    for kind in ("provider", *_RESOURCE_BLOCKS):
        outline += [f"{kind} {quoted(n)} {{}}" for found in _objects(document, kind) for n in found]
    return "\n".join(outline)


def provider_sources(files: Iterable[tuple[str, str]]) -> dict[str, dict[str, str]]:
    """For each folder, the sources that it gives to local provider names, as written."""
    sources: dict[str, dict[str, str]] = defaultdict(dict)
    for path, text in files:
        for name, source, _ in _declared(parse(_as_hcl(path, text))):
            if source:
                sources[posixpath.dirname(path)][name] = source
    return sources


def _mentions(root: Block, sources: Mapping[str, str]) -> Iterator[tuple[str, Node | None]]:
    """Each use of a provider or the CLI, with the node of its constraint if it has one."""

    def named(local: str) -> str:
        return provider_name(sources.get(local, local))

    for name, _, constraint in _declared(root):
        yield named(name), constraint
    for block in root.blocks():
        if block.type == "terraform" and "required_version" in block.attributes:
            yield CLI, block.attributes["required_version"].value
        elif block.type == "provider" and block.labels:
            version = block.attributes.get("version")
            yield named(block.labels[0]), version.value if version else None
        elif block.type in _RESOURCE_BLOCKS:
            yield named(local_provider(block)), None
        elif block.type == "check":
            yield from ((named(local_provider(data)), None) for data in block.blocks("data"))
        elif block.type == "import" and "to" in block.attributes:
            target = text_of(block.attributes["to"].value)
            if not target.startswith("module.") and "provider" not in block.attributes:
                yield named(target.partition("_")[0]), None


def requirements(files: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each provider that the files need, and `CLI`, with all their constraints joined."""
    return dict(_requirements(tuple(files)))


# Setting up one run asks several times, and a large project takes a while to go through.
@lru_cache(maxsize=4)
def _requirements(files: tuple[tuple[str, str], ...]) -> dict[str, str]:
    sources = provider_sources(files)
    found: dict[str, list[str]] = {CLI: []}
    for path, text in files:
        for name, node in _mentions(parse(_as_hcl(path, text)), sources[posixpath.dirname(path)]):
            if name == CLI or (_NAME.fullmatch(name) and name not in _BUILT_IN):
                constraints = found.setdefault(name, [])
                if node and (constraint := literal(node)) and constraint not in constraints:
                    constraints.append(constraint)
    return {name: ", ".join(constraints) for name, constraints in found.items()}


def allow_versions(files: Mapping[str, str], versions: Mapping[str, str]) -> dict[str, str]:
    """Rewrite only the constraints that shut out `versions`, which is keyed as `requirements`."""
    sources = provider_sources(files.items())
    rewritten = dict(files)
    for path, text in files.items():
        if path.endswith(_HCL_SUFFIXES):
            edits = [
                (node, quoted(versions[name]))
                for name, node in _mentions(parse(text), sources[posixpath.dirname(path)])
                if node and name in versions and not allows(literal(node) or "", versions[name])
            ]
            rewritten[path] = splice(text, edits)
        elif path.endswith(_JSON_SUFFIXES):
            for name, constraint in requirements([(path, text)]).items():
                if name in versions and not allows(constraint, versions[name]):
                    old, new = json.dumps(constraint), json.dumps(versions[name])
                    rewritten[path] = rewritten[path].replace(old, new)
    return rewritten

"""Turns data sources into local values that hold what they read."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tree_sitter import Node

from tfrepro.capture.state import State
from tfrepro.capture.values import as_hcl, braced, type_of_block
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, quoted, splice, text_of, walk
from tfrepro.model.files import folder_of

# Where the instances of a module read different things, this variable tells them apart.
_INSTANCE = "frozen_at"
# These only compute, so they read the same in the sandbox, and may be part of the bug.
_COMPUTING = ("null_", "template_", "cloudinit_")
_CALL = re.compile(r'module\.([\w-]+)(?:\[(\d+|"(?:[^"\\]|\\.)*")\])?')

# The block of each type of data source, as `providers schema -json` has it.
Schemas = Mapping[str, dict[str, Any]]


def reads_the_world(resource: Mapping[str, Any]) -> bool:
    return bool(resource["mode"] == "data" and not resource["type"].startswith(_COMPUTING))


def _object(instance: Mapping[str, Any], schema: dict[str, Any], may_mark: bool) -> str:
    types = type_of_block(schema)[1]
    marked = {name for name, one in schema.get("attributes", {}).items() if one.get("sensitive")}
    marked |= {path[0]["value"] for path in instance.get("sensitive_attributes") or () if path}
    members = {}
    for name, value in instance.get("attributes", {}).items():
        text = as_hcl(value, types.get(name, "dynamic"))
        members[name] = f"sensitive({text})" if may_mark and name in marked else text
    return braced(members)


def _result(resource: Mapping[str, Any], schemas: Schemas, may_mark: bool) -> str:
    schema = schemas.get(resource["type"], {})
    objects = {i.get("index_key"): _object(i, schema, may_mark) for i in resource["instances"]}
    if None in objects:
        return objects[None]
    if all(isinstance(key, int) for key in objects):
        return f"[{', '.join(objects[key] for key in sorted(objects))}]"
    return braced(objects)


def _where(address: str) -> tuple[str, str]:
    """For `module.a["x"].module.b`, its key among the folders, `a.b`, and its own, `/a/x/b`."""
    calls = _CALL.findall(address)
    own = "".join(f"/{name}" + (f"/{json.loads(key)}" if key else "") for name, key in calls)
    return ".".join(name for name, _ in calls), own


def references(text: str, root: str, length: int) -> Iterator[tuple[str, list[Node]]]:
    """Each that starts with `root`, as far as its first few names, with their nodes."""
    for node in walk(parse(text).node) if f"{root}." in text else ():
        if node.type == "variable_expr" and text_of(node) == root:
            nodes = [node]
            while len(nodes) < length and (following := nodes[-1].next_named_sibling):
                nodes.append(following)
            yield "".join("".join(map(text_of, nodes)).split()), nodes


def replacing(nodes: list[Node], text: str) -> list[tuple[Node, str]]:
    return [(nodes[0], text), *((node, "") for node in nodes[1:])]


def _local(address: str) -> str:
    return address.replace(".", "_")


def _unread(block: Block) -> str:
    """The value where nothing was read, as with `count = 0`."""
    repeaters = block.attributes
    return "[]" if "count" in repeaters else "{}" if "for_each" in repeaters else "null"


@dataclass
class _Module:
    # For each data source's address, what each instance of the module read.
    results: dict[str, dict[str, str]]
    # The names of its calls whose modules have to know their instance.
    tells: set[str]
    is_told: bool = False

    def differs(self, block: Block) -> bool:
        found = self.results[block.address]
        may_lack = _unread(block) != "null" and "" not in found
        return may_lack or len(set(found.values())) > 1

    def _value(self, block: Block) -> str:
        found = self.results[block.address]
        if not self.differs(block):
            return next(iter(found.values()))
        return f"try({braced(found)}[var.{_INSTANCE}], {_unread(block)})"

    def _telling(self, call: Block) -> tuple[Node, str]:
        given = call.attributes
        key = "/${each.key}" if "for_each" in given else "/${count.index}" * ("count" in given)
        own = f"${{var.{_INSTANCE}}}" * self.is_told
        opening = next(node for node in call.node.named_children if node.type == "block_start")
        return opening, f'{{\n  {_INSTANCE} = "{own}/{call.labels[0]}{key}"'

    def rewritten(self, text: str) -> str:
        edits, root = [], parse(text)
        for block in root.blocks("data"):
            if block.address in self.results:
                value = f"{_local(block.address)} = {self._value(block)}"
                edits.append((block.node, f"locals {{\n{value}\n}}"))
        calls = (call for call in root.blocks("module") if "".join(call.labels) in self.tells)
        edits += map(self._telling, calls)
        for address, nodes in references(text, "data", 3):
            if address in self.results:
                edits += replacing(nodes, f"local.{_local(address)}")
        return splice(text, edits)


def frozen(
    files: Mapping[str, str],
    folders: Mapping[str, str],
    state: State,
    schemas: Schemas,
    *,
    spared: Collection[str] = (),
    may_mark: bool = True,
) -> dict[str, str]:
    """`folders` has each module's by its key. The `spared` addresses have no modules or keys."""
    texts: dict[str, list[str]] = defaultdict(list)
    in_json: dict[str, str] = defaultdict(str)
    for path, text in files.items():
        if path.endswith(CONFIG_SUFFIXES):
            texts[folder_of(path)].append(path)
        elif path.endswith((".tf.json", ".tofu.json")):
            in_json[folder_of(path)] += text
    blocks = {
        folder: {b.address: b for path in paths for b in parse(files[path]).blocks("data")}
        for folder, paths in texts.items()
    }
    modules: dict[str, _Module] = defaultdict(lambda: _Module(defaultdict(dict), set()))
    for resource in filter(reads_the_world, state.get("resources") or ()):
        key, instance = _where(resource.get("module", ""))
        folder, address = folders.get(key, ""), f"data.{resource['type']}.{resource['name']}"
        is_ours = address in blocks.get(folder, ()) and address not in in_json[folder]
        if is_ours and address not in spared and resource.get("instances"):
            modules[folder].results[address][instance] = _result(resource, schemas, may_mark)
    for folder, module in modules.items():
        module.is_told = any(module.differs(blocks[folder][one]) for one in module.results)
    # The deepest come first, so that the need is passed on to every caller.
    for key in sorted(filter(None, folders), key=lambda key: -key.count(".")):
        if any(modules[folders[k]].is_told for k in folders if f"{k}.".startswith(f"{key}.")):
            caller, _, name = key.rpartition(".")
            modules[folders[key]].is_told = True
            modules[folders[caller]].tells.add(name)
    changed = dict(files)
    for folder, module in modules.items():
        changed |= {path: module.rewritten(files[path]) for path in texts[folder]}
        if module.is_told and texts[folder]:
            changed[texts[folder][0]] += f'\nvariable {quoted(_INSTANCE)} {{\n  default = ""\n}}\n'
    return changed


def without_data(state: State, spared: Collection[str]) -> State:
    """Terraform would keep a provider for the sake of an entry whose block is gone."""
    kept = [
        resource
        for resource in state.get("resources") or ()
        if not reads_the_world(resource) or f"data.{resource['type']}.{resource['name']}" in spared
    ]
    return {**state, "resources": kept} if state else state

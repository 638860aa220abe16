"""A state file beside its configuration: which entry belongs to which block, and cutting both."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from tfrepro.model.repro import Repro
from tfrepro.searches.shrinking.documents import Keys, document_in, keys_at, members
from tfrepro.searches.shrinking.inventory import Inventory, Piece

Entry = dict[str, Any]

_STATE = re.compile(r"\.tfstate(?:(?:\.\d+)?\.backup)?$")
_WORKSPACES = "terraform.tfstate.d"
_CALL = re.compile(r'(module\.[\w-]+)(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?(?:\.|$)')
# An instance can do without these.
_EXTRAS = ("private", "dependencies", "sensitive_attributes", "identity", "identity_schema_version")


def is_state(path: str) -> bool:
    return _STATE.search(path) is not None


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, dict) for one in value)


def _is_entry(entry: Entry) -> bool:
    instances = entry.get("instances")
    return (
        all(isinstance(entry.get(key, ""), str) for key in ("module", "mode", "type", "name"))
        and _is_list_of_objects(instances)
        and all(
            isinstance(one.get("attributes", {}), dict)
            and isinstance(one.get("dependencies", []), list)
            and isinstance(one.get("index_key", 0), str | int)
            for one in instances or ()
        )
    )


def _name(entry: Entry) -> str:
    return f"{'data.' * (entry.get('mode') == 'data')}{entry.get('type')}.{entry.get('name')}"


def address_of(entry: Entry) -> str:
    """As `dependencies` gives it, with no keys."""
    return ".".join((*(call[1] for call in _CALL.finditer(entry.get("module", ""))), _name(entry)))


def plain(value: Any) -> Any:
    """An attribute that may have any type is stored along with its type."""
    return (
        value["value"] if isinstance(value, dict) and value.keys() == {"value", "type"} else value
    )


def _without_elements(value: Any, names: Collection[str]) -> Any:
    if (inner := plain(value)) is not value:
        return _typed_without_elements(inner, value["type"], names)
    if isinstance(value, dict):
        return {k: _without_elements(one, names) for k, one in value.items() if k not in names}
    if isinstance(value, list):
        return [_without_elements(one, names) for one in value if not _is_among(one, names)]
    return value


def _is_among(value: Any, names: Collection[str]) -> bool:
    return isinstance(value, str) and value in names


def _typed_without_elements(value: Any, kind: Any, names: Collection[str]) -> Entry:
    """The type of an object or a tuple lists its members, so they leave both."""
    match kind, value:
        case (["object", dict(kinds)], dict()) | (["tuple", list(kinds)], list()):
            of_member = dict(members(kinds))
            left = {
                key: _typed_without_elements(one, of_member.get(key), names)
                for key, one in members(value)
                if not _is_among(key if isinstance(value, dict) else one, names)
            }
            values, types = (
                {k: one[side] for k, one in left.items()} for side in ("value", "type")
            )
            if isinstance(value, list):
                return {"value": list(values.values()), "type": ["tuple", list(types.values())]}
            return {"value": values, "type": ["object", types]}
    return {"value": _without_elements(value, names), "type": kind}


class State:
    def __init__(self, path: str, document: Entry, inventory: Inventory) -> None:
        self.path = path
        self.document = document
        self.entries: list[Entry] = document["resources"]
        self._inventory = inventory
        folder = PurePosixPath(path).parent
        folder = folder.parent.parent if folder.parent.name == _WORKSPACES else folder
        self._root = str(folder) if str(folder) in inventory.roots else "."

    @classmethod
    def read(cls, path: str, text: str, inventory: Inventory) -> "State | None":
        """None for other files, and for a state that is broken or from before Terraform 0.12."""
        document = document_in(text) if is_state(path) else None
        entries = document.get("resources") if isinstance(document, dict) else None
        is_sound = _is_list_of_objects(entries) and all(map(_is_entry, entries or ()))
        return cls(path, document, inventory) if is_sound and document else None

    def _way_to(self, address: str) -> list[Piece]:
        """The calls of the modules that lead to an address, and then its own block."""
        way, scope, position = [], self._root, 0
        while call := _CALL.match(address, position):
            way.append(Piece.named(scope, call[1]))
            scope, position = self._inventory.called.get(way[-1], ""), call.end()
        return [*way, Piece.named(scope, address[position:])]

    def block_of(self, entry: Entry) -> Piece:
        return self._way_to(address_of(entry))[-1]

    def is_orphan(self, entry: Entry) -> bool:
        return self.block_of(entry) not in self._inventory.texts

    def without(self, gone: Collection[Piece]) -> Entry:
        """Less the blocks, arguments and elements that leave the configuration."""
        arguments: defaultdict[Piece, set[str]] = defaultdict(set)
        # The elements of a variable or a local value may end up in any resource.
        elements: defaultdict[Piece | None, set[str]] = defaultdict(set)
        for piece in gone:
            if self._inventory.is_element(piece):
                elements[piece.top if piece.is_resource else None].add(piece.name.strip('"'))
            elif len(piece.trail) == 2:
                arguments[piece.top].add(piece.name)

        @cache
        def is_cut(address: str) -> bool:
            return any(piece in gone for piece in self._way_to(address))

        def thinned(entry: Entry) -> Iterator[Entry]:
            block = self.block_of(entry)
            names = elements[None] | elements.get(block, set())
            if any(f'["{name}"]' in entry.get("module", "") for name in names):
                return
            for instance in entry["instances"]:
                if instance.get("index_key") in names:
                    continue
                instance = _without_dependencies(instance, is_cut)
                if "attributes" in instance and (names or block in arguments):
                    instance["attributes"] = {
                        name: _without_elements(value, names)
                        for name, value in instance["attributes"].items()
                        if name not in arguments.get(block, ())
                    }
                yield instance

        left = dict(self.document)
        left["resources"] = [
            {**entry, "instances": instances}
            for entry in self.entries
            if not is_cut(address_of(entry))
            if (instances := list(thinned(entry))) or not entry["instances"]
        ]
        if isinstance(outputs := left.get("outputs"), dict):
            left["outputs"] = {k: one for k, one in outputs.items() if not is_cut(f"output.{k}")}
        if _is_list_of_objects(checks := left.get("check_results")):
            left["check_results"] = [
                c for c in checks or () if not is_cut(str(c.get("config_addr")))
            ]
        return self.settled(left)

    def settled(self, left: Entry) -> Entry:
        """With no dependency on an entry that this state has, and `left` has not."""
        gone = {*map(address_of, self.entries)} - {*map(address_of, left["resources"])}
        entries = [
            {
                **e,
                "instances": [_without_dependencies(i, gone.__contains__) for i in e["instances"]],
            }
            for e in left["resources"]
        ]
        return {**left, "resources": entries}

    def instances_from(self, block: Piece, count: int) -> list[Keys]:
        """Those that a smaller `count` of a resource leaves out."""
        return [
            ("resources", at, "instances", number)
            for at, entry in enumerate(self.entries)
            if self.block_of(entry) == block
            for number, instance in enumerate(entry["instances"])
            if isinstance(key := instance.get("index_key"), int) and key >= count
        ]

    def whole_entries(self) -> Iterator[Keys]:
        yield from (("resources", at) for at in range(len(self.entries)))
        for key in ("outputs", "check_results"):
            yield from ((key, *keys) for keys in keys_at(self.document.get(key), 1))

    def _instances(self) -> Iterator[tuple[Keys, Entry, Entry]]:
        for at, entry in enumerate(self.entries):
            for number, instance in enumerate(entry["instances"]):
                yield ("resources", at, "instances", number), entry, instance

    def instances(self) -> list[Keys]:
        return [keys for keys, entry, _ in self._instances() if len(entry["instances"]) > 1]

    def nulls(self) -> list[Keys]:
        """Terraform reads an attribute that is not there as null."""
        return [
            (*keys, "attributes", name)
            for keys, _, instance in self._instances()
            for name, value in instance.get("attributes", {}).items()
            if value is None
        ]

    def attributes(self, depth: int) -> Iterator[Keys]:
        """An id stays. What the configuration sets leaves only along with its argument."""
        for keys, entry, instance in self._instances():
            block = self.block_of(entry)
            if depth == 1:
                yield from ((*keys, name) for name in _EXTRAS if name in instance)
            for name, value in instance.get("attributes", {}).items():
                if name != "id" and block.child(name) not in self._inventory.pieces:
                    inner = keys_at(value, depth - 1) if depth == 1 or plain(value) is value else []
                    yield from ((*keys, "attributes", name, *rest) for rest in inner)


def _without_dependencies(instance: Entry, is_cut: Callable[[str], bool]) -> Entry:
    left = dict(instance)
    if names := [name for name in left.pop("dependencies", ()) if not is_cut(str(name))]:
        left["dependencies"] = names
    return left


def states_of(repro: Repro, inventory: Inventory) -> list[State]:
    """Those that a run starts with."""
    found = (State.read(path, text, inventory) for path, text in repro.files.items())
    return [state for state in found if state]

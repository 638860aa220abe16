"""HCL as blocks and attributes with byte ranges. Broken input gives whatever can be read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from tfrepro.hcl.lexing import changed

_LANGUAGE = Language(tree_sitter_hcl.language())
_PLAIN_STRING = re.compile(r'"((?:[^"\\$%]|[$%](?!\{))*)"')

CONFIG_SUFFIXES = (".tf", ".tofu")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def literal(node: Node) -> str | None:
    """The value of a quoted string that has no escapes or interpolation."""
    plain = _PLAIN_STRING.fullmatch(text_of(node))
    return plain[1] if plain else None


def quoted(text: str) -> str:
    """An HCL string whose value is exactly `text`."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text).replace("${", "$${").replace("%{", "%%{")
    return '"' + re.sub(r"[\x00-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", escaped) + '"'


def address_of(kind: str, labels: Iterable[str]) -> str:
    """A block as Terraform would refer to it: `aws_vpc.main`, `var.size`, `module.net`."""
    return ".".join((*{"resource": (), "variable": ("var",)}.get(kind, (kind,)), *labels))


def walk(node: Node) -> Iterator[Node]:
    """Every named node, in the order of the text. It does not recurse, so depth is no danger."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.named_children))


@dataclass(frozen=True)
class Attribute:
    """`name = value`, in a block or in an object."""

    name: str
    value: Node
    node: Node

    @property
    def string(self) -> str | None:
        return literal(self.value)

    @property
    def members(self) -> dict[str, "Attribute"]:
        """The attributes of a value that is an object."""
        node = self.value
        while node.type in ("expression", "collection_value") and node.named_child_count == 1:
            node = node.named_children[0]
        return _attributes(node.named_children) if node.type == "object" else {}


def _attributes(nodes: Iterable[Node]) -> dict[str, Attribute]:
    found = {}
    for node in nodes:
        if node.type in ("attribute", "object_elem") and node.named_child_count > 1:
            name = text_of(node.named_children[0]).strip('"')
            found[name] = Attribute(name, node.named_children[-1], node)
    return found


@dataclass(frozen=True)
class Block:
    """A block, or a whole file, which has no type and no labels."""

    type: str
    labels: tuple[str, ...]
    node: Node

    @classmethod
    def at(cls, node: Node) -> "Block":
        words = (part for part in node.named_children if part.type in ("identifier", "string_lit"))
        kind, *labels = (text_of(word).strip('"') for word in words)
        return cls(kind, tuple(labels), node)

    @property
    def address(self) -> str:
        return address_of(self.type, self.labels)

    def _items(self) -> Iterator[Node]:
        pending = list(reversed(self.node.named_children))
        while pending:
            child = pending.pop()
            if child.type in ("body", "ERROR"):
                pending.extend(reversed(child.named_children))
            else:
                yield child

    @property
    def attributes(self) -> dict[str, Attribute]:
        return _attributes(self._items())

    def blocks(self, *types: str) -> list["Block"]:
        """The blocks directly inside this one: those of the given types, or all."""
        found = (Block.at(node) for node in self._items() if node.type == "block")
        return [block for block in found if not types or block.type in types]

    def string(self, name: str) -> str | None:
        attribute = self.attributes.get(name)
        return attribute.string if attribute else None


@lru_cache(maxsize=256)
def parse(text: str) -> Block:
    return Block("", (), Parser(_LANGUAGE).parse(text.encode(errors="replace")).root_node)


def splice(text: str, replacements: Iterable[tuple[Node, str]]) -> str:
    """Replace nodes of `parse(text)`. Of nodes that overlap, the outermost wins."""
    changes = ((*node.byte_range, new.encode()) for node, new in replacements)
    return changed(text.encode(errors="replace"), changes).decode(errors="replace")

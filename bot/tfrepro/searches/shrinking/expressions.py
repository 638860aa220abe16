"""Shorter expressions to try in the place of an argument's own."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from tfrepro.hcl.syntax import text_of, walk
from tfrepro.searches.shrinking.inventory import Inventory, Piece
from tfrepro.searches.shrinking.values import ANY_TEXT

_LONG_TEXT = 60
_TEMPLATES = ("quoted_template", "heredoc_template")
_TEMPLATE_PARTS = ("template_literal", "template_interpolation", "template_directive")
# What these wrap may rightly fail without them.
_SHIELDS = {"conditional", "binary_operation", "for_expr", "try", "can", "coalesce"}
_SHIELDS |= {"sensitive", "nonsensitive", "ephemeralasnull", "toset", "tolist", "tomap", "tostring"}


class Rewrite(NamedTuple):
    """Bytes of an argument, counted from its start, and what takes their place."""

    piece: Piece
    start: int
    end: int
    old: str
    new: str
    # It takes away what may be there to prevent an error.
    unshields: bool

    @property
    def saves_a_line(self) -> bool:
        return self.new.count("\n") < self.old.count("\n")


def _core(node: Node) -> Node:
    """Past the nodes that only wrap another."""
    while node.named_child_count == 1 and node.named_children[0].byte_range == node.byte_range:
        if node.type == "for_expr":
            break
        node = node.named_children[0]
    return node


def _operands(node: Node) -> Iterator[str]:
    """The expressions directly inside, less the keys of an object."""
    if node.type == "binary_operation":
        sign, source = next((c for c in node.children if not c.is_named), None), node.text or b""
        if sign:
            yield source[: sign.start_byte - node.start_byte].decode(errors="replace").strip()
            yield source[sign.end_byte - node.start_byte :].decode(errors="replace").strip()
        return
    if node.type == "expression":
        # A term, followed by attributes and keys.
        yield from (
            text_of(term) for term in node.named_children[:1] if term.type != "variable_expr"
        )
        return
    pending = list(reversed(node.named_children))
    while pending:
        child = pending.pop()
        if child.type == "expression":
            yield text_of(child)
        else:
            inner = child.named_children
            pending += inner[-1:] if child.type == "object_elem" else reversed(inner)


def _shorter(node: Node) -> Iterator[tuple[int, int, str, bool]]:
    if node.type == "expression":
        core = _core(node)
        name = text_of(core.named_children[0]) if core.type == "function_call" else core.type
        operands = list(_operands(core))
        # A collection loses its elements one by one, and only then its brackets.
        if core.type not in ("tuple", "object") or len(operands) == 1:
            yield from ((*node.byte_range, text, name in _SHIELDS) for text in operands)
        if core.type in (*_TEMPLATES, "string_lit") and len(text_of(core)) > _LONG_TEXT:
            yield *node.byte_range, ANY_TEXT, False
    elif node.type == "function_call":
        lists = (child for child in node.named_children if child.type == "function_arguments")
        arguments = [a for one in lists for a in one.named_children if a.type == "expression"]
        is_shield = text_of(node.named_children[0]) in _SHIELDS
        for before, after in pairwise(arguments):
            yield before.end_byte, after.end_byte, "", is_shield
        if len(arguments) > 1:
            yield arguments[0].start_byte, arguments[1].start_byte, "", is_shield
    elif node.type in _TEMPLATES:
        inner = [child for child in node.named_children if child.type in _TEMPLATE_PARTS]
        yield from ((*part.byte_range, "", False) for part in inner if len(inner) > 1)


def rewrites(inventory: Inventory) -> Iterator[Rewrite]:
    """The outermost first. An argument that a step edits is left alone."""
    for piece, (node, *versions) in inventory.pieces.items():
        source, base = node.text or b"", node.start_byte
        if node.type != "attribute" or any(other.text != source for other in versions):
            continue
        value = node.named_children[-1]
        found = [one for inner in walk(value) for one in _shorter(inner)]
        if piece.name == "count" and len(piece.trail) == 2:
            written = text_of(value)
            counts = (n for n in (1, 2) if not written.isdigit() or n < int(written))
            found[:0] = [(*value.byte_range, str(count), False) for count in counts]
        for start, end, new, unshields in found:
            old = source[start - base : end - base].decode(errors="replace")
            yield Rewrite(piece, start - base, end - base, old, new, unshields)

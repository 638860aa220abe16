"""The parts of an HCL text that can be taken out and leave it well formed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from tree_sitter import Node

from tfrepro.hcl.lexing import changed, lex
from tfrepro.hcl.syntax import Block, parse, splice, text_of, walk

# The way down to a part: at each level a name, and which of that name it is. A block goes by its
# address, such as `aws_vpc.main` or `var.size`, and an element of a list by its text.
Trail = tuple[tuple[str, int], ...]

_MAX_DEPTH = 16
_LINE_END = re.compile(rb"[ \t]*(?:(?:#|//)[^\n]*)?\r?(?:\n|\Z)")
_COMMA = re.compile(rb"\s*,[ \t]*")
# What cuts leave behind, in the order in which it is cleared.
_LEFTOVERS = (
    (re.compile(r"[ \t\r]+(?=\n)"), ""),
    (re.compile(r"(?<=[{\[])\s+(?=[}\]])|, *(?=[}\]])"), ""),
    (re.compile(r"^locals *\{\}\n?", re.M), ""),
    (re.compile(r"(?<=[{\[(]\n)\n+|(?<=\n)\n+(?= *[}\])])|(?<=\n\n)\n+|\A\s+|(?<=\n)\n+\Z"), ""),
)


def _name(node: Node, in_list: bool) -> str | None:
    if node.type == "block":
        return Block.at(node).address
    if node.type in ("attribute", "object_elem") and node.named_children:
        return text_of(node.named_children[0]).strip('"')
    return text_of(node) if in_list and node.type == "expression" else None


def _found(text: str) -> Iterator[tuple[Trail, Node]]:
    seen: Counter[tuple[Trail, str]] = Counter()
    # Asking a node for its parent searches down from the root, which is slow in a long file.
    pending: list[tuple[Node, Trail, str, bool]] = [(parse(text).node, (), "", False)]
    while pending:
        node, trail, prefix, in_list = pending.pop()
        name = _name(node, in_list)
        if name == "locals" and node.type == "block" and not trail:
            # Each local value is a declaration of its own.
            prefix = "local."
        elif name is not None:
            name, prefix = prefix + name, ""
            seen[trail, name] += 1
            trail = (*trail, (name, seen[trail, name]))
            yield trail, node
        if len(trail) < _MAX_DEPTH:
            is_list = node.type == "tuple"
            pending += [(child, trail, prefix, is_list) for child in reversed(node.named_children)]


@lru_cache(maxsize=256)
def parts(text: str) -> dict[Trail, Node]:
    """Blocks, attributes and the elements of collections, in the order of the text."""
    return dict(_found(text))


def _extent(source: bytes, node: Node) -> tuple[int, int]:
    """With its comma, and with its lines if it has them to itself."""
    start, end = node.start_byte, node.end_byte
    end = comma.end() if (comma := _COMMA.match(source, end)) else end
    line = source.rfind(b"\n", 0, start) + 1
    if not source[line:start].strip() and (rest := _LINE_END.match(source, end)):
        return line, rest.end()
    return start, end


def without(text: str, trails: Collection[Trail]) -> str:
    source = text.encode(errors="replace")
    cuts = [(*_extent(source, node), b"") for trail, node in parts(text).items() if trail in trails]
    return changed(source, cuts).decode(errors="replace") if cuts else text


def without_comments(text: str) -> str:
    comments = [node for node in walk(parse(text).node) if node.type == "comment"]
    marked = splice(text, [(node, "\0") for node in comments])
    return re.sub(r"^[ \t]*\0\r?\n|\0", "", marked, flags=re.M)


def compact(text: str) -> str:
    """Close the gaps that cuts have left. Strings, heredocs and comments stay as they are."""
    for leftover, new in _LEFTOVERS:
        found = leftover.finditer(lex(text).code)
        text = changed(text, [(*m.span(), new) for m in found if text[slice(*m.span())] == m[0]])
    return text

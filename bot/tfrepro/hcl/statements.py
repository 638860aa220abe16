"""A configuration as a flat list of blocks and arguments, and the references between them."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, text_of, walk

HCL_SUFFIXES = (*CONFIG_SUFFIXES, ".tfvars", ".tftest.hcl", ".tofutest.hcl")
OF_A_PROVIDER = ("resource", "data", "ephemeral", "provider")

_MAX_DEPTH = 12
_REFERENCE = re.compile(r"[A-Za-z_][\w-]*(?:(?:\[[^\]\n]{0,200}\]|\.\*)?\.[A-Za-z_][\w-]*){1,3}")
_TOKEN = re.compile(r"\w+|[^\w\s,;\"'`“”‘’]")
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.){0,2000}")|(?:#|(?<!:)//).*|/\*.{0,300}?\*/')
_REPEATERS = ("count", "for_each")
# These compute their results from their arguments. Other resources ask a server.
PURE = ("terraform_", "null_", "random_", "time_", "tls_", "local_", "archive_")


def tokens(text: str) -> str:
    """Equal for code that differs only in layout, quotes and comments. Search it with `in`."""
    bare = _COMMENT.sub(lambda found: found[1] or "", text)
    return f" {' '.join(_TOKEN.findall(bare))} "


def spelling(text: str) -> str:
    """`tokens` for running text, in which `#` starts no comment."""
    return f" {' '.join(_TOKEN.findall(text))} "


@dataclass(frozen=True, eq=False)
class Statement:
    """A block, or an argument, which has a `value`."""

    path: str
    node: Node
    # The enclosing blocks and its own name, as in ("resource.a.b", "lifecycle", "ignore_changes").
    trail: tuple[str, ...]
    value: Node | None = None
    parent: "Statement | None" = None

    @property
    def name(self) -> str:
        return self.trail[-1].partition(".")[0]

    @property
    def top(self) -> "Statement":
        return self.parent.top if self.parent else self

    @property
    def text(self) -> str:
        return text_of(self.node)

    @cached_property
    def key(self) -> tuple[tuple[str, ...], str]:
        """The same for a statement that another file or another version of this one holds too."""
        return self.trail, tokens(text_of(self.value)) if self.value else ""

    @property
    def address(self) -> str:
        """As a person would name it: `var.size`, or `aws_vpc.main.cidr_block`."""
        has_arguments = self.top.name in (*OF_A_PROVIDER, "module") and self.parent
        if self.handle and len(self.trail) <= 2 and not has_arguments:
            return self.handle
        return ".".join(self.trail).removeprefix("resource.")

    @cached_property
    def handle(self) -> str:
        """The name by which an expression reads it. Modules are not told apart."""
        kind, _, labels = self.trail[0].partition(".")
        if self.value and (len(self.trail) == 1 or self.trail[-2] == "variables"):
            return f"var.{self.name}"
        if kind == "module" and self.value and len(self.trail) == 2:
            return f"var.{self.name}"
        if kind == "locals":
            return f"local.{self.name}" if self.value else ""
        prefix = {"variable": "var.", "resource": "", "data": "data.", "ephemeral": "ephemeral."}
        return f"{prefix.get(kind, f'{kind}.')}{labels}" if labels else ""

    @cached_property
    def references(self) -> list[str]:
        nodes = walk(self.value) if self.value else ()
        return [
            reference
            for node in nodes
            if node.type == "variable_expr" and node.parent
            for reference in references_in(text_of(node.parent)[_offset(node) :][:400])[:1]
        ]

    @cached_property
    def literals(self) -> list[Node]:
        """The strings, numbers and booleans that it is written with, less the keys of objects."""
        nodes = walk(self.value) if self.value else ()
        kinds = ("template_literal", "numeric_lit", "bool_lit")
        return [node for node in nodes if node.type in kinds and not _is_key(node)]

    @cached_property
    def calls(self) -> list[tuple[str, Node]]:
        nodes = walk(self.value) if self.value else ()
        return [(text_of(n.named_children[0]), n) for n in nodes if n.type == "function_call"]

    def is_within(self, other: "Statement") -> bool:
        return self is other or bool(self.parent and self.parent.is_within(other))

    def holds_line(self, line: int) -> bool:
        return self.node.start_point.row < line <= self.node.end_point.row + 1


def _offset(node: Node) -> int:
    source = (node.parent and node.parent.text) or b""
    start = node.start_byte - (node.parent.start_byte if node.parent else 0)
    return len(source[:start].decode(errors="replace"))


def _is_key(node: Node) -> bool:
    for _ in range(4):
        if not (parent := node.parent):
            break
        if parent.type == "object_elem":
            return parent.named_children[0] == node
        node = parent
    return False


def references_in(text: str) -> list[str]:
    return [re.sub(r"\[.*?\]|\.\*", "", found) for found in _REFERENCE.findall(text)]


def handle_of(address: str) -> str:
    """A resource's address, without its modules and keys."""
    return re.sub(r"\[.*?\]|module\.[\w-]+(?:\[.*?\])?\.", "", address)


def _inside(path: str, block: Block, parent: Statement | None) -> Iterator[Statement]:
    trail = parent.trail if parent else ()
    for name, attribute in block.attributes.items():
        yield Statement(path, attribute.node, (*trail, name), attribute.value, parent)
    for inner in block.blocks() if len(trail) < _MAX_DEPTH else ():
        header = ".".join((inner.type, *inner.labels))
        yield (statement := Statement(path, inner.node, (*trail, header), None, parent))
        yield from _inside(path, inner, statement)


def statements(files: Iterable[tuple[str, str]]) -> list[Statement]:
    return [
        statement
        for path, text in files
        if path.endswith(HCL_SUFFIXES)
        for statement in _inside(path, parse(text), None)
    ]


class Configuration:
    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        self.statements = statements(files)
        self._by_handle: dict[str, list[Statement]] = {}
        self._by_top: dict[Statement, list[Statement]] = {}
        for statement in self.statements:
            self._by_handle.setdefault(statement.handle, []).append(statement)
            self._by_top.setdefault(statement.top, []).append(statement)

    def within(self, block: Statement) -> list[Statement]:
        return [one for one in self._by_top[block.top] if one.is_within(block)]

    def at(self, path: str, line: int) -> Statement | None:
        """The innermost statement on a line. A path as printed may lack its first folders."""
        tail = "/" + re.sub(r"^(?:\.\.?/)+", "", path)
        here = [s for s in self.statements if s.path == path and s.holds_line(line)] or [
            s for s in self.statements if f"/{s.path}".endswith(tail) and s.holds_line(line)
        ]
        return max(here, key=lambda statement: len(statement.trail), default=None)

    def read_by(self, reference: str) -> list[Statement]:
        """The statements that decide the value of a reference."""
        parts = reference.split(".")
        size = 3 if parts[0] in ("data", "ephemeral") else 2
        found, member = self._by_handle.get(".".join(parts[:size]), []), parts[size : size + 1]
        if parts[0] == "module":
            outputs = [s for s in self.statements if s.top.name == "output"]
            found = [s for s in found if not s.parent]
            return found + [s for s in outputs if not member or s.handle == f"output.{member[0]}"]
        if found and found[0].top.name == "resource" and not parts[0].startswith(PURE) and member:
            return [s for s in found if not s.parent or s.trail[1] in (*member, *_REPEATERS)]
        return found

    def behind(self, roots: Iterable[Statement]) -> list[Statement]:
        """The roots, and all that their values are made from."""
        seen: dict[Statement, None] = {}
        pending = list(roots)
        while pending:
            if (statement := pending.pop()) in seen:
                continue
            seen[statement] = None
            for reference in statement.references:
                pending += self.resolved(statement, reference)
        return list(seen)

    def resolved(self, statement: Statement, reference: str) -> list[Statement]:
        """As `read_by`, but also for `self`, `each`, `count` and a dynamic block's iterator."""
        if found := self.read_by(reference):
            return found
        root, member = reference.split(".")[:2]
        if root == "self":
            return self.read_by(f"{statement.top.handle}.{member}")
        around = self._by_top[statement.top] if member in ("key", "value", "index") else []
        return [s for s in around if s.name in _REPEATERS and statement.is_within(s.parent or s)]

    def derived_from(self, names: Collection[str]) -> set[str]:
        """The references whose values depend on any of these, such as `var.size`."""
        reads = [
            (reference, statement, set(self.resolved(statement, reference)))
            for statement in self.statements
            for reference in statement.references
        ]
        derived = {s for reference, s, _ in reads if ".".join(reference.split(".")[:2]) in names}
        while fresh := {s for _, s, sources in reads if sources & derived} - derived:
            derived |= fresh
        return {reference for reference, _, sources in reads if sources & derived}

"""What a shell script runs and reads, as far as its text tells."""

import re
from dataclasses import dataclass
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Parser

from tfrepro.hcl.syntax import text_of, walk

_LANGUAGE = Language(tree_sitter_bash.language())


@dataclass(frozen=True)
class Script:
    # Each command's words, with their quotes taken off.
    commands: tuple[tuple[str, ...], ...]
    # What it uses and does not define itself.
    variables: frozenset[str]
    functions: frozenset[str]
    writes: bool


@cache
def script_of(text: str) -> Script:
    nodes = list(walk(Parser(_LANGUAGE).parse(text.encode(errors="replace")).root_node))
    names = [node for node in nodes if node.type == "variable_name" and node.parent]
    read = {text_of(n) for n in names if n.parent and "expansion" in n.parent.type}
    commands = tuple(
        tuple(text_of(part).strip("\"'") for part in (name, *n.children_by_field_name("argument")))
        for n in nodes
        if n.type == "command" and (name := n.child_by_field_name("name"))
    )
    own = {text_of(n) for n in names if n.parent and "expansion" not in n.parent.type}
    own |= {word for command in commands if command[0] == "read" for word in command}
    return Script(
        commands=commands,
        variables=frozenset(name for name in read - own if not name.isdigit()),
        functions=frozenset(
            text_of(node.named_children[0]) for node in nodes if node.type == "function_definition"
        ),
        writes=any(
            node.type == "file_redirect" and not re.search(r"&\d|/dev/null", text_of(node))
            for node in nodes
        ),
    )

"""What a reference comes to, as HCL that refers to nothing. With it, a chain of blocks can break.

It is read off the state and the text, and may be wrong. A run decides whether it will do.
"""

import json
import re
from collections import defaultdict
from typing import Any

from tfrepro.hcl.lexing import changed
from tfrepro.hcl.syntax import quoted, text_of
from tfrepro.model.repro import Repro
from tfrepro.searches.shrinking.documents import document_in, members
from tfrepro.searches.shrinking.inventory import Piece, inventory_of
from tfrepro.searches.shrinking.references import Reference, references
from tfrepro.searches.shrinking.state import Entry, plain, states_of

# For an attribute that no state holds yet.
ANY_TEXT = '"x"'

_MAX_CHARACTERS = 2000
_MAX_HOPS = 50
# These mean something else, or nothing, in another block or module.
_BOUND = ("each.", "count.", "self.", "path.module")
_NEEDS_NO_BRACKETS = re.compile(r'[\w.]+|"[^"]*"|\w*\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}')
_STRING = re.compile(r'"((?:[^"\\$%]|\\.)*)"')


def literal_of(value: Any) -> str:
    value = plain(value)
    if isinstance(value, dict):
        pairs = (f"{quoted(key)} = {literal_of(one)}" for key, one in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal_of, value))}]"
    return quoted(value) if isinstance(value, str) else json.dumps(value)


def _as_term(text: str) -> str:
    if text.startswith("<<"):
        return f"({text}\n)"
    return text if _NEEDS_NO_BRACKETS.fullmatch(text) else f"({text})"


def _stored(entry: Entry, reference: Reference) -> str | None:
    by_key = {one.get("index_key"): one.get("attributes", {}) for one in entry["instances"]}
    is_counted = all(isinstance(key, int) for key in by_key)
    value: Any = list(by_key.values()) if is_counted else by_key.get(None, by_key)
    for step in reference.steps:
        if step not in (inner := dict(members(plain(value)))):
            return None
        value = inner[step]
    if name := reference.of_each:
        value = plain(value)
        if all(isinstance(one, dict) for _, one in members(value)):
            each = {key: {name: one.get(name)} for key, one in members(value)}
            value = each if isinstance(value, dict) else list(each.values())
    return literal_of(value)


class Values:
    def __init__(self, repro: Repro) -> None:
        self._inventory = inventory_of(repro)
        self._entries: defaultdict[Piece, list[Entry]] = defaultdict(list)
        words = " ".join(f"{step} {getattr(step, 'env', '')}" for step in repro.steps)
        self._named = set(re.findall(r"[\w.-]+", words))
        states = states_of(repro, self._inventory)
        # The state of a workspace that the steps name comes first.
        for state in sorted(states, key=lambda s: self._named.isdisjoint(s.path.split("/")[-2:-1])):
            for entry in state.entries:
                self._entries[state.block_of(entry)].append(entry)
        self._given: dict[str, Any] = {}
        for path, text in repro.files.items():
            if path.endswith(".tfvars.json"):
                self._given |= dict(members(document_in(text)))
        self._known: dict[Piece, str | None] = {}
        self._hops = 0

    def of(self, scope: str, reference: Reference) -> tuple[int, str] | None:
        """Where the text to replace ends, and what takes its place."""
        target = next(reversed(self._inventory.targets(scope, reference)), None)
        end, text = reference.end, None
        if target and target.is_resource:
            stored = (_stored(entry, reference) for entry in self._entries.get(target, ()))
            is_attribute = any(isinstance(step, str) for step in reference.steps)
            text = next(stored, None) or (ANY_TEXT if is_attribute else None)
        elif target and target.kind == "output":
            name = target.name.removeprefix("output.")
            text = self._declared(target) if reference.steps[-1:] == (name,) else None
        elif target and target.is_conduit:
            end, text = reference.name_end, self._declared(target)
        return (end, _as_term(text)) if text and len(text) <= _MAX_CHARACTERS else None

    def filled(self, scope: str, text: str, wanted: list[Reference]) -> str:
        """The text, with values in the place of these references of its own."""
        changes = []
        for reference in wanted:
            if value := self.of(scope, reference):
                start, (end, new) = reference.start, value
                string = _STRING.fullmatch(new)
                is_interpolated = text[start - 2 : start] == "${" and text[end : end + 1] == "}"
                # A heredoc takes a backslash as it stands.
                if string and is_interpolated and "\\" not in new:
                    start, end, new = start - 2, end + 1, string[1]
                changes.append((start, end, new))
        return changed(text, changes)

    def closed(self, scope: str, text: str) -> str | None:
        """An expression with all its references filled in, if that can be done."""
        found = list(references(text))
        wanted = [one for one in found if self._inventory.targets(scope, one)]
        if any(one.name.startswith(_BOUND) for one in found):
            return None
        if not all(self.of(scope, one) for one in wanted):
            return None
        return self.filled(scope, text, wanted)

    def _declared(self, piece: Piece) -> str | None:
        if piece not in self._known and self._hops < _MAX_HOPS:
            # A value that refers to itself has none.
            self._known[piece] = None
            self._hops += 1
            self._known[piece] = self._written(piece)
            self._hops -= 1
        return self._known.get(piece)

    def _written(self, piece: Piece) -> str | None:
        inventory, name = self._inventory, piece.name.partition(".")[2]
        given = inventory.values_of(piece)
        if piece.kind == "var" and piece.scope in inventory.roots and name in self._given:
            return literal_of(self._given[name])
        # A file that the steps name overrides the others.
        given.sort(key=lambda one: one.scope.rpartition("/")[2] not in self._named)
        own = {"var": piece.child("default"), "output": piece.child("value")}.get(piece.kind, piece)
        for place in (*given, own):
            nodes = [n for n in inventory.pieces.get(place, ()) if n.type == "attribute"]
            if texts := {text_of(node.named_children[-1]) for node in nodes}:
                # What a step edits has no one value.
                return self.closed(place.scope, texts.pop()) if len(texts) == 1 else None
        return None

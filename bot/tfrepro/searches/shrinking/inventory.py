"""What a repro's configuration is made of, and which piece needs which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tfrepro.fetch.calls import calls_in, is_test
from tfrepro.hcl.lexing import lex
from tfrepro.hcl.parts import Trail, parts
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, text_of
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro

_REFERENCE = re.compile(r"(?<![\w.-])(?:(?:data|ephemeral)\.)?[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*")


class Piece(NamedTuple):
    """A block, attribute or element, in every version that the steps give its file.

    Were it cut from one version alone, the cut would itself be a change for Terraform to plan.
    """

    # The folder for configuration, whose files make one module. The path for other HCL.
    scope: str
    trail: Trail

    @property
    def name(self) -> str:
        return self.trail[-1][0]


def is_hcl(path: str) -> bool:
    return path.endswith((*CONFIG_SUFFIXES, ".tfvars")) or is_test(path)


def scope_of(path: str) -> str:
    return folder_of(path) if path.endswith(CONFIG_SUFFIXES) else path


def called_folders(path: str, text: str) -> set[str]:
    sources = (call.source for call in calls_in(path, text))
    base = "." if is_test(path) else folder_of(path)
    return {posixpath.normpath(f"{base}/{source}") for source in sources if source.startswith(".")}


def working_folders(repro: Repro) -> set[str]:
    return {".", *(getattr(step, "directory", ".") for step in repro.steps)}


def _reach(start: Iterable[Piece], edges: Mapping[Piece, set[Piece]]) -> set[Piece]:
    reached, fresh = set[Piece](), set(start)
    while fresh:
        reached |= fresh
        fresh = {other for piece in fresh for other in edges.get(piece, ())} - reached
    return reached


class Inventory:
    def __init__(self, repro: Repro) -> None:
        self._roots = working_folders(repro)
        self.pieces: dict[Piece, None] = {}
        # Those that share a line with another, so that cutting them saves no line.
        self.inline: set[Piece] = set()
        # Of each piece at the top level, in all its versions.
        self.texts: defaultdict[Piece, str] = defaultdict(str)
        self._callers: defaultdict[str, set[Piece]] = defaultdict(set)
        self._needs: defaultdict[Piece, set[Piece]] = defaultdict(set)
        self._needed_by: defaultdict[Piece, set[Piece]] = defaultdict(set)
        for path, text in repro.every_file():
            if is_hcl(path):
                self._read(path, text)
        for piece, text in self.texts.items():
            scopes = self._roots if is_test(piece.scope) else [piece.scope]
            for name in _REFERENCE.findall(lex(text).code):
                for needed in {Piece(scope, ((name, 1),)) for scope in scopes} & self.texts.keys():
                    self._needs[piece].add(needed)
                    self._needed_by[needed].add(piece)

    def _read(self, path: str, text: str) -> None:
        found = parts(text)
        for trail, node in found.items():
            self.pieces[piece := Piece(scope_of(path), trail)] = None
            if len(trail) > 1:
                if found[trail[:-1]].start_point.row == found[trail[:-1]].end_point.row:
                    self.inline.add(piece)
                continue
            self.texts[piece] += f"{text_of(node)}\n"
            for folder in called_folders(path, f"{text_of(node)}\n"):
                self._callers[folder].add(piece)

    def at_depth(self, depth: int) -> list[Piece]:
        return [piece for piece in self.pieces if len(piece.trail) == depth]

    def with_dependents(self, pieces: Iterable[Piece]) -> set[Piece]:
        """All that has to go with these, to leave no reference or value without its target."""
        gone = _reach(pieces, self._needed_by)
        return gone | {value for piece in gone for value in self._values_of(piece)}

    def with_needs(self, pieces: Iterable[Piece]) -> set[Piece]:
        """All that these rest on. A module is taken whole, and with the blocks that call it."""
        edges = defaultdict(set, {piece: set(needs) for piece, needs in self._needs.items()})
        for piece in self.texts:
            edges[piece] |= self._values_of(piece)
            for caller in self._callers.get(piece.scope, ()):
                edges[piece].add(caller)
                edges[caller].add(piece)
        return _reach(pieces, edges)

    def _values_of(self, piece: Piece) -> set[Piece]:
        """Where a variable is set: in a call of its module, or in a `.tfvars` file."""
        if len(piece.trail) > 1 or not piece.name.startswith("var."):
            return set()
        name = (piece.name.removeprefix("var."), 1)
        callers = self._callers.get(piece.scope, ())
        found = {Piece(caller.scope, (*caller.trail, name)) for caller in callers}
        if piece.scope in self._roots:
            found |= {p for p in self.texts if p.trail == (name,) and p.scope.endswith(".tfvars")}
        return found

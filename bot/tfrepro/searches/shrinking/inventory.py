"""What a repro's configuration is made of, and which piece needs which."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from tfrepro.fetch.calls import calls_in, is_test
from tfrepro.hcl.parts import Trail, parts
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, text_of
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.searches.shrinking.references import Reference, references

# These only pass values on. A resource or a data source makes its own.
_CONDUITS = ("var", "local", "output")
_NOT_RESOURCES = (*_CONDUITS, "module", "provider", "check", "run")


class Piece(NamedTuple):
    """A block, attribute or element, in every version that the steps give its file.

    Were it cut from one version alone, the cut would itself be a change for Terraform to plan.
    """

    # The folder for configuration, whose files make one module. The path for other HCL.
    scope: str
    trail: Trail

    @classmethod
    def named(cls, scope: str, name: str) -> "Piece":
        return cls(scope, ((name, 1),))

    @property
    def name(self) -> str:
        return self.trail[-1][0]

    @property
    def top(self) -> "Piece":
        return Piece(self.scope, self.trail[:1])

    @property
    def kind(self) -> str:
        """The first word of its top block's address, such as `var`, `data` or `aws_vpc`."""
        return self.trail[0][0].partition(".")[0]

    @property
    def is_conduit(self) -> bool:
        return self.kind in _CONDUITS

    @property
    def is_resource(self) -> bool:
        """Data sources count too."""
        return "." in self.trail[0][0] and self.kind not in _NOT_RESOURCES

    def child(self, name: str) -> "Piece":
        return Piece(self.scope, (*self.trail, (name, 1)))


class Use(NamedTuple):
    # The local value, argument or nested block that holds the reference. Under `depends_on`, the
    # element.
    part: Piece
    reference: Reference
    # What it reads. A module's output is read along with the module's call.
    target: Piece

    @property
    def only_orders(self) -> bool:
        return len(self.part.trail) == 3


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


def reach(start: Iterable[Piece], neighbours: Callable[[Piece], Iterable[Piece]]) -> set[Piece]:
    reached, fresh = set[Piece](), set(start)
    while fresh:
        reached |= fresh
        fresh = {other for piece in fresh for other in neighbours(piece)} - reached
    return reached


def _holds_references(trail: Trail, top: Node) -> bool:
    if top.type != "block":
        return len(trail) == 1
    if len(trail) > 1 and trail[1][0] == "depends_on":
        return len(trail) == 3
    return len(trail) == 2


class Inventory:
    def __init__(self, files: Iterable[tuple[str, str]], roots: Iterable[str]) -> None:
        self.roots = set(roots)
        # Each with its node in every version.
        self.pieces: dict[Piece, list[Node]] = {}
        # Those that share a line with another, so that cutting them saves no line.
        self.inline: set[Piece] = set()
        # Of each piece at the top level, in all its versions.
        self.texts: dict[Piece, str] = {}
        self.callers: defaultdict[str, set[Piece]] = defaultdict(set)
        self.called: dict[Piece, str] = {}
        # By the top block that holds the reference, and by the block that it reads.
        self.uses_in: defaultdict[Piece, list[Use]] = defaultdict(list)
        self.uses_of: defaultdict[Piece, list[Use]] = defaultdict(list)
        self._tfvars: set[str] = set()
        found = [one for path, text in files if is_hcl(path) for one in self._read(path, text)]
        for part, reference in found:
            for scope in self.roots if is_test(part.scope) else [part.scope]:
                for target in self.targets(scope, reference):
                    self.uses_in[part.top].append(use := Use(part, reference, target))
                    self.uses_of[target].append(use)

    def _read(self, path: str, text: str) -> Iterator[tuple[Piece, Reference]]:
        found, scope = parts(text), scope_of(path)
        if path.endswith(".tfvars"):
            self._tfvars.add(path)
        for trail, node in found.items():
            self.pieces.setdefault(piece := Piece(scope, trail), []).append(node)
            if _holds_references(trail, found[trail[:1]]):
                yield from ((piece, reference) for reference in references(text_of(node)))
            if len(trail) > 1:
                if found[trail[:-1]].start_point.row == found[trail[:-1]].end_point.row:
                    self.inline.add(piece)
                continue
            self.texts[piece] = f"{self.texts.get(piece, '')}{text_of(node)}\n"
            if piece.kind in ("module", "run"):
                for folder in called_folders(path, f"{text_of(node)}\n"):
                    self.callers[folder].add(piece)
                    self.called[piece] = folder

    def targets(self, scope: str, reference: Reference) -> list[Piece]:
        found = [Piece.named(scope, reference.name)]
        if folder := self.called.get(found[0]):
            names = (*reference.steps[:2], reference.of_each)
            outputs = (Piece.named(folder, f"output.{name}") for name in names if name)
            found += [output for output in outputs if output in self.texts][:1]
        return [piece for piece in found if piece in self.texts]

    def at_depth(self, depth: int) -> list[Piece]:
        return [piece for piece in self.pieces if len(piece.trail) == depth]

    def is_element(self, piece: Piece) -> bool:
        """Of a list or an object."""
        return any(n.type in ("expression", "object_elem") for n in self.pieces.get(piece, ()))

    def with_needs(self, pieces: Iterable[Piece]) -> set[Piece]:
        """All that these rest on. A module is taken whole, and with the blocks that call it."""
        within: defaultdict[str | None, list[Piece]] = defaultdict(list)
        for piece in self.texts:
            within[piece.scope].append(piece)

        def needs(piece: Piece) -> Iterator[Piece]:
            yield from (use.target for use in self.uses_in.get(piece, ()))
            yield from self.values_of(piece)
            yield from self.callers.get(piece.scope, ())
            yield from within.pop(self.called.get(piece), ())

        return reach(pieces, needs)

    def sources(self, piece: Piece) -> list[Use]:
        """What its own value is read from. A module's arguments count for its variables."""
        own = self.uses_in.get(piece, [])
        given = self.values_of(piece)
        passed = [use for at in given for use in self.uses_in.get(at.top, ()) if use.part == at]
        return [use for use in own if not self.variable_set_by(use.part)] + passed

    def variable_set_by(self, part: Piece) -> Piece | None:
        """If the part is an argument of a module's call."""
        folder = self.called.get(part.top) if len(part.trail) == 2 else None
        variable = Piece.named(folder, f"var.{part.name}") if folder else None
        return variable if variable in self.texts else None

    def values_of(self, piece: Piece) -> list[Piece]:
        """Where a variable is set: in a call of its module, or in a `.tfvars` file."""
        if len(piece.trail) > 1 or piece.kind != "var":
            return []
        name = piece.name.removeprefix("var.")
        found = [caller.child(name) for caller in sorted(self.callers.get(piece.scope, ()))]
        if piece.scope in self.roots:
            found += [Piece.named(path, name) for path in sorted(self._tfvars)]
        return [one for one in found if one in self.pieces]


@lru_cache(maxsize=2)
def _inventory(files: tuple[tuple[str, str], ...], roots: frozenset[str]) -> Inventory:
    return Inventory(files, roots)


def inventory_of(repro: Repro) -> Inventory:
    """Many cuts are tried on one repro, which is read only once."""
    files = tuple(file for file in repro.every_file() if is_hcl(file[0]))
    return _inventory(files, frozenset(working_folders(repro)))

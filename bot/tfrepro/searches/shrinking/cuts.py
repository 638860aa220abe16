"""Smaller repros, made by taking something out. Nothing here runs them."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from tfrepro.hcl.lexing import changed, lex
from tfrepro.hcl.parts import Trail, compact, parts, without
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.judge.checks import step_of
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.files import folder_of
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Outside, Step
from tfrepro.searches.shrinking.documents import Place, document_in, packed, without_keys
from tfrepro.searches.shrinking.expressions import Rewrite
from tfrepro.searches.shrinking.inventory import (
    Inventory,
    Piece,
    Use,
    called_folders,
    inventory_of,
    is_hcl,
    reach,
    scope_of,
    working_folders,
)
from tfrepro.searches.shrinking.references import references
from tfrepro.searches.shrinking.state import State, is_state, states_of
from tfrepro.searches.shrinking.values import Values


def rewritten(repro: Repro, rewrite: Callable[[str, str], str | None]) -> Repro:
    """Pass every version of every file through `rewrite`. None takes the file away."""

    def each(files: dict[str, str]) -> dict[str, str]:
        texts = {path: rewrite(path, text) for path, text in files.items()}
        return {path: text for path, text in texts.items() if text is not None}

    steps = [
        step.replace(files=each(step.files)) if isinstance(step, Edit | Outside) else step
        for step in repro.steps
    ]
    return repro.replace(files=each(repro.files), steps=steps)


def without_steps(repro: Repro, numbers: Collection[int]) -> Repro:
    """Steps that a further check looks at stay, and so do those that run at once."""
    held = {step_of(repro, check) for check in (*repro.also, *repro.expected)}
    for number, step in enumerate(repro.steps, 1):
        # Without the step before it, it would start during another.
        held |= {number - 1, number} if getattr(step, "during", None) else set()
    gone = set(numbers) - held

    def moved(step: int | None) -> int | None:
        return step and step - sum(number < step for number in gone)

    return repro.replace(
        steps=[kept for number, kept in enumerate(repro.steps, 1) if number not in gone],
        symptom=repro.symptom.replace(step=moved(symptom_step(repro))),
        also=[check.replace(step=moved(check.step)) for check in repro.also],
        expected=[check.replace(step=moved(check.step)) for check in repro.expected],
    )


def without_replies(repro: Repro, replies: Collection[Reply]) -> Repro:
    return repro.replace(replies=[reply for reply in repro.replies if reply not in replies])


def without_files(repro: Repro, paths: Collection[str]) -> Repro:
    left = rewritten(repro, lambda path, text: None if path in paths else text)
    return without_steps(left, [n for n, step in enumerate(left.steps, 1) if step == Edit()])


def without_backups(repro: Repro) -> Repro:
    """Terraform writes backups of the state, and reads none unless a step names it."""
    commands = " ".join(map(str, repro.steps))
    backups = [path for path in repro.files if is_state(path) and path.endswith(".backup")]
    return without_files(repro, [p for p in backups if PurePosixPath(p).name not in commands])


def without_places(repro: Repro, places: Collection[Place]) -> Repro:
    """Cut from the JSON files that a run starts with."""
    files, inventory = dict(repro.files), inventory_of(repro)
    for path in {place.path for place in places}:
        gone = [place.keys for place in places if place.path == path]
        left = without_keys(document_in(files[path]), gone)
        state = State.read(path, files[path], inventory)
        files[path] = packed(state.settled(left) if state else left)
    return repro.replace(files=files)


def with_rewrite(repro: Repro, rewrite: Rewrite) -> Repro:
    """A smaller `count` takes the other instances out of the state."""
    piece = rewrite.piece
    if piece.name == "count" and rewrite.new.isdigit():
        states = states_of(repro, inventory_of(repro))
        count = int(rewrite.new)
        beyond = [Place(s.path, k) for s in states for k in s.instances_from(piece.top, count)]
        repro = without_places(repro, beyond)

    def change(path: str, text: str) -> str:
        if not (is_hcl(path) and scope_of(path) == piece.scope and piece.trail in parts(text)):
            return text
        base = parts(text)[piece.trail].start_byte
        span = (base + rewrite.start, base + rewrite.end, rewrite.new.encode())
        return changed(text.encode(), [span]).decode(errors="replace")

    return rewritten(repro, change)


def _with_dependents(
    inventory: Inventory, pieces: Collection[Piece], can_stay: Callable[[Use], bool]
) -> set[Piece]:
    """All that has to go with these, to leave no reference or value without its target."""
    asked = set(pieces)

    def dependents(piece: Piece) -> Iterator[Piece]:
        yield from inventory.values_of(piece)
        for use in inventory.uses_of.get(piece, ()):
            if use.part.top in asked or inventory.variable_set_by(use.part) in asked:
                continue
            if not can_stay(use):
                yield use.part.top
            elif use.only_orders:
                yield use.part

    return reach(asked, dependents)


def without_pieces(
    repro: Repro, pieces: Collection[Piece], may_fill: Callable[[Use], bool] | None = None
) -> Repro:
    """The pieces leave the state too, and files that are then of no use go.

    A reference to one of them gives way to its value where `may_fill` allows that and the value is
    known. Any other takes its own block along.
    """
    inventory = inventory_of(repro)
    values = Values(repro) if may_fill else None

    def can_stay(use: Use) -> bool:
        if not (values and may_fill and may_fill(use)):
            return False
        return use.only_orders or values.of(use.part.scope, use.reference) is not None

    gone = _with_dependents(inventory, pieces, can_stay)
    trails: defaultdict[str, set[Trail]] = defaultdict(set)
    for piece in gone:
        trails[piece.scope].add(piece.trail)

    def cut(path: str, text: str) -> str:
        if state := State.read(path, text, inventory):
            document = state.without(gone)
            return text if document == state.document else packed(document)
        if path.endswith(".tfvars.json") and isinstance(given := document_in(text), dict):
            unset = [(n,) for n in given if Piece.named(".", f"var.{n}") in gone]
            return packed(without_keys(given, unset)) if unset else text
        if not is_hcl(path):
            return text
        scope = scope_of(path)
        left = without(text, trails[scope]) if trails[scope] else text
        if values:
            loose = [r for r in references(left) if gone.intersection(inventory.targets(scope, r))]
            left = values.filled(scope, left, loose)
        return text if left == text else compact(left)

    left = rewritten(repro, cut)
    left = left.replace(steps=[_without_variables(step, gone, left) for step in left.steps])
    return without_files(left, _uncalled(repro, left) | _blank(left))


def _without_variables(step: Step, gone: set[Piece], left: Repro) -> Step:
    """Less the flags and the environment that set variables which are gone."""
    if not isinstance(step, Command):
        return step

    def is_gone(name: str) -> bool:
        return Piece.named(step.directory, f"var.{name}") in gone

    def is_idle(flag: str, value: str) -> bool:
        if flag.lstrip("-") == "var":
            return is_gone(value.partition("=")[0])
        path = posixpath.normpath(f"{step.directory}/{value}")
        texts = [text for other, text in left.every_file() if other == path]
        is_empty = bool(texts) and not any(lex(text).code.strip(" \r\n{}") for text in texts)
        return flag.lstrip("-") == "var-file" and is_empty

    idle = set()
    for at, (arg, following) in enumerate(pairwise((*step.args, ""))):
        flag, is_joined, value = arg.partition("=")
        if flag.startswith("-") and is_idle(flag, value if is_joined else following):
            idle |= {at} if is_joined else {at, at + 1}
    return step.replace(
        args=[arg for at, arg in enumerate(step.args) if at not in idle],
        env={
            k: v
            for k, v in step.env.items()
            if not (k.startswith("TF_VAR_") and is_gone(k.removeprefix("TF_VAR_")))
        },
    )


def _modules(repro: Repro) -> set[str]:
    """The folders that the steps run in, and all that those call."""
    found, fresh = set[str](), working_folders(repro)
    while fresh:
        found |= fresh
        files = (file for file in repro.every_file() if _is_run_from(file[0], fresh))
        fresh = {folder for path, text in files for folder in called_folders(path, text)} - found
    return found


def _is_run_from(path: str, folders: set[str]) -> bool:
    return folder_of(path) in folders or path.endswith(".hcl")


def _uncalled(before: Repro, after: Repro) -> set[str]:
    """The files of the modules whose last call has been cut."""
    once, still = _modules(before), _modules(after)

    def module_of(path: str) -> str:
        return next(str(folder) for folder in PurePosixPath(path).parents if str(folder) in once)

    return {path for path, _ in after.every_file() if module_of(path) not in still}


def _blank(repro: Repro) -> set[str]:
    """HCL files with only comments, except those that a step names and the last of a module."""
    filled = {p for p, text in repro.every_file() if not is_hcl(p) or lex(text).code.strip()}
    modules = {folder_of(p) for p in filled & repro.files.keys() if p.endswith(CONFIG_SUFFIXES)}
    commands = " ".join(str(step) for step in repro.steps if not isinstance(step, Edit))
    blank = set()
    for path in sorted({path for path, _ in repro.every_file()} - filled):
        if path.endswith(CONFIG_SUFFIXES) and folder_of(path) not in modules:
            modules.add(folder_of(path))
        elif PurePosixPath(path).name not in commands:
            blank.add(path)
    return blank

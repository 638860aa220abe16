"""Smaller repros, made by taking something out. Nothing here runs them."""

from collections.abc import Callable, Collection
from pathlib import PurePosixPath

from tfrepro.hcl.parts import compact, without
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.judge.checks import step_of
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.files import folder_of
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Edit, Outside
from tfrepro.searches.shrinking.inventory import (
    Inventory,
    Piece,
    called_folders,
    is_hcl,
    scope_of,
    working_folders,
)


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


def without_pieces(repro: Repro, pieces: Collection[Piece]) -> Repro:
    """What refers to the pieces goes too, and so do the files that are then of no use."""
    gone = Inventory(repro).with_dependents(pieces)

    def cut(path: str, text: str) -> str:
        trails = {piece.trail for piece in gone if piece.scope == scope_of(path)}
        left = without(text, trails) if trails else text
        return text if left == text else compact(left)

    left = rewritten(repro, cut)
    return without_files(left, _uncalled(repro, left) | _blank(left))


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
    """Empty HCL files, except those that a step names and the last of a module."""
    filled = {path for path, text in repro.every_file() if text.strip() or not is_hcl(path)}
    modules = {folder_of(p) for p in filled & repro.files.keys() if p.endswith(CONFIG_SUFFIXES)}
    commands = " ".join(str(step) for step in repro.steps if not isinstance(step, Edit))
    blank = set()
    for path in sorted({path for path, _ in repro.every_file()} - filled):
        if path.endswith(CONFIG_SUFFIXES) and folder_of(path) not in modules:
            modules.add(folder_of(path))
        elif PurePosixPath(path).name not in commands:
            blank.add(path)
    return blank

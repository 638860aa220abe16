"""A repro keeps files in several layers: its own, those of steps, and those of variants."""

from collections.abc import Callable, Iterable

from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.model.diffs import diff_of
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Note, Repro, Subject
from tfrepro.model.steps import Edit, Outside


def all_files(repro: Repro) -> list[tuple[str, str]]:
    return [*repro.every_file(), *(file for files in repro.variants for file in files.items())]


def in_module(path: str, folder: str) -> bool:
    return path.endswith(CONFIG_SUFFIXES) and folder_of(path) == folder


def module_texts(repro: Repro, folder: str) -> list[str]:
    """A module's files, in every form that they take in the repro."""
    return [text for path, text in all_files(repro) if in_module(path, folder)]


def rewritten(repro: Repro, rewrite: Callable[[str, str], str], module: str = "") -> Repro:
    """Pass the path and text of each file, or each of one module, in every layer to `rewrite`."""

    def layer(files: dict[str, str]) -> dict[str, str]:
        chosen = (path for path in files if not module or in_module(path, module))
        return files | {path: rewrite(path, files[path]) for path in chosen}

    return repro.replace(
        files=layer(repro.files),
        variants=[layer(files) for files in repro.variants],
        steps=[
            step.replace(files=layer(step.files)) if isinstance(step, Edit | Outside) else step
            for step in repro.steps
        ],
    )


def _shown(repro: Repro) -> dict[str, str]:
    """Every file, under a name that tells its layer, and the steps as one more."""
    layers = {f" (step {n})": getattr(step, "files", {}) for n, step in enumerate(repro.steps, 1)}
    layers |= {f" (variant {n})": files for n, files in enumerate(repro.variants, 1)}
    shown = {path + label: text for label, files in layers.items() for path, text in files.items()}
    return repro.files | shown | {"(steps)": "\n".join(map(str, repro.steps))}


def disclosed(
    before: Repro,
    after: Repro,
    rule: str,
    text: str,
    ours: Iterable[str] = (),
    doubt: bool = True,
    *,
    subject: Subject | None = None,
) -> Repro:
    """`after`, with a note of how it differs from `before`, if it does."""
    if after == before:
        return before
    diff, invented = diff_of(_shown(before), _shown(after)), tuple(dict.fromkeys(ours))
    note = Note(
        kind="repair",
        rule=rule,
        subject=subject,
        text=text,
        diff=diff,
        doubt=doubt,
        invented=invented,
    )
    return after.noted(note)

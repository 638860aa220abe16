"""A repro keeps files in several layers: its own, those of steps, and those of variants."""

from collections.abc import Callable, Iterable, Iterator

from tfrepro.model.diffs import diff_of
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Edit, Outside


def layers(repro: Repro) -> Iterator[tuple[str, dict[str, str]]]:
    """Each set of files, with the words that tell it from the others in a diff."""
    yield "", repro.files
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Edit | Outside):
            yield f" (step {number})", step.files
    for number, files in enumerate(repro.variants, 1):
        yield f" (variant {number})", files


def all_files(repro: Repro) -> Iterator[tuple[str, str]]:
    for _, files in layers(repro):
        yield from files.items()


def rewritten(repro: Repro, rewrite: Callable[[str, str], str]) -> Repro:
    """Pass the path and text of every file in every layer through `rewrite`."""

    def layer(files: dict[str, str]) -> dict[str, str]:
        return {path: rewrite(path, text) for path, text in files.items()}

    return repro.replace(
        files=layer(repro.files),
        variants=[layer(files) for files in repro.variants],
        steps=[
            step.replace(files=layer(step.files)) if isinstance(step, Edit | Outside) else step
            for step in repro.steps
        ],
    )


def disclosed(
    before: Repro, after: Repro, rule: str, text: str, *, doubt: bool, invented: Iterable[str] = ()
) -> Repro:
    """`after`, with a note of how it differs from `before`, if it does."""
    if after == before:
        return before
    old, new = (
        {path + label: content for label, files in layers(repro) for path, content in files.items()}
        for repro in (before, after)
    )
    made_up = tuple(dict.fromkeys(invented))
    diff = diff_of(old, new)
    return after.noted(
        Note(kind="repair", rule=rule, text=text, diff=diff, doubt=doubt, invented=made_up)
    )


def asking(repro: Repro, *requests: str) -> Repro:
    return repro.replace(missing=tuple(dict.fromkeys((*repro.missing, *requests))))

"""A folder with no `repro.toml`, as maintainers keep them: its script, values and modules."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from tfrepro.errors import BadInput, Unavailable
from tfrepro.fetch.above import Surroundings, outside_calls
from tfrepro.fetch.calls import calls_in, is_config, is_test
from tfrepro.fetch.checkout.checkout import open_checkout
from tfrepro.fetch.folders import is_inside, resolved
from tfrepro.judge.evidence.shell import script_of
from tfrepro.model.files import MANIFEST, folder_of
from tfrepro.model.folder import RUN_SCRIPT, read_folder
from tfrepro.model.repro import MAX_VARIANTS, Note, Repro
from tfrepro.model.steps import Command, Shell
from tfrepro.settings import Settings

_VALUES = (".tfvars", ".tfvars.json")
_LOADED_UNASKED = re.compile(r"terraform\.tfvars(?:\.json)?|.*\.auto\.tfvars(?:\.json)?")
_RUNS_THE_CLI = re.compile(r"(?m)^[^#\n]*\b(?:terraform|tofu)\b")
_ITS_OWN_PATH = re.compile(r"\$\{?0\b|BASH_SOURCE")
_CHANGES_FOLDER = re.compile(r"\b(?:cd|pushd)\b|-chdir\b")
_MAX_NAMED = 10
# The sandbox has these, and they do there what they do anywhere.
_PORTABLE = frozenset(
    """
    : . [ base64 basename bash break cat cd chmod continue cp cut date dirname echo env eval
    exec exit export expr false grep head jq kill ln ls md5sum mkdir mktemp mv nohup printf pwd
    read return rm rmdir sed seq set sh sha256sum shift sleep sort source tail tar tee terraform
    test timeout tofu touch tr trap true uniq unset wait wc yes
    """.split()  # noqa: SIM905
)


def _said(rule: str, text: str, *, doubt: bool = False) -> Note:
    return Note(kind="guess", rule=f"folder-{rule}", text=text, doubt=doubt)


def _named(paths: list[str]) -> str:
    return ", ".join(paths[:_MAX_NAMED]) + ", and more" * (len(paths) > _MAX_NAMED)


def _shallowest(paths: set[str]) -> list[str]:
    return sorted(paths, key=lambda path: (path != ".", path.count("/"), path))


def _roots(files: dict[str, str]) -> list[str]:
    """The folders of configuration that no other calls. The top one, if it has any, is first."""
    folders = {folder_of(path) for path in files if is_config(path)}
    called = {
        resolved(posixpath.dirname(path), call.source)
        for path, text in files.items()
        for call in calls_in(path, text)
    }
    return _shallowest(folders - called or folders)


def _scripts(files: dict[str, str]) -> list[str]:
    """Those that take steps. One that the configuration or another script runs is a part of it."""
    code = {path: text for path, text in files.items() if path.endswith(".sh") or is_config(path)}
    found = {
        path
        for path, text in code.items()
        if path.endswith(".sh")
        and (posixpath.basename(path) == RUN_SCRIPT or _RUNS_THE_CLI.search(text))
        and not any(
            re.search(rf"(?m)^[^#\n]*\b{re.escape(posixpath.basename(path))}", other)
            for name, other in code.items()
            if name != path
        )
    }
    return sorted(_shallowest(found), key=lambda path: posixpath.basename(path) != RUN_SCRIPT)


def _with_script(repro: Repro, path: str, roots: list[str]) -> Repro:
    text = repro.files[path].replace("\r\n", "\n")
    folder = folder_of(path)
    if len(roots) == 1 and not _CHANGES_FOLDER.search(text):
        folder = roots[0]
    from_there = posixpath.relpath(path, folder)
    # The text itself shows in the result, and tells which providers a script writes in.
    script = f"bash './{from_there}'" if _ITS_OWN_PATH.search(text) and "'" not in path else text
    notes = [note for note in repro.notes if note.subject != "usual-steps"]
    notes.append(
        _said(
            "script",
            f"The steps are those of {path}" + f", run in {folder}" * (folder != folder_of(path)),
        )
    )
    read = script_of(text)
    programs = {words[0] for words in read.commands if re.fullmatch(r"[\w-]+", words[0])}
    if lacking := sorted(programs - _PORTABLE - read.functions):
        said = f"{path} runs {_named(lacking)}, which the sandbox may lack"
        notes.append(_said("programs", said, doubt=True))
    unnamed = [p for p in _values(repro.files, roots) if posixpath.basename(p) not in text]
    if unnamed and "var-file" not in text:
        notes.append(_said("unused", f"Did not use {_named(unnamed)}, which {path} does not name"))
    step = Shell(script=script, directory=folder)
    return repro.replace(files=repro.files | {path: text}, steps=[step], notes=notes)


def _values(files: dict[str, str], roots: list[str]) -> list[str]:
    """The files of values that Terraform reads only when it is told to."""
    return [
        path
        for path in files
        if path.endswith(_VALUES)
        and not (folder_of(path) in roots and _LOADED_UNASKED.fullmatch(posixpath.basename(path)))
    ]


def _with_ladder(repro: Repro, roots: list[str]) -> Repro:
    root, *others = roots
    notes = [_said("root", f"Ran the configuration in {root}")] * (root != ".")
    if others:
        text = f"Did not run the configuration in {_named(others)}"
        notes.append(_said("unused", text, doubt=True))
    values = [
        path
        for path in _values(repro.files, roots)
        if not any(is_inside(path, other) for other in others) or folder_of(path) == root
    ]
    flags = [f"-var-file={posixpath.relpath(path, root)}" for path in values[:1]]
    alike = [path for path in values[1:] if path.endswith(".json") == values[0].endswith(".json")]
    rivals = alike[:MAX_VARIANTS]
    if values:
        text = f"Passed {values[0]} as -var-file"
        text += f". With no hit, {_named(rivals)} each take its place in turn" * bool(rivals)
        notes.append(_said("values", text))
    if left := [path for path in values[1:] if path not in rivals]:
        notes.append(_said("unused", f"Did not use {_named(left)}", doubt=True))
    steps = [
        step.replace(directory=root, args=[*step.args, *flags * (step.name in ("plan", "apply"))])
        for step in repro.steps
        if isinstance(step, Command)
    ]
    variants = [{values[0]: repro.files[path]} for path in rivals]
    return repro.replace(steps=steps, variants=variants).noted(*notes)


def _with_steps(repro: Repro) -> Repro:
    roots, scripts = _roots(repro.files), _scripts(repro.files)
    # Of several scripts with other names, none can be told to come first.
    is_clear = len(scripts) == 1 or any(posixpath.basename(p) == RUN_SCRIPT for p in scripts)
    if is_clear:
        repro, unused = _with_script(repro, scripts[0], roots), scripts[1:]
    else:
        tests = list(filter(is_test, repro.files))
        repro, unused = _with_ladder(repro, roots) if roots else repro, scripts + tests
    if unused:
        return repro.noted(_said("unused", f"Did not run {_named(unused)}", doubt=True))
    return repro


def _is_served(called: set[str], folder: Path, settings: Settings) -> bool:
    """Whether they are all in a checkout that was named, which then serves them at any ref."""
    checkout = open_checkout(settings.module) if settings.module else None
    if not checkout:
        return False
    root = checkout.repository.root.resolve()
    folders = checkout.tree(checkout.repository.default).folders
    for source in called:
        rest = "/".join(part for part in source.split("/") if part != "..")
        if (folder / source).resolve() != root / rest or rest not in folders:
            return False
    return True


def _moved_down(repro: Repro, place: str) -> Repro:
    def moved(files: dict[str, str]) -> dict[str, str]:
        return {resolved(place, path): content for path, content in files.items()}

    steps = (step for step in repro.steps if isinstance(step, Command | Shell))
    return repro.replace(
        files=moved(repro.files),
        binaries=moved(repro.binaries),
        variants=list(map(moved, repro.variants)),
        steps=[step.replace(directory=resolved(place, step.directory) or ".") for step in steps],
    )


def _of_modules(brought: list[str], lacking: list[str], withheld: list[str]) -> Iterator[Note]:
    if brought:
        yield _said("modules", f"Brought along the module in {_named(brought)}")
    if lacking:
        why = "it is outside the repository, or has no configuration that git tracks"
        yield _said("modules", f"Left out {_named(lacking)}: {why}", doubt=True)
    if withheld:
        what = "secrets, large files and links out of the repository"
        yield _said("modules", f"Left out {what}: {_named(withheld)}", doubt=True)


def _with_modules(repro: Repro, folder: Path, settings: Settings) -> Repro:
    called = outside_calls(repro.files)
    if not called or _is_served(called, folder, settings):
        return repro
    around = Surroundings(folder)
    found, lacking = around.select(called)
    repro = repro.noted(*_of_modules(sorted(called - {*lacking}), lacking, found.withheld))
    if not found.files:
        return repro
    places = (around.place, *map(posixpath.dirname, (*found.files, *found.binaries)))
    top = posixpath.commonpath(places)

    def from_top(files: dict[str, str]) -> dict[str, str]:
        return {posixpath.relpath(path, top or "."): content for path, content in files.items()}

    own = _moved_down(repro, posixpath.relpath(around.place, top or "."))
    return own.replace(
        files=from_top(found.files) | own.files, binaries=from_top(found.binaries) | own.binaries
    )


def open_folder(folder: Path, settings: Settings | None) -> Repro:
    """Without settings, as for a folder that nobody vouches for, nothing outside it is read."""
    repro = read_folder(folder)
    if (folder / MANIFEST).exists():
        return repro
    try:
        repro = _with_steps(repro)
        return _with_modules(repro, folder, settings) if settings else repro
    except ValidationError as error:
        raise BadInput.invalid(f"{folder}, with its modules, is past a limit", error) from error
    except Unavailable as error:
        raise BadInput(f"{folder}: {error}") from error
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from error

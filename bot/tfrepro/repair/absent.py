"""Asks for the modules that a configuration calls and the report does not show."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, quoted, text_of
from tfrepro.model.files import folder_of, is_safe_path
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.repair.guesses import as_hcl, telltales
from tfrepro.repair.layers import all_files, disclosed, module_texts
from tfrepro.repair.reported import blamed_lines, reports
from tfrepro.repair.uses import fitting, uses_of

_NO_FOLDER = r"unreadable module|module not (?:found|installed)|failed to read module|not readable"
_NO_SOURCE = r'"source" is required|module source'
_OF_ITS_INSIDE = r"module|provider|variable|(?:unsupported|required) argument"
_META_ARGUMENTS = {"source", "version", "count", "for_each", "providers", "depends_on"}


def _absent(repro: Repro) -> Iterator[tuple[str, Block, str | None]]:
    """Each call's file, and the folder that it lacks. None where it lacks a source too."""
    folders = {folder_of(path) for path, _ in all_files(repro)}
    scripts = "\n".join(step.script for step in repro.steps if isinstance(step, Shell))
    for path, text in repro.every_file():
        # An override file may leave the source to the block that it overrides.
        if not path.endswith(CONFIG_SUFFIXES) or "module" not in text or "override." in path:
            continue
        for call in parse(text).blocks("module"):
            source = call.string("source") or ""
            if "source" not in call.attributes:
                meant = reports(repro, _NO_SOURCE) or re.search(r"\bsource\b", repro.title)
                if not call.node.has_error and not meant:
                    yield path, call, None
            elif source.startswith(("./", "../")) and not reports(repro, _NO_FOLDER):
                folder = posixpath.normpath(posixpath.join(posixpath.dirname(path), source))
                if folder not in folders and posixpath.basename(folder) not in scripts:
                    yield path, call, folder


def _is_about_the_caller(repro: Repro, path: str, call: Block) -> bool:
    """Whether the symptom may well show whatever the module holds.

    So may a panic, and an error in shown code that does not read the module or speak of it.
    """
    if isinstance(repro.symptom, CrashSymptom):
        return bool(repro.symptom.message)
    lines, shown = blamed_lines(repro), "\n".join(module_texts(repro, folder_of(path)))
    source = text_of(call.node) if reports(repro, _OF_ITS_INSIDE) else ""
    reads = re.compile(rf"{re.escape(call.address)}(?:\[.*?\])?\.")
    return bool(lines) and all(
        line in shown and line not in source and not reads.search(line) for line in lines
    )


def _with_empty_module(repro: Repro, path: str, call: Block, folder: str, request: str) -> Repro:
    blocks = [f"variable {quoted(n)} {{}}\n" for n in call.attributes if n not in _META_ARGUMENTS]
    uses = uses_of(call.address, module_texts(repro, folder_of(path)))
    if not call.attributes.keys().isdisjoint(("count", "for_each")):
        # What follows the module's name is then the key of an instance, and not an output.
        uses = [replace(use, path=use.path[1:]) for use in uses]
    outputs = fitting(call.address, uses)
    for name, guess in outputs.items() if isinstance(outputs, dict) else ():
        blocks.append(f"output {quoted(name)} {{\n  value = {as_hcl(guess)}\n}}\n")
    content = "\n".join(["# Stands in for a module that the report does not show.\n", *blocks])
    stubbed = repro.replace(files=repro.files | {f"{folder}/main.tf": content})
    text = f"An empty module stands in for {call.address}"
    *notes, note = disclosed(repro, stubbed, "stub-module", text, telltales(outputs)).notes
    return stubbed.replace(notes=(*notes, note.replace(subject="stub-module", asks=request)))


def ask_for_modules(repro: Repro) -> Repro:
    for path, call, folder in list(_absent(repro)):
        name, stub = "".join(call.labels), f"{folder}/main.tf"
        request = f'the files of module "{name}" ({call.string("source")})'
        if folder is None:
            request = f'the source and the files of module "{name}"'
        if stub in repro.files:
            continue
        if folder and is_safe_path(stub) and _is_about_the_caller(repro, path, call):
            repro = _with_empty_module(repro, path, call, folder, request)
        elif request not in repro.missing:
            repro = repro.replace(missing=(*repro.missing, request))
    return repro

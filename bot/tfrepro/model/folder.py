"""A repro on disk: its files as they are run, and `repro.toml`."""

import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.files import HISTORY, MANIFEST, MAX_FILES, MAX_TOTAL_CHARACTERS, is_safe_path
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import Symptom

FORMAT = 1

_CONFIG_SUFFIXES = (".tf", ".tofu", ".tf.json", ".tofu.json")
_LEFT_BY_TERRAFORM = (".terraform.lock.hcl", ".terraform.tfstate.lock.info", ".tfstate.backup")
_LADDER = ("init", "validate", "plan", "apply", "plan")


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if is_safe_path(name))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in sorted(names + links))


def _read_files(folder: Path) -> tuple[dict[str, str], list[str]]:
    """The text files, and the names of what else is there."""
    files: dict[str, str] = {}
    skipped: list[str] = []
    size = 0
    for path in _walk(folder):
        name = path.relative_to(folder).as_posix()
        if name in (MANIFEST, HISTORY) or name.endswith(_LEFT_BY_TERRAFORM):
            continue
        # A link could bring any file of the host into the sandbox, and from there into a comment.
        if path.is_symlink() or not path.is_file() or not is_safe_path(name):
            skipped.append(name)
            continue
        size += path.stat().st_size
        if len(files) + len(skipped) >= MAX_FILES or size > MAX_TOTAL_CHARACTERS:
            raise BadInput(
                f"{folder} is past the limit of {MAX_FILES} files or {MAX_TOTAL_CHARACTERS:,} bytes"
            )
        content = path.read_bytes()
        if b"\0" not in content:
            files[name] = content.decode("utf-8-sig", errors="replace")
        elif name.endswith(_CONFIG_SUFFIXES):
            raise BadInput(f"{path} is not UTF-8 text, which Terraform needs")
        else:
            skipped.append(name)
    return files, skipped


def _read_manifest(path: Path) -> dict[str, Any]:
    if path.is_symlink() or path.stat().st_size > MAX_TOTAL_CHARACTERS:
        raise BadInput(f"{path} must be a plain file of at most {MAX_TOTAL_CHARACTERS:,} bytes")
    try:
        manifest = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from error
    if manifest.get("format") != FORMAT:
        found = f"format {manifest['format']!r}" if "format" in manifest else "no `format`"
        raise BadInput(f"{path} has {found}, and this tfrepro reads `format = {FORMAT}`")
    if "files" in manifest:
        raise BadInput(f"{path}: files go beside {MANIFEST}, not in it")
    return manifest


def _is_empty_check(symptom: Symptom) -> bool:
    given = symptom.model_dump(exclude_defaults=True, exclude={"step", "quote"})
    return symptom.kind in ("error", "output") and not given


def read_folder(folder: Path) -> Repro:
    """Read a repro folder, or a plain folder of configuration."""
    try:
        files, skipped = _read_files(folder)
        if (folder / MANIFEST).exists():
            fields = _read_manifest(folder / MANIFEST)
        elif any(name.endswith(_CONFIG_SUFFIXES) for name in files):
            fields = {"title": folder.resolve().name}
        else:
            raise BadInput(f"{folder} holds neither {MANIFEST} nor a .tf file")
        repro = Repro.model_validate({**fields, "files": files})
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from error
    except ValidationError as error:
        raise BadInput.invalid(str(folder / MANIFEST), error) from error
    if _is_empty_check(repro.symptom):
        raise BadInput(f"{folder / MANIFEST}: the symptom says nothing to look for")
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Command) and (step.name in ("terraform", "tofu") or " " in step.name):
            raise BadInput(
                f"{folder / MANIFEST}: step {number}: args holds the words after `terraform`, "
                'each on its own, as in ["plan", "-refresh=false"]'
            )
    if skipped:
        text = f"Left out links and files that are not text: {', '.join(skipped)}"
        repro = repro.noted(Note(kind="repair", rule="skipped-files", text=text, doubt=True))
    if repro.steps or repro.missing or repro.unavailable:
        return repro
    note = Note(kind="guess", rule="ladder", text=f"No steps given: ran {', '.join(_LADDER)}")
    return repro.replace(steps=[Command(args=(name,)) for name in _LADDER]).noted(note)


def _toml(document: dict[str, Any]) -> str:
    # A multi-line string reads well, but would lose its carriage returns.
    return tomli_w.dumps(document, multiline_strings="\\r" not in repr(document))


def _array_entry(name: str, table: dict[str, Any]) -> str:
    """One `[[name]]` table. tomli-w would write these inline, and a command's words one a line."""
    text = _toml({name: table}).replace(f"[{name}]", f"[[{name}]]", 1)
    return re.sub(
        r'\A(.*\n.*\nargs = \[)\n((?:    "(?:[^"\\\n]|\\.)*",\n)+)\]',
        lambda found: found[1] + " ".join(map(str.strip, found[2].split("\n"))).rstrip(", ") + "]",
        text,
    )


def _manifest(repro: Repro) -> str:
    fields = repro.model_dump(mode="json", exclude={"files"}, exclude_defaults=True)
    fields["versions"] = {"tool": repro.versions.tool, **fields.get("versions", {})}
    fields["symptom"] = {"kind": repro.symptom.kind, **fields.get("symptom", {})}
    steps = zip(repro.steps, fields.pop("steps", []), strict=True)
    entries = [_array_entry("steps", {"kind": step.kind, **written}) for step, written in steps]
    entries += [_array_entry("notes", note) for note in fields.pop("notes", [])]
    return "\n".join([_toml({"format": FORMAT, **fields}), *entries])


def check_vacant(folder: Path) -> None:
    """A folder that holds anything is never overwritten."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise BadInput(f"{folder} is not empty: remove it, or name another folder")
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error


def write_folder(repro: Repro, folder: Path) -> None:
    """Write a new folder, whole or not at all."""
    check_vacant(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".tfrepro-", dir=folder.parent) as scratch:
            draft = Path(scratch, "repro")
            for name, text in {**repro.files, MANIFEST: _manifest(repro)}.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(text.encode(errors="replace"))
            if folder.exists():
                for entry in draft.iterdir():
                    shutil.move(entry, folder)
            else:
                draft.rename(folder)
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error

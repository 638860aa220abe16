"""From the text of `repro.toml` and the files beside it to a repro."""

import base64
import posixpath
import tomllib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.correction import Correction
from tfrepro.model.decoding import NotText, exact_text
from tfrepro.model.files import HISTORY, LOCK_FILE, MANIFEST, SCRATCH_PREFIX
from tfrepro.model.manifest.commands import arguments
from tfrepro.model.manifest.mistakes import explained, slips
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command

FORMAT = 2
CONFIG_SUFFIXES = (".tf", ".tofu", ".tf.json", ".tofu.json")
# A step with no `kind` has that of the first of these keys that it holds.
KIND_BY_KEY = {"script": "shell", "args": "terraform", "files": "edit", "remove": "edit"}
CORRECTABLE = ("steps", "versions", "symptom", "also", "expected", "replies")

_LEFT_BY_TERRAFORM = (".terraform.tfstate.lock.info", ".tfstate.backup")
_LADDER = ("init", "validate", "plan", "apply", "plan")

Contents = Mapping[str, str | bytes | None]


def is_leftover(path: str) -> bool:
    """Whether Terraform or tfrepro left it in a folder, of which it is then no part."""
    is_scratch = any(part.startswith(SCRATCH_PREFIX) for part in path.split("/"))
    return is_scratch or path.endswith(_LEFT_BY_TERRAFORM)


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


class _Folder:
    """The files beside a manifest. Those that it names are no part of what a run starts with."""

    def __init__(self, contents: Contents, has_binaries: bool) -> None:
        self._texts: dict[str, str] = {}
        self._binaries: dict[str, str] = {}
        self._named: set[str] = set()
        self.skipped: list[str] = []
        for path, content in contents.items():
            if path in (MANIFEST, HISTORY) or is_leftover(path):
                continue
            text = self._text(path, content) if isinstance(content, bytes) else content
            if text is not None:
                self._texts[path] = text
            elif isinstance(content, bytes) and (has_binaries or b"\0" not in content):
                self._binaries[path] = base64.b64encode(content).decode()
            elif not path.endswith(LOCK_FILE):
                self.skipped.append(path)

    @staticmethod
    def _text(path: str, content: bytes) -> str | None:
        try:
            return exact_text(path, content)
        except NotText as error:
            if path.endswith(CONFIG_SUFFIXES):
                raise ValueError(str(error)) from error
            return None

    def take_text(self, path: str) -> str:
        path = posixpath.normpath(path)
        if path not in self._texts:
            raise ValueError(f"there is no text file {path[:80]!r} beside {MANIFEST}")
        self._named.add(path)
        return self._texts[path]

    def take_folder(self, name: str, *, text_only: bool) -> dict[str, dict[str, str]]:
        prefix = f"{posixpath.normpath(name)}/"
        texts, binaries = (
            {p.removeprefix(prefix): text for p, text in files.items() if p.startswith(prefix)}
            for files in (self._texts, self._binaries)
        )
        if not (texts or binaries):
            raise ValueError(f"there is no folder {name[:80]!r} with files beside {MANIFEST}")
        if binaries and text_only:
            raise ValueError(f"{prefix}{min(binaries)} is not text, which only an edit can write")
        self._named |= {prefix + path for path in (*texts, *binaries)}
        return {"files": texts} if text_only else {"files": texts, "binaries": binaries}

    def rest(self, *, with_lock: bool) -> dict[str, dict[str, str]]:
        return {
            key: {
                path: text
                for path, text in files.items()
                if path not in self._named and (with_lock or not path.endswith(LOCK_FILE))
            }
            for key, files in (("files", self._texts), ("binaries", self._binaries))
        }


def _step(written: object, folder: _Folder) -> object:
    if isinstance(written, str):
        return {"kind": "terraform", "args": arguments(written, is_whole_step=True)}
    if not isinstance(written, dict):
        raise ValueError('a step is a command such as "terraform plan", or a table')
    step = dict(written)
    if implied := [kind for key, kind in KIND_BY_KEY.items() if key in step]:
        step.setdefault("kind", implied[0])
    if isinstance(step.get("args"), str):
        step["args"] = arguments(step["args"])
    if isinstance(step.get("files"), str):
        step |= folder.take_folder(step["files"], text_only=step["kind"] != "edit")
    if isinstance(step.get("during"), bool):
        step["during"] = {} if step["during"] else None
    return step


def _variant(written: object, folder: _Folder) -> object:
    if isinstance(written, str):
        return folder.take_folder(written, text_only=True)["files"]
    return written


def _notes(path: str, folder: _Folder) -> object:
    try:
        document = _parsed(folder.take_text(path))
        if stray := document.keys() - {"notes"}:
            raise ValueError(f"{min(stray)}: there is no such key, only [[notes]]")
    except ValueError as error:
        raise ValueError(f"notes, in {path[:80]}: {error}") from error
    return document.get("notes", [])


def _fields(written: dict[str, Any], folder: _Folder) -> dict[str, Any]:
    """The manifest with its short forms spelt out, and the files that it names filled in."""
    fields = dict(written)
    for key, spell_out in (("steps", _step), ("variants", _variant)):
        if isinstance(written.get(key), list):
            fields[key] = []
            for number, entry in enumerate(written[key], 1):
                try:
                    fields[key].append(spell_out(entry, folder))
                except ValueError as error:
                    raise ValueError(f"{key}.{number}: {error}") from error
    if isinstance(written.get("notes"), str):
        fields["notes"] = _notes(written["notes"], folder)
    involves = written.get("involves") if written["format"] == FORMAT else None
    return fields | folder.rest(with_lock=isinstance(involves, list) and "lock-file" in involves)


def _read(manifest: str, files: Contents) -> Repro:
    written = _parsed(manifest)
    if written.get("format") not in (1, FORMAT):
        found = f"format {written['format']!r}" if "format" in written else "no `format`"
        raise ValueError(f"it has {found}, and this tfrepro reads `format = {FORMAT}`, or 1")
    if "files" in written or "binaries" in written:
        raise ValueError(f"files go beside {MANIFEST}, not in it")
    folder = _Folder(files, has_binaries=written["format"] == FORMAT)
    repro = Repro.model_validate(_fields(written, folder))
    if folder.skipped:
        left = "links and files that are not " + ("plain" if written["format"] > 1 else "text")
        text = f"Left out {left}: {', '.join(folder.skipped)}"
        repro = repro.noted(Note(kind="repair", rule="skipped-files", text=text, doubt=True))
    if not (repro.steps or repro.missing or repro.unavailable):
        note = Note(
            kind="guess",
            rule="ladder",
            subject="usual-steps",
            text=f"No steps given: ran {', '.join(_LADDER)}",
            doubt=True,
        )
        repro = repro.replace(steps=[Command(args=(name,)) for name in _LADDER]).noted(note)
    if slip := next(slips(repro), None):
        raise ValueError(slip)
    return repro


def read_correction(text: str) -> Correction:
    """Some keys of a manifest, with no files beside it."""
    try:
        written = {key: value for key, value in _parsed(text).items() if key != "format"}
        if stray := written.keys() - CORRECTABLE:
            raise ValueError(f"{min(stray)[:80]}: it takes only {', '.join(CORRECTABLE)}")
        fields = _fields({**written, "format": FORMAT}, _Folder({}, has_binaries=False))
        return Correction.model_validate({key: fields[key] for key in written})
    except ValueError as error:
        why = explained(error) if isinstance(error, ValidationError) else error
        raise BadInput(f"the toml block: {why}") from error


def read_repro(manifest: str, files: Contents, name: str = MANIFEST) -> Repro:
    """`files` has None for a link, or whatever else cannot be read. Errors start with `name`."""
    try:
        return _read(manifest, files)
    except ValidationError as error:
        raise BadInput(f"{name}: {explained(error)}") from error
    except ValueError as error:
        raise BadInput(f"{name}: {error}") from error

"""From a repro to the text of `repro.toml` and the files beside it."""

import base64
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

import tomli_w

from tfrepro.model.files import MAX_FILES, MAX_TOTAL_CHARACTERS, is_safe_path
from tfrepro.model.manifest.reading import FORMAT, is_leftover
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Outside, Step
from tfrepro.model.symptoms import NoCheck, Symptom
from tfrepro.model.value import Value

_WIDTH = 100


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _inline(value: object, *, multiline: bool = False) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(name)} = {_inline(item)}" for name, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    # A multi-line string reads well, but would lose its carriage returns.
    multiline = multiline and "\r" not in str(value)
    return tomli_w.dumps({"x": value}, multiline_strings=multiline)[len("x = ") : -1]


def _pair(name: str, value: object) -> str:
    """tomli-w would give each word of a list its own line, and each small table its own header."""
    line = f"{_key(name)} = {_inline(value, multiline=True)}\n"
    if isinstance(value, list) and (len(line) > _WIDTH or name == "steps"):
        return f"{name} = [\n" + "".join(f"  {_inline(item)},\n" for item in value) + "]\n"
    return line


def _table(header: str, fields: Mapping[str, object]) -> str:
    return header + "".join(_pair(name, value) for name, value in fields.items())


def _tables(name: str, entries: Iterable[Mapping[str, object]]) -> list[str]:
    return [_table(f"[[{name}]]\n", entry) for entry in entries]


def _given(value: Value) -> dict[str, Any]:
    return value.model_dump(mode="json", exclude_defaults=True)


def _check(check: Symptom) -> dict[str, Any]:
    fields = _given(check)
    quote = {"quote": fields.pop("quote")} if check.quote else {}
    return {"kind": check.kind, **fields, **quote}


def _decoded(binaries: Mapping[str, str]) -> dict[str, str | bytes]:
    return {path: base64.b64decode(data) for path, data in binaries.items()}


class _Folder:
    """The files beside a manifest. No name is reserved: ours give way to the repro's own."""

    def __init__(self, repro: Repro) -> None:
        self.files = {**repro.files, **_decoded(repro.binaries)}
        self._taken = {path.lower().partition("/")[0] for path in self.files}
        self._count = self._size = 0

    def free(self, name: str) -> str:
        while name in self._taken:
            name = f"_{name}"
        return name

    def add(
        self, parent: str, number: int, texts: Mapping[str, str], binaries: Mapping[str, str]
    ) -> str | None:
        """The folder that now holds the files, or None if they would not be read back from one."""
        name = f"{self.free(parent)}/{number}"
        files = {f"{name}/{path}": data for path, data in {**texts, **_decoded(binaries)}.items()}
        count, size = self._count + len(files), self._size + sum(map(len, files.values()))
        if (
            not files
            or count > MAX_FILES
            or size > MAX_TOTAL_CHARACTERS
            or any(is_leftover(path) or not is_safe_path(path) for path in files)
            or any(text.startswith("\ufeff") for text in texts.values())
        ):
            return None
        self._count, self._size = count, size
        self.files |= files
        return name


def _step(number: int, step: Step, folder: _Folder | None) -> dict[str, Any]:
    fields = _given(step)
    if isinstance(step, Command | Outside):
        fields["args"] = shlex.join(step.args)
    if folder and isinstance(step, Edit | Outside):
        binaries = step.binaries if isinstance(step, Edit) else {}
        if name := folder.add("steps", number, step.files, binaries):
            fields.pop("binaries", None)
            fields["files"] = name
    if fields.get("during") == {}:
        fields["during"] = True
    return fields if step.kind in ("terraform", "shell") else {"kind": step.kind, **fields}


def _steps(repro: Repro, folder: _Folder | None) -> tuple[list[str], list[str]]:
    """As one list, which has to come before any table, or else as tables."""
    steps = [_step(number, step, folder) for number, step in enumerate(repro.steps, 1)]
    if steps and all(len(_inline(s)) < _WIDTH and "\\n" not in _inline(s) for s in steps):
        lines = [f"terraform {s['args']}".strip() if s.keys() == {"args"} else s for s in steps]
        return [_pair("steps", lines)], []
    return [], _tables("steps", steps)


def _checks_and_replies(repro: Repro) -> list[str]:
    parts = [_table("[symptom]\n", _check(repro.symptom))] * (repro.symptom != NoCheck())
    parts += _tables("also", map(_check, repro.also))
    parts += _tables("expected", map(_check, repro.expected))
    return parts + _tables("replies", map(_given, repro.replies))


def write_correction(repro: Repro) -> str:
    """Its steps, checks and replies, as `read_correction` takes them."""
    listed, tables = _steps(repro, None)
    return "\n".join([*listed, *tables, *_checks_and_replies(repro)])


def write_repro(repro: Repro) -> tuple[str, dict[str, str | bytes]]:
    """The manifest and the files, from which `read_repro` gives the repro back."""
    folder = _Folder(repro)
    given = _given(repro)
    plain: tuple[str, ...] = ("title", "source", "date", "provider", "intermittent", "involves")
    plain += ("missing", "unavailable")
    top = {"format": FORMAT} | {key: given[key] for key in plain if key in given}
    if repro.variants:
        numbered = enumerate(repro.variants, 1)
        top["variants"] = [folder.add("variants", n, files, {}) or files for n, files in numbered]
    if repro.notes:
        top["notes"] = name = folder.free("notes.toml")
        folder.files[name] = "\n".join(_tables("notes", given["notes"]))
    parts = [_table("", top)]

    listed, tables = _steps(repro, folder)
    parts += listed
    parts.append(_table("[versions]\n", {"tool": repro.versions.tool, **_given(repro.versions)}))
    if repro.good is not None:
        parts.append(_table("[good]\n", _given(repro.good)))
    parts += _tables("other_versions", map(_given, repro.other_versions))
    if repro.module is not None:
        parts.append(_table("[module]\n", _given(repro.module)))
    return "\n".join([*parts, *tables, *_checks_and_replies(repro)]), folder.files

"""What a project's files refer to on disk: the modules that they call, and the paths they name."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tree_sitter import Node

from tfrepro.errors import BadInput
from tfrepro.fetch.calls import Call, is_config
from tfrepro.hcl.requirements import json_objects
from tfrepro.hcl.syntax import parse, text_of, walk
from tfrepro.model.decoding import exact_text

DATA_DIR = ".terraform"
MODULE_RECORDS = "modules/modules.json"
_MAX_CALLS = 2000
_OF_THE_ROOT = ("${path.root}", "${path.cwd}")
_OF_THE_MODULE = "${path.module}"


def read_text(path: Path) -> str:
    return exact_text(path.name, path.read_bytes())


def read_json(path: Path) -> Any:
    """An empty object for a file that is not there, or is empty."""
    try:
        return json.loads(path.read_bytes() or "{}") if path.is_file() else {}
    except ValueError as error:
        raise BadInput(f"{path.name} is not valid JSON: {error}") from error


def config_files(folder: Path) -> list[Path]:
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [p for p in found if is_config(p.name) and p.is_file() and not p.name.startswith(".")]


def named_calls(name: str, text: str) -> Iterator[tuple[str, Call]]:
    if not name.endswith(".json"):
        for block in parse(text).blocks("module"):
            if block.labels and (source := block.string("source")):
                yield block.labels[0], Call(source, block.string("version"))
        return
    for label in {label for modules in json_objects(text, "module") for label in modules}:
        for body in json_objects(text, "module", label):
            if isinstance(source := body.get("source"), str):
                yield label, Call(source, body.get("version"))


def module_folders(root: Path) -> dict[str, Path]:
    """By the names of the calls that lead to each, as in `net.subnets`. The root's is empty.

    Terraform keeps a copy of a remote module for each call. Here the first serves them all.
    """
    installed: dict[str, Path] = {}
    first: dict[tuple[str, str | None], Path] = {}
    for record in read_json(root / DATA_DIR / MODULE_RECORDS).get("Modules", ()):
        if (folder := root / record["Dir"]).is_dir():
            installed[record["Key"]] = folder
            if not record["Source"].startswith("."):
                release = record["Source"], record.get("Version")
                installed[record["Key"]] = first.setdefault(release, folder)
    found, pending = {"": root}, [""]
    while pending:
        key = pending.pop()
        for path in config_files(found[key]):
            for name, call in named_calls(path.name, read_text(path)):
                child = f"{key}.{name}" if key else name
                is_local = call.source.startswith(("./", "../"))
                place = found[key] / call.source if is_local else installed.get(child)
                if place and place.is_dir():
                    found[child] = place.resolve()
                    pending.append(child)
        if len(found) > _MAX_CALLS:
            raise BadInput(f"the modules call each other past the limit of {_MAX_CALLS:,} calls")
    return found


@dataclass(frozen=True)
class NamedPath:
    """Some text of a string, taken as a path. Most are none, and lead nowhere."""

    node: Node
    # The folder that it starts from, and whether an interpolation in front of it says so.
    base: Path
    is_anchored: bool
    # An interpolation follows, so its last name is only the start of one.
    is_open: bool

    @property
    def text(self) -> str:
        return text_of(self.node)

    @property
    def fixed(self) -> str:
        """The part of the text that is whole names."""
        return self.text[: self.text.rfind("/") + 1] if self.is_open else self.text

    @property
    def target(self) -> Path:
        rest = self.fixed.lstrip("/") if self.is_anchored else self.fixed
        return Path(os.path.normpath(self.base / rest))


def _strings(text: str) -> Iterator[Node]:
    """All but the sources of modules, and the settings of backends, which Terraform compares."""
    root = parse(text)
    calls = (block.attributes.get("source") for block in root.blocks("module"))
    spared = [call.node for call in calls if call] + [b.node for b in root.blocks("terraform")]
    skipped = {node.id for part in spared for node in walk(part)}
    kinds = ("string_lit", "quoted_template")
    return (n for n in walk(root.node) if n.type in kinds and n.id not in skipped)


def named_paths(text: str, module: Path, root: Path) -> Iterator[NamedPath]:
    for string in _strings(text):
        parts = string.named_children[1:-1]
        opening = "".join(text_of(parts[0]).split()) if parts else ""
        is_anchored = opening in (*_OF_THE_ROOT, _OF_THE_MODULE)
        first, *rest = parts[is_anchored:] or [string]
        if first.type == "template_literal" and len(first.text or b"") < 256:
            base = module if opening == _OF_THE_MODULE else root
            named = NamedPath(first, base, is_anchored, is_open=bool(rest))
            if is_anchored or named.fixed.strip("./"):
                yield named

"""Finds the argument or block that a sentence is about, and gives it another value."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfrepro.hcl.outline import Entry, entries, replaced
from tfrepro.readers.rules.steps.script import Files
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import quotations

_YAML_ENTRY = re.compile(r"\s*([\w-]+): +(\S.*)")
_TRAILING_COMMENT = re.compile(r'((?:[^"#/]|/(?!/)|"(?:[^"\\]|\\.)*")*)')
_TOKEN = re.compile(r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*")
# Too common in a sentence about an edit to point at an argument, unless they are quoted.
_EVERYDAY = {
    *("value", "resource", "config", "file", "block", "to", "from", "for", "in", "when", "source"),
    *("terraform", "provider", "module", "output", "variable", "type", "default", "state"),
    *("command", "data"),
}


@dataclass(frozen=True)
class Target:
    path: str
    entry: Entry
    # The top-level block that it is in, or is.
    owner: Entry

    @property
    def value(self) -> str:
        found = _TRAILING_COMMENT.match(self.entry.value or "")
        return found[1].strip().rstrip(",") if found else ""

    @property
    def name(self) -> str:
        """A variable's default goes by the variable's name."""
        if self.owner.name == "variable" and self.entry.name == "default" and self.owner.labels:
            return self.owner.labels[0]
        labelled = self.entry.name in ("dynamic", "provisioner") and self.entry.labels
        return self.entry.labels[0] if labelled else self.entry.name


def targets(files: Files) -> Iterator[Target]:
    # A value in a variables file overrides the default that the configuration gives.
    for path, text in sorted(files.items(), key=lambda item: not item[0].endswith(".tfvars")):
        if path.endswith((".yaml", ".yml")):
            for number, line in enumerate(text.split("\n")):
                if found := _YAML_ENTRY.fullmatch(line):
                    entry = Entry(found[1], (), found[2], number, number + 1, 0)
                    yield Target(path, entry, entry)
        elif path.endswith((".tf", ".tofu", ".tfvars", ".hcl")):
            owner = None
            for entry in entries(text):
                owner = entry if not entry.depth or owner is None else owner
                yield Target(path, entry, owner)


def file_named(text: str, files: Files) -> str | None:
    names = [posixpath.normpath(name) for name in looks.file_names(text)]
    return next((path for name in names for path in files if f"/{path}".endswith(f"/{name}")), None)


class Pointer:
    """Scores how surely some words point at each part of the files."""

    def __init__(self, text: str, title: str = "") -> None:
        bare = looks.FILE_NAME.sub(" ", text)
        self._dotted = set(_TOKEN.findall(bare))
        self._tokens = {part for token in self._dotted for part in token.split(".")}
        self._quoted = {part for q in quotations(bare) for part in re.findall(r"[\w-]+", q)}
        self._words = {token.lower().removesuffix("s") for token in self._tokens}
        self._title = set(re.findall(r"[\w-]+", title))

    def _block(self, entry: Entry) -> int:
        if (
            any(f"{token}.".startswith(f"{entry.address}.") for token in self._dotted)
            and entry.labels
        ):
            return 7
        kind = entry.labels[0].split("_")[1:] if len(entry.labels) > 1 else []
        labelled = 3 * bool(self._tokens & set(entry.labels[-1:])) + 3 * bool(
            kind and entry.labels[0] in self._tokens
        )
        described = bool(kind) and kind[-1].removesuffix("s") in self._words
        return labelled + 2 * described + (entry.name in self._words)

    def score(self, target: Target) -> int:
        if target.entry is target.owner and target.entry.value is None:
            return self._block(target.entry) + 3 * (
                not target.entry.labels and target.name in self._quoted | (self._tokens - _EVERYDAY)
            )
        name = target.name
        parts = {part.removesuffix("s") for part in name.lower().split("_")}
        if name in self._quoted or (name in self._tokens and "_" in name):
            own = 8
        elif name in _EVERYDAY:
            own = 0
        elif parts <= self._words:
            own = 4 + len(parts)
        else:
            own = 2 * bool((parts - _EVERYDAY) & self._words)
        # Of two alike, the one with a remark beside it is meant.
        remarked = len(target.entry.value or "") > len(target.value) + 2
        return own and own + remarked + 2 * (name in self._title) + min(
            self._block(target.owner), 3
        )


def best_target(text: str, title: str, files: Files, *, blocks: bool) -> Target | None:
    """The first of the best. `blocks` admits blocks as well as arguments."""
    pointer, named = Pointer(text, title), file_named(text, files)
    pool = [
        target
        for target in targets(files)
        if (blocks or target.entry.value is not None)
        and named in (None, target.path)
        and (target.owner.name != "terraform" or target.entry is target.owner)
    ]
    best = max(pool, key=pointer.score, default=None)
    return best if best and pointer.score(best) > 1 else None


def as_value(text: str, like: str) -> str:
    """A value from a sentence, quoted if the value that it replaces is."""
    text = text.strip("`").strip().replace("“", '"').replace("”", '"')
    if text[:1] == "'" == text[-1:]:
        text = text[1:-1]
    if re.match(r'["\[{]|null$|(?:var|local|module|data)\.|\w+\(|[a-z]+_\w+\.\w+\.', text):
        return text
    plain = re.fullmatch(r"-?\d+(?:\.\d+)?|true|false", text)
    return text if plain and not like.startswith('"') else json.dumps(text, ensure_ascii=False)


def another_value(old: str) -> str | None:
    """A value of the same form, which is the likeliest to be accepted."""
    if old in ("true", "false"):
        return "false" if old == "true" else "true"
    if re.fullmatch(r'"0?[0-7]{3}"', old):
        return '"0644"' if old.endswith('600"') else '"0600"'
    if old.startswith(("var.", "local.")) or not re.fullmatch(r'".*"|[\w.-]+', old):
        return None
    numbered = re.fullmatch(r'(.*?)(\d{1,9})("?)', old[:200])
    if numbered and "/" not in old:
        return f"{numbered[1]}{int(numbered[2]) + 1}{numbered[3]}"
    return f'{old[:-1]}2"' if old.endswith('"') else None


def with_value(files: Files, target: Target, value: str) -> Files:
    text = files[target.path]
    line = text.split("\n")[target.entry.first]
    if target.path.endswith((".yaml", ".yml")) and not target.value.startswith('"'):
        value = value.strip('"')
    start = line[: len(line.rstrip()) - len(target.entry.value or "")]
    return files | {target.path: replaced(text, target.entry, [start + value])}


def without(files: Files, target: Target) -> Files:
    return files | {target.path: replaced(files[target.path], target.entry, [])}


def with_line_inside(files: Files, target: Target, line: str) -> Files:
    """Adds a line at the top of a block, list or map, also one that is written on one line."""
    lines = files[target.path].split("\n")
    first = lines[target.entry.first]
    bracket = re.search(r"[{\[]", first)
    if not bracket:
        return files
    head, tail = first[: bracket.end()], first[bracket.end() :].strip()
    if target.entry.end - target.entry.first == 1 and tail.endswith("}"):
        tail = f"{tail[:-1]}\n}}"
    lines[target.entry.first] = "\n".join(filter(None, (head, f"  {line}", tail)))
    return files | {target.path: "\n".join(lines)}

"""Every piece of a report that may be a file, with its name where it is given one."""

import posixpath
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

from tfrepro.hcl.lexing import Nesting
from tfrepro.hcl.outline import Entry, top_level, top_level_texts
from tfrepro.readers.rules.limits import MAX_LISTINGS, MAX_NESTING, refuse_above
from tfrepro.readers.rules.text import looks, shell
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import words

Form = Literal["config", "test", "query", "values", "other"]

_MARKER_WORDS = words(
    r"file(?:name)?|in|path|contents?|of|the|this|is|my|root|child|module|from|start"
)
_LABEL = re.compile(
    r"(?:#+|//)\W{0,40}(?:before|after"
    r"|(?:step|stage|config(?:uration)?|rev(?:ision)?|case|variant|example|option) ?\w\b"
    r"|(?:root|child|parent|calling) module|(?<=\./)[\w-]|(?:the )?module:? \S+\s*$"
    r"|(?:old|new|original|updated|initial) (?:config|code))",
    re.I,
)
_SAVE_AS = re.compile(
    r"(?i)\b(?:save|saved|put|store|call|name)\b.{0,20}\b(?:this|that|it|above)\b|^\W*saved? as"
)
_JSON_CONFIG = re.compile(
    r'\s*\{\s*"(?:resource|variable|output|locals|terraform|module|provider|data)"\s*:'
)
_LEFT_TO_CONFIG = {
    "test": looks.CONFIG_BLOCKS.keys() - {"provider"},
    "query": {*looks.CONFIG_BLOCKS},
}
_ONCE = ("resource", "data", "ephemeral", "list", "variable", "output", "module", "run", "check")
RESULTS = ("actual", "expected", "output")
_NUMBERED = re.compile(r"[\W_]{0,12}([A-Za-z]{3,20})[ #_-]{1,3}(\d|[A-Z])(?![^\W_]|\.\w)")
_TREE = re.compile("[├└]─")


@dataclass(frozen=True)
class Label:
    # The start of its noun, so that `config 2` is `Configuration 2`.
    stem: str
    key: str

    def cut(self, text: str) -> str:
        key = self.key if self.key.isdigit() else self.key.upper()
        return re.sub(
            rf"\b(?i:{self.stem})[a-z]{{0,12}}[ #_-]{{0,3}}{key}(?![\w-]|\.\w)", " ", text
        )

    def is_in(self, text: str) -> bool:
        return self.cut(text) != text


@dataclass(frozen=True)
class Listing:
    text: str
    passage: Passage
    name: str = ""
    # The words that introduce it, in prose or in a comment.
    caption: str = ""

    @cached_property
    def entries(self) -> list[Entry]:
        return top_level(self.text)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @cached_property
    def bare_lines(self) -> list[str]:
        """Without spacing, comments and elisions."""
        code = (line for line in self.text.split("\n") if not looks.like_comment(line))
        return ["".join(x.split()) for x in code if x.strip() and not looks.like_elision(x)]

    @cached_property
    def is_sketch(self) -> bool:
        """Whether it leaves something out, by an elision or by holding nothing but comments."""
        elided = any(looks.like_elision(line.lstrip(" #/")) for line in self.text.split("\n"))
        return elided or (len(self.bare_lines) < 3 and "#" in self.text)

    def uses(self, other: "Listing") -> bool:
        return any(name in self.text for name in other.declared)

    @cached_property
    def form(self) -> Form:
        if self.name.endswith((".tfvars", ".tfvars.json")):
            return "values"
        if self.name.endswith((".tftest.hcl", ".tofutest.hcl")):
            return "test"
        if self.name.endswith((".tf", ".tofu", ".tf.json")) and self.passage.url:
            return "config"
        if self.name and not self.name.endswith((".tf", ".tofu", ".tf.json")):
            return "other"
        # A lock file's entry is pasted to give a version.
        if not self.name and self.entries and all("/" in "".join(e.labels) for e in self.entries):
            return "other"
        blocks = {entry.name for entry in self.entries if entry.value is None}
        # A block that lacks its labels only shows the shape of one.
        if any(map(looks.like_block, self.text.split("\n"))):
            if blocks & looks.TEST_BLOCKS.keys():
                return "test"
            if blocks & looks.QUERY_BLOCKS.keys() and not self.name:
                return "query"
            if self.passage.kind == "hcl" or self.name:
                return "config"
        if _JSON_CONFIG.match(self.text) and self.passage.section not in RESULTS:
            return "config"
        return "values" if self.entries and not blocks else "other"

    @cached_property
    def label(self) -> "Label | None":
        """What a caption such as `Configuration 2` calls it, for the steps to refer to."""
        found = _NUMBERED.match(self.caption.strip().rpartition("\n")[2])
        return Label(found[1][:3].lower(), found[2].lower()) if found else None

    @cached_property
    def declared(self) -> frozenset[str]:
        """What it declares, which no other file of the same module may."""
        found = {entry.address for entry in self.entries if entry.name in _ONCE and entry.labels}
        if self.form == "values":
            found |= {f"value.{entry.name}" for entry in self.entries}
        lines = self.text.split("\n")
        for entry in self.entries:
            if entry.name == "locals":
                inside = top_level("\n".join(lines[entry.first + 1 : entry.end]))
                found |= {f"local.{local.name}" for local in inside}
        return frozenset(found)


def clean_name(name: str) -> str:
    name = shell.filled(name).replace("\\", "/").replace("*", "values").strip("<>")
    name = re.sub(r"^(?:~|/home/[^/]+|/Users/[^/]+|/tmp)?/", "", name)
    if posixpath.basename(name) in (".tf", ".tfvars", ".auto.tfvars", ".tftest.hcl"):
        return ""
    return posixpath.normpath(name)


def _marker(line: str) -> str | None:
    """The name on a line that only announces a file."""
    line = looks.unemphasised(line[:200])
    if len(line) > 160 or "=" in line.strip("=> <") or not (found := looks.FILE_NAME.search(line)):
        return None
    rest = _MARKER_WORDS.sub("", re.sub(r"\([^()]*\)", "", line.replace(found[1], "")))
    spare = 2 if looks.like_comment(line) else 0
    return (
        clean_name(found[1]) if len(re.findall(r"\w+", rest)) <= spare and '"' not in line else None
    )


def _parts(passage: Passage) -> Iterator[tuple[str, str, list[str]]]:
    """The name, label and lines of each file in a passage, split at the comments that name them."""
    name, label, nesting = "", "", Nesting()
    lines: list[str] = []
    for line in passage.text.split("\n"):
        marker = None if nesting.depth else _marker(line)
        ruled = passage.kind == "hcl" and re.fullmatch(r"-{3,}|={3,}", line.strip())
        if marker or (not nesting.depth and (ruled or _LABEL.match(line))):
            if any(kept.strip() and not looks.like_comment(kept) for kept in lines):
                yield name, label, lines
                name, label = "", ""
            name, label, lines = marker or name, f"{label} {line}", []
            continue
        if lines or line.strip("-=#/ "):
            lines.append(line)
        nesting.feed(line)
        if passage.kind == "hcl":
            refuse_above(MAX_NESTING, nesting.deepest, "levels of nested brackets")
    yield name, label, lines


def _captioned_name(passage: Passage) -> str:
    caption = re.split(r"\n|(?<=[.!?]) +(?=[A-Z])", passage.caption.strip())[-1]
    names = looks.file_names(caption)
    if not names and _SAVE_AS.search(passage.postscript):
        names = looks.file_names(passage.postscript)[:1]
    if passage.kind == "hcl":
        names = [name for name in names if name.endswith((".tf", ".tofu", ".hcl"))]
        is_an_override = re.search(r"(?i)\bthe override(?: file)?\W*$", caption)
        names = names or ["override.tf"] * bool(is_an_override)
    elif passage.tag == "quote" or re.search(r"(?i)\b(?:error|prints?|output of|says)\b", caption):
        return ""
    return clean_name(names[0 if len(names) > 1 and " calls " in caption else -1]) if names else ""


def _both_sides(listing: Listing) -> list[Listing]:
    """A configuration shown as a diff is two, one after the other."""
    lines = [
        line
        for line in listing.text.split("\n")
        if not line.startswith(("---", "+++", "@@", "diff ", "index "))
    ]
    sign = re.compile(r"(?:\s*# ?)?([-+])(?= +[\w\"}]|[a-z}]|$)(?= *(?:[\w\"]+ *=|.*[{}]|$))")
    marked = [(sign.match(line), line) for line in lines]
    # In a heredoc, a line may start with anything.
    code = takewhile(lambda pair: "<<" not in pair[1], marked)
    if not any(found and line[found.end() :].strip() for found, line in code):
        return [listing]

    def side(dropped: str, caption: str) -> Listing:
        kept = [
            f" {line[found.end() :]}" if found else line
            for found, line in marked
            if not found or found[1] != dropped
        ]
        text = textwrap.dedent("\n".join(kept)) + "\n"
        return replace(
            listing, text=text, caption=caption, passage=replace(listing.passage, kind="hcl")
        )

    return [side("+", "Before"), side("-", "After")]


def _config_apart(listing: Listing) -> list[Listing]:
    """One fence may hold a configuration and its test or query, with nothing to name either."""
    if listing.name or listing.form not in _LEFT_TO_CONFIG:
        return [listing]
    blocks, left = list(top_level_texts(listing.text)), _LEFT_TO_CONFIG[listing.form]
    config, rest = (
        "\n".join(f"{text}\n" for entry, text in blocks if (entry.name in left) == wanted)
        for wanted in (True, False)
    )
    return [replace(listing, text=config), replace(listing, text=rest)] if config else [listing]


def _pasted(passage: Passage) -> Iterator[Listing]:
    if passage.name:
        name = passage.name if passage.url else clean_name(passage.name)
        yield Listing(passage.text.rstrip("\n") + "\n", passage, name, passage.caption)
        return
    for index, (name, label, lines) in enumerate(_parts(passage)):
        text = textwrap.dedent("\n".join(lines)).strip("\n") + "\n"
        if text.strip() and not _TREE.search(text):
            named = name or ("" if index else _captioned_name(passage))
            listing = Listing(text, passage, named, label or passage.caption)
            yield from (
                _both_sides(listing)
                if passage.kind == "hcl" or passage.tag == "diff"
                else [listing]
            )


def _scripted(passages: Sequence[Passage]) -> Iterator[Listing]:
    """Files that a script writes before it first runs Terraform. Later writes are steps."""
    folder, started = ".", set()
    for passage in passages:
        for statement in shell.statements(passage.text) if passage.kind == "shell" else ():
            tokens, write = statement.tokens, shell.written(statement)
            if looks.like_cli_call(statement.text) and not re.search(r" -*v", statement.text):
                started.add(passage.section)
            elif tokens[0] == "cd" and len(tokens) == 2 and "$" not in tokens[1]:
                folder = posixpath.join(folder, shell.word(tokens[1]).lstrip("/~"))[:200]
            elif write and not write.appends and passage.section not in started:
                yield Listing(write.text, passage, clean_name(posixpath.join(folder, write.path)))


def listings(passages: Sequence[Passage]) -> list[Listing]:
    found = list(_scripted(passages))
    for passage in passages:
        if passage.kind in ("hcl", "text") or passage.tag == "diff":
            parts = (part for one in _pasted(passage) for part in _config_apart(one))
            found += (one for one in parts if one.name or one.form != "other")
            refuse_above(MAX_LISTINGS, len(found), "files and pieces of configuration")
    order = {id(passage.where): index for index, passage in enumerate(passages)}
    return sorted(found, key=lambda listing: order[id(listing.passage.where)])

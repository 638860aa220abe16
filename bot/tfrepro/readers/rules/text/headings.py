"""Which part of a report a heading opens."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Section = Literal[
    "title",
    "intro",
    "versions",
    "config",
    "output",
    "expected",
    "actual",
    "steps",
    "context",
    "workaround",
    "boilerplate",
]

_TOOL = r"(?:terraform|opentofu|tofu|tf)"
_OUTCOME = r"(?: (?:behaviou?rs?|results?|outcome|outputs?|error|plan))?"
# For each section: its whole heading as templates word it, and words that suffice in a heading
# that is marked as one. The first to match wins.
_SECTIONS: dict[Section, tuple[str, str]] = {
    "boilerplate": (
        r"community note|code of conduct|is there an existing issue for this"
        r"|would you like to implement a fix|how much impact is this issue causing"
        r"|gen(?:erative )?ai / llm.*",
        r"community note|code of conduct|checklist",
    ),
    "workaround": (
        r"(?:my |our |known |current |possible )?work-? ?arounds?"
        r"|(?:proposed|possible) (?:fix|solution)",
        r"work-? ?around|propos|^(?!attempted).*solution|suggest",
    ),
    "expected": (
        rf"(?:expected|desired|wanted){_OUTCOME}|expectations?|what should (?:have )?happen(?:ed)?"
        r"|what (?:i|we|did you) (?:expect(?:ed)?|want(?:ed)?|hoped?)(?: for| to (?:happen|see))?",
        r"^(?!.*(?:actual|unexpected)).*(?:expect|desired|hope|wish|wanted|should|ought)",
    ),
    "actual": (
        rf"(?:actual|current|observed){_OUTCOME}|results?|got|outcome|reality"
        r"|what (?:actually )?happen(?:ed|s)(?: instead)?"
        r"|what (?:i|we) (?:got|get|see|saw)(?: instead)?",
        r"actual|observed|happen|instead|symptom|^results?\b|(?:goes|went) wrong",
    ),
    "steps": (
        r"(?:(?:steps|how) )?to repro(?:duce)?(?: (?:it|this|the \w+))?|(?:repro\w* )?steps"
        r"|(?:minimal )?repro(?:duction|ducer|ducing)?|what (?:i|we) (?:did|ran)"
        r"|commands?(?: run)?",
        r"steps|^(?!.*(?:config|\bcode)).*(?:reproduc|\brepro\b|replicat|recreate|to trigger)",
    ),
    "versions": (
        rf"(?:(?:{_TOOL}|cli|core|provider|and|&|aws|azurerm|google|kubernetes|helm"
        rf"|versions?,?) ){{0,9}}"
        r"versions?(?:\(s\)| used| info\w*)?|(?:my |your )?environment",
        r"version|environment",
    ),
    "config": (
        rf"(?:sample |example |minimal |my )?(?:{_TOOL} )?(?:config(?:uration)?|code)(?: files?)?",
        r"config|\bcode\b|\bhcl\b|\bfiles\b",
    ),
    "output": (
        r"(?:relevant )?(?:debug|crash|panic|error/panic|error|debug output/panic)"
        r" (?:output|logging|logs?)(?: snippet)?|logs?",
        r"debug|crash|panic|\blogs?\b|trace|^errors?\b|^output",
    ),
    "context": (
        r"additional (?:context|info(?:rmation)?)|important fact(?:oid)?s(?: and references)?"
        r"|references|affected resources?(?:\(s\))?(?: or data source\(s\))?|notes?|edit|update",
        r"additional|attempted|context|reference|affected|anything else|\bnotes\b|related",
    ),
    "intro": (
        r"description|summary|background|(?:the )?problem|describe the bug",
        r"descri|summary|problem|\bbug\b",
    ),
}
_WHOLE = re.compile("|".join(f"(?P<{name}>{whole})" for name, (whole, _) in _SECTIONS.items()))
_LOOSE = {name: re.compile(loose) for name, (_, loose) in _SECTIONS.items()}
_ATX = re.compile(r" {0,3}(#{1,6}) +(\S.*)")
_BOLD = re.compile(r"(\*\*|__)([^*]{2,80})\1:?")
_LABEL = re.compile(r"[*_]{0,2}([A-Za-z][A-Za-z -]{1,40}?)[*_]{0,2}:[*_]{0,2} +(\S.*)")
_FILE_OR_STAGE = re.compile(r"\w\.[a-z]{2}|\d|\b(?:before|after|module|first|second|new|old)\b")
UNMARKED = 7


@dataclass(frozen=True)
class Heading:
    # None for a heading that names no known part, such as a file's name.
    section: Section | None
    level: int
    text: str
    # What follows a label such as `Expected:` on its line.
    rest: str = ""


def _known(text: str) -> Section | None:
    found = _WHOLE.fullmatch(" ".join(text.lower().strip("#*_:?. \t").split()))
    return next(name for name in _SECTIONS if name == found.lastgroup) if found else None


def template_heading(line: str) -> bool:
    """Whether a line is so clearly a heading that it ends code which was left open."""
    return (
        len(line) < 100
        and line.startswith("##")
        and " " in line[4:].strip()
        and bool(
            _known(line) in ("expected", "actual", "steps", "output", "context", "boilerplate")
            or re.search(r"(?i)(?:terraform|opentofu) configuration", line)
        )
    )


def _marked(text: str, level: int) -> Heading:
    lowered = text.lower()
    section = _known(text)
    if not section and ("version" in lowered or not _FILE_OR_STAGE.search(lowered)):
        section = next((name for name, loose in _LOOSE.items() if loose.search(lowered)), None)
    return Heading(section, level, text.strip("#* "))


@lru_cache(maxsize=64)
def heading(line: str, following: str = "") -> Heading | None:
    text = line.strip()
    if not text:
        return None
    if len(text) <= 120:
        if found := _ATX.fullmatch(line):
            return _marked(found[2], len(found[1]))
        if len(underline := following.strip()) > 2 and set(underline) in ({"="}, {"-"}):
            return _marked(text, 2) if len(text.split()) < 7 else None
        if section := _known(text):
            return Heading(section, UNMARKED, text.strip("#*_: "))
        if (found := _BOLD.fullmatch(text)) and len(text.split()) < 7 and "Error:" not in text:
            return _marked(found[2], UNMARKED)
    if (found := _LABEL.fullmatch(text)) and (section := _known(found[1])):
        return None if section == "versions" else Heading(section, UNMARKED, found[1], found[2])
    return None

"""Code fences as people leave them: unclosed, doubled, or glued to the code.

A Markdown parser would let one such slip swallow the rest of the report.
"""

import re
import textwrap
from dataclasses import dataclass

from tfrepro.readers.rules.text.headings import template_heading

_OPENER = re.compile(r"(?P<before>[^`]*?)(?P<mark>`{3,}|^\s*~{3,})(?P<info>[^`]*)")
_INFO = re.compile(r"\s*(?:[\w+./:-]+(?: +\S+=\S+| +\S+\.\w+)?)?\s*")
_QUOTE = re.compile(r"\s{0,3}> ?")


@dataclass(frozen=True)
class Fence:
    # Prose on the line of the opening mark.
    before: str
    info: str
    first: int
    lines: list[str]
    # The index of the first line after it.
    end: int


def opens_fence(line: str) -> bool:
    return _opener(line) is not None


def _opener(line: str) -> re.Match[str] | None:
    if "```" not in line and not line.lstrip().startswith("~~~"):
        return None
    return _OPENER.fullmatch(line)


def fence_at(lines: list[str], start: int) -> Fence | None:
    if not (opener := _opener(lines[start])):
        return None
    mark, info = opener["mark"].strip(), opener["info"].strip()
    quoted = opener["before"].strip() == ">"
    body = [] if _INFO.fullmatch(info) else [info]
    first = start + 1 - len(body)
    end = start + 1
    while end < len(lines) and not template_heading(lines[end]):
        line = _QUOTE.sub("", lines[end], count=1) if quoted else lines[end]
        text = line.strip()
        inner = text.startswith(mark) or (text.startswith(mark[:3]) and not any(body[:2]))
        if inner and text.strip(mark[0]).isalpha():
            break
        end += 1
        if inner or text == "``":
            break
        if text.endswith(mark):
            body.append(line.rstrip().rstrip(mark[0]))
            break
        body.append(line)
    text = textwrap.dedent("\n".join(body))
    before = "" if quoted else opener["before"]
    return Fence(before, info if first > start else "", first, text.split("\n"), end)

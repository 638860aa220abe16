"""Finds where code starts and ends when nothing marks it."""

import re
import textwrap
from collections.abc import Callable

from tfrepro.hcl.lexing import Nesting
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.code import pieces
from tfrepro.readers.rules.text.fences import opens_fence
from tfrepro.readers.rules.text.headings import heading, template_heading
from tfrepro.readers.rules.text.passage import Piece
from tfrepro.readers.rules.text.prose import LIST_ITEM

# Each rule takes the lines and an index, and gives the pieces that start there and their end.
Found = tuple[list[Piece], int] | None

_DATA = re.compile(r"\s+\S|[\w.\"/-]+ ?[:=](?: |$)|[-{}\[\]#]")
_BOILERPLATE = ("This is a bug in", "Please report the crash", "When reporting bugs", "[1]:")
_MAX_COMMENT_LINES = 12


def _dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n")


def _breaks(line: str) -> bool:
    return opens_fence(line) or template_heading(line)


def _is_heading(line: str) -> bool:
    found = heading(line)
    return found is not None and (found.section is not None or line.startswith("##"))


def _block_ahead(lines: list[str], start: int) -> int | None:
    """The index of a block that only comments, elisions and blank lines come before."""
    window = range(start, min(start + _MAX_COMMENT_LINES, len(lines)))
    if not any("{" in lines[index] for index in window):
        return None
    for index in window:
        line = lines[index]
        if looks.like_block(line):
            return index
        aside = looks.like_comment(line) or looks.like_elision(line)
        if line.strip() and (not aside or looks.like_output(line) or _is_heading(line)):
            return None
    return None


def _closed_at(lines: list[str], start: int) -> int:
    nesting = Nesting()
    for index in range(start, len(lines)):
        line = lines[index]
        prose = not lines[index - 1].strip() and line[:1] != " " and not nesting.until
        if index > start and (_breaks(line) or (prose and _ends_code(line))):
            return index
        nesting.feed(line)
        if not nesting.depth:
            return index + 1
    return len(lines)


def _ends_code(line: str) -> bool:
    return looks.like_sentence(line) or (line[:1] != "#" and _is_heading(line))


def blocks(lines: list[str], start: int) -> Found:
    end = start
    while end < len(lines) and (block := _block_ahead(lines, end)) is not None:
        end = _closed_at(lines, block)
    if end == start:
        return None
    text = "\n".join(_dedented(lines[start:end])).strip("`")
    return [Piece("hcl", start, text.split("\n"))], end


def _named_above(lines: list[str], start: int) -> bool:
    above = next(
        (line for line in reversed(lines[max(start - 3, 0) : start]) if line.strip("-= ")), ""
    )
    label = len(above.split()) < 4 or above.rstrip("*_").endswith(":")
    return len(above) < 200 and label and bool(looks.file_names(above))


def named_data(lines: list[str], start: int) -> Found:
    """YAML, JSON or variable values under a line that names their file."""
    if not _DATA.match(lines[start]) or LIST_ITEM.match(lines[start]) or lines[start][0] == "#":
        return None
    if not lines[start].strip("-") or not _named_above(lines, start) or _is_heading(lines[start]):
        return None
    end = start + 1
    while end < len(lines) and not _breaks(lines[end]):
        line, gap = lines[end], not lines[end - 1].strip()
        label = looks.FILE_NAME.fullmatch(line.strip("*_`: "))
        if line.strip() and (label or not _DATA.match(line) or (gap and _is_heading(line))):
            break
        end += 1
    return [Piece("text", start, _dedented(lines[start:end]))], end


def _output_end(lines: list[str], start: int) -> int:
    # An error's explanation is a paragraph like any other, so one is let in after each heading.
    explanation_due = False
    for index in range(start, len(lines)):
        line, gap = lines[index], index > start and not lines[index - 1].strip()
        if not line.strip():
            continue
        if looks.like_output(line) or looks.after_prompt(line):
            explanation_due = line.startswith(("Error: ", "Warning: ")) or (
                explanation_due and line.lstrip().startswith("on ")
            )
            continue
        if line.startswith(_BOILERPLATE):
            continue
        if _breaks(line) or (line[0] != " " and (_is_heading(line) or looks.in_own_voice(line))):
            return index
        if gap and line[0] not in " \t" and not _continues_output(lines, index):
            if not explanation_due or line.endswith(":") or "`" in line or LIST_ITEM.match(line):
                return index
            explanation_due = False
    return len(lines)


def _continues_output(lines: list[str], index: int) -> bool:
    line = lines[index]
    trace = any(after.startswith("goroutine ") for after in lines[index + 1 : index + 3])
    numbered = re.match(r"\d+: |\* \w+\.\w|with \S+,$", line)
    return bool(trace or numbered or looks.like_assignment(line))


def output(lines: list[str], start: int) -> Found:
    line = lines[start]
    if not (looks.like_output(line) or looks.after_prompt(line)) or line.lstrip()[:2] in (
        "- ",
        "* ",
    ):
        return None
    end = max(_output_end(lines, start), start + 1)
    return list(pieces(_dedented(lines[start:end]), start)), end


def quotation(lines: list[str], start: int) -> Found:
    if not lines[start].lstrip().startswith(">"):
        return None
    end = start + 1
    while end < len(lines) and lines[end].strip() and not _breaks(lines[end]):
        end += 1
    quoted = lines[start:end]
    if looks.console_input(quoted[0]) is None:
        quoted = [re.sub(r"^\s*> ?", "", line) for line in quoted]
    return list(pieces(quoted, start, "quote")), end


def script(lines: list[str], start: int) -> Found:
    """Commands that cannot be words of a sentence, such as a heredoc or an export."""
    if not re.match(
        r"\s*(?:#!/|export \w+=|(?:cat|tee) [^`]{0,80}<<|echo [^`]{0,300}[>|])", lines[start]
    ):
        return None
    window = lines[start : start + 300]
    found = next(pieces(window, start, "sh"))
    return [found], start + max(len("\n".join(found.lines).rstrip().split("\n")), 1)


RULES: tuple[Callable[[list[str], int], Found], ...] = (
    blocks,
    script,
    output,
    quotation,
    named_data,
)

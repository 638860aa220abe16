"""One post as a list of passages."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tfrepro.model.repro import Span
from tfrepro.readers.rules.text import looks, unfenced
from tfrepro.readers.rules.text.code import pieces
from tfrepro.readers.rules.text.fences import fence_at
from tfrepro.readers.rules.text.headings import UNMARKED, Heading, Section, heading
from tfrepro.readers.rules.text.passage import Passage, Piece
from tfrepro.readers.rules.text.prose import LIST_ITEM, normalised
from tfrepro.readers.rules.text.wishes import introduces_a_wish

_CAPTION_LENGTH = 400
_TAG = re.compile(
    r"</?(?:details|summary|p|b|i|em|strong|br|div|h\d|sub|sup)(?: [^<>]{0,80})?/?>", re.I
)
_PRE = re.compile(r"(?:<pre[^<>]{0,40}>(?:<code[^<>]{0,40}>)?|(?:</code>)?</pre>)", re.I)
# No template's comment has a fence, or steps beyond these two.
_FILLED_IN = re.compile(r"(?m)^(?:```|\d\. (?!`?(?:terraform|tofu) (?:init|apply)`?\s*$))")
# What templates print for the reporter to replace.
_FILLER = re.compile(
    r"[\W_]{0,4}(?:no response|n/?a|none|nil|not applicable|what should have happened"
    r"|what actually happened"
    r"|(?:terraform|tofu) config|debug output.{0,40}|gh-1234|#0000|click to expand.{0,30}"
    r"|please (?:list|provide|vote|do not leave|note).*"
    r"|if (?:terraform produced|you are interested).*"
    r"|run `?terraform -v`? to show.*|are there any(?:thing)? (?:atypical|other github).*"
    r"|if this issue appears to affect multiple.*|\[[ x]\] .*|)[\W_]{0,4}",
    re.I,
)


def _without_comments(text: str) -> str:
    """Blanks HTML comments, but for those that were typed into. Line numbers stay."""
    kept, position = [], 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        inside = text[start + len("<!--") : end]
        filled_in = _FILLED_IN.search(inside) and re.search(r"(?:terraform|tofu) ", inside)
        kept += [text[position:start], inside if filled_in else "\n" * inside.count("\n")]
        position = end + len("-->")
    return "".join([*kept, text[position:]])


def _events(lines: list[str]) -> Iterator[Piece | Heading]:
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if not line.strip():
            pass
        elif fence := fence_at(lines, at):
            yield from _prose(fence.before, at, "")
            named = looks.FILE_NAME.search(fence.info.replace(":", " "))
            tag = re.split(r"[\s:]", fence.info.lower())[0]
            yield from pieces(fence.lines, fence.first, tag, named[1] if named else "")
            end = fence.end
        elif found := next(filter(None, (rule(lines, at) for rule in unfenced.RULES)), None):
            yield from found[0]
            end = found[1]
        else:
            yield from _prose(line, at, lines[end] if end < len(lines) else "")
        at = end


def _prose(line: str, at: int, following: str) -> Iterator[Piece | Heading]:
    if "<" in line or "&" in line:
        line = html.unescape(_TAG.sub("", re.sub(r"</?code>", "`", line)))
    if found := heading(line, following):
        yield found
        line = found.rest or (found.text if not found.section or re.search(r"\d", line) else "")
    if line.strip("-=_* \t") and not _FILLER.fullmatch(line.strip()[:400]):
        yield Piece("prose", at, [line.rstrip()])


@dataclass
class _Outline:
    """Follows the headings, to tell which section a line is in."""

    section: Section = "intro"
    level: int = UNMARKED
    title: str = ""
    # A list of steps may go on after a label such as `Expected:`.
    in_steps: bool = False
    placed: list[tuple[Piece, Section, str]] = field(default_factory=list)

    def enter(self, found: Heading) -> None:
        self.title = found.text
        if not found.section:
            if found.level == self.level != UNMARKED and not re.search(r"\d|\w\.\w", found.text):
                self.section = "intro"
            return
        # "Output:" under Expected introduces the expected output.
        minor = found.level > self.level and found.section in ("output", "config")
        if minor and self.section in ("expected", "actual", "steps", "workaround"):
            return
        if found.level != UNMARKED:
            self.level, self.in_steps = found.level, False
        self.section = found.section
        self.in_steps = self.in_steps or found.section == "steps"

    def place(self, piece: Piece) -> None:
        numbered = piece.kind == "prose" and LIST_ITEM.match(piece.lines[0])
        if self.in_steps and numbered and re.match(r"\s*[2-9]", piece.lines[0]):
            self.section = "steps"
        if piece.kind == "prose" and not numbered and self._continues(piece):
            self.placed[-1][0].lines.extend(piece.lines)
        elif not _FILLER.fullmatch("\n".join(piece.lines).strip()[:400]):
            self.placed.append((piece, self.section, self.title))
            self.title = ""

    def _continues(self, piece: Piece) -> bool:
        if self.title or not self.placed:
            return False
        last = self.placed[-1][0]
        return last.kind == "prose" and last.first + len(last.lines) == piece.first


def _caption(before: list[Passage], piece: Piece) -> str:
    if not before:
        return ""
    last = before[-1]
    if last.kind != "prose":
        # Output is introduced by whatever introduced its command.
        return last.caption if piece.command and last.kind in ("shell", "console") else ""
    caption = last.text[-_CAPTION_LENGTH:]
    # A bare label such as a file's name may have its own introduction.
    if len(caption.split()) < 4 and len(before) > 1 and before[-2].kind == "prose":
        above = before[-2].text[-_CAPTION_LENGTH:]
        if before[-2].section == last.section and (above[-1] == ":" or len(above.split()) < 4):
            return f"{above}\n{caption}"
    return caption


# A thread is split once, though its links, its draft and its parsed report each ask.
@lru_cache(maxsize=64)
def passages(body: str, post: int = 0) -> tuple[Passage, ...]:
    text = _PRE.sub("```", _without_comments(normalised(body)))
    outline = _Outline()
    for event in _events([line.rstrip() for line in text.split("\n")]):
        if isinstance(event, Piece):
            outline.place(event)
        else:
            outline.enter(event)
    found: list[Passage] = []
    placed = outline.placed
    for index, (piece, section, title) in enumerate(placed):
        text = "\n".join(piece.lines)
        after = placed[index + 1] if index + 1 < len(placed) else None
        follows = after[0].lines[0] if after and after[0].kind == "prose" and not after[2] else ""
        caption = title or _caption(found, piece)
        if piece.kind in ("output", "text") and section != "steps" and introduces_a_wish(caption):
            section = "expected" if piece.kind == "output" or section != "config" else section
        last = piece.first + text.rstrip().count("\n") + 1
        found.append(
            Passage(
                kind=piece.kind,
                text=text.strip("\n"),
                where=Span(post=post, first=piece.first + 1, last=last),
                section=section,
                name=piece.name,
                tag=piece.tag,
                command=piece.command,
                caption=caption,
                postscript=follows[:_CAPTION_LENGTH],
            )
        )
    return tuple(found)

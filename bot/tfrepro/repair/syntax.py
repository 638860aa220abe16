"""Mends what pasting and abridging do to HCL. Each function leaves valid text as it is."""

import re
from collections.abc import Iterator
from itertools import chain

from tfrepro.hcl.lexing import FILLER, Change, Nesting, changed, lex

_CURLY = "“”„‟″"
_STRAIGHTEN = str.maketrans(dict.fromkeys(_CURLY, '"'))
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200d\u202f\u2060\u3000]|(?<!^)\ufeff")

_DOTS = r"(?:\.{3,}+|…++|⋮|\. \. \.)"
_CUT = (
    r"(?i:snip(?:ped)?|omit(?:ted)?|elided|truncated|cut|trimmed|etc|removed|skipped|more|other"
    r"|rest|remaining)"
)
_CUT_TAG = rf"<[. -]{{0,8}}(?:\w+ ){{0,4}}{_CUT}\b[\w .-]{{0,60}}>|<{_DOTS}>"
_ELIDED_LINE = re.compile(
    rf"^[ \t]*+(?:"
    rf"(?:[\w-]++|\"{FILLER}*+\")[ \t]*+[=:][ \t]*+(?:{_DOTS}|\({_DOTS}\)|{_CUT_TAG})"
    rf"|(?:{_DOTS}|\.\.)[^\n={{}}\[\]()]*+(?:\([\w ]*\)[ .…]*+)?"
    rf"|[\[(][ \t]*+{_DOTS}[\w .…]*+[\])]"
    rf"|{_CUT_TAG}"
    rf"|[-*~]{{2,8}} ?{_CUT} ?[-*~]{{2,8}}|\[snip\]|\(snip\)|etc\.*+"
    rf"),?[ \t\r]*+(?:\n|\Z)",
    re.M,
)
# In a list or call these would be values, but in a block's body they can only be remarks.
_REMARK_LINE = re.compile(rf"[ \t]*+[\[(](?:\w+ ){{0,4}}{_CUT}\b[\w .]*+[\])][ \t\r]*+(?:\n|\Z)")
_TOKEN = re.compile(
    rf"(?P<open>[\[({{])(?P<loop>\s*+for\s)?|(?P<close>[\])}}])|(?P<line>^(?=[ \t]*+[\[(]))"
    rf"|(?P<gap>(?:(?<![\w-])[\w-]++[ \t]*+=[ \t]*+)?(?:{_DOTS}|{_CUT_TAG})(?:[ \t]*+,)?)",
    re.M,
)
_ELISION_COMMENT = re.compile(
    rf"[#/*\s]*+(?:[\[(<]?{_DOTS}|[\[(<-]*+ ?snip|[\w-]+ *= *{_DOTS}"
    rf"|(?:the )?(?:rest|remainder) of\b"
    r"|(?:other|more|remaining|additional) (?:\w+ )?"
    r"(?:config|attrib|arg|setting|field|stuff|param)"
    rf"|.{{0,60}}\b(?:for brevity|(?:omitted|elided|truncated|redacted)\W*$))",
    re.I,
)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_LABEL = rf'[ \t]+"{FILLER}*+"'
_BRACKET_OR_HEADER = re.compile(
    rf"[\[\](){{}}]|^(?=[ \t]*+resource{_LABEL}{_LABEL}"
    rf"|(?:data|variable|output|module|provider|run){_LABEL}|(?:locals|terraform)[ \t]*\{{)",
    re.M,
)


def plain_typography(text: str) -> str:
    """Straighten the quotes that delimit strings, and the odd spaces between tokens."""
    lexed = lex(text)
    unclosed = set(lexed.open_strings)
    lines = [
        (line.start(), line.end(), line[0].translate(_STRAIGHTEN))
        for line in re.finditer(r".+", text)
        if line.end() in unclosed or re.search(f"[{_CURLY}]", lexed.code[slice(*line.span())])
    ]
    text = changed(text, lines)
    return changed(text, ((*odd.span(), " ") for odd in _ODD_SPACE.finditer(lex(text).code)))


def _expands(outline: str, gap: re.Match[str], enclosing: str) -> bool:
    """Whether these dots are HCL's own: after a call's last argument, or grouping a `for`."""
    before = outline[max(0, gap.start() - 200) : gap.start()].rstrip()
    return gap[0] == "..." and enclosing in ("(", "{for") and not before.endswith(("(", ","))


def _elisions(outline: str) -> Iterator[Change]:
    stack = [""]
    own = set()
    for token in _TOKEN.finditer(outline):
        if token["open"]:
            stack.append(token["open"] + ("for" if token["loop"] else ""))
        elif token["close"]:
            del stack[max(1, len(stack) - 1) :]
        elif not token["gap"]:
            if stack[-1] in ("", "{") and (remark := _REMARK_LINE.match(outline, token.start())):
                yield *remark.span(), ""
        elif _expands(outline, token, stack[-1]):
            own.add(token.start())
        else:
            yield *token.span(), ""
    for line in _ELIDED_LINE.finditer(outline):
        if line.end() - len(line[0].lstrip()) not in own:
            yield *line.span(), ""


def without_elisions(text: str) -> str:
    return changed(text, _elisions(lex(text).outline))


def hints_at_elision(text: str) -> bool:
    """Whether a comment or a string stands for something that was left out."""
    pieces = chain.from_iterable(map(Nesting().feed, text.split("\n")))
    in_comment = any(kind == "comment" and _ELISION_COMMENT.match(piece) for kind, piece in pieces)
    return in_comment or re.search(rf'= *\[?"{_DOTS}"', text) is not None


def _closing(stack: list[str]) -> str:
    # Indentation is capped, so that deep nesting cannot make the text grow as its square.
    lines = [f"{'  ' * min(depth, 8)}{_CLOSERS[opener]}\n" for depth, opener in enumerate(stack)]
    stack.clear()
    return "".join(reversed(lines))


def _balancing(outline: str) -> Iterator[Change]:
    stack: list[str] = []
    for token in _BRACKET_OR_HEADER.finditer(outline):
        if not token[0]:
            yield *token.span(), _closing(stack)
        elif token[0] in _CLOSERS:
            stack.append(token[0])
        elif not stack:
            yield *token.span(), ""
        elif (wanted := _CLOSERS[stack.pop()]) != token[0]:
            # A brace that ends an open list closes both. Any other mismatch is a slip.
            both = token[0] == "}" and stack[-1:] == ["{"]
            yield *token.span(), f"{wanted}\n{_CLOSERS[stack.pop()]}" if both else wanted
    if stack:
        yield len(outline), len(outline), "\n" * (outline[-1] != "\n") + _closing(stack)


def balanced(text: str) -> str:
    """Close what was left open, and drop brackets that close nothing."""
    whole, newline, _ = text.rstrip().rpartition("\n")
    if any(end > len(whole) for end in lex(text).open_strings[:1]):
        # The paste stops in the middle of a string.
        text = whole + newline
    if marker := lex(text).open_heredoc:
        text = f"{text.rstrip()}\n{marker}\n"
    outline = lex(text).outline
    if all(outline.count(opener) == outline.count(closer) for opener, closer in _CLOSERS.items()):
        return text
    whole, newline, last = text.rstrip().rpartition("\n")
    if last.strip().isidentifier() and outline.rfind("{") > outline.rfind("["):
        # The paste stops in the middle of an argument's name.
        text = whole + newline
        outline = lex(text).outline
    # An unclosed string may hide any number of brackets.
    return text if lex(text).open_strings else changed(text, _balancing(outline))

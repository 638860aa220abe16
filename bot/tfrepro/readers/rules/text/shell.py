"""As much of the shell's grammar as reports use."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from tfrepro.readers.rules.text.code import HEREDOC

_TOKEN = re.compile(
    r"""'[^']*'?|"(?:[^"\\]|\\.)*"?|\$\([^()]*\)|\\.|&&|;|\n|(?<!\S)#[^\n]*""", re.S
)
_WORD = re.compile(
    r"""2>&1|[12&]?>>?|<<<|<<-?|<|\|\|?|&|(?:'[^']*'?|"(?:[^"\\]|\\.)*"?|\\.|[^\s'"\\<>|&])+""",
    re.S,
)
_OPERATOR = re.compile(r"2>&1|[12&]?>>?|<<<|<<-?|<|\|\|?|&")
PLACEHOLDER = re.compile(r"<([A-Za-z][\w-]{0,40})>")
_TYPOGRAPHIC = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "--"})


def filled(text: str) -> str:
    """`<name>` becomes `name`, alike in a file's name and in the command that uses it."""
    return PLACEHOLDER.sub(r"\1", text)


@dataclass(frozen=True)
class Statement:
    """One pipeline, with the text of its heredoc."""

    text: str
    heredoc: str | None = None

    @property
    def tokens(self) -> list[str]:
        """Words with their quotes, and operators."""
        return _WORD.findall(self.text)

    @property
    def script(self) -> str:
        marker = HEREDOC.search(self.text)
        if self.heredoc is None or not marker:
            return self.text
        quoted = self.text.replace(marker[0], f"<<'{marker[2]}'")
        return f"{quoted}\n{self.heredoc}{marker[2]}"


@dataclass(frozen=True)
class Write:
    path: str
    text: str
    appends: bool


def is_operator(token: str) -> bool:
    return bool(_OPERATOR.fullmatch(token))


def word(token: str) -> str:
    """A token without its quotes."""
    try:
        return "".join(shlex.split(token))
    except ValueError:
        return token.strip("'\"")


def _split(line: str) -> Iterator[str]:
    start = 0
    for token in _TOKEN.finditer(line):
        if token[0] in ("&&", ";", "\n") or token[0][0] == "#":
            yield line[start : token.start()]
            start = token.end()
    yield line[start:]


def statements(command: str) -> list[Statement]:
    head, _, rest = command.partition("\n")
    body = None
    if marker := HEREDOC.search(head):
        lines = rest.split("\n")
        body = "".join(f"{line}\n" for line in lines if line.strip("> \t") != marker[2])
        body = body if marker[1] else re.sub(r"\\([$`\\])", r"\1", body)
    else:
        head = command.replace("\\\n", " ")
    if not head.startswith(("echo", "printf")):
        head = filled(head.translate(_TYPOGRAPHIC))
    texts = (re.sub(r"^(?:do|then|time|sudo) +", "", text.strip()) for text in _split(head))
    return [Statement(text, body if HEREDOC.search(text) else None) for text in texts if text]


def echoed(tokens: list[str]) -> str | None:
    """What `echo` or `printf` prints, where no shell is needed to tell."""
    program, *arguments = tokens or [""]
    computed = any(re.search(r"(?<!\\)[$`]", token) for token in arguments if token[0] != "'")
    if program not in ("echo", "printf") or computed:
        return None
    flags = [token for token in arguments if token in ("-n", "-e", "-ne")]
    text = " ".join(word(token) for token in arguments if token not in flags).replace("\\$", "$")
    if program == "printf" or any("e" in flag for flag in flags):
        if program == "printf" and "%" in text:
            return None
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text if program == "printf" or any("n" in flag for flag in flags) else f"{text}\n"


def written(statement: Statement) -> Write | None:
    tokens = statement.tokens
    if tokens[:1] == ["touch"] and len(tokens) == 2:
        return Write(word(tokens[1]), "", appends=True)
    arrow = next((i for i, token in enumerate(tokens[:-1]) if token in (">", ">>", "tee")), None)
    if arrow is None:
        return None
    if tokens[0] in ("cat", "tee"):
        text = statement.heredoc
    else:
        text = None if "|" in tokens else echoed(tokens[:arrow])
    return None if text is None else Write(word(tokens[arrow + 1]), text, tokens[arrow] == ">>")

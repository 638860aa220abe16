"""Compares messages by the words that do not depend on who ran them, where, or when."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tfrepro.output.text import one_line

_MAX_MESSAGE = 20_000
_WORD = re.compile(r"[a-z0-9_]+")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_BOILERPLATE = re.compile(
    r"this is (?:always )?a bug in (?:the provider|terraform|opentofu).{0,120}?(?:\.(?: |$)|$)"
)
_ADDRESS = re.compile(
    r"(?<![\w.])(?:module\.[\w-]+(?:\[[^\]]{0,200}\])?\.?){0,12}"
    r"(?:(?:data\.)?([a-z][a-z0-9]*_\w+|var|local|output)\.([\w-]+))?"
)
_QUOTED = re.compile(r'((?:argument|attribute|named|type|function) )?"((?:[^"\\]|\\.){0,400})"')
_IDENTIFIER = re.compile(r"\(([^\s()]{1,300})\)(?=[:,.]|\s(?!\()|$)")
_RESOURCE = re.compile(r'\bresource +"?([\w-]+)"? +"?([\w-]+)')
_INDEX = re.compile(r"\[[^\]\s]{0,200}\]")
_FILE = re.compile(r"(?<![^\s|])[^\s|]{1,400}\.(?:tf|tofu|tfvars|hcl)\b[^\s|]*")
_REQUEST_ID = re.compile(r"(?:request ?id|host ?id): ?\S*")
_VOLATILE = re.compile(r"[\d/\\…]|xxx|\*\*\*|\.\.\.|^<.*>\W*$|redacted")
# OpenTofu gives Terraform's messages under its own name.
_TOOL = re.compile(r"(?i)(?<![\w./-])(?:open)?tofu\b(?![./-]\w)")
_BREAK = re.compile(r"[,;:*|]|\.(?: |$)")
_COUNT = re.compile(r"\b(?!line |port |pid )([a-z]+):? (\d{1,4})(?=[.,;)]?(?: ([a-z]*)|$))")
_PATH = re.compile(r"(?<![\w./:-])(?:[A-Za-z]:)?(?:[/\\]+[\w.@-]+){2,}")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@dataclass(frozen=True)
class Vocabulary:
    """The words of a repro. A name or value outside it belongs to some other setup."""

    known: frozenset[str]
    # The type and name of each resource.
    resources: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Vocabulary":
        whole = "\n".join(texts)
        return cls(frozenset(words(whole)), frozenset(_RESOURCE.findall(whole)))

    def count(self, resource_type: str) -> int:
        return sum(kind == resource_type for kind, _ in self.resources)

    def has(self, text: str) -> bool:
        return self.known.issuperset(words(text))

    def _address(self, found: re.Match[str]) -> str:
        if not found[0]:
            return ""
        kind, name = found[1] or "", found[2] or ""
        return f"|{kind} {name}|" if self.has(name) else f"|{kind}|"

    def _quoted(self, found: re.Match[str]) -> str:
        # An argument's name comes from a schema, and may be the very thing that the config lacks.
        return found[0] if found[1] or self.has(found[2]) else "|"

    def phrases(self, message: str) -> list[tuple[str, ...]]:
        """The runs of steady words. Ids, numbers, paths and foreign names part them."""
        text = _BOILERPLATE.sub("|", one_line(message[:_MAX_MESSAGE]).translate(_STRAIGHT).lower())
        text = _FILE.sub("|", _QUOTED.sub(self._quoted, _REQUEST_ID.sub("|", text)))
        text = _INDEX.sub(" | ", _ADDRESS.sub(self._address, text))
        text = _IDENTIFIER.sub(lambda found: found[0] if self.has(found[1]) else "|", text)
        pieces = (piece for token in text.split() for piece in re.split(r"(\|)", token))
        steady = " ".join("|" if self._is_volatile(piece) else piece for piece in pieces)
        return [phrase for part in _BREAK.split(steady) if (phrase := tuple(words(part)))]

    def _is_volatile(self, token: str) -> bool:
        # `aws_s3_bucket` has a digit, and is steady all the same.
        return bool(_VOLATILE.search(re.sub(r"\b[a-z][a-z0-9]*_[a-z_]\w*", "", token)))

    def share(self, reported: str, observed: str) -> float:
        """How much of a reported message is in an observed one, from 0 to 1.

        Each phrase has to be there word for word. Their order is free, because Terraform lists
        the members of a cycle, and several errors, in any order.
        """
        reported, observed = (_TOOL.sub("terraform", text) for text in (reported, observed))
        seen = f" {' '.join(words(observed))} "
        phrases = self.phrases(reported) or [tuple(words(reported))]
        found = sum(len(phrase) for phrase in phrases if f" {' '.join(phrase)} " in seen)
        if self._is_cut_short(reported, phrases[-1], seen):
            found += len(phrases[-1])
        return found / (sum(map(len, phrases)) or 1)

    def _is_cut_short(self, reported: str, last: tuple[str, ...], seen: str) -> bool:
        """Whether a paste stops in the middle of a word. A name of the repro's is a whole one."""
        phrase = " ".join(last)
        if len(last) < 2 or not reported.rstrip().lower().endswith(f" {last[-1]}"):
            return False
        is_whole = f" {phrase} " in seen or last[-1] in self.known
        return not is_whole and re.search(f" {phrase}[a-z]+ ", seen) is not None

    def fingerprint(self, message: str) -> str:
        return "; ".join(sorted({" ".join(phrase) for phrase in self.phrases(message)}))


def _counts(message: str) -> dict[tuple[str, str], set[str]]:
    """The plain numbers of a message, by the words on either side."""
    found: dict[tuple[str, str], set[str]] = {}
    for before, number, after in _COUNT.findall(one_line(message[:_MAX_MESSAGE]).lower()):
        found.setdefault((before, after), set()).add(number)
    return found


def numbers_differ(reported: str, observed: str) -> bool:
    """Whether the same sentence holds another exit status, length or count."""
    ours = _counts(observed)
    return any(theirs.isdisjoint(ours.get(at, theirs)) for at, theirs in _counts(reported).items())


def without_paths(text: str, vocabulary: Vocabulary) -> str:
    """Makes all absolute paths alike, but those that the repro itself spells out."""
    return _PATH.sub(lambda path: path[0] if vocabulary.has(path[0]) else "PATH", text)


def fills_lines(output: str, text: str) -> bool:
    """Whether `text` is all that some lines hold, but for a plan's signs and a string's quotes."""
    pattern = r"\s+".join(map(re.escape, text.split()))
    return re.search(rf'(?m)^[ +~]{{0,40}}"?{pattern}"? *$', output) is not None


def come_in_order(output: str, texts: Iterable[str]) -> bool:
    rest = one_line(output)
    for text in texts:
        _, found, rest = rest.partition(one_line(text))
        if not found:
            return False
    return True


def contains(output: str, text: str) -> bool:
    """Whether `text` is in `output` as whole words, whatever the spacing.

    A `*` stands for any part of a word.
    """
    text = one_line(text)
    first, *rest = (re.escape(part) for part in text.strip("*").split("*"))
    # Atomic groups keep a text with many stars from backtracking.
    pattern = first + "".join(rf"(?>\S{{0,300}}?{part})" for part in rest)
    before = r"(?<!\w)" if re.match(r"\w", text) else ""
    after = r"(?!\w|\.\d)" if re.search(r"\w$", text) else ""
    return re.search(before + pattern + after, one_line(output)) is not None

"""Small tools for reading sentences."""

import re

from tfrepro.output.text import shortened

# A longer run without a full stop is pasted data, and patterns need not see all of it.
MAX_SENTENCE = 700

LIST_ITEM = re.compile(r"\s{0,12}(?:[-*+•]|\(?\d{1,2}[.)]|step \d{1,2}[.:)])\s+", re.I)
URL = re.compile(r"https?://[^\s<>\"'`)\]]{1,500}")
_CODE_SPAN = re.compile(r"(`{1,3})([^`\n]{1,500})\1")
_QUOTED = re.compile(
    r"`{1,3}([^`\n]{1,500})`{1,3}|\"([^\"\n]{1,500})\"|“([^”\n]{1,500})”"
    r"|(?<!\w)['‘]([^'’\n]{1,500})['’](?!\w)"
)
_SENTENCE_END = re.compile(r"`[^`\n]{1,500}`|(?<!\be\.g)(?<!\bi\.e)(?<!\.\.)([.!?]) +|(\n)")
_UNPRINTABLE = re.compile("[\0\ufeff\u200b\ud800-\udfff]")


def words(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of these words or phrases, whole and in any letter case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)".replace("n't", "n['’]?t"), re.I)


NOT = r"(?:not|never|no longer|cannot|\w{2,6}n't)"
FAILURE = words(
    r"fail\w*|errors?|errored|crash\w*|panic\w*|breaks?|broken?|blows? up|dies|died|boom",
    r"throws|throwing|throw an?|explodes?|aborts?|rejected|refuses?|complains?",
)
NO_FAILURE = words(
    rf"(?:no|without(?: an?y?)?|{NOT}(?: \w+){{0,3}}) (?:such |more )?"
    r"(?:fail|error|crash|panic|break|complain)\w*"
)


def says_failure(text: str) -> bool:
    return bool(FAILURE.search(NO_FAILURE.sub("", text)))


def normalised(text: str) -> str:
    """Plain line ends and spaces, and nothing that cannot be written to a file."""
    text = _UNPRINTABLE.sub("", text).replace("\u00a0", " ")
    return re.sub(r"\r{1,2}\n|\r", "\n", text) if "\r" in text else text


def sentences(text: str) -> list[str]:
    found, start = [], 0
    for mark in _SENTENCE_END.finditer(text):
        if mark.lastindex and not (mark[1] and text[start : mark.start()][-9:].strip().isdigit()):
            found.append(text[start : mark.end()])
            start = mark.end()
    found.append(text[start:])
    return [sentence.strip()[:MAX_SENTENCE] for sentence in found if sentence.strip()]


def code_spans(text: str) -> list[str]:
    return [span.strip() for _, span in _CODE_SPAN.findall(text)]


def quotations(text: str) -> list[str]:
    """What stands in backticks or in quotes of any kind."""
    return ["".join(groups).strip() for groups in _QUOTED.findall(text)]


def unquoted(text: str) -> str:
    """The reporter's own words."""
    return _QUOTED.sub(" ", URL.sub(" ", text))


def excerpt(text: str, length: int = 80) -> str:
    return shortened(text[: 4 * length], length)

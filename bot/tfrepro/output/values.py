"""The ways in which releases print one value, and how to compare across them.

| Releases | A string | A list of strings |
|---|---|---|
| 0.11 | `a` | `[a, b]` |
| 0.12 and 0.13 | `a` | `["a", "b",]` |
| since 0.14 | `"a"` | `tolist(["a", "b",])` |
"""

import json
import re
from enum import IntEnum

from tfrepro.model.versions import is_version, numbers

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OPENING_TYPE = r"\bto(?:list|set|map)\((?=[\[{])"
_CLOSING_TYPE = r"(?<=[\]}])\)"
# For example `tolist(null) /* of string */`.
_TYPED_NULL = r"\bto[a-z]+\((?P<null>null)\)(?: /\* [\w ]{1,80} \*/)?"
_TYPE = re.compile(rf"(?P<string>{_STRING})|{_TYPED_NULL}|{_OPENING_TYPE}|{_CLOSING_TYPE}")
# An output's or the console's own value starts in the first column, and its elements do not.
_WHOLE_STRING = re.compile(rf"(?m)^((?:[\w-]+ = )?)({_STRING})$")
_HEREDOC_MARK = re.compile(r"<<-?EOT\b|\bEOT\b")
_LAST_COMMA = re.compile(r",(?=\s*+[\]}])")
_SENSITIVE = re.compile(r"\(sensitive(?: value)?\)|<sensitive>")
_UNKNOWN = re.compile(r"<computed>")


class Style(IntEnum):
    """Each shows more of a value's type than the one before."""

    BARE = 1
    QUOTED_ELEMENTS = 2
    TYPED = 3


def style_of(version: str | None) -> Style:
    """With no version, that of today's releases."""
    release = numbers(version)[:2] if version and is_version(version) else (1, 0)
    if release >= (0, 14):
        return Style.TYPED
    return Style.QUOTED_ELEMENTS if release >= (0, 12) else Style.BARE


def with_one_placeholder(text: str) -> str:
    """Releases have had several words for a value that they hide or do not know yet."""
    return _UNKNOWN.sub("(known after apply)", _SENSITIVE.sub("(sensitive value)", text))


def without_types(text: str) -> str:
    return _TYPE.sub(lambda found: found["string"] or found["null"] or "", text)


def _unquoted(string: str) -> str:
    try:
        return str(json.loads(string)).replace("$${", "${").replace("%%{", "%{")
    except ValueError:
        return string[1:-1]


def in_style(text: str, style: Style) -> str:
    """The values in a text as an older release prints them. What that hides is lost."""
    if style == Style.TYPED:
        return text
    text = _HEREDOC_MARK.sub("", without_types(text))
    if style == Style.QUOTED_ELEMENTS:
        return _WHOLE_STRING.sub(lambda found: found[1] + _unquoted(found[2]), text)
    return re.sub(_STRING, lambda found: _unquoted(found[0]), _LAST_COMMA.sub("", text))

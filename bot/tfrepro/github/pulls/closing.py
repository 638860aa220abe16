"""The issues that a pull request says it fixes."""

import re

from markdown_it import MarkdownIt

from tfrepro.tracker.reference import parse_reference

# GitHub's own keywords.
_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)([\w#][\w#/:.-]*)", re.I
)


def _shown(text: str) -> str:
    """Without code, and without the comments in which a template gives an example."""
    stand_ins = {"code_inline": "`", "html_inline": "", "softbreak": "\n", "hardbreak": "\n"}
    return "\n".join(
        "".join(stand_ins.get(part.type, part.content) for part in token.children or ())
        for token in MarkdownIt().parse(text)
    )


def closed_by(text: str, repository: str) -> list[int]:
    """Of this repository alone, in the order of the text."""
    named = (word.rstrip(".:") for word in _CLOSES.findall(_shown(text)))
    references = (parse_reference(repository * word.startswith("#") + word) for word in named)
    here = (r for r in references if r and r.repository.casefold() == repository.casefold())
    return list(dict.fromkeys(reference.number for reference in here))

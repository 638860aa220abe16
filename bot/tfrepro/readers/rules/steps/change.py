"""An edit as it is told in words, and the change of files that it comes to."""

import re
from dataclasses import dataclass

from tfrepro.readers.rules.steps.script import Files
from tfrepro.readers.rules.steps.targets import Target, best_target
from tfrepro.readers.rules.text.prose import words

ADDS = words(r"add\w*|append\w*|insert\w*|introduc\w+|put")
_VALUE = (
    r"""(`[^`]{1,200}`|"[^"]{0,200}"|'[^']{0,200}'|“[^”]{0,200}”|\[[^\]]{0,200}\]"""
    r"""|[\w./:@+-]{0,80}\w)"""
)
_FROM_TO = re.compile(
    rf"(?i)(?:\bfrom|\breplac\w+|\bswap\w*|\bchang\w+|\brenam\w+) +{_VALUE} +"
    rf"(?:to|with|for|into|by) +{_VALUE}|{_VALUE} *(?:->|→|=>) *{_VALUE}"
)
_TO = re.compile(
    r"(?i)(?:\bto be|\bto|\be\.g\.,?|\bsay|\bfor example,?|\binto|\bbecomes?|\bis now"
    rf"|\bmake it) +(?:to )?{_VALUE}"
)
_VAGUE = words(
    r"a|an|the|any\w*|some\w*|another|other|different|new|it|its|this|that|be|force|trigger|see"
    r"|make|get|use|what\w*|one|match|cause|include|point|have"
)


@dataclass(frozen=True)
class Change:
    after: Files
    # Where the report shows the files as they end up, or the first value is told too.
    before: Files | None = None
    invented: tuple[str, ...] = ()
    # The argument that changes.
    name: str = ""

    @property
    def our_values(self) -> tuple[str, ...]:
        return tuple(value.strip('"') for value in self.invented if value)


@dataclass(frozen=True)
class Told:
    text: str
    files: Files
    title: str = ""
    root: str = "."

    def target(self, text: str | None = None, *, blocks: bool = False) -> Target | None:
        return best_target(text or self.text, self.title, self.files, blocks=blocks)


def told_values(text: str) -> tuple[str | None, str | None]:
    """The old and the new value, as far as they are told."""
    pairs = [[value for value in found if value] for found in _FROM_TO.findall(text)]
    for old, new in reversed(pairs):
        if not _VAGUE.fullmatch(new):
            return (None if _VAGUE.fullmatch(old) else old), new
    news = [new for new in _TO.findall(text) if not _VAGUE.fullmatch(new)]
    return None, news[-1] if news else None


def bare(value: str) -> str:
    return value.strip("`\"'“”")

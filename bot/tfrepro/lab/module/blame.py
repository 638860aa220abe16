"""What a report's running text says of the module's releases."""

from collections.abc import Container
from typing import NamedTuple

from tfrepro.model.repro import Span
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import sentences
from tfrepro.readers.rules.versions.mentions import OTHER, UNKNOWN, Mention, in_sentence

_MAX_SENTENCES = 500


class Blame(NamedTuple):
    # Those that are said to be bad come before those that are only named.
    suspects: list[str]
    # Said to work, or left behind in an upgrade.
    cleared: set[str]


def _may_be_the_modules(mention: Mention) -> bool:
    names_it = "module" in f"{mention.before} {mention.after}".lower()
    return mention.subject == UNKNOWN or (mention.subject == OTHER and names_it)


def _is_left_behind(mention: Mention) -> bool:
    return mention.after.strip("`* ").startswith(("to ", "->", "→"))


def blame_in(prose: str, releases: Container[str]) -> Blame:
    """Only a number that the module has a release of counts."""
    passage = Passage("prose", prose, Span(first=1, last=1), "intro")
    found = [
        mention
        for sentence in [one for one in sentences(prose) if "." in one][:_MAX_SENTENCES]
        for mention in in_sentence(sentence, passage, {})
        if mention.version in releases and _may_be_the_modules(mention)
    ]
    cleared = {m.version for m in found if m.stance == "good" or _is_left_behind(m)}
    ranked = (m.version for m in sorted(found, key=lambda m: m.stance != "bad"))
    return Blame([version for version in dict.fromkeys(ranked) if version not in cleared], cleared)

"""Reads the README and the manual as GitHub would."""

import re
import shlex
from pathlib import Path

from markdown_it import MarkdownIt

PROJECT = Path(__file__).parents[2]
PAGES = sorted(str(path.relative_to(PROJECT)) for path in PROJECT.glob("docs/*.md"))
PAGES += ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"]


def tokens(page):
    return MarkdownIt().enable("table").parse((PROJECT / page).read_text(encoding="utf-8"))


def blocks(page, *languages):
    fences = [token for token in tokens(page) if token.type == "fence"]
    return [fence.content for fence in fences if fence.info in languages]


def inline(page, kind):
    return [one for token in tokens(page) for one in token.children or () if one.type == kind]


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, one in enumerate(parsed) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def arguments_of(line):
    """What a line for the shell gives to tfrepro, or None if it starts something else."""
    words = shlex.split(line.removeprefix("$ ").partition(" #")[0])
    return words[1:] if words[:1] == ["tfrepro"] else None

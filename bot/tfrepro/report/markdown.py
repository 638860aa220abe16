"""Puts a stranger's text into GitHub's Markdown so that it stays text.

Templates rendered here escape every value by default. The filters `code`, `prose` and `fence`
are the other ways in, and each masks secrets and bounds the length.
"""

import re
from functools import cache
from urllib.parse import quote

from jinja2 import Environment

from tfrepro import templating
from tfrepro.model.history import Check
from tfrepro.model.result import Comparison
from tfrepro.output.secrets import masked
from tfrepro.report.wording import versions_text
from tfrepro.searches.news import clean_runs_made, clean_runs_needed, standing

LINE_LIMIT = 600

_BREAK = "\N{ZERO WIDTH SPACE}"
# Controls, lone surrogates, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The start of our hidden markers, and of the runner's commands should this text reach a log.
_FORGERY = re.compile(r"<!--(?=\s{0,20}tfrepro)|##(?=\[)|^[ \t]*+:(?=:)", re.I | re.M)
# GitHub makes mentions and links of these even when they are escaped.
_LINKED = re.compile(r"@|#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)", re.I)
_SYNTAX = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=/]|(?<=\d)[.)](?= )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;"})
# Enough to hold the whole of a secret that straddles the place where text is cut.
_MARGIN = 2000


class Markdown(str):
    """Text that is safe to put into a comment as it is."""


def inert(raw: str, limit: int) -> str:
    """At most `limit` characters and a mark, with no secret, control character or forged marker."""
    window = raw[: limit + _MARGIN]
    text = masked(_UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", window.replace("\r\n", "\n")))
    if len(text) > limit or len(window) < len(raw):
        text = f"{text[:limit]}… (cut)"
    return _FORGERY.sub(lambda start: start[0] + _BREAK, text)


def one_line(raw: str) -> str:
    return " ".join(inert(raw, LINE_LIMIT).split())


def _escaped(line: str) -> str:
    line = _LINKED.sub(lambda start: start[0] + _BREAK, line)
    return _SYNTAX.sub(r"\\\g<0>", line).translate(_ENTITIES)


def ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def text(value: object) -> Markdown:
    """Plain words on one line. This is safe in a table's cell too."""
    return value if isinstance(value, Markdown) else Markdown(_escaped(one_line(str(value))))


def code(raw: str) -> Markdown:
    line = one_line(raw).replace("`", "'").replace("|", "¦")
    return Markdown(f"`{line or ' '}`")


def prose(raw: str) -> Markdown:
    """A sentence in which backticks mark code."""
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", one_line(raw))
    return Markdown("".join(code(p) if at % 2 else _escaped(p) for at, p in enumerate(parts)))


def fence(raw: str, limit: int, language: str = "text") -> Markdown:
    body = inert(raw, limit).strip("\n")
    # cmark-gfm counts a fence's length only up to 255, so no run inside may come near that.
    body = re.sub("`{40}", rf"\g<0>{_BREAK}", body)
    edge = ticks(body, 3)
    return Markdown(f"{edge}{language}\n{body}\n{edge}")


def link(url: str) -> Markdown:
    """An address of our own, for an `href`."""
    return Markdown(quote(url, safe=":/#"))


def versions(check: Check | Comparison) -> str:
    return versions_text(check.tool, check.version, check.providers, check.module)


@cache
def _environment() -> Environment:
    templates = templating.environment().overlay(finalize=text)
    ours = (code, prose, fence, link, versions, standing, clean_runs_made, clean_runs_needed)
    templates.filters = templates.filters | {function.__name__: function for function in ours}
    return templates


def render(name: str, /, **values: object) -> str:
    """Render templates/github/NAME.md.j2."""
    return _environment().get_template(f"github/{name}.md.j2").render(values).strip() + "\n"

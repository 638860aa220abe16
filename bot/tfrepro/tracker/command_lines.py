"""Finds the `/repro` lines of a comment. They speak to the bot, and are no part of a report."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_COMMAND = re.compile(r" {0,3}/repro(?:\s+(.*))?", re.IGNORECASE)
_QUOTING_HTML = re.compile(r"\s*<(?:!--|blockquote)", re.IGNORECASE)
_CODE_HTML = re.compile(r"\s*<(?:pre|code)", re.IGNORECASE)


def is_quotation(token: Token) -> bool:
    """Or a hidden comment: neither is its author's own word."""
    is_html = token.type == "html_block" and _QUOTING_HTML.match(token.content)
    return token.type == "blockquote_open" or bool(is_html)


def _command_lines(body: str) -> Iterator[tuple[int, str]]:
    """The number and the options of each line that is a command and is not merely shown."""
    if "/repro" not in body.lower():
        return
    shown: set[int] = set()
    for token in MarkdownIt().disable("inline").parse(body):
        is_code = token.type == "html_block" and _CODE_HTML.match(token.content)
        if token.map and (is_code or is_quotation(token) or token.type in ("fence", "code_block")):
            shown.update(range(*token.map))
    for number, line in enumerate(re.split(r"\r\n?|\n", body)):
        if number not in shown and (match := _COMMAND.fullmatch(line)):
            yield number, (match[1] or "").strip()


def find_command(body: str) -> str | None:
    """What follows the first `/repro`, or None if the comment gives no command."""
    return next((options for _, options in _command_lines(body)), None)


def without_commands(body: str) -> str:
    """Blank the commands, whose versions are not the report's. Other lines keep their numbers."""
    commands = dict(_command_lines(body))
    lines = re.split(r"\r\n?|\n", body)
    return "\n".join("" if number in commands else line for number, line in enumerate(lines))

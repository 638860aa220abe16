"""Splits a run of code into its parts: a fence may hold files, commands and output at once."""

import re
import textwrap
from collections.abc import Iterator

from tfrepro.hcl.lexing import Nesting
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Kind, Piece

HEREDOC = re.compile(r"(?<!<)<<(?!<)-? ?(['\"\\]?)([A-Za-z_]\w{0,40})['\"]?")
_SHOWN_FILE = re.compile(r"(?:cat|bat|less|more|type) +(?:-\w+ +)?([\w./\\-]+)")
_SHELL_KEYWORD = re.compile(r"\s*(?:(?:do|done|then|else|fi|if|set|popd|pushd)\b|[A-Za-z_]\w*=\S)")
_SHELL_TAGS = ("sh", "bash", "shell", "zsh", "console", "powershell")


def _command_end(lines: list[str], start: int, command: str) -> int:
    """Where a command ends, after its continuation lines, heredoc or open quote."""
    end = start + 1
    while end < len(lines) and lines[end - 1].rstrip().endswith(("\\", "&&", "|")):
        end += 1
    closer = heredoc[2] if (heredoc := HEREDOC.search(command)) else None
    if closer:
        while end < len(lines) and lines[end - 1].strip("> \t") != closer:
            end += 1
    elif command.startswith(("echo '", "printf '")) and command.count("'") % 2:
        end += 1
        while end < len(lines) and "'" not in lines[end - 1]:
            end += 1
    return min(end, len(lines))


def _hcl_end(lines: list[str], start: int, named: bool) -> int:
    """Where output or a command takes over from HCL."""
    nesting = Nesting()
    for index in range(start, len(lines)):
        line = lines[index]
        outside = not nesting.depth or (not nesting.until and line.startswith(("╷", "Error: ")))
        if outside and index > start and not looks.like_comment(line):
            called = looks.after_prompt(line) or looks.like_cli_call(line)
            if called or (not named and (looks.like_output(line) or looks.console_input(line))):
                return index
        nesting.feed(line)
    return len(lines)


def _starts_hcl(lines: list[str], start: int) -> bool:
    """Whether blocks come before any output or command. `state show` prints blocks too."""
    for line in lines[start : start + 60]:
        if looks.like_block(line):
            return True
        if looks.like_output(line) and not looks.like_assignment(line):
            return False
        if not looks.like_comment(line) and (looks.after_prompt(line) or looks.like_command(line)):
            return False
    return False


def _typed(line: str, scripted: bool) -> str | None:
    if (command := looks.after_prompt(line)) is not None:
        return command
    if looks.like_cli_call(line) and not line.startswith("  ") and not looks.like_sentence(line):
        return line.strip()
    if scripted and (looks.like_command(line) or _SHELL_KEYWORD.match(line) or line[:1] == "#"):
        return None if looks.like_output(line) else line.strip()
    return None


def _console_end(lines: list[str], start: int) -> int:
    nesting = Nesting()
    for index in range(start, min(start + 50, len(lines))):
        nesting.feed(lines[index])
        if not nesting.depth:
            return index + 1
    return start + 1


def _is_script(lines: list[str], tag: str) -> bool:
    opening = [line for line in lines[:200] if line.strip() and not line.startswith("# ")]
    if not opening or looks.after_prompt(opening[0]) is not None:
        return False
    assigns = tag in _SHELL_TAGS and bool(_SHELL_KEYWORD.match(opening[0]))
    return assigns or looks.like_command(opening[0])


def _is_helper_program(lines: list[str]) -> bool:
    """A script that the configuration runs, and not one that runs Terraform."""
    calls = (re.search(rf"\b{looks.CLI} +(?:-|{looks.SUBCOMMANDS})", line[:300]) for line in lines)
    return bool(lines) and lines[0].startswith("#!/") and not any(calls)


def pieces(lines: list[str], first: int, tag: str = "", name: str = "") -> Iterator[Piece]:
    if _is_helper_program(lines):
        comments = "\n".join(line for line in lines[1:3] if looks.like_comment(line))
        named = looks.FILE_NAME.search(comments)
        yield Piece("text", first, lines, name or (named[1] if named else ""), tag)
        return
    scripted = _is_script(lines, tag)
    at, command = 0, ""
    if not scripted and _starts_hcl(lines, 0):
        at = _hcl_end(lines, 0, named=False)
        yield Piece("hcl", first, lines[:at], name, tag)
    while at < len(lines):
        line, end = lines[at], at + 1
        if (typed := _typed(line, scripted)) is not None:
            end, command = _command_end(lines, at, typed), typed
            shown = _SHOWN_FILE.fullmatch(typed)
            if shown and end < len(lines) and _typed(lines[end], scripted) is None:
                start, end = end, _hcl_end(lines, end, named=True)
                yield Piece("text", first + start, lines[start:end], shown[1], tag, typed)
            else:
                rest = textwrap.dedent("\n".join(lines[at + 1 : end])).split("\n")
                yield Piece("shell", first + at, [typed, *rest], tag=tag)
        elif (entered := looks.console_input(line)) is not None:
            end, command = _console_end(lines, at), entered
            yield Piece("console", first + at, [entered, *lines[at + 1 : end]], tag=tag)
        elif line.strip():
            while end < len(lines) and not _interrupts(lines[end], scripted):
                end += 1
            printed = command or any(map(looks.like_output, lines[at:end]))
            kind: Kind = "output" if printed and not (name and not at) else "text"
            yield Piece(kind, first + at, lines[at:end], "" if at else name, tag, command)
        at = end


def _interrupts(line: str, scripted: bool) -> bool:
    if looks.console_input(line) is not None or looks.after_prompt(line) is not None:
        return True
    return scripted and line[:1] not in " #" and looks.like_command(line)

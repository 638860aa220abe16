"""Reads a maintainer's correction from a command, and brings back those that stand."""

import re
import tomllib
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tfrepro.errors import BadInput
from tfrepro.github.commands import Command, parse_command
from tfrepro.github.conversation.memory import MAX_CORRECTIONS, Given, Memory
from tfrepro.model.correction import Correction
from tfrepro.model.files import MANIFEST
from tfrepro.model.manifest.reading import CORRECTABLE, read_correction
from tfrepro.settings import MAX_RUNS
from tfrepro.tracker.command_lines import find_command, is_quotation, without_commands
from tfrepro.tracker.payloads import Comment

_NAMED = re.compile(r"([\w.-]+\.toml)\W*$")


def _is_manifest(fence: Token, caption: str) -> bool:
    """A block of TOML that bears another name is a file of the repro's."""
    if tag := fence.info.lower().split()[:1]:
        name = _NAMED.search(caption[-300:])
        return tag == ["toml"] and (not name or name[1] == MANIFEST)
    with suppress(ValueError, RecursionError):
        return not tomllib.loads(fence.content).keys().isdisjoint(CORRECTABLE)
    return False


def _written_in(body: str) -> Correction:
    """What is quoted is somebody else's text, most often the reporter's."""
    lines = without_commands(body).split("\n")
    manifests, caption, has_code, end = [], "", False, 0
    for token in MarkdownIt().disable("inline").parse("\n".join(lines)):
        if not token.map or token.map[0] < end:
            continue
        is_manifest = token.type == "fence" and _is_manifest(token, caption)
        if is_manifest or is_quotation(token):
            manifests += [token.content] * is_manifest
            start, end = token.map
            lines[start:end] = [""] * (end - start)
        elif token.type == "inline":
            caption = token.content
        elif token.type in ("fence", "code_block", "html_block"):
            caption, has_code = "", True
    if len(manifests) > 1:
        raise BadInput("a correction takes one toml block")
    found = read_correction(manifests[0]) if manifests else Correction()
    if not (has_code or any(line.rstrip().endswith("{") for line in lines)):
        return found
    from tfrepro.readers.rules.correction import files_in

    return found.replace(**files_in("\n".join(lines)).model_dump(exclude_defaults=True))


def correction_in(command: Command, body: str) -> Correction:
    found, request = _written_in(body), command.request
    if request.expect and "checks" in found.parts:
        raise BadInput("give the check either by `expect` or in the toml block, and not in both")
    return found.replace(expect=request.expect, step=request.step)


def recalled(memory: Memory, comments: list[Comment]) -> Memory:
    """With each correction that could not be stored read again from its comment."""
    bodies = {comment.id: comment.body for comment in comments}
    given = []
    for one in memory.given:
        if one.correction is None:
            body = bodies.get(one.comment or 0, "")
            if (options := find_command(body)) is None:
                raise BadInput(
                    "a correction could not be stored, and the comment that gave it is gone. "
                    "`/repro reset` starts again from the report"
                )
            one = one.replace(correction=correction_in(parse_command(options, MAX_RUNS), body))
        given.append(one)
    return memory.replace(given=given)


def with_correction(memory: Memory, correction: Correction, comment: int | None) -> Memory:
    new = Given(comment=comment, correction=correction)
    # A workflow may be run again on the same event.
    if correction == Correction() or (comment and comment in memory.comments):
        return memory
    kept = list(memory.given)
    if correction.expect or "checks" in correction.parts:
        kept = [one for one in kept if not one.correction or one.correction.parts]
    if len(kept) >= MAX_CORRECTIONS:
        raise BadInput(f"an issue takes {MAX_CORRECTIONS} corrections: start with `/repro reset`")
    return memory.replace(given=(*kept, new))

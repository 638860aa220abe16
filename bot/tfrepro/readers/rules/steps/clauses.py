"""Splits a sentence into clauses, and finds the commands that a clause names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from tfrepro.model.repro import Span
from tfrepro.readers.rules.steps import outside
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    code_spans,
    quotations,
)
from tfrepro.readers.rules.text.shell import Statement, filled

_JOINT = re.compile(
    r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'|\([^()]*\)|\[[^\]]*\]"
    r"|(,? +(?:and then|and|then|followed by|before|but|after that|afterwards)\b,? +|[,;] +"
    r"| +(?:->|→|&&) +(?=\W?(?:terraform|tofu|init|plan|apply|destroy|change|edit|remove)\b))",
    re.I,
)
BARE_CALL = re.compile(
    r"(?i)(?<![\w/.-])((?:[A-Z_]+\w*=\S+ +)*)"
    rf"(?:terr?af[or]{{2}}m|terrafom|tofu|opentofu|tf|terragrunt) +({looks.SUBCOMMANDS})(?![\w-])"
)
_VERB = re.compile(
    r"(?i)\W*(?:(?:i|we|you|then|now|first|next|finally|just|simply|and|please|try|to|after|when"
    r"|on|if|successfully"
    r"|re-?run|run|running|ran|do|doing|did|execute|perform|a|an|the|another|any|every|each"
    r"|second|third|subsequent"
    r"|following|later|further|new|fresh|one|more|immediately|during|initial"
    r"|attempt) +){0,5}[`'\"]?"
    r"(?:re-?)?(init|initiali[sz]e|plan|appl(?=y|ie)|destroy|validat(?=e|ing)|refresh|deploy)"
    r"(?:ning|ned|ying|ied|ies|ing|ed|y|e|s)?\b(?![_.-]\w)"
)
_VERBS = {
    "appl": "apply",
    "validat": "validate",
    "deploy": "apply",
    "initialise": "init",
    "initialize": "init",
}
_VALUED_FLAGS = re.compile(
    r"--?(?:var|var-file|out|target|replace|state|backend-config|filter|parallelism|exclude"
    r"|test-directory)"
)
_OPERANDS = {
    "import": 2,
    "taint": 1,
    "untaint": 1,
    "state": 3,
    "workspace": 2,
    "apply": 1,
    "output": 1,
    "show": 1,
    "providers": 1,
}
_SECOND_WORDS = (
    "mv",
    "rm",
    "list",
    "show",
    "pull",
    "push",
    "new",
    "select",
    "delete",
    "schema",
    "lock",
    "mirror",
)
_PLACE = re.compile(
    r"(?i)(?:in|inside|via|using|from|through|outside|manually|go to|open|log in)\b"
    r"(?!.*(?:apply|plan))"
)
_COMMON_COMMANDS = ("init", "validate", "plan", "apply", "destroy", "console", "refresh")
_TWO_VALUES = re.compile(
    r"(?i)\b(apply`?) with `?([a-z_][\w.]*)`?(?: ?= ?| set to | )`?([^\s,`]+)`?"
    r",? (?:and )?then (?:with |to )?`?(\d+|\"[^\"]*\"|true|false)`?"
)


@dataclass(frozen=True)
class Clause:
    text: str
    passage: Passage
    # Whether it opens its list item or paragraph, and what follows it there.
    opens: bool
    rest: str
    # In a narrative, only what is plainly a step counts as one.
    narrative: bool

    @property
    def where(self) -> Span:
        return self.passage.where


def spelt_out(sentence: str) -> str:
    """Mends a misspelt command, and makes two of "apply with size 1, then 2"."""

    def mended(found: re.Match[str]) -> str:
        close = get_close_matches(found[2], _COMMON_COMMANDS, n=1, cutoff=0.8)
        return found[1] + close[0] if close and not found[2].startswith(close[0]) else found[0]

    sentence = re.sub(r"\b((?:terraform|tofu) )([a-z]{4,9})\b", mended, sentence)
    return _TWO_VALUES.sub(r"\1 with \2 = \3; \1 again with \2 = \4", sentence)


def clauses_of(sentence: str) -> Iterator[str]:
    start, place = 0, ""
    for found in _JOINT.finditer(sentence):
        if found[1] and not re.match(
            r"(?i)e\.g|say\b|for example|from\b|to\b", sentence[found.end() :]
        ):
            text, start = sentence[start : found.start()], found.end()
            # "In the web console, set ..." says where the next clause takes place.
            if _PLACE.match(text) and (
                outside.BY_HAND.search(text) or looks.FILE_NAME.search(text)
            ):
                place = f" {text}"
            else:
                yield text + place
                place = ""
    yield sentence[start:] + place


def _arguments(name: str, text: str, script: Script) -> str:
    """The flags and operands that follow a subcommand, up to where the sentence goes on."""
    saved = " ".join(str(move.step) for move in script.named("plan")).replace("=", " ").split()[2:]
    known = script.layout.text
    kept: list[str] = []
    operands = _OPERANDS.get(name, 0)
    for token in Statement(filled(text)).tokens:
        token = token.rstrip(".,:`") if token[0] not in "'\"" else token
        named = re.search(r"[\w\]]\.\w|_|\[|\d", token) or token in saved or token in _SECOND_WORDS
        follows = (name in ("import", "workspace") and kept) or f'output "{token}"' in known
        if re.match(r"--?[a-z]", token) or (kept and _VALUED_FLAGS.fullmatch(kept[-1])):
            kept.append(token)
        elif operands and (named or follows) and token[:1] != "(":
            kept.append(token)
            operands -= 1
        else:
            break
    return " ".join(kept)


def command_lines(script: Script, clause: Clause) -> list[str]:
    """The commands in a clause: quoted, written out, or only named by their verb."""
    text = clause.text
    quoted = [looks.after_prompt(span) or span for span in quotations(text)]
    spans = [looks.after_prompt(span) or span for span in code_spans(text)]
    lines = [
        line if looks.like_command(line) else f"terraform {line}"
        for line in quoted
        if looks.like_cli_call(line)
        or (
            line in spans
            and (looks.like_command(line) or re.match(rf"(?:{looks.SUBCOMMANDS}) +-", line))
        )
    ]
    if lines:
        return lines
    if re.match(r"(?:export \w+=|cd \S+$|rm -|sed -|echo .*[>|]|TF_\w+=\S+$)", text) or (
        looks.like_cli_call(text) and re.search(r" [|>] ", text)
    ):
        return [text]
    if calls := list(BARE_CALL.finditer(text)):
        return [
            f"{call[1]}terraform {name} {_arguments(name, text[call.end() :], script)}"
            for call in calls
            if (name := call[2].lower())
        ]
    if verb := _VERB.match(text):
        name = _VERBS.get(verb[1].lower(), verb[1].lower())
        flags = [span for span in spans if span.startswith("-")] or re.findall(
            r" (-[a-z][\w=-]+)", text
        )
        saved = [
            arg
            for move in script.named("plan")[-1:]
            for arg in re.findall(r"-out[= ](\S+)", str(move.step))
        ]
        operand = (
            saved
            if name == "apply"
            and re.search(r"(?i)\b(?:saved|that|the) plan|plan ?file|\bit\b", text)
            else []
        )
        return [" ".join(["terraform", name, *flags, *operand])]
    return []

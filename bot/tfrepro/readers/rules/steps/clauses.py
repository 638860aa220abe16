"""Splits prose into clauses, finds the commands that one names, and tells what is left of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from tfrepro.model.repro import Span
from tfrepro.readers.rules.files.layout import NEEDS_NONE
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    FAILURE,
    LIST_ITEM,
    code_spans,
    quotations,
    sentences,
    words,
)
from tfrepro.readers.rules.text.shell import Statement, filled

_JOINT = re.compile(
    r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'|\([^()]*\)|\[[^\]]*\]|over and over"
    r"|(,? +(?:and then|and|then|followed by|before|but|after that|afterwards)\b,? +|[,;] +"
    r"| +(?:->|→|&&) +(?=\W?(?:terraform|tofu|init|plan|apply|destroy|change|edit|remove)\b))",
    re.I,
)
_BARE_CALL = re.compile(
    r"(?i)(?<![\w/.-])((?:[A-Z_]+\w*=\S+ +)*)"
    rf"(?:terr?af[or]{{2}}m|terrafom|tofu|opentofu|tf|terragrunt) +({looks.SUBCOMMANDS})(?![\w-])"
)
_LEAD_IN = (
    r"i|we|you|then|now|first|next|finally|just|simply|and|please|try|to|re-?run|run|running|ran"
    r"|do|doing|did|execute|perform|a|an|the|another|second|third|subsequent|one|more"
)
_VERB = re.compile(
    rf"(?i)\W*(?:(?:{_LEAD_IN}|after|when|on|if|any|every|each|later|further|during) +){{0,5}}"
    r"[`'\"]?((?:re-?)?(init|plan|appl(?=y|ie)|destroy|validat(?=e|ing)|refresh)"
    r"(?:iali[sz]e|ning|ned|ying|ied|ies|ing|ed|y|e|s)?)\b(?![_.-]\w)"
)
_VERBS = {"appl": "apply", "validat": "validate"}
LOOPS = words(
    r"until|over and over|(?:a few|several|many|multiple|a \w+ of|\d\d+) times|repeatedly",
    r"in a loop|keep \w+ing|if (?:it|that|this) (?:pass|succe|work|does)\w*",
)
# All that a step may say beside its command and still be read in full. Any other word is a doubt.
_ASKS_NOTHING = words(
    r"until\b.*",
    LOOPS.pattern,
    NEEDS_NONE.pattern.removeprefix("(?i)"),
    FAILURE.pattern,
    _LEAD_IN,
    r"call|enter|type|open|use|using|with|it|this|that|again|once|twice|time|repeat|command",
    r"create|save|write|copy|paste|as|in|into|contents?|above|below|following|see|observe|get",
    r"(?<!second )(?<!third )(?<!another )(?<!next )(?:config\w*|code|files?)",
)
_VALUED_FLAGS = re.compile(
    r"--?(?:var|var-file|out|target|replace|state|backend-config|filter|parallelism|exclude"
    r"|test-directory)"
)
_OPERANDS = {"import": 2, "state": 3, "workspace": 2} | dict.fromkeys(
    ("taint", "untaint", "apply", "output", "show", "providers"), 1
)
_SECOND_WORDS = re.compile("mv|rm|list|show|pull|push|new|select|delete|schema|lock|mirror")
_DELETES_A_FILE = re.compile(r"(?i)(?:remove|delete) (?:[a-z]+ ){0,3}?`?([\w./-]+\.\w+)`?")
_AFTERWORD = words("again|twice", FAILURE.pattern)
_COMMON_COMMANDS = ("init", "validate", "plan", "apply", "destroy", "console", "refresh")


@dataclass(frozen=True)
class Clause:
    text: str
    passage: Passage
    # Whether it opens its list item or paragraph, and what follows it there.
    opens: bool
    rest: str
    # Whether it is the last before a paste or another passage.
    introduces: bool
    # In a narrative, only what is plainly a step counts as one.
    narrative: bool

    @property
    def where(self) -> Span:
        return self.passage.where


def unread_words(text: str) -> bool:
    return re.search(r"[^\W_]", _ASKS_NOTHING.sub(" ", text)) is not None


def _respelt(found: re.Match[str]) -> str:
    close = get_close_matches(found[2], _COMMON_COMMANDS, n=1, cutoff=0.8)
    return found[1] + close[0] if close and not found[2].startswith(close[0]) else found[0]


def _split(sentence: str) -> Iterator[str]:
    start = 0
    for found in _JOINT.finditer(sentence):
        text = sentence[start : found.start()]
        goes_on = re.match(r"(?i)e\.g|say\b|for example|from\b|to\b", sentence[found.end() :])
        # "In main.tf, set ..." says where the rest takes place.
        if found[1] and not goes_on and not re.fullmatch(r"(?i)in (?:\S+ ){0,2}\S+", text):
            yield text
            start = found.end()
    yield sentence[start:]


def clauses_of(passage: Passage, narrative: bool) -> Iterator[Clause]:
    for line in passage.text.split("\n"):
        opens = True
        for written in sentences(
            LIST_ITEM.sub("", line, count=1) if LIST_ITEM.match(line) else line
        ):
            sentence = re.sub(r"\b((?:terraform|tofu) )([a-z]{4,9})\b", _respelt, written)
            for text in filter(None, map(str.strip, _split(sentence))):
                rest, last = sentence.partition(text)[2], passage.text.endswith(text)
                yield Clause(text, passage, opens, rest, last, narrative)
                opens = False


def _arguments(name: str, text: str, script: Script) -> list[str]:
    """The flags and operands that follow a subcommand, up to where the sentence goes on."""
    saved = " ".join(str(move.step) for move in script.named("plan")).replace("=", " ").split()[2:]
    known = script.layout.text
    kept: list[str] = []
    operands = _OPERANDS.get(name, 0)
    tokens = Statement(filled(text)).tokens
    for token in tokens:
        token = token.rstrip(".,:`") if token[0] not in "'\"" else token
        named = (
            re.search(r"[\w\]]\.\w|_|\[|\d", token)
            or token in saved
            or _SECOND_WORDS.fullmatch(token)
        )
        alone = name == "output" and len(tokens) == 1 and not _AFTERWORD.match(token)
        follows = (
            (name in ("import", "workspace") and kept) or f'output "{token}"' in known or alone
        )
        if re.match(r"--?[a-z]", token) or (kept and _VALUED_FLAGS.fullmatch(kept[-1])):
            kept.append(token)
        elif operands and (named or follows) and token[:1] != "(":
            kept.append(token)
            operands -= 1
        else:
            break
    return kept


def _without(text: str, parts: list[str]) -> str:
    for part in parts:
        text = text.replace(part, " ", 1)
    return text


def _by_verb(script: Script, text: str) -> tuple[list[str], str]:
    if not (verb := _VERB.match(text)):
        return [], text
    name = _VERBS.get(verb[2].lower(), verb[2].lower())
    quoted = [span for span in code_spans(text) if span.startswith("-")]
    flags = quoted or re.findall(r" (-[a-z][\w=-]+)", text)
    saved = [
        a for m in script.named("plan")[-1:] for a in re.findall(r"-out[= ](\S+)", str(m.step))
    ]
    plan = re.search(r"(?i)\b(?:saved|that|the) plan|plan ?file|\bit\b", text)
    if name == "apply" and saved and plan:
        return [" ".join(["terraform apply", *flags, *saved])], _without(
            text, [verb[1], plan[0], *flags]
        )
    return [" ".join(["terraform", name, *flags])], _without(text, [verb[1], *flags])


def _deletion(script: Script, text: str) -> tuple[list[str], str]:
    """As in "delete out.zip", of a file that the configuration names and that was not pasted."""
    found = _DELETES_A_FILE.match(text)
    written = re.findall(r'"(?:\$\{path\.\w+\}/)?([\w./-]+)"', script.layout.text) if found else []
    paths = {path for path in written if found and f"/{path}".endswith(f"/{found[1]}")}
    if not found or len(paths) != 1 or script.path(min(paths)) in script.files:
        return [], text
    return [f"rm ./{min(paths)}"], text[found.end() :]


def command_lines(script: Script, text: str) -> tuple[list[str], str]:
    """The commands in a clause (quoted, written out, or named by their verb), and its rest."""
    spans = [looks.after_prompt(span) or span for span in code_spans(text)]
    lines = [
        line
        for line in (looks.after_prompt(span) or span for span in quotations(text))
        if looks.like_cli_call(line)
        or (
            line in spans
            and (looks.like_command(line) or re.match(rf"(?:{looks.SUBCOMMANDS}) +-", line))
        )
    ]
    if lines:
        whole = [line if looks.like_command(line) else f"terraform {line}" for line in lines]
        return whole, re.sub(r"`+[$ ]+`+", " ", _without(text, lines))
    if re.match(r"(?:export \w+=|cd \S+$|rm -|sed -|echo .*[>|]|TF_\w+=\S+$)", text) or (
        looks.like_cli_call(text) and re.search(r" [|>] ", text)
    ):
        return [text], ""
    if (deletion := _deletion(script, text))[0]:
        return deletion
    rest = filled(text)
    for call in _BARE_CALL.finditer(text):
        arguments = _arguments(call[2].lower(), text[call.end() :], script)
        lines.append(" ".join([f"{call[1]}terraform", call[2].lower(), *arguments]))
        rest = _without(rest, [call[0], *arguments])
    return (lines, rest) if lines else _by_verb(script, text)

"""What to type into a console that the steps open and give no input."""

from dataclasses import replace

from tfrepro.hcl.statements import statements
from tfrepro.model.files import folder_of
from tfrepro.model.steps import Command
from tfrepro.readers.rules.findings import Missing, guess
from tfrepro.readers.rules.steps.commands import type_in_console
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import code_spans

_TYPED = "the expression that was typed into the console"
_MAX_TYPED = 10


def _typing_every_value(script: Script) -> Script:
    """A crash proves itself, so any expression that sets it off will do."""
    root = [file for file in script.files.items() if folder_of(file[0]) == script.layout.root]
    handles = dict.fromkeys(statement.handle for statement in statements(root))
    values = [handle for handle in handles if handle.startswith(("var.", "local."))]
    if not values:
        return script.noting(Missing(_TYPED))
    script = replace(script, moves=script.before(script.named("console")[0]))
    for value in values[:_MAX_TYPED]:
        script = script.adding(script.command("console").replace(stdin=f"{value}\n"))
    text = "the report gives no expression, so tfrepro typed each variable and local value"
    return script.noting(guess("console-values", text).replace(asks=_TYPED))


def _calls(passage: Passage) -> list[str]:
    """A fence holds one expression, or a whole call on each line."""
    lines = passage.text.strip().split("\n")
    are_calls = all(looks.like_expression(line) and line.endswith(")") for line in lines)
    return lines if are_calls else [passage.text]


def feed_console(script: Script, *, crashes: bool) -> Script:
    """A console that the steps open is given the expressions shown elsewhere."""
    report = script.report
    shown = report.passages(("console",), "actual", "output", "intro", "config", "steps")
    lone = [
        p
        for p in report.passages(("text",), "config", "steps", "intro")
        if looks.like_expression(p.text) and p.tag != "json"
    ]
    idle = [
        move
        for move in script.named("console")
        if isinstance(move.step, Command) and move.step.stdin is None
    ]
    configured = any(path.endswith((".tf", ".tofu", ".json")) for path in script.files)
    if not idle and (
        (script.started and (configured or script.named("console")))
        or not (shown or (lone and not configured))
    ):
        return script
    found = [(p.text, p.where) for p in shown] or [(t, p.where) for p in lone for t in _calls(p)]
    for sentence in report.sentences("actual", "intro", "title", "expected") if not found else ():
        found += [
            (span, sentence.where)
            for span in code_spans(sentence.text)
            if looks.like_expression(span) and not span.endswith("()")
        ][:1]
    if not found:
        return _typing_every_value(script) if crashes else script.noting(Missing(_TYPED))
    script = replace(script, moves=script.moves[: script.number(idle[0]) if idle else 0])
    for expression, where in found[: _MAX_TYPED if shown or crashes else 1]:
        script = type_in_console(script, expression, where)
    return script

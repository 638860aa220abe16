"""The repairs that need no run: what is plainly wrong with the text as it was pasted."""

from collections.abc import Callable

from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.judge.causes import SYNTAX_ERROR
from tfrepro.model.repro import Note, Repro
from tfrepro.readers.rules.repair import syntax
from tfrepro.readers.rules.repair.absent import ask_for_modules
from tfrepro.readers.rules.repair.backends import remove_backends
from tfrepro.readers.rules.repair.layers import all_files, disclosed, rewritten
from tfrepro.readers.rules.repair.reported import reports

_HCL_SUFFIXES = (*CONFIG_SUFFIXES, ".tfvars", ".tftest.hcl", ".tofutest.hcl")
_MAY_HOLD_TRIGGER = "What was left out may hold the trigger"


def _syntax_rule(
    rule: str, mend: Callable[[str], str], text: str, *, doubt: bool
) -> Callable[[Repro], Repro]:
    def rewrite(path: str, content: str) -> str:
        return mend(content) if path.endswith(_HCL_SUFFIXES) else content

    def apply(repro: Repro) -> Repro:
        if reports(repro, SYNTAX_ERROR):
            return repro
        return disclosed(repro, rewritten(repro, rewrite), rule, text, doubt=doubt)

    return apply


def _note_abridged_files(repro: Repro) -> Repro:
    paths = {
        path
        for path, text in all_files(repro)
        if path.endswith(_HCL_SUFFIXES) and syntax.hints_at_elision(text)
    }
    if not paths:
        return repro
    text = f"Part of {', '.join(sorted(paths))} is marked as elided. {_MAY_HOLD_TRIGGER}"
    return repro.noted(Note(kind="repair", rule="abridged", text=text, doubt=True))


RULES = (
    _syntax_rule(
        "plain-typography",
        syntax.plain_typography,
        "Replaced typographic quotes and spaces",
        doubt=False,
    ),
    _syntax_rule(
        "drop-elisions",
        syntax.without_elisions,
        f"Dropped the marks of elided parts. {_MAY_HOLD_TRIGGER}",
        doubt=True,
    ),
    _syntax_rule(
        "close-braces",
        syntax.balanced,
        "Balanced the brackets. The configuration may have been cut short",
        doubt=True,
    ),
    _note_abridged_files,
    remove_backends,
    ask_for_modules,
)


def tidy(repro: Repro) -> Repro:
    for rule in RULES:
        repro = rule(repro)
    return repro

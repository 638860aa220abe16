"""The repairs that need no run: what is plainly wrong with the text as it was pasted."""

from collections.abc import Callable

from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.judge.causes import SYNTAX_ERROR
from tfrepro.model.repro import Note, Repro
from tfrepro.repair import syntax
from tfrepro.repair.absent import ask_for_modules
from tfrepro.repair.backends import remove_backends
from tfrepro.repair.layers import all_files, disclosed, rewritten
from tfrepro.repair.reported import reports
from tfrepro.repair.sources import name_sources

_HCL_SUFFIXES = (*CONFIG_SUFFIXES, ".tfvars", ".tftest.hcl", ".tofutest.hcl")
_MAY_HOLD_TRIGGER = "What was left out may hold the trigger"
_DROPPED = f"Dropped the marks of elided parts. {_MAY_HOLD_TRIGGER}"
_BALANCED = "Balanced the brackets. The configuration may have been cut short"
_SYNTAX_RULES = (
    ("plain-typography", syntax.plain_typography, "Replaced typographic quotes and spaces"),
    ("drop-elisions", syntax.without_elisions, _DROPPED),
    ("close-braces", syntax.balanced, _BALANCED),
)


def _in_hcl(mend: Callable[[str], str]) -> Callable[[str, str], str]:
    return lambda path, text: mend(text) if path.endswith(_HCL_SUFFIXES) else text


def _note_abridged_files(repro: Repro) -> Repro:
    files = (file for file in all_files(repro) if file[0].endswith(_HCL_SUFFIXES))
    paths = sorted({path for path, text in files if syntax.hints_at_elision(text)})
    text = f"Part of {', '.join(paths)} is marked as elided. {_MAY_HOLD_TRIGGER}"
    note = Note(kind="repair", rule="abridged", text=text, doubt=True)
    return repro.noted(note) if paths else repro


def tidy(repro: Repro) -> Repro:
    for rule, mend, text in () if reports(repro, SYNTAX_ERROR) else _SYNTAX_RULES:
        doubt = mend is not syntax.plain_typography
        repro = disclosed(repro, rewritten(repro, _in_hcl(mend)), rule, text, doubt=doubt)
    return ask_for_modules(name_sources(remove_backends(_note_abridged_files(repro))))

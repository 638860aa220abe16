"""Edits that are told in words, such as "set `size` to 2" or "uncomment the lifecycle block"."""

import re
from collections.abc import Callable
from dataclasses import replace

from tfrepro.readers.rules.steps.block_edits import add_block, remove, uncomment
from tfrepro.readers.rules.steps.change import Change, Told
from tfrepro.readers.rules.steps.value_edits import (
    assignment,
    new_value,
    replacement,
    variable_without_value,
)
from tfrepro.readers.rules.text.prose import words

CHANGES = words(
    r"chang(?:e|es|ed|ing)|edit(?:s|ed|ing)?|modif(?:y|ies|ied|ying)|updat(?:e|es|ed|ing)"
    r"|alter\w{0,3}",
    r"renam(?:e|es|ed|ing)|replac(?:e|ing)|rewrit(?:e|ing)|swap\w{0,4}|switch\w{0,3}|flip\w{0,4}"
    r"|toggl\w{1,3}",
    r"rais(?:e|ed|ing)|bump\w{0,3}|increas\w{1,3}|decreas\w{1,3}|lower(?:ed|ing)?|reduc\w{1,3}"
    r"|increment\w{0,3}",
    r"tweak\w{0,3}|adjust\w{0,3}|touch(?:es)?|shrink|grow|shorten|extend|reorder|refactor\w{0,3}"
    r"|overwrite|revert",
    r"(?:un-?)?comment(?:ed|ing)?(?! on)|remov(?:e|es|ed|ing)|delet(?:e|es|ed|ing)|drop(?:ping)?"
    r"|take out|unset",
    r"(?:give|use|pick|choose|try)(?: \S+){0,4} (?:another|different|other|new)",
)
SETS = words(
    r"set(?:s|ting)?|add(?:s|ed|ing)?|append|insert|put|make|enabl\w{1,3}|disabl\w{1,3}"
    r"|turn\w{0,3}|introduce"
)
# What is done behind Terraform's back is no edit of the files.
ELSEWHERE = words(
    r"manual(?:ly)?|by hand|out[- ]of[- ]band|outside|externally|kubectl|console|ui|portal"
    r"|dashboard|cli|(?:from|on) (?:the )?disk"
)
_ONE_LINE = re.compile(r'(?m)^([^{}#\n]{1,200})\{ *([\w"-]{1,80} *=[^{}\n]{1,300}?) *\}$')
RULES: tuple[Callable[[Told], Change | None], ...] = (
    uncomment,
    add_block,
    remove,
    variable_without_value,
    assignment,
    replacement,
    new_value,
)


def verb_in(text: str) -> re.Match[str] | None:
    return CHANGES.search(text) or SETS.search(text)


def _unfolded(text: str, told: str) -> str:
    """Spreads over several lines each one-line block or map that the words may point into."""
    named = set(re.findall(r"[\w-]+", told))

    def spread(found: re.Match[str]) -> str:
        head, body = found.groups()
        if named.isdisjoint(re.findall(r'([\w-]+)"? *(?:=|\{)', found[0])):
            return found[0]
        pairs = re.split(r', +(?=[\w"-]+ *=)', body)
        return "\n".join([f"{head}{{", *(f"  {pair}" for pair in pairs), "}"])

    return _ONE_LINE.sub(spread, text)


def change_told(told: Told) -> Change | None:
    files = {
        path: _unfolded(text, told.text) if path.endswith((".tf", ".tfvars")) else text
        for path, text in told.files.items()
    }
    found = (rule(replace(told, files=files)) for rule in RULES)
    return next((one for one in found if one and one.after != (one.before or files)), None)

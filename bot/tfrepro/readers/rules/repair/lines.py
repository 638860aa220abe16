"""Repairs to the very line or block that an error points at."""

import re
from itertools import chain

from tfrepro.hcl.lexing import Change, lex
from tfrepro.hcl.outline import entries
from tfrepro.model.repro import Repro
from tfrepro.readers.rules.repair.complaint import Complaint, Place, edited
from tfrepro.readers.rules.repair.guesses import Guess, as_hcl, by_name, scalar, telltales
from tfrepro.readers.rules.repair.layers import disclosed

_REQUIRED = (
    r'The argument "([\w-]+)" is required|"([\w-]+)": required field is not set'
    r"|one of `([\w-]+)[\w,]*` must be specified"
)
_REQUIRED_BLOCK = r'At least \d+ "([\w-]+)" blocks are required'
_NOT_CODE = r"Argument or block definition required|Invalid block definition|Unsupported block type"
_PLACEHOLDER = re.compile(
    r"<[A-Za-z][\w .-]{0,60}>|(?<![A-Za-z])(?:[xX]{3,}|(?i:redacted|changeme|hidden))(?![A-Za-z])"
    r"|\*{3,}|\.{3,}|…"
)
_ASSIGNMENT = re.compile(r'(\s*"?([\w-]+)"?\s*=\s*)(\S.*?),?\s*')


def _inserted(place: Place, line: str) -> Change | None:
    """A new first line for the block that opens on this one."""
    start, end = place.span
    brace = lex(place.text).outline.find("{", start, end)
    if brace < 0:
        return None
    indent = " " * (len(place.source) - len(place.source.lstrip()))
    rest = place.text[brace + 1 : end].strip()
    if not rest.endswith("}"):
        return end, end, f"\n{indent}  {line}"
    return brace + 1, end, f"\n{indent}  {line}\n{indent}  {rest[:-1]}".rstrip() + f"\n{indent}}}"


def fill_required(complaint: Complaint, repro: Repro) -> Repro:
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    for found, place in chain(complaint.places(_REQUIRED), complaint.places(_REQUIRED_BLOCK)):
        name = next(filter(None, found.groups()))
        if name in ("source", "value", "condition", "from", "to"):
            # These say what the block is about, so there is nothing to guess from.
            continue
        guesses[name] = by_name(name)
        is_block = found.re.pattern == _REQUIRED_BLOCK
        line = f"{name} {{}}" if is_block else f"{name} = {as_hcl(guesses[name])}"
        if change := _inserted(place, line):
            edits.append((place, change))
    text = f"Made up what is required and not shown: {', '.join(guesses)}"
    invented = [*telltales(guesses), *(f"{name} =" for name in guesses)]
    mended = edited(repro, edits)
    return disclosed(repro, mended, "fill-required", text, doubt=True, invented=invented)


def fill_placeholders(complaint: Complaint, repro: Repro) -> Repro:
    """A redacted value is replaced only once something has rejected it."""
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    for _, place in complaint.places(r"^."):
        assigned = _ASSIGNMENT.fullmatch(place.source[:1000])
        if not assigned or not _PLACEHOLDER.search(value := assigned[3]) or "(" in value:
            continue
        name, start = assigned[2], place.span[0]
        if re.fullmatch(r'"arn:[^"]*"', value):
            # The rest of an ARN says what it is for.
            new = re.sub(r"^((?:[^:]*:){4})[^:]+", rf"\g<1>{by_name('account')}", value)
            new = _PLACEHOLDER.sub("madeup", new)
        else:
            guesses[name] = by_name(name)
            new = as_hcl([scalar(guesses[name])] if value[0] == "[" else guesses[name])
        edits.append((place, (start + assigned.start(3), start + assigned.end(3), new)))
    text = "Made up values in place of redacted ones"
    mended, invented = edited(repro, edits), telltales(guesses)
    return disclosed(repro, mended, "fill-placeholders", text, doubt=True, invented=invented)


def comment_out_remarks(complaint: Complaint, repro: Repro) -> Repro:
    """Sentences and bare file names that were pasted among the code."""
    edits = [
        (place, (place.span[0], place.span[0], "# "))
        for _, place in complaint.places(_NOT_CODE)
        if not re.search(r"[={}\[\]]", place.source) and place.source.strip()
    ]
    text = "Turned lines that are not code into comments"
    return disclosed(repro, edited(repro, edits), "comment-out", text, doubt=True)


def drop_duplicates(complaint: Complaint, repro: Repro) -> Repro:
    """A block that is shown twice, once in context and once to talk about it."""
    edits = []
    for _, place in complaint.places(r"^Duplicate (?!object|attribute)"):
        for entry in entries(place.text):
            if entry.first == place.line:
                last = Place(place.path, place.text, entry.end - 1)
                edits.append((place, (place.span[0], last.span[1], "")))
    text = "Kept the first of two blocks with the same name"
    return disclosed(repro, edited(repro, edits), "drop-duplicates", text, doubt=True)

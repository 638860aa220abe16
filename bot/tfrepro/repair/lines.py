"""Repairs to the very line or block that an error points at."""

import re
from itertools import product

from tfrepro.hcl.lexing import Change
from tfrepro.hcl.outline import entries
from tfrepro.model.repro import Repro
from tfrepro.repair.complaint import Complaint, Place, edited
from tfrepro.repair.guesses import Guess, as_hcl, by_name, telltales
from tfrepro.repair.layers import disclosed
from tfrepro.repair.uses import of_type

_REQUIRED = (
    r'The argument "([\w-]+)" is required|"([\w-]+)": required field is not set'
    r"|one of `([\w-]+)[\w,]*` must be specified"
    r'|At least \d+ "(?P<block>[\w-]+)" blocks are required'
)
_KIND = r"(?:list|set|map|object|tuple|number|bool|string)"
_NEEDS_KIND = (
    rf"\b({_KIND}(?: of {_KIND})*)(?: of [\w ]{{1,40}})? (?:is )?required"
    rf'|must be an? (?:whole )?({_KIND})|be one of:? \["?([^\s",\]]+)'
)
_NOT_CODE = r"Argument or block definition required|Invalid block definition|Unsupported block type"
_PLACEHOLDER = re.compile(
    r"<[A-Za-z][\w .-]{0,60}>|(?<![A-Za-z])(?:[xX]{3,}|(?i:redacted|changeme|hidden))(?![A-Za-z])"
    r"|\*{3,}|\.{3,}|…"
)
_ASSIGNMENT = re.compile(r'(\s*"?([\w-]+)"?\s*=\s*)(\S.*?),?\s*')


def fill_required(complaint: Complaint, repro: Repro) -> Repro:
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    for found, place in complaint.places(_REQUIRED):
        name = next(filter(None, found.groups()))
        if name in ("source", "value", "condition", "from", "to"):
            # These say what the block is about, so there is nothing to guess from.
            continue
        guesses[name] = by_name(name)
        line = f"{name} {{}}" if found["block"] else f"{name} = {as_hcl(guesses[name])}"
        edits += [(place, change) for change in place.inserting(line)]
    text = f"Made up what is required and not shown: {', '.join(guesses)}"
    invented = [*telltales(guesses), *(f"{name} =" for name in guesses)]
    return disclosed(repro, edited(repro, edits), "fill-required", text, invented)


def retype_values(complaint: Complaint, repro: Repro) -> Repro:
    """Only a provider's schema knows what kind of value some arguments take."""
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    errors = complaint.places(_NEEDS_KIND)
    for (found, place), (at, entry, address) in product(errors, complaint.made_up()):
        is_read = [address] == re.findall(r"(?:var|local)\.[\w-]+", place.source)[:1]
        # Older providers point at the block, and quote the value that they refuse.
        is_quoted = any(word in found.string for word in re.findall(r"madeup\w+", at.source))
        if at == place or is_read or is_quoted:
            name = address.partition(".")[2] if entry.name == "default" else entry.name
            kinds = (found[1] or found[2] or "list" * ("= [" in at.source)).split(" of ")
            guesses[name] = of_type("(".join(kinds), name, found[3] or by_name(name))
            line = f"{at.source.partition('=')[0]}= {as_hcl(guesses[name])}"
            edits.append((at, (*at.span, line)))
    text = f"Changed the made-up {', '.join(guesses)} to a value of the kind that is wanted"
    invented = [*telltales(guesses), *(change[2].strip() for _, change in edits)]
    return disclosed(repro, edited(repro, edits), "retype-values", text, invented)


def fill_placeholders(complaint: Complaint, repro: Repro) -> Repro:
    """A redacted value is replaced only once something has rejected it."""
    edits: list[tuple[Place, Change]] = []
    invented: list[str] = []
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
            new = as_hcl(of_type("list" if value[0] == "[" else "any", name, by_name(name)))
        invented += [assigned[1].lstrip() + new, *telltales([*new.split('"')[1::2]])]
        edits.append((place, (start + assigned.start(3), start + assigned.end(3), new)))
    text = "Made up values in place of redacted ones"
    return disclosed(repro, edited(repro, edits), "fill-placeholders", text, invented)


def comment_out_remarks(complaint: Complaint, repro: Repro) -> Repro:
    """Sentences and bare file names that were pasted among the code."""
    edits = [
        (place, (place.span[0], place.span[0], "# "))
        for _, place in complaint.places(_NOT_CODE)
        if not re.search(r"[={}\[\]]", place.source) and place.source.strip()
    ]
    text = "Turned lines that are not code into comments"
    return disclosed(repro, edited(repro, edits), "comment-out", text)


def drop_duplicates(complaint: Complaint, repro: Repro) -> Repro:
    """A block that is shown twice, once in context and once to talk about it."""
    edits = []
    for _, place in complaint.places(r"^Duplicate (?!object|attribute)"):
        for entry in entries(place.text):
            if entry.first == place.line:
                last = Place(place.path, place.text, entry.end - 1)
                edits.append((place, (place.span[0], last.span[1], "")))
    text = "Kept the first of two blocks with the same name"
    return disclosed(repro, edited(repro, edits), "drop-duplicates", text)

"""Gives arguments the values that a provider asks for, as its errors tell them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from tfrepro.hcl.lexing import Change
from tfrepro.hcl.outline import Entry, entries
from tfrepro.hcl.statements import OF_A_PROVIDER
from tfrepro.model.repro import Repro
from tfrepro.repair.complaint import Complaint, Place, edited
from tfrepro.repair.guesses import Guess, as_hcl, by_name, telltales
from tfrepro.repair.layers import disclosed
from tfrepro.repair.reported import reported_error
from tfrepro.repair.uses import of_type
from tfrepro.repair.validators import accepted_value

# The ways in which Terraform, the older plugin SDK and the plugin framework ask for something.
_REQUIRED = "|".join(
    (
        r'The argument "([\w-]+)" is required',
        r'"([\w.-]+)": required field is not set',
        r"one of `([\w.-]+)[\w.,]*` must be specified",
        r"all of `([\w.,-]+)` must be specified",
        r"(?:No attribute specified when one \(and only one\) of|At least one attribute out of"
        r"|(?:Exactly|At least) one of these attributes must be configured:) \[([\w.-]+)",
        r"Must set a configuration value for the ([\w.-]+) attribute",
        r'Attribute "([\w.-]+)" must be specified when',
        r'At least \d+ "(?P<block>[\w-]+)" blocks are required',
        r"Block (?P<framework_block>[\w.\[\]-]+) must have a configuration value",
    )
)
# Outside a provider's blocks these say what the block is about, so there is nothing to guess from.
_SUBJECTS = ("source", "value", "condition", "from", "to")
_PLACEHOLDER = re.compile(
    r"<[A-Za-z][\w .-]{0,60}>|(?<![A-Za-z])(?:[xX]{3,}|(?i:redacted|changeme|hidden))(?![A-Za-z])"
    r"|\*{3,}|\.{3,}|…"
)
# The id of an object in the reporter's own account, such as `subnet-0123abcd`.
_THEIR_ID = re.compile(r'"(vpc|subnet|sg|rtb|igw)-\w+"')
_ID_NAMES = {"rtb": "route_table"}
_ASSIGNMENT = re.compile(r'(\s*"?([\w-]+)"?\s*=\s*)(\S.*?),?\s*')


def _around(place: Place) -> list[Entry]:
    """The blocks that hold the line, outermost first."""
    blocks = (entry for entry in entries(place.text) if entry.value is None)
    return [block for block in blocks if block.first <= place.line < block.end]


def _home_of(path: list[str], place: Place) -> Entry | None:
    """The block that is to hold an argument such as `rule.0.name`, unless it has that already."""
    around = _around(place)
    if not around:
        return None
    inside = [e for e in entries(place.text) if around[0].first <= e.first < around[0].end]
    named = [e for e in inside if e.value is None and [e.name] == path[-2:-1]]
    is_opening = around[-1].first == place.line
    homes = named if path[1:] else [around[-1] if is_opening else around[0]]
    for home in homes:
        own = (e for e in inside if e.depth == home.depth + 1 and home.first < e.first < home.end)
        if all(entry.name != path[-1] for entry in own):
            return home
    return None


def fill_required(complaint: Complaint, repro: Repro) -> Repro:
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    for found, place in complaint.places(_REQUIRED):
        for wanted in next(filter(None, found.groups())).split(","):
            path = re.findall(r"[A-Za-z_][\w-]*", wanted)
            if not path or not (home := _home_of(path, place)):
                continue
            name = path[-1]
            if name in _SUBJECTS and _around(place)[0].name not in OF_A_PROVIDER:
                continue
            guesses[name] = by_name(name)
            is_block = found["block"] or found["framework_block"]
            line = f"{name} {{}}" if is_block else f"{name} = {as_hcl(guesses[name])}"
            opening = replace(place, line=home.first)
            edits += [(opening, change) for change in opening.inserting(line)]
    text = f"Made up required arguments that the report leaves out: {', '.join(guesses)}"
    invented = [*telltales(guesses), *(f"{name} =" for name in guesses)]
    return disclosed(repro, edited(repro, edits), "fill-required", text, invented)


def _is_about(message: str, place: Place, at: Place, entry: Entry, address: str) -> bool:
    """Whether an error at `place` is about the value that we made up `at` another."""
    is_read = address in re.findall(r"(?:var|local)\.[\w-]+", place.source)[:1]
    # Older providers point at the block, and quote the value that they refuse or name its argument.
    is_quoted = any(word in message for word in re.findall(r"madeup\w+", at.source))
    is_inside = at.path == place.path and any(b.first == place.line for b in _around(at))
    is_named = re.search(
        rf"(?:expected (?:length of )?|\")(?:\S+\.)?{re.escape(entry.name)}\b", message
    )
    return at == place or is_read or is_quoted or bool(is_inside and is_named)


def retype_values(complaint: Complaint, repro: Repro) -> Repro:
    """Only a provider knows what some arguments take, and it says so when it refuses one."""
    edits: list[tuple[Place, Change]] = []
    guesses: dict[str, Guess] = {}
    for (found, place), (at, entry, address) in product(complaint.places("^"), complaint.made_up()):
        if not _is_about(found.string, place, at, entry, address):
            continue
        name = address.partition(".")[2] if entry.name == "default" else entry.name
        start = at.source.partition("=")[0]
        if at == place and re.search(r"Did you mean to define a block", found.string):
            guesses[name], line = {}, f"{start}{{}}"
        elif (value := accepted_value(found.string, name, is_list="= [" in at.source)) is not None:
            guesses[name], line = value, f"{start}= {as_hcl(value)}"
        else:
            continue
        edits.append((at, (*at.span, line)))
    text = f"Changed the made-up {', '.join(guesses)} to a value of the kind that is wanted"
    invented = [*telltales(guesses), *(change[2].strip() for _, change in edits)]
    return disclosed(repro, edited(repro, edits), "retype-values", text, invented)


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value) or _THEIR_ID.search(value)) and "(" not in value


def _refused_lines(complaint: Complaint) -> Iterator[Place]:
    """Those that an error points at, and those with a placeholder that an error repeats."""
    yield from (place for _, place in complaint.places("^") if _PLACEHOLDER.search(place.source))
    said = " ".join(error.message for error in complaint.errors)
    reported = reported_error(complaint.repro)
    for path, text in complaint.configs.items():
        for entry in entries(text):
            strings = re.findall(r'"([^"]{3,})"', entry.value or "")
            refused = (one for one in strings if one in said and one not in reported)
            if any(_is_placeholder(f'"{one}"') for one in refused):
                yield Place(path, text, entry.first)


def _in_place_of(value: str, name: str) -> str:
    if re.fullmatch(r'"arn:[^"]*"', value):
        # The rest of an ARN says what it is for.
        new = re.sub(r"^((?:[^:]*:){4})[^:]+", rf"\g<1>{by_name('account')}", value)
        return _PLACEHOLDER.sub("madeup", new)
    if _THEIR_ID.search(value):
        return _THEIR_ID.sub(lambda id: as_hcl(by_name(_ID_NAMES.get(id[1], id[1]))), value)
    return as_hcl(of_type("list" if value[0] == "[" else "any", name, by_name(name)))


def fill_placeholders(complaint: Complaint, repro: Repro) -> Repro:
    """A redacted value, or an id of the reporter's, is replaced only once it has been refused."""
    edits: list[tuple[Place, Change]] = []
    invented: list[str] = []
    for place in _refused_lines(complaint):
        assigned = _ASSIGNMENT.fullmatch(place.source[:1000])
        if not assigned or not _is_placeholder(assigned[3]):
            continue
        labels = [label for block in _around(place) for label in block.labels]
        name = labels[-1] if assigned[2] == "default" and labels else assigned[2]
        new, start = _in_place_of(assigned[3], name), place.span[0]
        invented += [assigned[1].lstrip() + new, *telltales([*new.split('"')[1::2]])]
        edits.append((place, (start + assigned.start(3), start + assigned.end(3), new)))
    text = "Made up values in place of redacted ones, and of the reporter's own ids"
    return disclosed(repro, edited(repro, edits), "fill-placeholders", text, invented)

"""Where the report shows that the API holds another value than the configuration gives."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic import JsonValue

from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, Symptom
from tfrepro.output.plans import changes
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.replies.pasted_plan import Part, read_plan

_MAX_DIFFERENCES = 8
_CTY = r'null|cty\.(?:True|False|\w+\((?:"(?:[^"\\]|\\.)*"|[\w.]+)\))'
# As in `.rule[0].name: was cty.StringVal("a"), but now null`.
_WAS_BUT_NOW = re.compile(
    rf"(?P<path>\.\w\S{{0,200}}): was (?P<was>{_CTY}), but now (?P<now>{_CTY})"
)
_CONSTANTS: dict[str, JsonValue] = {"null": None, "cty.True": True, "cty.False": False}


@dataclass(frozen=True)
class Difference:
    # The blocks that lead to the attribute, and its own name.
    names: tuple[str, ...]
    configured: JsonValue
    held: JsonValue
    # The paste that shows it, and where in that.
    paste: str
    span: tuple[int, int]


def pasted_change(symptom: DiffSymptom, report: ParsedReport) -> str:
    """The whole change, of which the symptom quotes only the start."""
    found = (change for text in report.printed for change in changes(text))
    whole = (c.text for c in found if (c.address, c.action) == (symptom.address, symptom.action))
    return next(whole, plain(symptom.quote))


def _values(part: Part) -> tuple[JsonValue, JsonValue] | None:
    """What is configured and what is held, for a value or a list of values that changes."""
    if not (part.sign and part.name):
        return None
    if part.shape == "value":
        return part.new, part.old
    is_whole = not part.hides_some and all(one.shape == "value" for one in part.parts)
    if part.shape == "list" and is_whole:
        return [one.new for one in part.parts if one.sign != "-"], part.before
    return None


def _in_plan(symptom: DiffSymptom, paste: str) -> Iterator[Difference]:
    lines = paste.split("\n")
    for names, part in read_plan(paste).walk():
        values = _values(part)
        # Plans are full of `false -> null` and the like, which change nothing.
        if not values or not any(values) or values[0] == values[1]:
            continue
        if not symptom.attributes or not set(symptom.attributes).isdisjoint(names):
            start, end = (len("\n".join(lines[:at])) for at in (part.first, part.end))
            yield Difference(names, *values, paste, (start, end))


def _from_cty(text: str) -> JsonValue:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    kind, _, inner = text.removesuffix(")").partition("(")
    if kind.endswith("Empty"):
        return {} if "Map" in kind else []
    value: JsonValue = None if kind == "cty.NullVal" else json.loads(inner)
    return value


def _in_error(symptom: ErrorSymptom) -> Iterator[Difference]:
    paste = one_line(plain(symptom.quote))
    # In an inconsistent final plan, both values are the provider's own.
    for found in _WAS_BUT_NOW.finditer(paste) if "result after apply" in paste else ():
        with suppress(ValueError):
            names = tuple(re.findall(r"[A-Za-z_][\w-]*", found["path"]))
            values = _from_cty(found["was"]), _from_cty(found["now"])
            if names and any(values):
                yield Difference(names, *values, paste, found.span())


def differences(symptom: Symptom, report: ParsedReport) -> list[Difference]:
    if isinstance(symptom, ErrorSymptom):
        return list(_in_error(symptom))[:_MAX_DIFFERENCES]
    if isinstance(symptom, DiffSymptom) and symptom.action in ("update", "replace"):
        return list(_in_plan(symptom, pasted_change(symptom, report)))[:_MAX_DIFFERENCES]
    return []

"""Whether the output of one step shows a symptom."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import assert_never

from tfrepro.judge.causes import is_defect, shows_incomplete_config
from tfrepro.judge.phrases import (
    Vocabulary,
    come_in_order,
    contains,
    fills_lines,
    numbers_differ,
    without_paths,
)
from tfrepro.model.observation import Answer, StepRecord
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    NoCheck,
    OutputSymptom,
    QuerySymptom,
    Symptom,
    WarningSymptom,
)
from tfrepro.output.crashes import Crash, crash_in
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.plans import Change, changes_at, is_same_replacement, outputs
from tfrepro.output.text import SOURCE_LINE, plain
from tfrepro.output.values import Style, in_style, with_one_placeholder, without_types

# An error with this share of the reported words may be the same one, reworded.
_SIMILAR_SHARE = 0.75
_LIBRARY_FRAME = re.compile(r"(?:cty|convert|gocty|reflect|rand|big|strings|sync|function)\.")
_RESOURCE = re.compile(r"(?:module\.[\w-]+\.)*(?:data\.)?([\w-]+)(?:\.([\w-]+))?")
# Some errors give the reporter's own name for a thing with no quotes round it.
_BARE_NAME = re.compile(r"\b(the (?:variable|output|module|resource)) [\w-]+(?= )", re.I)
_KEY = re.compile(r'\["?([^\]"]{1,200})"?\]')
_ALTERING = ("create", "update", "replace", "destroy", "forget")
_NOBODYS = Vocabulary(frozenset())


@dataclass(frozen=True)
class Match:
    # False for something so like the symptom that its absence cannot be claimed either.
    exact: bool
    label: str
    sample: str
    signature: str = ""
    # An error or a warning.
    error: Diagnostic | None = None
    change: Change | None = None
    crash: Crash | None = None
    # It differs from the reported output in nothing but absolute paths.
    but_for_paths: bool = False


def tail(output: str, lines: int = 12) -> str:
    printed = plain(output[-20_000:]).splitlines()
    return "\n".join([line for line in printed if line.strip()][-lines:])


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def own_frames(frames: tuple[str, ...]) -> list[str]:
    """The frames that tell bugs apart: many different ones end in the same library call."""
    names = [re.sub(r"\.func[\d.]+$", "", frame.rpartition("/")[2]) for frame in frames]
    return [name for name in names if not _LIBRARY_FRAME.match(name)] or names


def _headline(panic: str) -> str:
    """A panic's message, less the values that Go prints after it."""
    return re.split(r" \(|[:=]? cty\.", panic.removeprefix("panic: "), maxsplit=1)[0]


def crash_match(crash: Crash, exact: bool = True) -> Match:
    signature = _digest(
        _NOBODYS.fingerprint(_headline(crash.message)), *own_frames(crash.frames)[:1]
    )
    return Match(exact, f"panic: {_headline(crash.message)}", crash.text, signature, crash=crash)


def error_match(error: Diagnostic, exact: bool = True) -> Match:
    signature = _digest(_NOBODYS.fingerprint(_BARE_NAME.sub(r"\1 |", error.message)))
    return Match(exact, f"{error.severity.title()}: {error.summary}", error.text, signature, error)


def _same_resource(reported: str, observed: str, vocabulary: Vocabulary) -> bool:
    theirs, ours = (_RESOURCE.match(re.sub(r"\[.*?\]", "", text)) for text in (reported, observed))
    if not theirs or not ours:
        return True
    # A cut-down configuration often has other names than the real one that the output came from.
    return theirs[1] == ours[1] and (
        theirs[2] == ours[2] or not theirs[2] or not vocabulary.has(theirs[2])
    )


def _same_instance(reported: str, observed: str, vocabulary: Vocabulary) -> bool:
    """A key that the configuration lacks comes from the reporter's larger one."""
    keys = zip(_KEY.findall(reported)[::-1], _KEY.findall(observed)[::-1], strict=False)
    return all(
        theirs == ours or not (theirs.isdigit() or vocabulary.has(theirs)) for theirs, ours in keys
    )


def _lacks_something_else(reported: str, error: Diagnostic) -> bool:
    """Any fragment has undeclared names, so such an error counts only for the reported name."""
    names = re.findall(r'"([^"]+)"', error.message) if shows_incomplete_config(error) else []
    return not all(contains(reported, name) for name in names[:2])


def same_particulars(
    reported: str, address: str, error: Diagnostic, vocabulary: Vocabulary
) -> bool:
    """Whether two messages in the same words are about the same thing."""
    if not _same_resource(address, error.address, vocabulary):
        return False
    # A defect strikes whichever instance comes first.
    return is_defect(error) or (
        _same_instance(address, error.address, vocabulary)
        and not numbers_differ(reported, f"{error.summary}: {error.detail}")
        and not _lacks_something_else(reported, error)
    )


def _diagnostic(
    symptom: ErrorSymptom | WarningSymptom, found: list[Diagnostic], vocabulary: Vocabulary
) -> Match | None:
    reported = f"{symptom.summary}: {symptom.detail}"
    expected = symptom.expected if isinstance(symptom, ErrorSymptom) else ""
    # An error pasted as one line has its place and source mixed into the detail.
    flattened = re.search(r"\bline \d+", reported) is not None
    similar = None
    for error in found:
        observed = error.text if flattened else f"{error.severity} {error.message}"
        share = vocabulary.share(reported, observed)
        as_expected = expected and vocabulary.share(expected, observed) == 1
        if as_expected and vocabulary.share(expected, reported) < 1:
            continue
        if share == 1 and same_particulars(reported, symptom.address, error, vocabulary):
            return error_match(error)
        if share >= _SIMILAR_SHARE:
            similar = similar or error_match(error, exact=False)
    return similar


def _error(symptom: ErrorSymptom, record: StepRecord, vocabulary: Vocabulary) -> Match | None:
    found = errors(record.output)
    # Some failures are a bare line, with none of the marks of an error.
    if not symptom.summary and record.failed and not found:
        unquoted = _without_source(record.output)
        if vocabulary.share(symptom.detail, unquoted) == 1:
            signature = _digest(_NOBODYS.fingerprint(f": {symptom.detail}"))
            return Match(True, symptom.detail, tail(unquoted), signature)
    return _diagnostic(symptom, found, vocabulary)


def warnings(output: str) -> list[Diagnostic]:
    return [one for one in diagnostics(output) if one.severity == "warning"]


def answer_to(query: QuerySymptom, record: StepRecord) -> Answer | None:
    return next((a for a in record.answers if (a.of, a.jq) == (query.of, query.jq)), None)


def _query(query: QuerySymptom, record: StepRecord) -> Match | None:
    answer = answer_to(query, record)
    return Match(True, f"{query.jq} holds", answer.shown) if answer and answer.holds else None


def _crash(symptom: CrashSymptom, record: StepRecord, vocabulary: Vocabulary) -> Match | None:
    crash = crash_in(record.output)
    if crash is None:
        return None
    if (
        symptom.message
        and vocabulary.share(_headline(symptom.message), f"panic {crash.message}") < 1
    ):
        return None if crash.message else crash_match(crash, exact=False)
    theirs, ours = own_frames(symptom.frames)[:2], own_frames(crash.frames)
    elsewhere = bool(theirs and ours) and not set(theirs) & set(ours + list(crash.frames))
    other_program = len({symptom.origin, crash.origin} - {None}) > 1
    return crash_match(crash, exact=not elsewhere and not other_program)


def _is_reported_change(symptom: DiffSymptom, change: Change, vocabulary: Vocabulary) -> bool:
    # A pasted plan may come from a larger configuration, with more attributes changing.
    shared = len(set(symptom.attributes) & set(change.attributes))
    named = _RESOURCE.match(re.sub(r"\[.*?\]", "", symptom.address))
    if named and named[2] and not vocabulary.has(named[2]) and vocabulary.count(named[1]) > 1:
        # The plan calls it something else, and it could be any of several.
        return False
    return (
        symptom.action in (None, change.action)
        and _same_resource(symptom.address, change.address, vocabulary)
        and _same_instance(symptom.address, change.address, vocabulary)
        and 2 * shared >= len(set(symptom.attributes))
        and (change.action != "replace" or is_same_replacement(symptom.quote, change.text))
    )


def _diff(symptom: DiffSymptom, record: StepRecord, vocabulary: Vocabulary) -> Match | None:
    planned = [
        change
        for change in changes_at(record)
        if change.action == symptom.action or change.action in _ALTERING
    ]
    reported = [change for change in planned if _is_reported_change(symptom, change, vocabulary)]
    if symptom.action in ("replace", "destroy"):
        # An update in place is what a fix for an unwanted replacement looks like.
        planned = [change for change in planned if change.action in ("replace", "destroy")]
    for change in reported or planned:
        label = f"plans to {change.action} {change.address}"
        return Match(bool(reported), label, change.text, change=change)
    return None


def _without_source(output: str) -> str:
    return "\n".join(line for line in plain(output).splitlines() if not SOURCE_LINE.match(line))


def _are_identical(names: tuple[str, ...], output: str) -> bool:
    printed = outputs(output)
    if not printed.keys() >= set(names):
        return False
    values = [printed[name] for name in names]
    if len(values) == 1:
        elements = values[0].splitlines()[1:-1] or values[0].split(",")
        # Since 0.12, brackets around a splat make a list inside the list.
        if elements[0].strip() in ("[", "tolist([") and elements[-1].strip(" ,)") == "]":
            elements = elements[1:-1]
        values = [re.sub(r"^\S+ = ", "", element.strip()).rstrip(",") for element in elements]
    return len(values) > 1 and len(set(values)) == 1


def _output(symptom: OutputSymptom, record: StepRecord) -> Match | None:
    text = _without_source(record.output) if record.failed else plain(record.output)
    if symptom.exit_status is None:
        ended_so = bool(symptom.present) or not record.failed
    else:
        ended_so = record.exit_status == symptom.exit_status
    holds = fills_lines if symptom.whole_lines else contains
    if not (
        ended_so
        and all(holds(text, wanted) for wanted in symptom.present)
        and (not symptom.in_order or come_in_order(text, symptom.present))
        and not any(contains(text, unwanted) for unwanted in symptom.absent)
        and (not symptom.identical or _are_identical(symptom.identical, text))
    ):
        return None
    shown = [line for line in text.splitlines() if any(contains(line, t) for t in symptom.present)]
    label = f"exit status {record.exit_status}" if symptom.exit_status else "the reported output"
    return Match(True, label, "\n".join(shown) or tail(text))


def _output_anywhere(
    symptom: OutputSymptom, record: StepRecord, vocabulary: Vocabulary
) -> Match | None:
    """The reporter's folders are not ours."""
    present = tuple(without_paths(text, vocabulary) for text in symptom.present)
    if present == symptom.present:
        return None
    printed = record.replace(output=without_paths(record.output, vocabulary))
    match = _output(symptom.replace(present=present), printed)
    return match and replace(match, exact=False, but_for_paths=True)


def _output_however_printed(
    symptom: OutputSymptom, record: StepRecord, reported: Style, observed: Style
) -> Match | None:
    """A hit if the reporter's release would have printed the run's values as they were pasted.

    Any other difference in printing may or may not be the bug, so it gives only a near match.
    """

    def restyled(ours: Callable[[str], str], theirs: Callable[[str], str]) -> Match | None:
        present, absent = (
            [theirs(with_one_placeholder(text)) for text in texts]
            for texts in (symptom.present, symptom.absent)
        )
        if not all(map(str.strip, (*present, *absent))):
            return None
        printed = record.replace(output=ours(with_one_placeholder(plain(record.output))))
        return _output(symptom.replace(present=present, absent=absent), printed)

    as_reported = partial(in_style, style=reported) if reported < observed else str
    # A text is absent only if it is so in the reporter's style too.
    literal = None if symptom.absent and reported < observed else _output(symptom, record)
    if match := literal or restyled(as_reported, str):
        return match
    loosely = without_types if reported == observed else partial(in_style, style=Style.BARE)
    match = restyled(loosely, loosely)
    return match and replace(match, exact=False)


def find(
    symptom: Symptom,
    record: StepRecord,
    vocabulary: Vocabulary,
    styles: tuple[Style, Style] = (Style.TYPED, Style.TYPED),
) -> Match | None:
    """`styles` says how the reporter's release and the run's print values."""
    if isinstance(symptom, HangSymptom):
        if record.limit != "time" or not contains(plain(record.output), symptom.marker):
            return None
        return Match(True, "still running at the time limit", tail(record.output))
    if record.limit:
        return None
    match symptom:
        case ErrorSymptom():
            return _error(symptom, record, vocabulary)
        case CrashSymptom():
            return _crash(symptom, record, vocabulary)
        case DiffSymptom():
            return _diff(symptom, record, vocabulary)
        case OutputSymptom():
            printed = _output_however_printed(symptom, record, *styles)
            return printed or _output_anywhere(symptom, record, vocabulary)
        case WarningSymptom():
            return _diagnostic(symptom, warnings(record.output), vocabulary)
        case QuerySymptom():
            return _query(symptom, record)
        case NoCheck():
            return None
        case _:
            assert_never(symptom)

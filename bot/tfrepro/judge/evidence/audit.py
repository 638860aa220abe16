"""Finds the causes that one run shows, and names the parts that further runs have to test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfrepro.hcl.statements import Statement, statements
from tfrepro.judge import causes
from tfrepro.judge.anchors import anchors
from tfrepro.judge.answers import has_replied
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.claims import other_symptom
from tfrepro.judge.evidence.departures import Departure, Origins, OwnFile
from tfrepro.judge.evidence.earlier_work import earlier_work
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.inputs import lacking_inputs
from tfrepro.judge.evidence.steps import StepDeparture, StepOrigins
from tfrepro.judge.evidence.whole_report import unmet_claims
from tfrepro.judge.phrases import contains, words
from tfrepro.model.parsed_report import ELIDED, ParsedReport

# So many words in a row do not get into our text and the symptom by chance.
_ECHO_WORDS = 4
# Their results differ from one run or one plan to the next.
_IMPURE = ("timestamp", "plantimestamp", "uuid", "bcrypt")
_PRINTS = re.compile(r"provisioner|error_message|data\.external|output\.")
_STEER_A_PLAN = ("ignore_changes", "create_before_destroy", "prevent_destroy", "depends_on")
_DECLARATIONS = ("type", "description", "sensitive", "nullable")

Part = Departure | StepDeparture | OwnFile


@dataclass(frozen=True)
class Audit:
    # If there are any, the hit is ours.
    causes: tuple[Cause, ...]
    # The hit has to stay when these are taken out, or else given other values.
    suspects: tuple[Part, ...] = ()
    # The pasted files that it is computed from. A paste does not show how a file ends.
    pasted: tuple[str, ...] = ()


def _echoes(text: str, hit: Hit) -> bool:
    """Whether a text of ours holds the very words of the symptom."""
    said = words(
        hit.error.message if hit.error else hit.match.crash.message if hit.match.crash else ""
    )
    ours = f" {' '.join(words(text))} "
    runs = (said[at : at + _ECHO_WORDS] for at in range(len(said) - _ECHO_WORDS + 1))
    return any(f" {' '.join(run)} " in ours for run in runs if all(map(str.isalpha, run)))


def _text_of(part: Part, hit: Hit) -> str:
    if isinstance(part, OwnFile):
        return "\n".join(text for path, text in hit.repro.every_file() if path == part.path)
    if isinstance(part, StepDeparture):
        return str(hit.repro.steps[part.number - 1])
    is_written = part.statement.value and part.kind not in ("omitted", "elided")
    return part.statement.text if is_written else ""


def _speaks(part: Part) -> bool:
    if isinstance(part, Departure):
        return part.kind in ("added", "changed") and bool(
            _PRINTS.search(" ".join(part.statement.trail))
        )
    return isinstance(part, StepDeparture) and part.speaks


def _is_gap_in_subject(gap: Statement, hit: Hit, parsed_report: ParsedReport) -> bool:
    """Whether what was left out would have had a say in the symptom."""
    trails = {statement.trail for statement in hit.sources}
    if hit.error and causes.shows_incomplete_config(hit.error):
        return not gap.value
    if hit.match.change:
        if gap.value:
            return (
                gap.trail in {statement.trail for statement in hit.changing} and ELIDED in gap.text
            )
        # The report speaks of an argument that steers the plan, and does not show it.
        code = " ".join(text for _, text in hit.repro.every_file())
        unseen = (name for name in _STEER_A_PLAN if name in parsed_report.text and name not in code)
        return gap.top.handle in hit.match.change.address and any(unseen)
    if gap.value:
        return gap.trail in trails or (
            hit.block is not None and gap.top.trail == hit.block.top.trail and hit.names(gap)
        )
    if hit.block and gap.trail == hit.block.trail:
        # An error that repeats one of the reporter's own values is about that.
        return not any(map(hit.quotes, hit.sources))
    return gap.trail in trails or (hit.is_value and not hit.sources)


def _decides(departure: Departure, hit: Hit, parsed_report: ParsedReport) -> bool:
    statement = departure.statement
    if departure.kind == "elided":
        return _is_gap_in_subject(statement, hit, parsed_report)
    if departure.kind == "omitted":
        return bool(
            hit.block and statement.top.trail == hit.block.top.trail and hit.names(statement)
        )
    if any(statement.key == changing.key for changing in hit.changing):
        # Healthy Terraform plans an update of whatever is changed.
        updates = hit.match.change is not None and hit.match.change.action == "update"
        is_edit = not any(
            statement.key == first.key for first in statements(hit.repro.files.items())
        )
        return (updates and is_edit) or any(name in _IMPURE for name, _ in statement.calls)
    if not statement.value or statement.name in _DECLARATIONS:
        return False
    return any(statement.key == source.key for source in hit.sources)


def _read_files(hit: Hit, files: list[OwnFile]) -> Iterator[OwnFile]:
    code = "\n".join(statement.text for statement in hit.sources if statement.value)
    return (file for file in files if file.path.rpartition("/")[2] in code)


def _pasted_inputs(hit: Hit, parsed_report: ParsedReport) -> tuple[str, ...]:
    pastes = {text.strip() for text in parsed_report.code}
    files = [OwnFile(path) for path, text in hit.repro.files.items() if text.strip() in pastes]
    return tuple(file.path for file in _read_files(hit, files))


def _unanchored(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    """A draft may have taken its frames or attributes from what a store made the run print."""
    # A hit that needs a reply has been tied to the report already.
    is_improvised = hit.observation.improvised and not has_replied(hit.observation)
    if is_improvised and not any(
        contains(parsed_report.text, name) for name in anchors(hit.repro, hit.match)
    ):
        yield Cause(
            "store",
            "a store's answers, since the report names neither its frame nor its attribute",
            "the stack trace, the error or the plan, pasted as text",
        )


def _unclaimed(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    """The rest of the report is in question only once the symptom itself is the reported one."""
    yield from [*other_symptom(hit, parsed_report)] or unmet_claims(hit, parsed_report)
    yield from _unanchored(hit, parsed_report)
    if hit.match.crash and not hit.has_own_panic:
        yield Cause("other-symptom", "a panic that the configuration's own command printed")


def audit(hit: Hit, parsed_report: ParsedReport, *, chosen: bool, emulated: bool) -> Audit:
    """A symptom that a maintainer has `chosen` need not be the report's."""
    origins = Origins(hit.repro, parsed_report, told_values=not hit.is_value)
    steps = StepOrigins(hit.repro, parsed_report.replace(chosen=chosen))
    departures, files = origins.departures(), list(map(OwnFile, origins.own_files()))
    parts: list[Part] = [*departures, *files, *steps.departures()]

    is_trusted = parsed_report.vouched or chosen
    found = [] if is_trusted else [*_unclaimed(hit, parsed_report)]
    found += steps.of_hit(hit)
    found += [part.cause for part in parts if _echoes(_text_of(part, hit), hit)]
    if hit.proves_itself:
        return Audit(tuple(found), tuple(filter(_speaks, parts)))
    found += [
        departure.cause for departure in departures if _decides(departure, hit, parsed_report)
    ]
    found += (file.cause for file in _read_files(hit, files))
    if not parsed_report.vouched:
        found += (*lacking_inputs(hit, parsed_report), *earlier_work(hit, emulated=emulated))
    suspects = (p for p in parts if not (isinstance(p, Departure) and p.kind == "elided"))
    pasted = () if is_trusted else _pasted_inputs(hit, parsed_report)
    return Audit(tuple(dict.fromkeys(found)), tuple(suspects), pasted)

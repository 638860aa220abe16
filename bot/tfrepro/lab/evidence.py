"""The further runs that tell whether a hit is our doing. `judge/evidence` has the invariants."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, get_args

from tfrepro.hcl.statements import Configuration
from tfrepro.hcl.syntax import text_of
from tfrepro.judge.evidence.audit import Part, audit
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.departures import Departure, OwnFile
from tfrepro.judge.evidence.earlier_work import earlier_work
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.inputs import lacking_inputs
from tfrepro.judge.evidence.steps import StepDeparture, doubts_about
from tfrepro.judge.evidence.surroundings import Lack, Trace
from tfrepro.judge.evidence.whole_report import unmet_claims
from tfrepro.judge.phrases import contains
from tfrepro.lab import variations
from tfrepro.model.files import is_safe_path
from tfrepro.model.observation import Access, Actor, Observation, StepRecord
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.steps import MAX_STEPS
from tfrepro.model.symptoms import NoCheck
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import plain
from tfrepro.repair.tidy import tidy

# Each round sets aside the parts that the last showed to be needed.
_MAX_ROUNDS = 5
# Up to this many parts are tried one by one, so that the reporter is asked for the right one.
_MAX_SINGLES = 4
_OPAQUE = (".tf.json", ".tofu.json", ".tfstate", ".tfvars.json")
# They are leap years, so that every day exists in them.
_OTHER_YEARS = (1996, 2096)


@dataclass(frozen=True)
class Probe:
    """How a changed repro fared."""

    hit: bool
    # Where it has no hit because it did not get that far, or failed in another way.
    failure: StepRecord | None = None
    # It could not be run at all.
    unrun: bool = False
    # The run that hit.
    observation: Observation | None = None

    @property
    def is_clean(self) -> bool:
        return not (self.hit or self.failure or self.unrun)


class Prober(Protocol):
    """Runs repros on the versions, and under the conditions, that gave the hit."""

    def probe(self, repro: Repro) -> Probe: ...

    def trace(self, repro: Repro) -> Sequence[Access] | None:
        """What one run reaches for. None if it cannot be traced."""


_Change = Callable[[Repro, Sequence[Part]], Repro]


def _declarations(repro: Repro, parts: Sequence[Part]) -> list[Part]:
    """The parts that the reporter's own code refers to, without which nothing would run."""
    departures = [part for part in parts if isinstance(part, Departure)]
    ours = {part.statement.key for part in departures if part.kind == "added"}
    configuration = Configuration(repro.every_file())
    theirs = [s for s in configuration.statements if s.value and s.key not in ours]
    read = {statement.key for statement in configuration.behind(theirs)}
    defaults = {s.handle for s in theirs if s.name == "default"}
    return [
        part
        for part in departures
        if part.kind == "added"
        and part.statement.handle not in defaults
        and (
            (part.statement.top.key in ours and part.statement.top.key in read)
            or (part.statement.key in read and part.statement.top.name in ("variable", "locals"))
        )
    ]


def _blamed(parts: Sequence[Part], failure: StepRecord | None) -> list[Part]:
    """The parts that an error names, or else those of the block that it is in."""
    if failure is None:
        return []
    found = errors(failure.output)
    said = " ".join(f"{error.message} {error.snippet}" for error in found) or plain(failure.output)
    places = " ".join(re.sub(r'" "| "', ".", f"{error.context} {error.address}") for error in found)
    named: list[Part] = []
    near: list[Part] = []
    for part in parts:
        if isinstance(part, OwnFile):
            named += [part] * any(contains(said, name) for name in part.path.split("/"))
        elif isinstance(part, StepDeparture):
            near += [part] * (part.number <= failure.number)
        else:
            statement = part.statement
            values = [
                text_of(n) for n in (part.theirs or statement).literals if len(text_of(n)) > 3
            ]
            label = (
                statement.handle.rpartition(".")[2]
                if statement.handle.startswith("var.")
                else statement.name
            )
            named += [part] * (contains(said, label) or any(value in said for value in values))
            near += [part] * (statement.top.trail[0].removeprefix("resource.") in places)
    return named or near


class _Experiments:
    def __init__(self, repro: Repro, prober: Prober) -> None:
        self._repro = repro
        self._probe = prober.probe

    def _decisive(self, parts: list[Part], change: _Change) -> list[Part]:
        """Of parts that together make the hit go, those that do so alone."""
        singles = parts if 1 < len(parts) <= _MAX_SINGLES else []
        return [p for p in singles if self._probe(change(self._repro, [p])).is_clean] or parts

    def settle(
        self, parts: list[Part], change: _Change
    ) -> tuple[list[Part], list[Part], list[Part]]:
        """The parts whose change ends the hit, those that cannot change, and those in doubt."""
        needed: list[Part] = []
        for _ in range(_MAX_ROUNDS):
            if not parts or (probe := self._probe(change(self._repro, parts))).hit:
                return [], needed, []
            if probe.is_clean:
                return self._decisive(parts, change), needed, []
            if not (blamed := _blamed(parts, probe.failure) or (parts if len(parts) == 1 else [])):
                break
            needed += blamed
            parts = [part for part in parts if part not in blamed]
        return [], needed, parts


def _can_be_empty(hit: Hit, parts: Sequence[Part]) -> list[Part]:
    """The guessed values, but for those without which there is no instance or no change."""
    configuration = hit.configuration
    repeaters = (s for s in configuration.statements if s.name in ("count", "for_each"))
    needed = {statement.key for statement in (*configuration.behind(repeaters), *hit.changing)}
    return [
        part
        for part in parts
        if isinstance(part, Departure)
        and part.kind == "added"
        and part.statement.handle.startswith(("var.", "local."))
        and part.statement.key not in needed
    ]


def _sensitive_guesses(hit: Hit, parts: list[Part], prober: Prober) -> list[Part]:
    """Of the parts that cannot be taken out, those whose value or shape decides the hit."""
    experiments = _Experiments(hit.repro, prober)
    decisive, refused, unclear = experiments.settle(parts, variations.enlarged)
    decisive = decisive or experiments.settle(refused + unclear, variations.varied)[0]
    optional = _can_be_empty(hit, [part for part in parts if part not in refused])
    if decisive or variations.emptied(hit.repro, optional).files == hit.repro.files:
        return decisive
    return experiments.settle(optional, variations.emptied)[0]


def _rested_on(hit: Hit, suspects: Sequence[Part], prober: Prober) -> list[Part]:
    if hit.proves_itself:
        # Only what could have printed it is in question.
        stays = not suspects or prober.probe(variations.undone(hit.repro, suspects)).hit
        return [] if stays else list(suspects)
    kept = _declarations(hit.repro, suspects)
    kept += [part for part in suspects if isinstance(part, Departure) and part.kind == "told"]
    removable = [part for part in suspects if part not in kept]
    decisive, needed, unclear = _Experiments(hit.repro, prober).settle(removable, variations.undone)
    # What can neither be taken out nor varied could be doing anything.
    opaque = [
        part
        for part in needed
        if isinstance(part, StepDeparture)
        or (isinstance(part, OwnFile) and part.path.endswith(_OPAQUE))
    ]
    if found := decisive + unclear + opaque:
        return found
    return _sensitive_guesses(hit, list(filter(variations.can_vary, kept + needed)), prober)


def _is_suspect(lack: Lack, hit: Hit) -> bool:
    """No stand-in has the content of the reporter's own, so no run could clear this lack."""
    if hit.error and lack.kind == "path" and contains(hit.error.message, lack.name):
        return True
    # A provider tries many paths, and says so when one that it needs is missing.
    return hit.is_downstream_of(lack.actor) and not (lack.actor == "provider" and lack.stand_in)


def _untraced(hit: Hit) -> list[Cause]:
    """What Terraform computes with no file, program or provider needs no trace."""
    if not any(map(hit.is_downstream_of, get_args(Actor))):
        return []
    return [Cause("untraced", "something that the sandbox lacks, since `strace` cannot run in it")]


def _lacked(hit: Hit, prober: Prober, *, emulated: bool) -> list[Cause]:
    """What the hit reached for and did not find, unless it has no say in the hit."""
    accesses = prober.trace(hit.repro)
    if accesses is None:
        return _untraced(hit)
    trace = Trace(hit.repro, accesses, emulated=emulated)
    lacks = trace.lacks()
    suspects = [lack for lack in lacks if _is_suspect(lack, hit)]
    if hit.record.limit == "time":
        suspects += trace.waits()
    elif hit.is_a_programs_failure:
        suspects += trace.added_to()
    if suspects:
        return [lack.cause for lack in suspects]
    paths = {lack.stand_in: lack for lack in lacks if is_safe_path(lack.stand_in)}
    # A missing folder may first be asked for like a file.
    files = {p: "stand-in\n" for p in paths if not any(q.startswith(f"{p}/") for q in paths)}
    if files and prober.probe(hit.repro.replace(files=hit.repro.files | files)).is_clean:
        return [paths[path].cause for path in files]
    return []


def lacked_by_miss(
    miss: Hit, parsed_report: ParsedReport, prober: Prober, *, emulated: bool
) -> list[Cause]:
    """What may have made a run clean, or made it fail in another way than the reported one."""
    unmade = [*lacking_inputs(miss, parsed_report), *earlier_work(miss, emulated=emulated)]
    if miss.record.failed and unmade:
        return unmade
    accesses = prober.trace(miss.repro)
    if accesses is None:
        return _untraced(miss)
    lacks = Trace(miss.repro, accesses, emulated=emulated).lacks()
    return list(dict.fromkeys(lack.cause for lack in lacks if _is_suspect(lack, miss)))


def _rests_on_the_clock(hit: Hit, prober: Prober) -> bool:
    upstream = hit.upstream or hit.configuration.statements
    if not any(name in variations.CLOCKS for one in upstream for name, _ in one.calls):
        return False
    moved = (variations.in_another_year(hit.repro, year) for year in _OTHER_YEARS)
    return any(prober.probe(repro).is_clean for repro in moved)


def _is_clean_as_written(hit: Hit, parsed_report: ParsedReport, prober: Prober) -> bool:
    """Whether a draft shows what the report, complete and run as it stands, does not."""
    read = tidy(parsed_report.read)
    if read.missing or read.variants or isinstance(read.symptom, NoCheck):
        return False
    same = (read.files, read.steps) == (hit.repro.files, hit.repro.steps)
    return not same and not doubts_about(read) and prober.probe(read).is_clean


def _is_whole_when_unhurried(hit: Hit, parsed_report: ParsedReport, prober: Prober) -> bool:
    """A person's commands are seconds apart, and ours may share one time stamp."""
    if len(hit.repro.steps) >= MAX_STEPS:
        return False
    slower = variations.pausing_before(hit.repro, hit.record.number)
    seen = prober.probe(slower).observation
    return seen is not None and not any(unmet_claims(Hit.of(slower, seen), parsed_report))


def causes_of(
    hit: Hit, parsed_report: ParsedReport, prober: Prober, *, chosen: bool, emulated: bool
) -> list[Cause]:
    """Why a hit does not count. The stages go from cheap to dear, and a cause ends them."""
    found = audit(hit, parsed_report, chosen=chosen, emulated=emulated)
    is_partial = {cause.kind for cause in found.causes} == {"partial-symptom"}
    if found.causes and not (is_partial and _is_whole_when_unhurried(hit, parsed_report, prober)):
        return list(found.causes)
    if not (hit.proves_itself or parsed_report.vouched):
        if lacked := _lacked(hit, prober, emulated=emulated):
            return list(dict.fromkeys(lacked))
        if _rests_on_the_clock(hit, prober):
            return [Cause("clock", "today's date", "a version with a fixed time for the clock")]
    if parts := _rested_on(hit, found.suspects, prober):
        return list(dict.fromkeys(part.cause for part in parts))
    if found.pasted and prober.probe(variations.unterminated(hit.repro, found.pasted)).is_clean:
        name = f"`{found.pasted[0]}`"
        what = f"the line ending that we gave {name}"
        return [Cause("line-ending", what, f"a command that writes {name}")]
    is_in_question = hit.repro.notes_about("draft") and not (hit.proves_itself or chosen)
    if is_in_question and _is_clean_as_written(hit, parsed_report, prober):
        return [Cause("draft", "the draft, since the report as it is written does not show it")]
    return []

"""The experiments that tell whether a hit rests on a part of ours."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tfrepro.hcl.statements import Configuration
from tfrepro.hcl.syntax import text_of
from tfrepro.judge.evidence.audit import audit, cause_of
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.departures import Departure
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.steps import StepDeparture, doubts_about
from tfrepro.judge.evidence.variations import OwnFile, Part, can_vary, undone, unterminated, varied
from tfrepro.judge.phrases import contains
from tfrepro.model.observation import StepRecord
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import NoCheck
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import plain
from tfrepro.repair.tidy import tidy

# Each round sets aside the parts that the last showed to be needed.
_MAX_ROUNDS = 5
# Up to this many parts are tried one by one, so that the reporter is asked for the right one.
_MAX_SINGLES = 4
_OPAQUE = (".tf.json", ".tofu.json", ".tfstate", ".tfvars.json")


@dataclass(frozen=True)
class Probe:
    """How a changed repro fared."""

    hit: bool
    # Where it has no hit because it did not get that far, or failed in another way.
    failure: StepRecord | None = None
    # It could not be run at all.
    unrun: bool = False

    @property
    def is_clean(self) -> bool:
        return not (self.hit or self.failure or self.unrun)


Prober = Callable[[Repro], Probe]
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
    def __init__(self, repro: Repro, probe: Prober) -> None:
        self._repro = repro
        self._probe = probe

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


def _rested_on(hit: Hit, suspects: Sequence[Part], probe: Prober) -> list[Part]:
    experiments = _Experiments(hit.repro, probe)
    if hit.proves_itself:
        # Only what could have printed it is in question.
        return list(suspects) if suspects and not probe(undone(hit.repro, suspects)).hit else []
    kept = _declarations(hit.repro, suspects)
    kept += [part for part in suspects if isinstance(part, Departure) and part.kind == "told"]
    decisive, needed, unclear = experiments.settle([p for p in suspects if p not in kept], undone)
    # What can neither be taken out nor varied could be doing anything.
    opaque = [
        part
        for part in needed
        if isinstance(part, StepDeparture)
        or (isinstance(part, OwnFile) and part.path.endswith(_OPAQUE))
    ]
    if found := decisive + unclear + opaque:
        return found
    return experiments.settle(list(filter(can_vary, kept + needed)), varied)[0]


def _is_clean_as_written(hit: Hit, parsed_report: ParsedReport, probe: Prober) -> bool:
    """Whether a draft shows what the report, complete and run as it stands, does not."""
    if not hit.repro.notes_about("draft"):
        return False
    read = tidy(parsed_report.read)
    if read.missing or read.variants or isinstance(read.symptom, NoCheck):
        return False
    same = (read.files, read.steps) == (hit.repro.files, hit.repro.steps)
    return not same and not doubts_about(read) and probe(read).is_clean


def causes_of(
    hit: Hit, parsed_report: ParsedReport, probe: Prober, *, chosen: bool, emulated: bool
) -> list[Cause]:
    """The parts of ours that a hit rests on. With none, it counts."""
    found = audit(hit, parsed_report, chosen=chosen, emulated=emulated)
    if found.causes:
        return list(found.causes)
    if parts := _rested_on(hit, found.suspects, probe):
        return list(dict.fromkeys(map(cause_of, parts)))
    if found.pasted and probe(unterminated(hit.repro, found.pasted)).is_clean:
        name = f"`{found.pasted[0]}`"
        return [Cause(f"the line ending that we gave {name}", f"a command that writes {name}")]
    if not hit.proves_itself and not chosen and _is_clean_as_written(hit, parsed_report, probe):
        return [Cause("the draft, since the report as it is written does not show it")]
    return []

"""A report seldom says whether its listings stand together, follow each other or are rivals."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tfrepro.errors import BadInput
from tfrepro.judge.causes import shows_incomplete_config
from tfrepro.lab.candidates import Candidate, Tried, long_shot, variants_of
from tfrepro.lab.parsed_report import parse_report
from tfrepro.model.repro import WAYS, Repro
from tfrepro.model.symptoms import DiffSymptom, NoCheck, OutputSymptom, Symptom
from tfrepro.output.diagnostics import errors


def _may_come_from_a_layout(symptom: Symptom) -> bool:
    """Any two stages give a diff, any part that is run alone lacks something, and a run without
    the listing that is said to have no effect rightly prints the old value."""
    is_a_lack = any(map(shows_incomplete_config, errors(symptom.quote)))
    return is_a_lack or isinstance(symptom, DiffSymptom | OutputSymptom | NoCheck)


def _experiment(repro: Repro) -> tuple[object, ...]:
    return repro.files, repro.steps, repro.symptom


def in_other_layouts(tried: Sequence[Tried]) -> Iterator[Candidate]:
    """Only the rules' own reading gives way. Each layout is held to the report as so read."""
    first = tried[0].candidate
    told = first.request.parsed_report
    if not (told and told.source) or told.chosen or any(one.facts.hits for one in tried):
        return
    from tfrepro.readers.rules.pipeline import finished

    if _experiment(finished(told.read)) != _experiment(first.repro):
        return
    for way in WAYS:
        # Another layout may be past a limit that the first was not.
        with suppress(BadInput):
            other = parse_report(told.source, way)
            for repro in variants_of(finished(other.read)):
                is_new = all(_experiment(repro) != _experiment(t.candidate.repro) for t in tried)
                if is_new and not (repro.missing or _may_come_from_a_layout(repro.symptom)):
                    yield long_shot(repro, first.request.replace(parsed_report=other))

"""What is wrong with a manifest, in words that its author can act on."""

import difflib
from collections.abc import Iterator, Sequence
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tfrepro.model.manifest.commands import PROGRAMS
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Note, Repro, Span
from tfrepro.model.steps import Command, Moment, Shell, Signal, Step
from tfrepro.model.symptoms import QuerySymptom, Symptom
from tfrepro.model.versions import Pins, Versions

_PLAINLY = {
    "missing": "this key is needed",
    "tuple_type": "this has to be a list, as in [...] or under [[double brackets]]",
    "string_type": "this has to be text, in quotation marks",
    "string_pattern_mismatch": "this is not the name of an environment variable",
    "dict_type": "this has to be a table",
    "model_type": "this has to be a table",
    "model_attributes_type": "this has to be a table",
}


def _by_kind(union: object) -> dict[str, type[BaseModel]]:
    return {kind.model_fields["kind"].default: kind for kind in get_args(get_args(union)[0])}


_STEPS, _CHECKS = _by_kind(Step), _by_kind(Symptom)
_TABLES: dict[str, type[BaseModel]] = {
    **_STEPS,
    **_CHECKS,
    "good": Pins,
    "other_versions": Pins,
    "notes": Note,
    "replies": Reply,
    "where": Span,
    "signal": Signal,
    "during": Moment,
}


def _unknown_key(place: tuple[int | str, ...], nesting: Sequence[type[BaseModel]]) -> str:
    *parents, key = (part for part in place if isinstance(part, str))
    table = Versions if parents == ["versions"] else _TABLES.get(parents[-1]) if parents else Repro
    table = nesting[len(parents)] if nesting else table
    keys = list((table or Repro).model_fields)
    if parents and not nesting and key in Repro.model_fields and key not in ("files", "versions"):
        return f"there is no such key here. The repro's `{key}` has to come before any [table]"
    if nearest := difflib.get_close_matches(key, keys, 1):
        return f"there is no such key. Did you mean `{nearest[0]}`?"
    return f"there is no such key, only {', '.join(k for k in keys if k != 'binaries')}"


def _fault(fault: ErrorDetails, nesting: Sequence[type[BaseModel]]) -> str:
    place = fault["loc"]
    if fault["type"] == "extra_forbidden":
        message = _unknown_key(place, nesting)
    elif fault["type"] == "union_tag_not_found" and place[0] == "steps":
        message = "a step needs `args` (a command of Terraform's), `script`, `files` or `kind`"
    elif fault["type"].startswith("union_tag"):
        kinds = [*(_STEPS if place[0] == "steps" else _CHECKS)]
        kinds = [kind for kind in kinds if kind != "none" or place[0] == "symptom"]
        message = f"`kind` has to be one of {', '.join(kinds)}"
    else:
        message = _PLAINLY.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    # pydantic puts the `kind` of a step or a check into its place. People count from 1.
    kind_at = (
        {"symptom": 1, "steps": 2, "also": 2, "expected": 2}.get(str(place[0])) if place else 0
    )
    parts = [part for at, part in enumerate(place) if at != kind_at and part != "[key]"]
    shown = ".".join(str(part + 1) if isinstance(part, int) else part[:80] for part in parts)
    return f"{shown}: {message}" if shown else message


def explained(error: ValidationError, *nesting: type[BaseModel]) -> str:
    """For another file than a manifest, `nesting` has its own table and then the one inside."""
    return "; ".join(_fault(fault, nesting) for fault in error.errors()[:3])


def _check_slips(repro: Repro) -> Iterator[str]:
    for name, check in repro.named_checks():
        given = check.model_dump(exclude_defaults=True, exclude={"step", "quote"})
        if check.kind in ("error", "warning", "output") and not given:
            yield f"{name}: it says nothing to look for"
        number = check.step or repro.last_running_step
        if isinstance(check, QuerySymptom) and check.of == "plan" and number:
            step = repro.steps[number - 1]
            if not (isinstance(step, Command) and (step.name == "plan" or step.plan_file)):
                yield (
                    f"{name}: step {number} has no plan to query. Set `step` to a `plan`, "
                    "or to a step that applies or shows a saved plan"
                )


def _step_slips(repro: Repro) -> Iterator[str]:
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Command) and (step.name in PROGRAMS or " " in step.name):
            yield (
                f"steps.{number}: a list in args holds the words after `terraform`, each on its "
                'own, as in ["plan", "-refresh=false"]'
            )
        if isinstance(step, Command | Shell) and step.during and not repro.overlaps(number):
            yield f"steps.{number}: `during` needs a command or a script as the step before"


def slips(repro: Repro) -> Iterator[str]:
    """Mistakes that make a valid repro, whose runs would pass for a verdict."""
    yield from _check_slips(repro)
    yield from _step_slips(repro)

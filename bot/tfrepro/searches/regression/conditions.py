"""A symptom as the condition of an `assert`, which holds once the symptom is gone."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tfrepro.hcl.syntax import quoted
from tfrepro.judge.checks import described
from tfrepro.model.result import Result
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    OutputSymptom,
    QuerySymptom,
    Symptom,
)
from tfrepro.output.plans import changes
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.runs import Run
from tfrepro.searches.regression.values import NAME, constant, is_address, of_json

# A run can see nothing of an earlier one but its outputs.
WATCHED_OUTPUT = "tfrepro_watched"

_PRINTED = re.compile(rf"\s*({NAME}) += (.+)", re.DOTALL | re.ASCII)
_COMPARISON = re.compile(rf"\s*((?:\.{NAME})(?:\.{NAME}|\[\d+\])*)\s*([=!]=)\s*", re.ASCII)
_AND = re.compile(r"\s*(?:and\b|\Z)")


@dataclass(frozen=True)
class Asserted:
    runs: list[Run]
    # What has to be in the configuration as `WATCHED_OUTPUT`.
    watched: str = ""


def _compared(output: str, sign: str, value: str) -> str:
    # To `==`, a list and a tuple of the same elements differ.
    return f"jsonencode(output{output}) {sign} jsonencode({value})"


def _of_query(jq: str) -> Iterator[str | None]:
    """Only comparisons with a value, joined by `and`."""
    while jq:
        found = _COMPARISON.match(jq)
        try:
            value, end = json.JSONDecoder().raw_decode(jq, found.end()) if found else (None, 0)
        except (ValueError, RecursionError):
            found = None
        if not found or not (joint := _AND.match(jq, end)):
            yield None
            return
        yield _compared(found[1], found[2], of_json(value))
        jq = jq[joint.end() :]


def _terms(check: Symptom) -> Iterator[str | None]:
    """What is all true where the check holds. None stands for a part that HCL cannot say."""
    if isinstance(check, QuerySymptom) and check.of == "outputs":
        yield from _of_query(check.jq)
    elif isinstance(check, OutputSymptom) and not check.is_mere_success:
        for sign, texts in (("==", check.present), ("!=", check.absent)):
            for printed in map(_PRINTED.fullmatch, texts):
                value = printed and constant(printed[2])
                yield _compared(f".{printed[1]}", sign, value) if printed and value else None
        if check.identical:
            named = ", ".join(f"output.{name}" for name in check.identical)
            is_safe = all(re.fullmatch(NAME, name) for name in check.identical)
            yield f"length(distinct(flatten([{named}]))) == 1" if is_safe else None
        if check.exit_status:
            yield None
    else:
        yield None


def _all_hold(checks: tuple[Symptom, ...]) -> str:
    terms = [term for check in checks for term in _terms(check)]
    return " && ".join(filter(None, terms)) if all(terms) else ""


def _watched(symptom: DiffSymptom, result: Result) -> str:
    """The part of a resource that the plan should leave as it is."""
    sample = next(outcome.sample for outcome in result.outcomes if outcome.hit)
    change = next(iter(changes(sample)), None)
    if not change or change.action not in ("update", "replace"):
        raise NoTest("a test cannot see what a plan creates, destroys or reads")
    if change.address.startswith("module.") or not is_address(change.address):
        raise NoTest(f"a test cannot see inside a module, where {change.address[:100]} changes")
    if symptom.action == "replace":
        return f"{change.address}.id"
    if not symptom.attributes:
        return change.address
    named = ", ".join(map(quoted, symptom.attributes))
    return f"{{ for name, value in {change.address} : name => value if contains([{named}], name) }}"


def asserted(runs: list[Run], result: Result) -> Asserted:
    """The runs, so that the last one fails on the symptom that the result shows."""
    repro, symptom = result.repro, result.repro.symptom
    *before, last = runs
    if any(isinstance(check, ErrorSymptom) for check in repro.expected) or (
        isinstance(symptom, ErrorSymptom) and symptom.expected
    ):
        raise NoTest("the reporter expects an error, and a test cannot check an error's words")
    if isinstance(symptom, DiffSymptom):
        if last.options.get("mode"):
            raise NoTest("a test cannot see what a refresh finds")
        refresh = replace(last, name="before", command="apply", options={"mode": "refresh-only"})
        watched = _watched(symptom, result)
        condition = f"{watched} == run.before.{WATCHED_OUTPUT}"
        plan = replace(last, name=f"step_{last.step}_plan", command="plan", condition=condition)
        return Asserted([*before, refresh, plan], watched)
    condition = _all_hold(repro.expected)
    if not condition and not isinstance(symptom, ErrorSymptom | CrashSymptom):
        if not (seen := _all_hold((symptom,))):
            raise NoTest(
                "a test sees only errors, crashes, changed resources and the values of outputs, "
                f"and this repro looks for {described(symptom) or 'runs that differ'}"
            )
        condition = f"!({seen})"
    return Asserted([*before, replace(last, condition=condition)])

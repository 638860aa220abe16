"""What the report says went wrong, so that no repair takes it away."""

import re

from tfrepro.judge.phrases import contains
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.output.diagnostics import Diagnostic
from tfrepro.output.text import one_line


def reported_error(repro: Repro) -> str:
    """The words of the reported error. Empty when the symptom is something else."""
    symptom = repro.symptom
    if not isinstance(symptom, ErrorSymptom):
        return ""
    return one_line(f"{symptom.summary} {symptom.detail}") or one_line(symptom.quote)


def blamed_lines(repro: Repro) -> list[str]:
    """The lines of configuration that the reported error quotes."""
    return re.findall(r"^[│\s]{0,12}\d+: +(\S.*\S)", repro.symptom.quote, re.M)


def reports(repro: Repro, kind: str) -> bool:
    """Whether the reported error matches the pattern `kind`."""
    return re.search(kind, reported_error(repro), re.I) is not None


def is_reported(repro: Repro, error: Diagnostic) -> bool:
    """Whether an error may be the reported one. Another of its kind names something else."""
    reported = reported_error(repro)
    if not reported:
        return False
    names = re.findall(r'"([^"]+)"|\'([^\']+)\'', error.message)
    named = all(contains(reported, "".join(name)) for name in names)
    return named and (contains(reported, error.summary) or contains(error.message, reported))

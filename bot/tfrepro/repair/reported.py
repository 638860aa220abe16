"""What the report says went wrong, so that no repair takes it away."""

import re

from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.output.text import one_line


def reported_error(repro: Repro) -> str:
    """The words of the reported error. Empty when the symptom is something else."""
    symptom = repro.symptom
    if not isinstance(symptom, ErrorSymptom):
        return ""
    return one_line(f"{symptom.summary} {symptom.detail}") or one_line(symptom.quote)


def reports(repro: Repro, kind: str) -> bool:
    """Whether the reported error matches the pattern `kind`."""
    return re.search(kind, reported_error(repro), re.I) is not None

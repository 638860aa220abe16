"""A result as one JSON object."""

import json

from tfrepro.model.result import Result
from tfrepro.report.wording import explanation, headline


def as_json(result: Result) -> str:
    wording = {"headline": headline(result), "explanation": explanation(result)}
    return json.dumps(result.model_dump(mode="json") | wording, indent=2)

"""A result as one JSON object."""

from tfrepro.model.result import Result
from tfrepro.output.text import safe_json
from tfrepro.report.wording import explanation, headline


def as_json(result: Result, command: str | None = None) -> str:
    wording = {"headline": headline(result), "explanation": explanation(result), "command": command}
    return safe_json(result.model_dump(mode="json") | wording)

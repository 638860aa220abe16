"""A result as one JSON object."""

from tfrepro.model.result import Result
from tfrepro.output.text import safe_json
from tfrepro.report.commands import IN_A_TERMINAL, Commands
from tfrepro.report.wording import explanation, headline


def as_json(result: Result, command: str | None = None, commands: Commands = IN_A_TERMINAL) -> str:
    explained = explanation(result, commands)
    wording = {"headline": headline(result), "explanation": explained, "command": command}
    return safe_json(result.model_dump(mode="json") | wording)

"""What the Actions runner gives a step, and takes from it."""

import os
import re
import sys
import traceback
from pathlib import Path

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.report.markdown import one_line
from tfrepro.tracker.payloads import Event
from tfrepro.tracker.reference import REPOSITORY


def _required(name: str) -> str:
    if not os.environ.get(name):
        raise BadInput(f"{name} is not set: `tfrepro github` handles an event of GitHub Actions")
    return os.environ[name]


def repository() -> str:
    name = _required("GITHUB_REPOSITORY")
    if not re.fullmatch(REPOSITORY, name, re.ASCII):
        raise BadInput("GITHUB_REPOSITORY is not of the form OWNER/NAME")
    return name


def event() -> tuple[str, Event]:
    name, path = _required("GITHUB_EVENT_NAME"), Path(_required("GITHUB_EVENT_PATH"))
    try:
        return name, Event.model_validate_json(path.read_bytes())
    except OSError as error:
        raise BadInput(f"cannot read the event in {path}: {error.strerror}") from error
    except ValidationError as error:
        raise BadInput.invalid(str(path), error) from error


def run_id() -> str | None:
    return os.environ.get("GITHUB_RUN_ID")


def repository_url() -> str:
    return f"{os.environ.get('GITHUB_SERVER_URL') or 'https://github.com'}/{repository()}"


def run_url() -> str | None:
    server = os.environ.get("GITHUB_SERVER_URL")
    return f"{server}/{repository()}/actions/runs/{run_id()}" if server and run_id() else None


def log(message: str) -> None:
    """One line that the runner cannot take for a command, whatever the message holds."""
    print(f"tfrepro: {one_line(message)}", file=sys.stderr, flush=True)


def log_traceback() -> None:
    for line in traceback.format_exc().splitlines():
        log(line)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)


def set_output(name: str, value: str) -> None:
    """For values of our own making only: a line break in one would forge another output."""
    _append("GITHUB_OUTPUT", f"{name}={value}\n")


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)

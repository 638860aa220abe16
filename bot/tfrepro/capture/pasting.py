"""The report to paste, written so that the rules read it back as the same repro."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile

import tomli_w

from tfrepro.capture.symptom import check_of, failure_in, unwanted
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    OutputSymptom,
    Symptom,
    WarningSymptom,
)
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import diagnostics
from tfrepro.output.plans import changes
from tfrepro.output.text import one_line, plain
from tfrepro.templating import render

REPORT = "report.md"
_TITLE_CHARACTERS = 120
_CRASH_LINES = 60
_TAGS = {"tf": "hcl", "tofu": "hcl", "tfvars": "hcl", "tfstate": "json", "json": "json"}


@dataclass(frozen=True)
class Sighting:
    """A hit of the disguised repro, which is the only source of what the report shows."""

    result: Result
    # All that the symptom's step printed.
    output: str

    @property
    def sample(self) -> str:
        return next(outcome.sample for outcome in self.result.outcomes if outcome.hit)


def restated(symptom: Symptom, seen: Sighting) -> Symptom:
    """In the words of the last run, so that none is left over from the first."""
    said: Symptom | None = None
    if isinstance(symptom, CrashSymptom):
        said = failure_in(seen.output)
    elif isinstance(symptom, ErrorSymptom | WarningSymptom):
        said = next(map(check_of, diagnostics(seen.sample)), None)
    elif isinstance(symptom, OutputSymptom):
        # Text that the user only named, as of a flaky bug, may be part of an error.
        said = failure_in(seen.output, symptom.present[0].strip("*"))
    elif isinstance(symptom, DiffSymptom):
        said = next(map(unwanted, changes(seen.sample)), None)
    return (said or symptom).replace(step=symptom.step)


def title_of(repro: Repro) -> str:
    command = next(step.name for step in reversed(repro.steps) if isinstance(step, Command))
    match repro.symptom:
        case CrashSymptom(message=message):
            title = f"{command} crashes: {message}".rstrip(": ")
        case ErrorSymptom(summary=summary):
            title = f"{command} fails: {summary}"
        case WarningSymptom(summary=summary):
            title = f"{command} warns: {summary}"
        case DiffSymptom(address=address, action=action):
            title = f"{command} shows an unwanted change: {action} {address}"
        case _:
            title = f"{command} prints the wrong thing"
    return one_line(title)[:_TITLE_CHARACTERS]


def _fence(text: str, tag: str = "") -> str:
    edge = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{edge}{tag}\n{text.strip(chr(10))}\n{edge}"


def _listing(path: str, text: str) -> str:
    return _fence(text, f"{_TAGS.get(path.rpartition('.')[2], 'text')} title={path}")


def _typed(step: Command, program: str) -> str:
    words = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    line = " ".join([*words, program, *map(shlex.quote, step.args)])
    return f"echo {shlex.quote(step.stdin.strip())} | {line}" if step.stdin else line


def _listed(reply: Reply) -> str:
    """The body stays as it was sent, where TOML allows, since each of its values has to be seen."""
    fields = reply.model_dump(exclude_defaults=True, exclude={"quote"})
    body = reply.body or ""
    if "'''" in body or not body.replace("\n", "").isprintable():
        return "[[replies]]\n" + tomli_w.dumps(fields)
    fields.pop("body", None)
    return f"[[replies]]\n{tomli_w.dumps(fields)}body = '''\n{body}'''\n"


def _shown(symptom: Symptom, seen: Sighting) -> str:
    if isinstance(symptom, CrashSymptom) and (crash := crash_in(seen.output)):
        lines = plain(seen.output).splitlines()
        opening = crash.text.strip().partition("\n")[0].strip()
        at = next((at for at, line in enumerate(lines) if opening in line), 0)
        headings = (n for n in range(at) if lines[n].startswith(("Stack trace", "Error:", "!!!")))
        return "\n".join(lines[max(headings, default=at) : at + _CRASH_LINES])
    if isinstance(symptom, ErrorSymptom | WarningSymptom):
        same = (one for one in diagnostics(seen.output) if one.summary == symptom.summary)
        return next((one.text for one in same if one.address == symptom.address), seen.sample)
    if isinstance(symptom, DiffSymptom):
        # Whatever follows the change itself starts at the margin.
        first, *rest = seen.sample.split("\n")
        return "\n".join([first, *takewhile(lambda line: not line[:1].isalpha(), rest)])
    return seen.sample


def report_of(repro: Repro, seen: Sighting) -> str:
    program = "tofu" if repro.versions.tool == "opentofu" else "terraform"
    steps = [_typed(step, program) for step in repro.steps if isinstance(step, Command)]
    paths = sorted(repro.files, key=lambda path: ("/" in path, path.endswith(".tfstate"), path))
    symptom = repro.symptom
    return render(
        "capture/report.md.j2",
        repro=repro,
        result=seen.result,
        files={path: _listing(path, repro.files[path]) for path in paths},
        steps=_fence("\n".join(steps), "sh"),
        shown=_fence(_shown(symptom, seen)),
        replies=_fence("\n".join(map(_listed, repro.replies)), "toml"),
        wrong=symptom.present[0].strip("*") if isinstance(symptom, OutputSymptom) else "",
    )

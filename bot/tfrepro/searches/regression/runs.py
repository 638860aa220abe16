"""Steps as `run` blocks, which can only plan and apply."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse, quoted, text_of
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.values import NAME, constant, is_address, of_json

VARIABLE_FILES = (".tfvars", ".tfvars.json")

# These change nothing that a later step could see. `terraform test` has an `init` of its own.
_READING = {"init", "get", "validate", "show", "output", "version", "providers", "graph"}
_TAKE_A_VALUE = {"var", "var-file", "target", "replace", "out", "parallelism", "lock-timeout"}
_IMMATERIAL = {
    *("auto-approve", "input", "no-color", "compact-warnings", "detailed-exitcode", "json"),
    *("out", "lock", "lock-timeout", "parallelism", "chdir"),
}


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    # The step whose files it runs on, and the folder of their root module.
    step: int
    folder: str
    command: str
    # Each name with its value in HCL.
    options: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    condition: str = ""


def _flags(step: Command) -> Iterator[tuple[str, str]]:
    words = list(step.args)
    while words:
        if (word := words.pop(0)).startswith("-"):
            name, equals, value = word.lstrip("-").partition("=")
            yield name, words.pop(0) if name in _TAKE_A_VALUE and words and not equals else value


def _in_file(path: str, files: Mapping[str, str]) -> dict[str, str | None]:
    if path not in files:
        raise NoTest(f"the variables in {path} are not among the repro's files")
    if not path.endswith(".json"):
        return {n: constant(text_of(a.value)) for n, a in parse(files[path]).attributes.items()}
    try:
        return {name: of_json(value) for name, value in json.loads(files[path]).items()}
    except (ValueError, AttributeError, RecursionError):
        raise NoTest(f"{path} is no JSON object") from None


def _variables(step: Command, folder: str, files: Mapping[str, str]) -> dict[str, str]:
    """From every source, in Terraform's order of precedence."""
    here = sorted(path for path in files if folder_of(path) == folder)
    declared = {
        block.labels[0]: text_of(kind.value) if (kind := block.attributes.get("type")) else "string"
        for path in here
        if path.endswith(CONFIG_SUFFIXES)
        for block in parse(files[path]).blocks("variable")
        if block.labels
    }

    def typed(name: str, text: str) -> dict[str, str | None]:
        is_text = declared.get(name, "string") in ("string", "number", "bool")
        return {name: quoted(text) if is_text else constant(text)}

    values: dict[str, str | None] = {}
    for name, text in step.env.items():
        if name.startswith("TF_VAR_"):
            values |= typed(name.removeprefix("TF_VAR_"), text)
    for pattern in (r"terraform\.tfvars(\.json)?", r".+\.auto\.tfvars(\.json)?"):
        for path in here:
            if re.fullmatch(pattern, posixpath.basename(path)):
                values |= _in_file(path, files)
    for flag, text in _flags(step):
        if flag == "var-file":
            values |= _in_file(posixpath.normpath(f"{folder}/{text}"), files)
        elif flag == "var":
            values |= typed(*text.partition("=")[::2])
    for name, value in values.items():
        if value is None or not re.fullmatch(NAME, name):
            raise NoTest(f"the variable {name[:60]!r} is given no plain value")
    return {name: value for name, value in values.items() if value}


def _options(number: int, step: Command) -> dict[str, str]:
    options = {"mode": "refresh-only"} if step.name == "refresh" else {}
    addresses: dict[str, list[str]] = {}
    for flag, value in _flags(step):
        if flag in ("target", "replace") and is_address(value):
            addresses.setdefault(flag, []).append(value)
        elif flag == "refresh-only":
            options["mode"] = flag
        elif flag == "refresh":
            options[flag] = "false" if value == "false" else "true"
        elif flag not in _IMMATERIAL and flag not in ("var", "var-file"):
            raise NoTest(f"a test has nothing like the -{flag[:40]} of step {number}")
    return options | {flag: f"[{', '.join(named)}]" for flag, named in addresses.items()}


def _run(repro: Repro, number: int, step: Command) -> Run:
    moved = next((value for flag, value in _flags(step) if flag == "chdir"), ".")
    folder = posixpath.normpath(f"{step.directory}/{moved}")
    command = "apply" if step.name in ("apply", "refresh") else "plan"
    return Run(
        name=f"step_{number}_{command}",
        step=number,
        folder=folder,
        command=command,
        options={} if step.name in _READING else _options(number, step),
        variables=_variables(step, folder, repro.files_at(number)),
    )


def _commands(repro: Repro) -> Iterator[tuple[int, Command]]:
    last = symptom_step(repro)
    for number, step in enumerate(repro.steps[:last], 1):
        if isinstance(step, Edit):
            continue
        is_command = isinstance(step, Command)
        if not isinstance(step, Command) or step.name not in {
            *_READING,
            "plan",
            "apply",
            "refresh",
        }:
            what = str(step).partition("\n")[0][:80] if is_command else f"a {step.kind} step"
            raise NoTest(f"a test can only plan and apply, and step {number} is {what}")
        if step.signal or step.during or (step.must_fail and number < last):
            raise NoTest(f"a test cannot take step {number}, which {repro.manner(number)}")
        yield number, step


def runs_of(repro: Repro) -> list[Run]:
    """As far as the symptom's step."""
    commands = list(_commands(repro))
    runs: list[Run] = []
    saved: dict[str | None, Run] = {}
    for number, step in commands:
        if step.name in _READING:
            continue
        run = _run(repro, number, step)
        if step.name == "plan" and step.plan_file:
            saved[step.plan_file] = run
        elif planned := saved.get(step.plan_file):
            run = replace(planned, name=run.name, command="apply")
        runs.append(run)
    number, step = commands[-1]
    if step.name in ("init", "get", "validate") or not runs:
        # What these find, a plan finds too.
        runs.append(_run(repro, number, step))
    if len({run.folder for run in runs}) > 1:
        raise NoTest("the steps run in several folders, and a test has one state")
    return runs

"""Whether an ordinary error stands where a crash was reported, which is how panics are fixed."""

import re
from collections.abc import Sequence

from tfrepro.judge import causes
from tfrepro.judge.checks import step_of, window_of
from tfrepro.judge.phrases import contains
from tfrepro.model.observation import StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Step
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.output.text import plain

# Terraform's own words for a part of the configuration that this release does not know.
_UNKNOWN = re.compile(
    r"Unsupported (?:argument|attribute|block type|operator)|Invalid (?:\w+ )?resource type"
    r"|Invalid (?:data source|ephemeral resource$)"
    r"|Call to unknown function|Unknown provider function|Reserved \w+ \w+ name"
    r"|(?:Variables|Function calls) not allowed|Invalid type specification|experiment"
    r"|invalid or unknown key|Unknown root level key",
    re.I,
)
# Its words for any other configuration, state or plugin that this release cannot take up.
_UNFIT = re.compile(
    r"Unsupported (?:\w+ Core version|state file format)"
    r"|Missing required (?:argument|provider)|Insufficient \S+ blocks"
    r"|Incompatible (?:API|provider) version|Failed to (?:load|install|instantiate|read) "
    r"|Could not load plugin|Inconsistent dependency lock file|initialization required"
    r"|managed by newer provider version|flag provided but not defined|Failed to parse command-line"
    r"|required field is not set",
    re.I,
)
# A function that was taken out keeps its name, so as to say what replaced it.
_RETIRED = re.compile(r'the "\w+" function was deprecated')
_ARGUMENT = re.compile(r"(?m)^\s*([\w-]+)\s*=(.*)")


def inputs_of(step: Command) -> tuple[object, ...]:
    return step.directory, step.env, re.findall(r"--?var(?:-file)?[= ]\S+", " ".join(step.args))


def _is_rehearsal(earlier: Step, crashing: Step, record: StepRecord) -> bool:
    """Whether an earlier command only looked at what the crashing one is given."""
    if not (isinstance(earlier, Command) and isinstance(crashing, Command)):
        return False
    if earlier.name == "validate":
        return earlier.directory == crashing.directory
    # An `apply` that fails halfway leaves another state than the one that the crash needs.
    began = earlier.name == "apply" and re.search(r"(?m)^Plan: \d", plain(record.output))
    return (
        earlier.name in ("plan", "apply")
        and not began
        and inputs_of(earlier) == inputs_of(crashing)
    )


def _is_same_step(repro: Repro, record: StepRecord) -> bool:
    number = step_of(repro, repro.symptom)
    if record.number not in window_of(repro, repro.symptom.replace(step=number)):
        return False
    steps = repro.steps
    return record.number >= number or _is_rehearsal(
        steps[record.number - 1], steps[number - 1], record
    )


def cannot_parse(error: Diagnostic) -> bool:
    """Whether the release does not know a syntax, a block, an argument or a function."""
    return _UNKNOWN.search(error.summary) is not None or causes.is_syntax_error(error)


def fell_short(error: Diagnostic) -> bool:
    """Whether the release could not take up the configuration at all."""
    return (
        cannot_parse(error)
        or _UNFIT.search(error.summary) is not None
        or _RETIRED.search(error.message) is not None
        or causes.shows_incomplete_config(error)
        or causes.lacks_server(error)
    )


def _made_up_arguments(repro: Repro, invented: Sequence[str]) -> set[str]:
    """A provider may reject one by its name alone, and point at the whole block."""
    arguments = (found for _, text in repro.every_file() for found in _ARGUMENT.findall(text))
    return {name for name, value in arguments if any(contains(value, one) for one in invented)}


def replaces_crash(repro: Repro, record: StepRecord, invented: Sequence[str]) -> bool:
    """`record` is a step that failed, and `invented` the names and values that we made up."""
    if not isinstance(repro.symptom, CrashSymptom) or crash_in(record.output):
        return False
    found = errors(record.output)
    if not found or any(fell_short(error) or causes.is_defect(error) for error in found):
        return False
    ours = _made_up_arguments(repro, invented)
    rejected = any(contains(error.message, name) for error in found for name in ours)
    return not rejected and _is_same_step(repro, record)

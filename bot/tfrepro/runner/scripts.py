"""Turns a repro's steps into the scripts that the sandbox runs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from tfrepro.hcl.requirements import allow_versions
from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.diffs import diff_of
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import DiffSymptom, OutputSymptom
from tfrepro.model.versions import numbers
from tfrepro.runner.conditions import disturbances, under
from tfrepro.runner.interpreter import Interpreter, Running, Script, environment_of
from tfrepro.runner.shared_mount import with_functions
from tfrepro.runner.stages import Stage
from tfrepro.runner.tuning import NO_HASHES, TUNING

_NO_PROMPT = re.compile(r"--?(?:auto-approve|input)\b")

# Gives the files that emulators want added, for the files and stage of a step.
Overrides = Callable[[Mapping[str, str], Stage], dict[str, str]]


def stage_environment(folder: PurePosixPath) -> dict[str, str]:
    return {
        "PATH": f"{folder}/bin:/bin",
        "TF_CLI_ARGS_init": f"-plugin-dir={folder}/plugins",
        "CHECKPOINT_DISABLE": "1",
    }


class ScriptWriter:
    """Writes each step's script in turn, with what the sandbox adds to it."""

    def __init__(
        self,
        repro: Repro,
        stage_environment: Callable[[Stage], dict[str, str]],
        overrides: Overrides,
        tuning: bool,
        keeping: bool = False,
        defaults: Mapping[str, str] | None = None,
    ) -> None:
        self._defaults = dict(defaults or {})
        self._repro = repro
        self._stage_environment = stage_environment
        self._overrides = overrides
        self._keeping = keeping
        self._tuning = tuning
        self._keep_constraints = "version-constraints" in repro.involves
        self._interpreter = Interpreter(repro)
        self.notes: list[Note] = []

    def script(self, number: int, stage: Stage, conditions: Conditions = PLAIN) -> Script:
        step = self._repro.steps[number - 1]
        if not isinstance(step, Running):
            return Script("")
        if isinstance(step, Command) and self._hides_its_plan(number, step, stage):
            asking = [arg for arg in step.args if not _NO_PROMPT.match(arg)]
            # Approval is asked for even so, and no prompt for a variable can take the "yes".
            step = step.replace(args=asking, stdin="yes\n", env=step.env | {"TF_INPUT": "0"})
        step = under(step, conditions)
        is_init = isinstance(step, Command) and step.name == "init"
        script = self._interpreter.script(
            number,
            step,
            versions=stage,
            as_run=lambda files: self._as_run(files, stage),
            environment=self._environment(step, stage, conditions),
            wrapper="unhashing" if is_init and self._tuning else "",
            keeping=self._keeping,
        )
        return replace(script, text=with_functions(disturbances(conditions) + script.text))

    def _hides_its_plan(self, number: int, step: Command, stage: Stage) -> bool:
        """Before 0.15, `apply` prints its plan only when it has to ask for approval."""
        readers = (c for c in self._repro.checks if isinstance(c, DiffSymptom | OutputSymptom))
        return (
            step.name == "apply"
            and step.stdin is None
            and any((check.step or self._repro.last_running_step) == number for check in readers)
            and numbers(stage.cli.program.version) < (0, 15)
        )

    def _as_run(self, files: dict[str, str], stage: Stage) -> dict[str, str]:
        allowed = files if self._keep_constraints else allow_versions(files, stage.versions)
        if diff := diff_of(files, allowed):
            text = "Rewrote version constraints to allow the versions that were run"
            note = Note(kind="repair", rule="version-constraints", text=text, diff=diff)
            self.notes.append(note.replace(subject="constraints"))
        return allowed | self._overrides(allowed, stage)

    def _environment(self, step: Running, stage: Stage, conditions: Conditions) -> dict[str, str]:
        tuning = NO_HASHES | ({} if conditions.untuned else TUNING) if self._tuning else {}
        defaults = self._defaults | tuning
        return defaults | environment_of(step) | self._stage_environment(stage)

"""Turns a repro's steps into the scripts that the sandbox runs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfrepro.emulators.choice import placeholders
from tfrepro.hcl.requirements import allow_versions
from tfrepro.judge.sighting import symptom_step
from tfrepro.model.repro import Note, Repro, diff_of
from tfrepro.model.steps import Command, Edit, Outside, Shell
from tfrepro.model.symptoms import DiffSymptom, OutputSymptom
from tfrepro.model.versions import numbers
from tfrepro.runner.stages import Stage
from tfrepro.templating import render

CONSTRAINTS_RULE = "version-constraints"

# None of these changes what Terraform decides. `--no-tuning` leaves them out.
_TUNING = {
    # Making a certificate for each start of a provider costs more than a small plan.
    "TF_DISABLE_PLUGIN_TLS": "1",
    # The programs live for a second or so, and need hardly collect garbage.
    "GOGC": "800",
    "GOMEMLIMIT": "1GiB",
    # Providers otherwise send every trace line to Terraform, which parses it and drops it.
    "TF_LOG_SDK": "off",
    "TF_LOG_SDK_PROTO": "off",
    "TF_LOG_SDK_FRAMEWORK": "off",
    "TF_LOG_SDK_HELPER_SCHEMA": "off",
    # Before 0.13, this does what leaving hashes out of the lock file does since.
    "TF_SKIP_PROVIDER_VERIFY": "1",
}
_UNATTENDED = {
    "TF_INPUT": "0",
    "TF_CLI_ARGS_apply": "-auto-approve",
    "TF_CLI_ARGS_destroy": "-auto-approve",
}
_ABOUT_LOCKS = re.compile(r"lock file|lock\.hcl|checksum|providers lock", re.I)
_ABOUT_CONSTRAINTS = re.compile(r"(?:version|given|configured) constraint|\w+ Core version", re.I)
_NO_PROMPT = re.compile(r"--?(?:auto-approve|input)\b")
_DETAILED_EXIT_CODE = re.compile(r"-detailed-exitcode\b")

# Gives the files that emulators want added, for the files and stage of a step.
Overrides = Callable[[Mapping[str, str], Stage], dict[str, str]]


@dataclass(frozen=True)
class Script:
    text: str
    successes: tuple[int, ...] = (0,)
    may_fail: bool = False


def _subject(repro: Repro) -> str:
    return f"{repro.symptom.model_dump_json()} {' '.join(map(str, repro.steps))}"


def is_about_locks(repro: Repro) -> bool:
    return _ABOUT_LOCKS.search(_subject(repro)) is not None


def stage_environment(folder: PurePosixPath) -> dict[str, str]:
    return {
        "PATH": f"{folder}/bin:/bin",
        "TF_CLI_ARGS_init": f"-plugin-dir={folder}/plugins",
        "CHECKPOINT_DISABLE": "1",
    }


def step_script(
    command: Sequence[str] = (), environment: Mapping[str, str] | None = None, **options: object
) -> str:
    outside = options.get("outside", False)
    defaults = dict.fromkeys(("outside", "unlock", "reinit", "unhash"), False)
    return render(
        "run/step.sh.j2",
        **{**defaults, "files": {}, "remove": (), "directory": ".", "stdin": None, **options},
        home="/scratch/outside" if outside else "/scratch/work",
        command=command,
        environment=environment or {},
    )


def _command(step: Command | Shell | Outside) -> tuple[str, ...]:
    return (
        ("/bin/bash", "-c", step.script) if isinstance(step, Shell) else ("terraform", *step.args)
    )


class ScriptWriter:
    """Writes each step's script in turn, keeping track of the files that the folder holds."""

    def __init__(
        self,
        repro: Repro,
        environment_of: Callable[[Stage], dict[str, str]],
        overrides: Overrides,
        tuning: bool,
    ) -> None:
        self._repro = repro
        self._environment_of = environment_of
        self._overrides = overrides
        self._tuning = tuning and not is_about_locks(repro)
        self._keep_constraints = _ABOUT_CONSTRAINTS.search(_subject(repro)) is not None
        self._written: dict[str, str] = {}
        self._initialised: Stage | None = None
        self.notes: list[Note] = []

    def script(self, number: int, stage: Stage) -> Script:
        step = self._repro.steps[number - 1]
        if not isinstance(step, Command | Shell | Outside):
            # Files are written by the next step that runs anything, for the stage that it has.
            if isinstance(step, Edit):
                self._written = {p: t for p, t in self._written.items() if p not in step.files}
            return Script("")
        if isinstance(step, Command) and self._hides_its_plan(number, step, stage):
            asking = [arg for arg in step.args if not _NO_PROMPT.match(arg)]
            step = step.replace(args=asking, stdin="yes\n")
        overlay = step.files if isinstance(step, Outside) else {}
        files = self._as_run(self._repro.files_at(number) | overlay, stage)
        is_init = isinstance(step, Command) and step.name == "init"
        switched = self._initialised not in (None, stage)
        text = step_script(
            _command(step),
            self._environment(step, stage),
            files={path: text for path, text in files.items() if self._written.get(path) != text},
            remove=self._gone(number, files),
            directory=step.directory,
            stdin=step.stdin.removesuffix("\n")
            if isinstance(step, Command) and step.stdin
            else None,
            outside=isinstance(step, Outside),
            unlock=switched,
            reinit=isinstance(step, Outside) or (switched and not is_init),
            unhash=is_init and self._tuning,
        )
        if isinstance(step, Outside):
            return Script(text)
        self._written, self._initialised = files, stage
        return Script(
            text, (0, 2) if _DETAILED_EXIT_CODE.search(str(step)) else (0,), step.may_fail
        )

    def _hides_its_plan(self, number: int, step: Command, stage: Stage) -> bool:
        """Before 0.15, `apply` prints its plan only when it has to ask for approval."""
        return (
            step.name == "apply"
            and step.stdin is None
            and number == symptom_step(self._repro)
            and isinstance(self._repro.symptom, DiffSymptom | OutputSymptom)
            and numbers(stage.cli.program.version) < (0, 15)
        )

    def _gone(self, number: int, files: Mapping[str, str]) -> list[str]:
        """Files to delete: those we wrote, and those a step made and an edit has since removed."""
        gone = set(self._written)
        for step in reversed(self._repro.steps[: number - 1]):
            if isinstance(step, Command | Shell):
                break
            gone |= set(step.remove) if isinstance(step, Edit) else set()
        return sorted(gone - files.keys())

    def _as_run(self, files: dict[str, str], stage: Stage) -> dict[str, str]:
        allowed = files if self._keep_constraints else allow_versions(files, stage.versions)
        if diff := diff_of(files, allowed):
            text = "Rewrote version constraints to allow the versions that were run"
            self.notes.append(Note(kind="repair", rule=CONSTRAINTS_RULE, text=text, diff=diff))
        return allowed | self._overrides(allowed, stage)

    def _environment(self, step: Command | Shell | Outside, stage: Stage) -> dict[str, str]:
        answered = isinstance(step, Command) and step.stdin is not None
        defaults = (_TUNING if self._tuning else {}) | ({} if answered else _UNATTENDED)
        return placeholders(stage.versions) | defaults | step.env | self._environment_of(stage)

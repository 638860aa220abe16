"""What each step does, as calls of `shell/steps.sh`. The runner and the exported script share it.

Every value that came from a report is quoted as one word.
"""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tfrepro.hcl.backends import backend_blocks
from tfrepro.hcl.syntax import text_of
from tfrepro.model.files import LOCK_FILE, folder_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Moment, Outside, Shell, variable_flags
from tfrepro.model.symptoms import DiffSymptom, Document, QuerySymptom

Running = Command | Shell | Outside

UNATTENDED = {
    "TF_INPUT": "0",
    "TF_CLI_ARGS_apply": "-auto-approve",
    "TF_CLI_ARGS_destroy": "-auto-approve",
}
_OF_STDOUT: tuple[Document, ...] = ("stdout", "text")
_DETAILED_EXIT_CODE = re.compile(r"-detailed-exitcode\b")


@dataclass(frozen=True)
class Script:
    text: str
    successes: tuple[int, ...] = (0,)
    # For each document that is queried after the step, a script that prints it.
    documents: Mapping[Document, str] = field(default_factory=dict)
    # Prints the JSON of the plan that a `diff` check reads at this step, if that can be had.
    plan_json: str = ""


def call(*words: object) -> str:
    return shlex.join(map(str, words))


def kept(number: int, suffix: str = "") -> str:
    """The name of what is kept of a step, in the run's folder."""
    return f"step-{number}{suffix}"


def _kept_path(number: int, suffix: str) -> str:
    return f'"$tfrepro_run/{kept(number, suffix)}"'


def _moment(moment: Moment) -> tuple[str, str]:
    return moment.after_output, f"{moment.after_seconds:f}".rstrip("0").rstrip(".")


def awaiting(repro: Repro, number: int) -> str:
    """Waits for the moment at which a step joins the one before, and fails if that ends first."""
    step = repro.steps[number - 1]
    assert isinstance(step, Command | Shell) and step.during
    return call("await", kept(number - 1), *_moment(step.during))


def together(repro: Repro, numbers: range) -> list[list[int]]:
    """The steps that run something, in groups that run at once."""
    groups: list[list[int]] = []
    for number in numbers:
        if groups and repro.overlaps(number):
            groups[-1].append(number)
        elif isinstance(repro.steps[number - 1], Running):
            groups.append([number])
    return groups


def queries_at(repro: Repro, number: int) -> list[QuerySymptom]:
    queries = (check for check in repro.checks if isinstance(check, QuerySymptom))
    return [query for query in queries if (query.step or repro.last_running_step) == number]


def environment_of(step: Running) -> dict[str, str]:
    is_answered = isinstance(step, Command) and step.stdin is not None
    return ({} if is_answered else UNATTENDED) | step.env


def _shares_a_backend(repro: Repro, number: int, step: Outside) -> bool:
    """Whether a copy of the folder would still write to the report's own state."""

    def blocks(files: Mapping[str, str]) -> list[str]:
        own = (file for file in files.items() if folder_of(file[0]) == step.directory)
        return [text_of(block.node) for file in own for block in backend_blocks(*file)]

    files = repro.files_at(number)
    return bool(blocks(files)) and blocks(files | step.files) == blocks(files)


class Interpreter:
    """Writes each step's script in turn, keeping track of the files that the folder holds."""

    def __init__(self, repro: Repro) -> None:
        self._repro = repro
        # Each path, with the function that wrote it and its content.
        self._written: dict[str, tuple[str, str]] = {}
        self._initialised: object = None
        self._keeps_lock = "lock-file" in repro.involves and any(
            path.endswith(LOCK_FILE) for path in repro.files
        )

    def script(
        self,
        number: int,
        step: Running,
        *,
        versions: object,
        as_run: Callable[[dict[str, str]], dict[str, str]],
        environment: Mapping[str, str],
        wrapper: str = "",
        keeping: bool = False,
    ) -> Script:
        """A change of `versions` since the last step takes a new `init`.

        With `keeping`, the step's state and plan can be printed although no check asks for them.
        """
        is_outside = isinstance(step, Outside)
        is_init = isinstance(step, Command) and step.name == "init"
        switched = self._initialised not in (None, versions)
        home = call("enter", "outside" if is_outside else "work")
        setting = [call("descend", step.directory)] if step.directory != "." else []
        setting += [f"export {name}={call(value)}" for name, value in environment.items()]

        lines = ["copy_for_outside"] if is_outside else []
        lines += [home, *self._changes(number, step, as_run), *setting]
        if switched and not self._keeps_lock:
            lines.append("drop_lock_file")
        if isinstance(step, Outside) and _shares_a_backend(self._repro, number, step):
            lines.append("detach_state")
        if is_outside or (switched and not is_init):
            lines.append("init_again")
        queried = {query.of for query in queries_at(self._repro, number)}
        if keeping and not is_outside:
            queried |= {"state", "plan"}
        lines.append(f"{wrapper} {self._launch(number, step, queried)}".lstrip())
        if not is_outside:
            self._initialised = versions
        # What the step's own commands are to be given means nothing to ours.
        before = "\n".join(
            [home, *setting, "unset TF_CLI_ARGS TF_CLI_ARGS_show TF_CLI_ARGS_output"]
        )
        printers = {of: _printer(number, step, of) for of in queried}
        plan_json = _plan_printer(self._repro, number, step, is_saved="plan" in queried)
        return Script(
            "\n".join(lines) + "\n",
            (0, 2) if not is_outside and _DETAILED_EXIT_CODE.search(str(step)) else (0,),
            {of: f"{before}\n{printer}\n" for of, printer in printers.items() if printer},
            plan_json and f"{before}\n{plan_json}\n",
        )

    def _changes(
        self, number: int, step: Running, as_run: Callable[[dict[str, str]], dict[str, str]]
    ) -> list[str]:
        """Edits are made by the next step that runs anything, for the versions that it has."""
        repro, written = self._repro, dict(self._written)
        gone = set(written)
        for earlier in reversed(repro.steps[: number - 1]):
            if isinstance(earlier, Command | Shell):
                break
            if isinstance(earlier, Edit):
                # A step may have made or changed these since we wrote them.
                gone |= set(earlier.remove)
                for path in (*earlier.files, *earlier.binaries):
                    written.pop(path, None)
        texts = as_run(repro.files_at(number) | (step.files if isinstance(step, Outside) else {}))
        files = {path: ("put_base64", data) for path, data in repro.binaries_at(number).items()}
        files |= {path: ("put", text) for path, text in texts.items()}
        # Nothing is taken from under a step that is still running.
        left = written if repro.overlaps(number) else {}
        if not isinstance(step, Outside):
            self._written = left | files
        gone -= files.keys() | left.keys()
        return ([call("remove", *sorted(gone))] if gone else []) + [
            call(put, path, content)
            for path, (put, content) in files.items()
            if written.get(path) != (put, content)
        ]

    def _launch(self, number: int, step: Running, queried: set[Document]) -> str:
        signal = None if isinstance(step, Outside) else step.signal
        layers = []
        if signal or self._repro.overlaps(number + 1):
            layers.append(call("copying", kept(number, ".seen"), "merged"))
        if not queried.isdisjoint(_OF_STDOUT):
            layers.append(call("copying", kept(number, ".stdout")))
        if signal:
            # What stops a job or a container tells Terraform alone, which then stops its providers.
            sign = "" if signal.name == "TERM" and isinstance(step, Command) else "-"
            layers.append(call("signalled", kept(number), signal.name, sign, *_moment(signal)))
        if isinstance(step, Command) and step.stdin:
            layers.append(call("fed", step.stdin.removesuffix("\n")))
        if isinstance(step, Shell):
            return " ".join([*layers, 'exec "$tfrepro_bash" -c', call(step.script)])
        words = [call(arg) for arg in step.args]
        if "plan" in queried and _saves_no_plan(step):
            words = _saving_plan(number, step)
        return " ".join([*layers, "exec terraform", *words])


def _saves_no_plan(step: Running) -> bool:
    return isinstance(step, Command) and step.name == "plan" and not step.plan_file


def _plan_printer(repro: Repro, number: int, step: Running, *, is_saved: bool) -> str:
    """A second plan, where one is needed, prints its own text on standard error."""
    diffs = (check for check in repro.checks if isinstance(check, DiffSymptom))
    if not any((check.step or repro.last_running_step) == number for check in diffs):
        return ""
    if not isinstance(step, Command):
        return ""
    if is_saved or not _saves_no_plan(step):
        return _printer(number, step, "plan")
    # A plan reads data sources and calls APIs, which a later step could notice.
    if number != repro.last_running_step or step.stdin or step.signal or "-json" in step.args:
        return ""
    again = f"terraform {' '.join(_saving_plan(number, step))} >&2"
    return f"{again}\n{_printer(number, step, 'plan')}"


def _saving_plan(number: int, step: Command | Outside) -> list[str]:
    """The words of a `plan`, quoted, with a place to save it."""
    words = [call(arg) for arg in step.args]
    words.insert(step.args.index("plan") + 1, f"-out={_kept_path(number, '.plan')}")
    return words


def _printer(number: int, step: Running, document: Document) -> str:
    """Empty where the step has no such document.

    State encryption and module sources may need the step's variables. Releases that have neither
    refuse the flags, so they are given only after a try without them.
    """
    bare = _bare_printer(number, step, document)
    flags = variable_flags(step.args) if isinstance(step, Command) else []
    if not (bare and flags) or document in _OF_STDOUT:
        return bare
    given = f"export TF_CLI_ARGS_show={call(call(*flags))} TF_CLI_ARGS_output={call(call(*flags))}"
    return (
        f"tfrepro_document=$({bare}) || tfrepro_document=$({given}; {bare}) || exit\n"
        'printf %s "$tfrepro_document"'
    )


def _bare_printer(number: int, step: Running, document: Document) -> str:
    args = () if isinstance(step, Shell) else step.args
    chdir = [arg for arg in args if arg.startswith("-chdir=")][:1]
    show = call("exec", "terraform", *chdir, "show", "-json")
    if document == "stdout":
        return f"exec cat {_kept_path(number, '.stdout')}"
    if document == "text":
        return f"HOME=/nowhere exec jq -Rs '{{stdout: .}}' {_kept_path(number, '.stdout')}"
    if document == "outputs":
        return call("print_outputs", *chdir)
    if document == "state":
        return show
    if _saves_no_plan(step):
        return f"{show} {_kept_path(number, '.plan')}"
    return f"{show} {call(step.plan_file)}" if isinstance(step, Command) and step.plan_file else ""

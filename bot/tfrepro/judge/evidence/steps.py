"""Where a repro's steps are not the reporter's."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tfrepro.hcl.statements import handle_of, spelling, statements
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.departures import repeats_symptom
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.shell import script_of
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Step, Switch

# Anyone runs these without saying so, and they only do what the configuration says.
_ROUTINE = frozenset(
    """
    apply console get graph init output plan providers show test validate
    """.split()  # noqa: SIM905
)
_HARMLESS_FLAG = re.compile(
    r"--?(?:auto-approve|input|no-color|upgrade|out|json|raw|compact-warnings)(?:=.*)?"
)
_REFERENCE = re.compile(r'(?:jsonencode\(|nonsensitive\(|type\()?[a-z][\w-]*\.[\w.*\-\[\]"]+\)?')
_SHOWS = re.compile(
    r"(?:terraform|tofu) (?:show|output|state (?:list|show|pull)|providers)"
    r"|kubectl (?:get|describe)|(?:vault|consul) (?:\w+ )?(?:read|get|list)\b"
    r"|helm (?:get|list|status)|aws \S+ (?:describe|get|list|head)-|cat |ls\b|stat "
)
_TAKE_A_VALUE = ("-var", "-var-file", "-target", "-replace")
_ONLY_LOOK = ("plan", "validate", "show", "output", "version", "fmt", "console", "graph")
_WANTED = "the exact commands, in order"
_FILTERS = ("jq", "grep", "head", "tail", "wc", "sort")
_NOTHING = Shell(script=":")


@dataclass(frozen=True)
class StepDeparture:
    number: int
    what: str
    # The step without our part in it.
    undone: Step
    # Whether it can print anything at all.
    speaks: bool = False

    @property
    def cause(self) -> Cause:
        return Cause("step", self.what, _WANTED)


def _with_one_cli(text: str) -> str:
    return re.sub(r"\btofu\b", "terraform", text)


def only_shows(script: str) -> bool:
    """Whether a script does no more than to print what is there, and to filter that."""
    read = script_of(script)
    shown = [bool(_SHOWS.match(" ".join(words))) for words in read.commands]
    filters = [words[0] in _FILTERS for words in read.commands]
    return any(shown[:1]) and not read.writes and all(map(max, shown, filters))


def is_filtered(script: str) -> bool:
    return any(words[0] in _FILTERS for words in script_of(script).commands)


def doubts_about(read: Repro) -> list[Note]:
    """What the rules could not read. A title sums a report up, and holds no step of it."""
    doubts = (note for note in read.notes if note.doubt and note.kind != "read")
    return [note for note in doubts if not (note.where and not note.where.last)]


def _changes_made(steps: Iterable[Step]) -> list[tuple[str, ...]]:
    """The commands whose order matters: those that change the state or save a plan."""
    commands = (step for step in steps if isinstance(step, Command))
    return [
        (step.name, *(word for word in step.args[1:] if not word.startswith("-")))
        for step in commands
        if step.name not in (*_ONLY_LOOK, "init") or any(w.startswith("-out") for w in step.args)
    ]


def _names(steps: Iterable[Step]) -> list[str]:
    return [step.name for step in steps if isinstance(step, Command)]


class StepOrigins:
    def __init__(self, repro: Repro, parsed_report: ParsedReport) -> None:
        self._repro = repro
        self._read = parsed_report.read.steps
        self._looked_at = parsed_report.read.symptom.step
        # With rival configurations, the rules may have taken a sequence for a choice.
        guesses = (note for note in doubts_about(parsed_report.read) if note.kind == "guess")
        self._is_complete = (
            bool(self._read) and not parsed_report.read.variants and not any(guesses)
        )
        self._is_maintainers = (
            parsed_report.vouched or parsed_report.chosen
        ) and repro.steps == self._read
        self._text = spelling(parsed_report.text)
        self._given = spelling("\n".join((*parsed_report.code, parsed_report.prose)))

    def _says(self, text: str) -> bool:
        return spelling(text) in self._text

    def _gives(self, assignment: str) -> bool:
        """Whether the reporter sets `name=value`, and does not merely show it as an outcome."""
        return spelling(assignment) in self._given and not repeats_symptom(self._repro, assignment)

    def is_theirs(self, step: Shell) -> bool:
        read = {one.script for one in self._read if isinstance(one, Shell)}
        # Both names start the same program, and drafts are told to write the first.
        lines = filter(str.strip, _with_one_cli(step.script).split("\n"))
        said = _with_one_cli(self._text)
        return step.script in read or all(spelling(line) in said for line in lines)

    def _own_words(self, step: Command) -> list[str]:
        """The flags that the report does not give, each with its value."""
        read = {word for one in self._read if isinstance(one, Command) for word in one.args}
        own: list[str] = []
        for before, word in zip(("", *step.args), step.args, strict=False):
            flag, _, value = (before, "", word) if before in _TAKE_A_VALUE else word.partition("=")
            if word in read or word in _TAKE_A_VALUE or not flag.startswith("-"):
                continue
            if flag == "-var":
                is_theirs = self._gives(value)
            else:
                is_named = flag == "-var-file" or self._says(flag)
                is_theirs = is_named and (not value or self._says(value))
            if not is_theirs and not _HARMLESS_FLAG.fullmatch(word):
                own += [before, word] if before in _TAKE_A_VALUE else [word]
        return own

    def _dropped_flags(self, step: Command) -> tuple[list[str], dict[str, str]]:
        """What the reporter gave with this command each time, and the repro never does."""
        same = [one for one in self._read if isinstance(one, Command) and one.name == step.name]
        whole = " ".join(map(str, self._repro.steps))
        if len({(one.args, *one.env) for one in same}) != 1:
            return [], {}
        flags = [w for w in same[0].args if w.startswith("-") and not _HARMLESS_FLAG.fullmatch(w)]
        args = list(same[0].args) if any(flag not in whole for flag in flags) else []
        return args, {name: v for name, v in same[0].env.items() if name not in step.env}

    def _command(self, number: int, step: Command) -> Iterator[StepDeparture]:
        if step.name not in _ROUTINE and not self._says(step.name):
            yield StepDeparture(number, f"our step `{step}`", _NOTHING)
            return
        if (step.signal or step.during) and self._all_stated(Outside):
            yield StepDeparture(
                number, f"our timing of `{step}`", step.replace(signal=None, during=None)
            )
            return
        own = self._own_words(step)
        own_env = [
            name
            for name, value in step.env.items()
            if not any(
                isinstance(one, Command) and one.env.get(name) == value for one in self._read
            )
            and not self._gives(f"{name}={value}")
            and not self._gives(f"{name.removeprefix('TF_VAR_')}={value}")
        ]
        args, env = self._dropped_flags(step)
        if own or own_env or args or env:
            kept = {name: value for name, value in step.env.items() if name not in own_env}
            undone = step.replace(
                args=args or [w for w in step.args if w not in own], env=kept | env
            )
            yield StepDeparture(
                number, f"how we ran `{step}`, which is not how the report does", undone
            )

    def departures(self) -> Iterator[StepDeparture]:
        for number, step in enumerate(self._repro.steps, 1):
            if step in self._read:
                continue
            if isinstance(step, Command):
                yield from self._command(number, step)
            elif (
                isinstance(step, Shell) and not self.is_theirs(step) and not only_shows(step.script)
            ):
                yield StepDeparture(number, f"our step `{step.script[:80]}`", _NOTHING, speaks=True)
            elif isinstance(step, Switch):
                if not all(map(self._says, filter(None, (step.version, *step.providers.values())))):
                    yield StepDeparture(number, f"our {step}", Switch())
            elif isinstance(step, Edit | Outside) and self._all_stated(type(step)):
                yield StepDeparture(number, f"our step “{step}”", _NOTHING)

    def _all_stated(self, kind: type) -> bool:
        """Whether the report gives all its steps as commands, with none of this kind among them."""
        return self._is_complete and not any(isinstance(s, kind) for s in self._read)

    def _dropped_commands(self, hit: Hit, name: str) -> list[str]:
        """What the reporter ran before this command that changes things, and the repro does not."""
        if self._is_maintainers:
            return []
        theirs = _names(self._read)
        last = max((at for at, one in enumerate(theirs) if one == name), default=0)
        ours = " ".join(map(str, self._repro.steps[: hit.record.number - 1]))
        lacking = (
            one for one in theirs[:last] if one not in (*_ONLY_LOOK, name) and one not in ours
        )
        return [one for one in dict.fromkeys(lacking) if self._says(f"terraform {one}")]

    def _is_early(self, hit: Hit) -> bool:
        """Whether it is seen after fewer applies than the reporter made before they looked.

        A draft that means this says what the later step shows.
        """
        goes_on = any((check.step or 0) > hit.record.number for check in hit.repro.checks)
        if hit.error or goes_on or self._is_maintainers or not self._is_complete:
            return False
        theirs = _names(self._read[: self._looked_at])
        ours = _names(self._repro.steps[: hit.record.number])
        last = max((at for at, name in enumerate(theirs, 1) if name == ours[-1]), default=0)
        return 0 < ours.count("apply") < theirs[:last].count("apply")

    def _is_reordered(self) -> bool:
        ours = _changes_made(self._repro.steps)
        theirs = [command for command in _changes_made(self._read) if command in ours]
        is_stated = all(self._says(" ".join(command)) for command in theirs)
        rest = iter(ours)
        is_in_order = all(command in rest for command in theirs)
        return is_stated and not is_in_order and not Counter(theirs) - Counter(ours)

    def _edits_subject(self, hit: Hit) -> bool:
        """Whether the object that is to come or go is one that an edit of ours adds or removes."""
        change = hit.match.change
        if not change or change.action not in ("create", "destroy"):
            return False
        before, after = (
            {
                s.key
                for s in statements(files.items())
                if s.handle == handle_of(change.address)
                and (not s.parent or s.name in ("count", "for_each"))
            }
            for files in (self._repro.files, self._repro.files_at(hit.record.number))
        )
        return before != after and not any(isinstance(step, Edit) for step in self._read)

    def of_hit(self, hit: Hit) -> Iterator[Cause]:
        """What is ours in the very step that shows the symptom, or is lacking before it."""
        step = hit.step
        if isinstance(step, Shell) and not self.is_theirs(step):
            if not only_shows(step.script) or (is_filtered(step.script) and not hit.is_value):
                yield Cause("step", "what a script of ours printed", _WANTED)
        elif isinstance(step, Command) and not hit.proves_itself:
            typed = (step.stdin or "") if step.name == "console" and step not in self._read else ""
            for line in filter(None, map(str.strip, typed.split("\n"))):
                if not (_REFERENCE.fullmatch(line) or self._gives(line)):
                    yield Cause(
                        "step", f"our expression `{line[:80]}`", "the expression as it was typed"
                    )
            for name in self._dropped_commands(hit, step.name):
                yield Cause("step", f"leaving out the report's `terraform {name}`")
            if self._is_early(hit):
                yield Cause(
                    "step", "looking before the report's last `apply`, with no check of that one"
                )
            if self._is_reordered():
                yield Cause("step", "running the report's commands in another order")
            if self._edits_subject(hit):
                yield Cause("step", "our edit of that very resource", "the files before and after")

"""Where a repro's steps are not the reporter's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.shell import script_of
from tfrepro.judge.evidence.statements import spelling
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Step, Switch
from tfrepro.model.testimony import Testimony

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
    r"|kubectl (?:get|describe)"
    r"|helm (?:get|list|status)|aws \S+ (?:describe|get|list|head)-|cat |ls\b|stat "
)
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

    def __str__(self) -> str:
        return self.what

    @property
    def wanted(self) -> str:
        return "the exact commands, in order"


def only_shows(script: str) -> bool:
    """Whether a script does no more than to print what is there, and to filter that."""
    read = script_of(script)
    shown = [bool(_SHOWS.match(" ".join(words))) for words in read.commands]
    filters = [words[0] in _FILTERS for words in read.commands]
    return any(shown[:1]) and not read.writes and all(map(max, shown, filters))


def is_filtered(script: str) -> bool:
    return any(words[0] in _FILTERS for words in script_of(script).commands)


class StepOrigins:
    def __init__(self, repro: Repro, testimony: Testimony) -> None:
        self._repro = repro
        self._read = testimony.read.steps
        # With rival configurations, the rules may have taken a sequence for a choice.
        guesses = (note for note in testimony.read.notes if note.doubt and note.kind == "guess")
        self._is_complete = bool(self._read) and not testimony.read.variants and not any(guesses)
        self._text = spelling(testimony.text)

    def _says(self, text: str) -> bool:
        return spelling(text) in self._text

    def is_theirs(self, step: Shell) -> bool:
        read = {one.script for one in self._read if isinstance(one, Shell)}
        return step.script in read or all(
            map(self._says, filter(str.strip, step.script.split("\n")))
        )

    def _own_words(self, step: Command) -> list[str]:
        """The flags that the report does not give, each with its value."""
        own: list[str] = []
        for before, word in zip(("", *step.args), step.args, strict=False):
            if before in ("-var", "-var-file", "-target", "-replace") and not self._says(word):
                own += [before, word]
            elif word.startswith("-") and not _HARMLESS_FLAG.fullmatch(word):
                flag, _, value = word.partition("=")
                is_input = flag in ("-var", "-var-file") and (not value or self._says(value))
                if not is_input and not (self._says(flag) and (not value or self._says(value))):
                    own.append(word)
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
            n
            for n, v in step.env.items()
            if not (self._says(v) and self._says(n.removeprefix("TF_VAR_")))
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

    def of_hit(self, hit: Hit) -> Iterator[Cause]:
        """What is ours in the very step that shows the symptom, or is lacking before it."""
        step, wanted = hit.step, "the exact commands, in order"
        if isinstance(step, Shell) and not self.is_theirs(step):
            if not only_shows(step.script) or (is_filtered(step.script) and not hit.is_value):
                yield Cause("what a script of ours printed", wanted)
        elif isinstance(step, Command) and step.name == "console" and step not in self._read:
            lines = filter(None, map(str.strip, (step.stdin or "").split("\n")))
            for line in (
                one for one in lines if not (_REFERENCE.fullmatch(one) or self._says(one))
            ):
                if not hit.proves_itself:
                    yield Cause(f"our expression `{line[:80]}`", "the expression as it was typed")
        if isinstance(step, Command) and not hit.proves_itself:
            theirs = [one.name for one in self._read if isinstance(one, Command)]
            ours = " ".join(map(str, self._repro.steps[: hit.record.number - 1]))
            earlier = (
                theirs[: len(theirs) - 1 - theirs[::-1].index(step.name)]
                if step.name in theirs
                else []
            )
            for name in dict.fromkeys(earlier):
                changes_things = name not in (
                    "plan",
                    "validate",
                    "show",
                    "output",
                    "version",
                    "fmt",
                    "console",
                    step.name,
                )
                if changes_things and name not in ours and self._says(f"terraform {name}"):
                    yield Cause(f"leaving out the report's `terraform {name}`")

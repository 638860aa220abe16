"""The steps at which something that a report shows can count."""

from collections.abc import Sequence

from tfrepro.model.claims import Exhibit
from tfrepro.model.steps import Command, Shell, Step
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.text import one_line

# These leave the state alone, so that what came before them still stands.
_LOOKING = ("", "init", "validate", "fmt", "console", "output", "show", "graph", "providers")


def _words(line: str) -> list[str]:
    """A command line from Terraform's subcommand on. Empty for any other program."""
    after = one_line(line).replace("tofu ", "terraform ").partition("terraform ")[2]
    return [word for word in after.split() if not word.startswith("-chdir")]


def _words_of(step: Command | Shell) -> list[str]:
    return list(step.args) if isinstance(step, Command) else _words(step.script)


def is_typed_as(step: Step, typed: str) -> bool:
    if isinstance(step, Command) and step.stdin:
        return one_line(step.stdin) in typed
    is_same = isinstance(step, Command) and _words_of(step) == _words(typed)
    return is_same or (isinstance(step, Shell) and one_line(step.script) == typed)


def steps_showing(exhibit: Exhibit, steps: Sequence[Step], *, is_stated: bool) -> list[int]:
    """The numbers of the steps that the reporter can have meant, the likeliest first.

    Before an edit, and before a stated step that plans or writes, the same output may be right.
    """
    names: dict[int, str] = {}
    for number, step in reversed(list(enumerate(steps, 1))):
        if not isinstance(step, Command | Shell):
            break
        names[number] = "".join(_words_of(step)[:1])
    wanted = _words(exhibit.typed)[:1] or exhibit.commands
    typed = [n for n in names if exhibit.typed and is_typed_as(steps[n - 1], exhibit.typed)]
    if exhibit.typed and not (typed or wanted):
        return []
    meant = typed or [n for n, name in names.items() if name in wanted] or [*names] * (not wanted)
    if isinstance(exhibit.check, OutputSymptom) and not exhibit.check.present:
        # Many an earlier step ends with some status, or lacks some text.
        return meant[:1]
    turns = (n for n in meant if is_stated and names[n] not in _LOOKING)
    first = next(turns, 0)
    return [number for number in meant if number >= first]

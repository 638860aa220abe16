"""The steps as they are being put together."""

import posixpath
from dataclasses import dataclass, field

from tfrepro.model.repro import Span
from tfrepro.model.steps import MAX_STEPS, Command, Edit, Outside, Shell, Step, Switch
from tfrepro.readers.rules.files.layout import Layout
from tfrepro.readers.rules.limits import refuse_above
from tfrepro.readers.rules.reading import Reading
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.versions.choice import Stated

Files = dict[str, str]


@dataclass(eq=False)
class Move:
    step: Step
    where: Span | None = None
    # The report says that this step fails.
    fails: bool = False

    @property
    def name(self) -> str:
        """Terraform's subcommand, also in a line for the shell."""
        if isinstance(self.step, Shell):
            after = self.step.script.replace("tofu ", "terraform ").partition("terraform ")[2]
            return "".join(after.split()[:1])
        return self.step.name if isinstance(self.step, Command) else ""

    @property
    def runs(self) -> bool:
        return isinstance(self.step, Command | Shell)

    @property
    def turns(self) -> bool:
        """Whether what follows meets other files, versions or objects than what came before."""
        if isinstance(self.step, Shell):
            return not (self.name or self.step.may_fail or self.step.script.startswith("sleep"))
        return isinstance(self.step, Edit | Switch | Outside)


def edit_between(before: Files, after: Files) -> Edit:
    changed = {path: text for path, text in after.items() if before.get(path) != text}
    return Edit(files=changed, remove=tuple(path for path in before if path not in after))


@dataclass
class Script:
    reading: Reading
    layout: Layout
    stated: Stated
    moves: list[Move] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    stage: int = 0
    # The report repeats a command until the symptom shows.
    loops: bool = False
    # Part of the history is our guess, so the symptom may come at any step.
    guessed: bool = False
    # A step could not be carried out, so those after it meet something else than was reported.
    incomplete: bool = False
    told_edits: int = 0

    def __post_init__(self) -> None:
        self.initial = dict(self.layout.stages[0].files)
        self.files = dict(self.initial)
        self.directory = self.layout.root

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, name))

    def command(self, *args: str) -> Command:
        return Command(args=args, env=self.env, directory=self.directory)

    def add(self, step: Step, where: Span | None = None, at: int | None = None) -> Move:
        refuse_above(MAX_STEPS, len(self.moves) + 1, "or more steps")
        move = Move(step, where)
        self.moves.insert(len(self.moves) if at is None else at, move)
        return move

    def named(self, *names: str) -> list[Move]:
        return [move for move in self.moves if move.name in names]

    @property
    def started(self) -> bool:
        return any(move.name not in ("", "init") for move in self.moves)

    @property
    def last_run(self) -> Move | None:
        return next((move for move in reversed(self.moves) if move.runs), None)

    def number(self, move: Move) -> int:
        return self.moves.index(move) + 1

    def before(self, move: Move) -> list[Move]:
        return self.moves[: self.moves.index(move)]

    def edit(self, files: Files, where: Span | None, at: int | None = None) -> None:
        last = self.moves[-1] if self.moves and at is None else None
        if last and isinstance(last.step, Edit) and self.files.keys() <= files.keys():
            changed = last.step.files | edit_between(self.files, files).files
            gone = tuple(path for path in last.step.remove if path not in files)
            last.step, self.files = Edit(files=changed, remove=gone), files
        elif files != self.files:
            self.add(edit_between(self.files, files), where, at)
            self.files = files

    def start_with(self, files: Files) -> None:
        """Changes the files that the first step meets."""
        self.initial, self.files = dict(files), dict(files)

    def write(self, files: Files, where: Span) -> None:
        if any(move.name for move in self.moves):
            self.edit(files, where)
        else:
            self.start_with(files)

    @property
    def stages_left(self) -> int:
        return len(self.layout.stages) - self.stage - 1

    def next_stage(self, at: int | None = None) -> None:
        old, new = self.layout.stages[self.stage : self.stage + 2]
        self.stage += 1
        change = edit_between(old.files, new.files)
        kept = {path: text for path, text in self.files.items() if path not in change.remove}
        self.edit(kept | change.files, new.passages[0].where, at)

    def reach(self, passage: Passage) -> None:
        """Moves on to the stage that a passage among the steps brings."""
        if self.stages_left and passage in self.layout.stages[self.stage + 1].passages:
            self.next_stage()

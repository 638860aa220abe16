"""The steps so far. A rule takes one script and returns the next."""

import posixpath
from dataclasses import dataclass, field, replace

from tfrepro.model.repro import Note, Span, Subject
from tfrepro.model.steps import (
    MAX_STEPS,
    Command,
    Edit,
    Outside,
    Shell,
    Step,
    Switch,
    variable_flags,
)
from tfrepro.readers.rules.files.layout import Layout
from tfrepro.readers.rules.findings import Finding, guess
from tfrepro.readers.rules.limits import refuse_above
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.prose import excerpt
from tfrepro.readers.rules.versions.choice import Stated

Files = dict[str, str]


@dataclass(frozen=True, eq=False)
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

    @property
    def variable_flags(self) -> list[str]:
        """Its `-var` and `-var-file` flags, which any other command that plans needs too."""
        return variable_flags(self.step.args) if isinstance(self.step, Command) else []


def edit_between(before: Files, after: Files) -> Edit:
    changed = {path: text for path, text in after.items() if before.get(path) != text}
    return Edit(files=changed, remove=tuple(path for path in before if path not in after))


@dataclass(frozen=True)
class Script:
    report: Report
    layout: Layout
    stated: Stated
    # The files before the first step, and the files, folder and variables after the last.
    initial: Files
    files: Files
    directory: str
    env: dict[str, str] = field(default_factory=dict)
    moves: tuple[Move, ...] = ()
    findings: tuple[Finding, ...] = ()
    # The stage that the files are at, and the farthest that they have been at.
    stage: int = 0
    reached: int = 0
    # The report repeats a command until the symptom shows.
    loops: bool = False
    # Part of the history is our guess, so the symptom may come at any step.
    guessed: bool = False
    # The report gives no commands, so the usual ones are tried.
    unstated: bool = False
    # How many moves there were at the first step that was not read.
    gap: int | None = None

    @classmethod
    def of(cls, report: Report, layout: Layout, stated: Stated) -> "Script":
        files = layout.stages[0].files
        return cls(report, layout, stated, files, files, layout.root)

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, name))

    def command(self, *args: str) -> Command:
        return Command(args=args, env=self.env, directory=self.directory)

    def named(self, *names: str) -> list[Move]:
        return [move for move in self.moves if move.name in names]

    def having(self, kind: type[Step]) -> list[Move]:
        return [move for move in self.moves if isinstance(move.step, kind)]

    @property
    def started(self) -> bool:
        return any(move.name not in ("", "init") for move in self.moves)

    @property
    def incomplete(self) -> bool:
        """Whether steps follow one that was not read, and so meet something else than reported."""
        return self.gap is not None and self.gap < len(self.moves)

    @property
    def has_state(self) -> bool:
        """Whether a pasted state can take the place of the applies that made it.

        No emulator has its objects, so they must not be read, or the report has to list replies.
        """
        if not any(path.rpartition("/")[2] == "terraform.tfstate" for path in self.initial):
            return False
        return any("-refresh=false" in str(move.step) for move in self.moves) or any(
            passage.text.startswith("[[replies]]") for passage in self.report.own
        )

    @property
    def last_run(self) -> Move | None:
        return next((move for move in reversed(self.moves) if move.runs), None)

    @property
    def last_turn(self) -> Move | None:
        return next((move for move in reversed(self.moves) if move.turns), None)

    @property
    def stages_left(self) -> int:
        return len(self.layout.stages) - self.reached - 1

    def number(self, move: Move) -> int:
        return self.moves.index(move) + 1

    def before(self, move: Move) -> tuple[Move, ...]:
        return self.moves[: self.moves.index(move)]

    def after(self, move: Move | None) -> tuple[Move, ...]:
        return self.moves[self.number(move) if move else 0 :]

    def noting(self, *findings: Finding) -> "Script":
        return replace(self, findings=(*self.findings, *findings))

    def doubting(
        self, rule: str, text: str, where: Span, subject: Subject | None = None
    ) -> "Script":
        """A pasted log would raise thousands of doubts, and the first few say enough."""
        alike = sum(isinstance(one, Note) and one.rule == rule for one in self.findings)
        return self.noting(guess(rule, text, where, subject=subject)) if alike < 5 else self

    def skipping(self, step: str, where: Span) -> "Script":
        marked = replace(self, gap=len(self.moves)) if self.gap is None else self
        text = f"tfrepro did not understand this step: {excerpt(step)}"
        return marked.doubting("unread-step", text, where, "unread-step")

    def adding(self, step: Step, where: Span | None = None, at: int | None = None) -> "Script":
        refuse_above(MAX_STEPS, len(self.moves) + 1, "or more steps")
        at = len(self.moves) if at is None else at
        return replace(self, moves=(*self.moves[:at], Move(step, where), *self.moves[at:]))

    def swapping(self, old: Move, *new: Move) -> "Script":
        return replace(self, moves=(*self.before(old), *new, *self.after(old)))

    def failing(self) -> "Script":
        """The last command is said to fail."""
        last = self.last_run
        return self.swapping(last, replace(last, fails=True)) if last else self

    def editing(self, files: Files, where: Span | None, at: int | None = None) -> "Script":
        edited, edit = replace(self, files=files), edit_between(self.files, files)
        last = self.moves[-1] if self.moves and at is None else None
        if last and isinstance(last.step, Edit) and not edit.remove:
            gone = tuple(path for path in last.step.remove if path not in files)
            both = Edit(files=last.step.files | edit.files, remove=gone)
            return edited.swapping(last, replace(last, step=both))
        return edited.adding(edit, where, at) if files != self.files else self

    def starting_with(self, files: Files | None) -> "Script":
        return self if files is None else replace(self, initial=files, files=files)

    def writing(self, files: Files, where: Span) -> "Script":
        ran = any(move.name for move in self.moves)
        return self.editing(files, where) if ran else self.starting_with(files)

    def at_stage(self, stage: int, at: int | None = None) -> "Script":
        old, new = self.layout.stages[self.stage], self.layout.stages[stage]
        change = edit_between(old.files, new.files)
        kept = {path: text for path, text in self.files.items() if path not in change.remove}
        moved = replace(self, stage=stage, reached=max(stage, self.reached))
        return moved.editing(kept | change.files, new.passages[0].where, at)

    def at_next_stage(self, at: int | None = None) -> "Script":
        return self.at_stage(self.reached + 1, at)

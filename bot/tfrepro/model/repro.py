"""A report turned into an experiment."""

import datetime
from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from tfrepro.model.files import Binaries, Files, check_layout
from tfrepro.model.format1 import topics_of_format_1
from tfrepro.model.modules import OwnModule
from tfrepro.model.replies import Replies
from tfrepro.model.steps import MAX_STEPS, Command, Edit, Outside, Shell, Step, Switch
from tfrepro.model.stored_notes import subject_of_stored_note
from tfrepro.model.symptoms import MAX_CHECKS, Check, NoCheck, Symptom
from tfrepro.model.value import Value, about
from tfrepro.model.versions import Pins, ProviderName, Versions

MAX_VARIANTS = 4
MAX_OTHER_VERSIONS = 4

# Parts of a run that tfrepro speeds up or replaces, and has to leave alone or own up to if the
# bug may lie in them.
Topic = Literal[
    "lock-file",
    "version-constraints",
    "plugins",
    "cluster-login",
    "cluster-nodes",
    "backend",
    "server-setup",
]

# The ways to read a report's listings, beside the one that its steps and captions suggest.
Way = Literal["as-one-folder", "as-rivals", "as-stages"]
WAYS: tuple[Way, ...] = get_args(Way)

# What a note is about, where later steps have to find it again. Its `rule` is only for people.
Subject = Literal[
    # How a draft departs from the report.
    "draft",
    # The report gives no steps, so the usual ones are run.
    "usual-steps",
    # Why the rules took something for the symptom.
    "symptom",
    # Something that the report says in passing, and that no rule has read.
    "remark",
    "unread-step",
    "unread-link",
    # The report may hold files that we failed to read, so nobody is asked for them.
    "unread-files",
    # The listings were laid out in another way than at first.
    Way,
    "listing",
    "refused-file",
    "stub-module",
    "stub-files",
    # Which state of the repository's module was meant, and what it took to run one state.
    "module-ref",
    "module-state",
    "constraints",
    "correction",
    # What the evidence check found.
    "evidence",
    "unmet-reply",
]


class Span(Value):
    """Lines of one post, counted from 1. Post 0 is the opening post, and its line 0 the title."""

    post: Annotated[int, about("Which post: 0 for the opening one, then each comment.")] = 0
    first: Annotated[int, about("The first line.")]
    last: Annotated[int, about("The last line.")]

    def __str__(self) -> str:
        if not self.last:
            return "title"
        lines = (
            f"line {self.first}" if self.first == self.last else f"lines {self.first}-{self.last}"
        )
        return f"comment {self.post}, {lines}" if self.post else lines


class Note(Value):
    """How one part of a repro came to be: read from the thread, guessed, or repaired."""

    kind: Annotated[Literal["read", "guess", "repair"], about("How the part came to be.")]
    rule: Annotated[str, about("A short name for what made it.")]
    subject: Annotated[
        Subject | None, about("What it is about, where a later step has to know that.")
    ] = None
    text: Annotated[str, about("What was done, in a sentence.")]
    where: Annotated[Span | None, about("The lines of the thread that it came from.")] = None
    diff: Annotated[str, about("The change to the reporter's files, as a unified diff.")] = ""
    doubt: Annotated[
        bool,
        about(
            "What runs may differ from what the reporter ran in a way that hides the symptom, so "
            "a clean result is only `inconclusive`."
        ),
    ] = False
    invented: Annotated[
        tuple[str, ...],
        about("Names, values and paths that were made up. An error about one of them is no hit."),
    ] = ()
    asks: Annotated[
        str, about("What to ask the reporter for, should the repro show no hit without it.")
    ] = ""
    causes_symptom: Annotated[
        bool, about("The symptom was found to rest on this part, so no run counts as a hit.")
    ] = False

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, fields: object) -> object:
        if not isinstance(fields, dict) or "subject" in fields:
            return fields
        return {**fields, "subject": subject_of_stored_note(str(fields.get("rule")))}


class Repro(Value):
    """A bug report as an experiment: versions, steps, and what to look for."""

    format: Annotated[Literal[2], about("The version of this format.")] = 2
    title: Annotated[str, about("The report's title.")] = ""
    source: Annotated[str, about("Where the report came from.")] = ""
    date: Annotated[
        datetime.date | None, about("Unstated versions are chosen from the releases of this day.")
    ] = None
    provider: Annotated[
        ProviderName | None,
        about("The provider that the report is filed against. A near CLI may then stand in."),
    ] = None
    intermittent: Annotated[bool, about("The report says that the trouble comes and goes.")] = False
    involves: Annotated[
        tuple[Topic, ...],
        about(
            "What the bug may lie in, of the parts that tfrepro speeds up or replaces. It then "
            "leaves them alone, or calls a clean run `inconclusive`."
        ),
    ] = ()
    missing: Annotated[
        tuple[str, ...],
        about("Things to ask for. With any, nothing is run and the verdict is `needs-info`."),
    ] = ()
    unavailable: Annotated[
        tuple[str, ...], about("Things that tfrepro lacks. With any, the verdict is `unsupported`.")
    ] = ()
    versions: Annotated[Versions, about("The versions that the report states.")] = Versions()
    good: Annotated[
        Pins | None,
        about("Versions that the report says are free of the symptom. They are run as a control."),
    ] = None
    other_versions: Annotated[
        tuple[Pins, ...],
        Field(max_length=MAX_OTHER_VERSIONS),
        about("Further versions said to show the symptom, each tried in turn if there is no hit."),
    ] = ()
    module: Annotated[
        OwnModule | None, about("The repository's own module, if that is what the files call.")
    ] = None
    symptom: Annotated[
        Symptom, about("The main check of what was seen. A run has to get to its step.")
    ] = NoCheck()
    also: Annotated[
        tuple[Check, ...],
        Field(max_length=MAX_CHECKS),
        about("Further checks of what was seen. In a hit, all of them hold too."),
    ] = ()
    expected: Annotated[
        tuple[Check, ...],
        Field(max_length=MAX_CHECKS),
        about("Checks that together say what the reporter expected instead."),
    ] = ()
    steps: Annotated[
        tuple[Step, ...], Field(max_length=MAX_STEPS), about("What the reporter does, in order.")
    ] = ()
    replies: Annotated[
        Replies, about("What a provider's API answers, where the bug hinges on that.")
    ] = ()
    files: Annotated[Files, about("The text files that a run starts with.")] = {}
    binaries: Annotated[Binaries, about("The binary files that a run starts with, in base64.")] = {}
    variants: Annotated[
        tuple[Files, ...],
        about("Rival files, each set laid over the others and tried in turn if there is no hit."),
    ] = ()
    notes: Annotated[tuple[Note, ...], about("How each part came to be.")] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: object) -> object:
        if not isinstance(fields, dict) or fields.get("format") != 1:
            return fields
        old = cls.model_validate({**fields, "format": 2})
        topics = topics_of_format_1(old.title, old.symptom, old.steps)
        return {**dict(old), "involves": tuple(dict.fromkeys((*old.involves, *topics)))}

    @model_validator(mode="after")
    def _files_fit_together(self) -> Self:
        for files in (self.files, *self.variants) if self.binaries else ():
            check_layout(files, self.binaries)
        return self

    @model_validator(mode="after")
    def _checks_have_steps(self) -> Self:
        for name, check in self.named_checks():
            if check.step and check.step > len(self.steps):
                raise ValueError(f"{name}.step is {check.step}, of {len(self.steps)} steps")
            if check.step and isinstance(self.steps[check.step - 1], Edit | Switch):
                raise ValueError(f"{name}.step is {check.step}, a step that runs nothing")
        return self

    @property
    def checks(self) -> tuple[Symptom, ...]:
        """Those of what was seen, and those of what was expected."""
        return (self.symptom, *self.also, *self.expected)

    def named_checks(self) -> Iterator[tuple[str, Symptom]]:
        """Each check with its place in `repro.toml`, such as `also.2`."""
        yield "symptom", self.symptom
        for name, checks in (("also", self.also), ("expected", self.expected)):
            yield from ((f"{name}.{n}", check) for n, check in enumerate(checks, 1))

    def overlaps(self, number: int) -> bool:
        """Whether this step starts while the one before is still running."""
        if not 1 < number <= len(self.steps):
            return False
        before, step = self.steps[number - 2 : number]
        runs = Command | Shell
        return isinstance(before, runs) and isinstance(step, runs) and step.during is not None

    def manner(self, number: int) -> str:
        """How a step is taken, beyond its command, in a few words. Empty for most."""
        step = self.steps[number - 1]
        if not isinstance(step, Command | Shell):
            return ""
        ways = [f"during step {number - 1} {step.during}".strip()] if self.overlaps(number) else []
        ways += [f"gets SIG{step.signal.name} {step.signal}"] if step.signal else []
        return "; ".join(ways + ["must fail"] * step.must_fail)

    @property
    def last_running_step(self) -> int:
        """The number of the last command or script, and 0 if there is none."""
        running = (n for n, step in enumerate(self.steps, 1) if isinstance(step, Command | Shell))
        return max(running, default=0)

    def notes_about(self, subject: Subject) -> list[Note]:
        return [note for note in self.notes if note.subject == subject]

    def without_notes_about(self, subject: Subject) -> Self:
        return self.replace(notes=[note for note in self.notes if note.subject != subject])

    def noted(self, *notes: Note) -> Self:
        return self.replace(notes=(*self.notes, *(n for n in notes if n not in self.notes)))

    def every_file(self) -> Iterator[tuple[str, str]]:
        """Each path with each content that it has at some step."""
        yield from self.files.items()
        for step in self.steps:
            if isinstance(step, Edit | Outside):
                yield from step.files.items()

    def files_at(self, number: int) -> dict[str, str]:
        """The files as they stand once step `number` is done, as far as edits tell."""
        return self._edited(self.files, number, lambda edit: edit.files)

    def binaries_at(self, number: int) -> dict[str, str]:
        return self._edited(self.binaries, number, lambda edit: edit.binaries)

    def _edited(
        self, start: dict[str, str], number: int, written: Callable[[Edit], dict[str, str]]
    ) -> dict[str, str]:
        files = dict(start)
        for step in self.steps[:number]:
            if isinstance(step, Edit):
                # A text file may take the place of a binary one, and the other way round.
                gone = {*step.remove, *({*step.files, *step.binaries} - written(step).keys())}
                files = {path: text for path, text in files.items() if path not in gone}
                files |= written(step)
        return files

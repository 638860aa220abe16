"""One run of all the steps."""

from typing import Annotated, Literal

from pydantic import Field

from tfrepro.model.go_source import Frame
from tfrepro.model.symptoms import Action, Document
from tfrepro.model.value import Value

# The address and the action of each change in a plan.
Planned = tuple[tuple[str, Action], ...]


class Answer(Value):
    """What one query found after its step."""

    of: Document
    jq: str
    # None where there was no document, or the query failed.
    holds: bool | None
    # Why there is no answer, or else an excerpt of what the query looked at. Untrusted text.
    shown: str = ""


class StepRecord(Value):
    number: int
    # The step as the repro has it.
    command: str = ""
    # None when the step was stopped at a limit.
    exit_status: int | None
    # Standard output and standard error together, as printed. This is untrusted text.
    output: str
    seconds: float
    limit: Literal["time", "output"] | None = None
    failed: bool = False
    # The step did not go as the repro says it must, so the run ended here, short of the symptom:
    # it succeeded in spite of `must_fail`, or the moment for its `signal` or `during` never came.
    unmet: Literal["must-fail", "signal", "during"] | None = None
    answers: tuple[Answer, ...] = ()
    # From the plan's JSON. None where that was not read, and the printed plan is all there is.
    planned: Planned | None = None


class Exchange(Value):
    """One request to the emulators' proxy, and its answer. All of it is untrusted text."""

    method: str
    host: str
    # With its query.
    path: str
    # The call's name, for those of AWS's services that take every call at one path.
    action: str = ""
    # The start of each body.
    sent: str = ""
    answer: str = ""
    status: int
    # The emulator that answered. It is empty where none could, and the answer is only a refusal.
    by: str = ""
    # That was a store which knows little more of this API than what most APIs do.
    is_guess: bool = False
    # The repro's reply that gave the answer or changed it, counted from 1.
    reply: int | None = None
    # The whole answer before and after an edit. It is left out where it has come before.
    edited: tuple[str, str] | None = None
    # Why the reply's edit could not be made.
    fault: str = ""

    @property
    def is_answered(self) -> bool:
        return bool(self.by or self.reply)

    @property
    def summary(self) -> str:
        request = f"{self.method} {self.host}{self.path} {self.action}".strip()
        who = " and ".join(filter(None, (self.by, f"reply {self.reply}" if self.reply else "")))
        return f"{request}: {self.status}, {f'by {who}' if who else 'unanswered'}"

    @property
    def transcript(self) -> str:
        bodies = {">": self.sent.split(), "<": self.answer.split()}
        lines = (f"    {sign} {' '.join(words)}" for sign, words in bodies.items() if words)
        return "\n".join((self.summary, *lines))

    def __str__(self) -> str:
        """With no query, since that may hold a token."""
        return f"{self.method} {self.host}{self.path.partition('?')[0]} {self.action}".strip()


class Account(Value):
    """What one server tells of a run. `Observation` explains the fields."""

    gaps: tuple[str, ...] = ()
    improvised: bool = False
    exchanges: tuple[Exchange, ...] = ()


Actor = Literal["terraform", "provider", "program"]


class Access(Value):
    """A path or an address that some process of a traced run reached for. Untrusted text."""

    # A `program` is any other than Terraform and its providers, such as a provisioner's shell.
    actor: Actor
    # `remove` is also the old path of a file that is renamed, or that is given a link.
    kind: Literal["read", "write", "remove", "list", "enter", "run", "connect"] = "read"
    # An absolute path, or `host:port`.
    target: str
    # How the kernel refused, such as `ENOENT`.
    error: str = ""
    # It is opened to be added to, which succeeds whether or not it was there.
    appends: bool = False
    # The words of a program that was run, its own name first.
    arguments: tuple[str, ...] = ()


class Holding(Value):
    """Where the threads of a run were to be held, and where they were."""

    chosen: frozenset[str] = frozenset()
    entered: frozenset[str] = frozenset()
    # Where a single function was chosen, and is its program's own, its first line.
    frame: Frame | None = None
    # Why none could be.
    lack: str = ""


class Observation(Value):
    """The steps that ran, in order. A run ends at the first step that fails and may not."""

    steps: tuple[StepRecord, ...]
    # Calls that an emulator was asked for and does not have.
    gaps: tuple[str, ...] = ()
    # A part of the trace log, if the request was for that. This is untrusted text.
    trace: str = ""
    # A store, which only gives back what it was sent, answered in a cloud's place.
    improvised: bool = False
    # The requests to the emulators' proxy, in the order of their answers.
    exchanges: tuple[Exchange, ...] = ()
    # None unless the request was for them and the sandbox could trace.
    accesses: Annotated[tuple[Access, ...] | None, Field(exclude=True, repr=False)] = None
    # None unless the conditions asked for holds.
    holding: Annotated[Holding | None, Field(exclude=True, repr=False)] = None

    def step(self, number: int) -> StepRecord | None:
        return next((record for record in self.steps if record.number == number), None)


class KeptDocument(Value):
    """What `terraform show -json` printed. Untrusted text."""

    of: Document
    # The step that made the plan, or after which the state was read.
    step: int | None = None
    text: str = ""
    # Why there is no text.
    lack: str = ""


class KeptRun(Value):
    """A whole run, with the last state and plan that it made."""

    observation: Observation
    documents: tuple[KeptDocument, ...]

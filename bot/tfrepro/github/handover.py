"""What the three stages hand to each other, as files.

orders/orders.json     collect -> run and post: what to run, and where the answers go
orders/commits/        collect -> verify: the base and the head of a pull request, as git objects
answers/KEY.json       run -> post: results alone, and untrusted
logs/KEY/              run -> people: the repro folder and the output of the runs
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import quote

from pydantic import Field, ValidationError, model_validator

from tfrepro.errors import BadInput, Failure
from tfrepro.github.commands import Command
from tfrepro.github.conversation.memory import Memory
from tfrepro.model.findings import Finding, Verification
from tfrepro.model.history import History
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.thread import Thread
from tfrepro.model.value import Value
from tfrepro.report.record import PossibleResult, Record
from tfrepro.searches.reruns import Rerun
from tfrepro.searches.sweep import Row
from tfrepro.settings import Settings
from tfrepro.tracker.payloads import Comment, Hash

V = TypeVar("V", bound=Value)

MAX_ANSWER_BYTES = 64_000_000


class _OnIssue(Value):
    issue: int

    @property
    def name(self) -> str:
        return f"#{self.issue}"

    @property
    def key(self) -> str:
        return f"issue-{self.issue}"

    @property
    def shard_key(self) -> int:
        return self.issue


class Question(_OnIssue):
    """A command, a manual run, an issue that was just opened, or its reporter's answer."""

    kind: Literal["question"] = "question"
    command: Command = Command()
    thread: Thread
    # The command's comment, or our note of a follow-up.
    comment: int | None = None
    followup: Comment | None = None
    # What our answer remembered, and what it is to remember. No run has a say in either.
    remembered: Memory = Memory()
    memory: Memory = Memory()
    saved: Repro | None = None
    saved_report: SavedReport | None = None
    # A model's draft, where that is what a maintainer has corrected.
    draft: Repro | None = None
    # An answer that `bisect`, `shrink`, `matrix` or `explain` starts from and adds to.
    earlier: Record | None = None
    unasked: bool = False

    @property
    def request(self) -> Request:
        """The command's, with the text to expect that stands."""
        request, check = self.command.request, self.memory.last_check
        return request if request.expect else request.replace(expect=check.expect, step=check.step)

    def may_ask_model(self, settings: Settings) -> bool:
        """Anybody can open an issue, and a model is paid for."""
        is_allowed = not self.unasked or (settings.model_on_open and not self.followup)
        return bool(settings.model) and is_allowed


class IssueRerun(_OnIssue):
    kind: Literal["issue"] = "issue"
    record: Record
    # While no hit has counted, a first one is held to this.
    report: SavedReport | None = None

    @property
    def history(self) -> History:
        return self.record.history


class FolderRerun(Value):
    kind: Literal["folder"] = "folder"
    folder: Path
    repro: Repro
    history: History
    report: SavedReport | None = None

    @property
    def name(self) -> str:
        return str(self.folder)

    @property
    def key(self) -> str:
        # An artifact refuses some characters that a folder's name may have.
        return f"folder-{quote(self.folder.name, safe='')}"

    @property
    def shard_key(self) -> str:
        return self.folder.name


Task = Annotated[Question | IssueRerun | FolderRerun, Field(discriminator="kind")]


class PullCheck(Value):
    """`/repro verify`. It has a job of its own, since it may build a stranger's code."""

    number: int
    comment: int
    # The repository's.
    address: str
    base: Hash
    head: Hash
    is_built: bool
    questions: tuple[Question, ...]
    # What the pull request says it fixes, and is no issue here.
    no_issues: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        return f"pull-{self.number}"


class Reply(Value):
    """An answer to a comment that needs no run."""

    issue: int
    comment: int
    body: str


class Orders(Value):
    format: Literal[1] = 1
    tasks: tuple[Task, ...] = ()
    pull: PullCheck | None = None
    reply: Reply | None = None
    # What a scheduled run could not even start on.
    left_out: tuple[Row, ...] = ()
    # The run stage has no checkout to read the settings from.
    settings: dict[str, Any] = {}


class Answer(Rerun):
    """It names no issue and no path: where it goes is for the orders alone to say."""

    format: Literal[1] = 1
    baseline: PossibleResult | None = None
    newest: PossibleResult | None = None
    # On the versions that the command named, where those are not the reported ones.
    asked: PossibleResult | None = None
    # With no baseline beside it, this adds to the question's earlier answer.
    finding: Finding | None = None
    newest_problem: str = ""
    # Why there is nothing else, and the exit status that this calls for.
    problem: str = ""
    exit_status: Literal[0, 2, 3] = 0
    postponed: bool = False

    @property
    def shown(self) -> Result | None:
        return self.asked or self.baseline


class IssueCheck(Value):
    found: Verification | None = None
    problem: str = ""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if found := self.found:
            head = found.build if found.baseline.hits else None
            is_clean = bool(head and head.misses and not head.hits)
            follows = {"fixed": is_clean, "not-fixed": bool(head and head.hits)}
            if not follows.get(found.outcome, True):
                raise ValueError("the outcome does not follow from the runs")
        return self


class PullAnswer(Value):
    """One for each of the orders' questions, or else a problem."""

    format: Literal[1] = 1
    issues: tuple[IssueCheck, ...] = ()
    problem: str = ""
    is_ours: bool = False


class Handover:
    def __init__(self, folder: Path) -> None:
        self._orders = folder / "orders" / "orders.json"
        self.commits = folder / "orders" / "commits"
        self.module = folder / "orders" / "module"
        self._answers = folder / "answers"
        self.logs = folder / "logs"

    def _answer(self, task: Task | PullCheck) -> Path:
        return self._answers / f"{task.key}.json"

    def write_orders(self, orders: Orders) -> None:
        _write(self._orders, orders)
        for task in filter(None, (*orders.tasks, orders.pull)):
            self._answer(task).unlink(missing_ok=True)

    def read_orders(self) -> Orders:
        if not self._orders.is_file():
            raise BadInput(f"{self._orders} is missing: `--stage collect` writes it")
        return _read(self._orders, Orders)

    def write_answer(self, task: Task | PullCheck, answer: Answer | PullAnswer) -> None:
        _write(self._answer(task), answer)

    def read_answer(self, task: Task) -> Answer:
        return _read(self._given(task), Answer)

    def read_pull_answer(self, check: PullCheck) -> PullAnswer:
        return _read(self._given(check), PullAnswer)

    def _given(self, task: Task | PullCheck) -> Path:
        path = self._answer(task)
        if path.is_symlink() or not path.is_file():
            raise Failure("the run ended without a result")
        if path.stat().st_size > MAX_ANSWER_BYTES:
            raise Failure(f"the run's result is larger than {MAX_ANSWER_BYTES:,} bytes")
        return path


def _write(path: Path, value: Value) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(value.model_dump_json(), encoding="utf-8")
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error


def _read(path: Path, kind: type[V]) -> V:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise Failure(str(BadInput.invalid(path.name, error))) from error

"""A language model as a reader. It writes drafts and hears of them, and decides nothing."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.thread import Picture, Thread
from tfrepro.output.text import one_line
from tfrepro.readers.llm import prompts
from tfrepro.readers.llm.chat import Call, Chat
from tfrepro.readers.llm.endpoint import Stopped
from tfrepro.readers.llm.statement import Statement
from tfrepro.readers.llm.tools import (
    TOOLS,
    GiveUp,
    ListReleases,
    ProviderSchema,
    RunDraft,
    StateSymptom,
)
from tfrepro.readers.protocol import Judgement
from tfrepro.templating import render

# Replies in a row that bring no draft which can be run.
_MAX_IDLE_REPLIES = 5
_MAX_LOOKUPS = 8
_REASON_CHARACTERS = 400


class ModelReader:
    """Starts from the rules' draft. Raises `Stopped` when it has no more drafts to give."""

    def __init__(
        self,
        chat: Chat,
        parsed_report: ParsedReport,
        start: tuple[Repro, Judgement],
        *,
        rounds: int,
        pictures: Sequence[Picture],
        expect: str | None,
        schema_of: Callable[[str, str, str], str],
        releases_of: Callable[[str], list[str]],
    ) -> None:
        self._chat = chat
        self._parsed_report = parsed_report
        self._start = start
        self._rounds = rounds
        self._pictures = pictures
        self._expect = expect
        self._schema_of = schema_of
        self._releases_of = releases_of
        self._files = prompts.folder_of(start[0])[1]
        self._statement: Statement | None = None
        self._lookups = 0
        # The answers to the last reply's calls, and the call that is still being run.
        self._answers: dict[Call, str] = {}
        self._running: Call | None = None

    def draft(self, thread: Thread) -> Repro:
        instructions = render("llm/instructions.j2", rounds=self._rounds)
        report = prompts.report(thread, *self._start, self._expect)
        return self._next_draft(self._chat.open(instructions, report, self._pictures))

    def revise(self, draft: Repro, judgement: Judgement) -> Repro:
        assert self._statement and self._running
        self._statement.hear(draft, judgement.result)
        self._answers[self._running] = prompts.account_of(judgement)
        return self._next_draft(self._chat.answer(self._answers))

    def _next_draft(self, calls: list[Call]) -> Repro:
        for _ in range(_MAX_IDLE_REPLIES - 1):
            if draft := self._take(calls):
                return draft
            calls = (
                self._chat.answer(self._answers)
                if calls
                else self._chat.say(render("llm/no_call.j2", tools=TOOLS))
            )
        if draft := self._take(calls):
            return draft
        raise Stopped("nonsense", f"{_MAX_IDLE_REPLIES} replies in a row held no draft to run")

    def _take(self, calls: list[Call]) -> Repro | None:
        """Answer a reply's calls, all but that of its draft."""
        draft = None
        self._answers = dict.fromkeys(calls, "")
        for call in sorted(calls, key=lambda call: call.tool != "state_symptom"):
            try:
                match self._parsed(call):
                    case StateSymptom() as stated:
                        self._answers[call] = self._state(stated)
                    case ProviderSchema() | ListReleases() as asked:
                        self._answers[call] = self._look_up(asked)
                    case RunDraft() as written if draft is None:
                        draft, self._running = self._read(written), call
                    case GiveUp() as ending if draft is None:
                        raise self._ending(ending)
                    case _:
                        raise BadInput("this reply already has a draft")
            except BadInput as error:
                self._answers[call] = f"Refused: {error}"
        return draft

    @staticmethod
    def _parsed(call: Call) -> BaseModel:
        if call.tool not in TOOLS:
            raise BadInput(f"the tools are {', '.join(TOOLS)}")
        try:
            return TOOLS[call.tool].model_validate_json(call.arguments)
        except ValidationError as error:
            raise BadInput.invalid("arguments", error) from error

    def _state(self, stated: StateSymptom) -> str:
        if self._statement:
            raise BadInput("the symptom is already fixed")
        self._statement = Statement(stated, self._parsed_report)
        return "Fixed."

    def _look_up(self, asked: ProviderSchema | ListReleases) -> str:
        self._lookups += 1
        if self._lookups > _MAX_LOOKUPS:
            raise BadInput(f"{_MAX_LOOKUPS} look-ups are the limit")
        if isinstance(asked, ListReleases):
            return prompts.clipped(" ".join(self._releases_of(asked.program)) or "There are none.")
        return prompts.clipped(self._schema_of(asked.provider, asked.type, asked.version))

    def _read(self, written: RunDraft) -> Repro:
        if unknown := [path for path in written.keep if path not in self._files]:
            raise BadInput(f"the draft before has no {unknown[0][:80]!r} to keep")
        files = {path: self._files[path] for path in written.keep}
        files |= {file.path: file.content for file in written.files}
        # So that a refused draft can be mended without writing its files again.
        self._files |= files
        if not self._statement:
            raise BadInput("call state_symptom first. You can then `keep` these files")
        draft = read_repro(written.repro_toml, files)
        draft = draft.replace(missing=(), unavailable=(), variants=(), notes=())
        return self._statement.bound(draft)

    @staticmethod
    def _ending(ending: GiveUp) -> Stopped:
        if question := one_line(ending.question):
            return Stopped("question", question)
        said = render("llm/gave_up.j2", finding=ending.finding, reason=ending.reason)
        return Stopped("gave-up", one_line(said)[:_REASON_CHARACTERS])

"""Lets a model draft where the rules reached no sound verdict. Its drafts are a stranger's."""

from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from tfrepro.errors import TfreproError
from tfrepro.judge.absence import is_clear_of_symptom
from tfrepro.judge.verdict import unrun
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.schemas import schema_of
from tfrepro.lab.screenshots import screenshots
from tfrepro.model.drafting import Drafting
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Reason, Result, Verdict
from tfrepro.model.thread import Thread
from tfrepro.readers.llm.endpoint import Endpoint, Stopped
from tfrepro.readers.llm.tools import TOOLS
from tfrepro.readers.protocol import Judgement, Reader
from tfrepro.runner.watcher import Watcher
from tfrepro.settings import Settings

_RUNS_A_ROUND = 2
# A bug that comes and goes needs a series, which gets this much of the budget.
_ROUND_BUDGET_SHARE = 0.25
# With no other reason, the report ran as it is written: it takes more runs, or the real version.
_BEYOND_A_DRAFT = {"too-few-runs", "may-be-rare", "stand-in"}

Judged = Callable[[Repro, Request], Judgement]


def could_be_bettered(result: Result) -> bool:
    if result.hits or result.verdict == Verdict.NOT_REPRODUCED:
        return False
    return not {reason.code for reason in result.reasons} <= _BEYOND_A_DRAFT


def _got_further(drafted: Result, rules: Result) -> bool:
    """Whether a draft with no hit tells more than the rules' did. It never clears a build."""
    is_ours = any(reason.code == "our-doing" for reason in drafted.reasons)
    return (
        drafted.verdict == rules.verdict == Verdict.INCONCLUSIVE
        and drafted.reached > rules.reached == 0
        and not (is_ours or is_clear_of_symptom(drafted))
    )


def _asking(result: Result, question: str, model: str) -> Result:
    """The rules' runs, with the model's question in place of theirs."""
    text = f"{model} found that the report lacks something"
    note = Note(kind="guess", rule="model-question", text=text, asks=question, doubt=True)
    repro = result.repro.replace(missing=(question,)) if result.repro.missing else result.repro
    others = (reason for reason in result.reasons if reason.code != "missing")
    return result.replace(
        verdict=Verdict.NEEDS_INFO,
        reasons=(Reason(code="missing", subject=question), *others),
        repro=repro.noted(note),
    )


class Redraft:
    def __init__(
        self,
        judged: Judged,
        settings: Settings,
        watcher: Watcher,
        request: Request,
        parsed_report: ParsedReport,
    ) -> None:
        self._judged = judged
        self._settings = settings
        self._watcher = watcher
        self._request = request
        self._parsed_report = parsed_report
        self._name = settings.model or ""
        self._rounds = 0
        self._last: Result | None = None

    def result(self, endpoint: Endpoint, thread: Thread, draft: Repro, first: Judgement) -> Result:
        """The model's if it is better, and else that of the rules' `draft`."""
        from tfrepro.readers.llm.chat import Chat
        from tfrepro.readers.llm.reader import ModelReader

        rules = first.result
        pictures, left_out = screenshots(thread, self._parsed_report.folder, self._settings)
        chat = Chat(endpoint, self._settings, TOOLS)
        # Repairs are worth starting from. A fetched module is not, as it would become the model's.
        has_modules = any("/" in path for path in rules.repro.files.keys() - draft.files.keys())
        reader = ModelReader(
            chat,
            self._parsed_report,
            (draft if has_modules else rules.repro, first),
            rounds=self._settings.model_rounds,
            pictures=pictures,
            expect=self._request.expect,
            schema_of=partial(schema_of, self._judged, rules),
        )
        try:
            result, stop = self._first_hit(reader, thread), Stopped("hit")
        except Stopped as stopped:
            result, stop = rules, stopped
            is_open = rules.verdict in (Verdict.INCONCLUSIVE, Verdict.NEEDS_INFO)
            if stop.why == "question" and is_open:
                result = _asking(rules, stop.detail, self._name)
            elif stop.why == "gave-up" and self._last and _got_further(self._last, rules):
                result = self._last
        drafting = Drafting(
            name=self._name,
            used=result is not rules,
            stopped=stop.why,
            detail=stop.detail,
            rounds=self._rounds,
            requests=chat.requests,
            input_tokens=chat.input_tokens,
            output_tokens=chat.output_tokens,
            images=chat.images,
            images_left_out=left_out + len(pictures) - chat.images,
        )
        return result.replace(model=drafting)

    def _first_hit(self, reader: Reader[Judgement], thread: Thread) -> Result:
        self._watcher.status(f"asking {self._name} for a draft")
        draft: Repro | None = reader.draft(thread)
        while draft:
            self._rounds += 1
            judgement = self._judge(draft)
            self._last = judgement.result
            if self._last.hits:
                return self._last
            if self._rounds == self._settings.model_rounds:
                raise Stopped("rounds")
            self._watcher.status(f"asking {self._name} for draft {self._rounds + 1}")
            draft = reader.revise(draft, judgement)
        raise Stopped("gave-up")

    def _judge(self, draft: Repro) -> Judgement:
        """A few runs, and the full series only if those hit."""
        request = self._request
        try:
            note = Note(kind="read", rule="model", text=f"Drafted by the model {self._name}")
            held = restrict_to_report(draft, self._parsed_report).noted(note)
            if held.intermittent:
                budget = (request.budget or self._settings.budget) * _ROUND_BUDGET_SHARE
                brief = request.replace(budget=budget)
            else:
                brief = request.replace(runs=_RUNS_A_ROUND)
            judgement = self._judged(held, brief)
            return self._judged(held, request) if judgement.result.hits else judgement
        except (TfreproError, ValidationError) as error:
            # Whatever a draft sets off, the rules' verdict is still there to give.
            return Judgement(unrun(draft.replace(unavailable=(str(error),))), None)

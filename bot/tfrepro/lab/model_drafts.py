"""A model's drafts as candidates, where the rules reached no sound verdict.

The drafts are a stranger's: each is held to the report, and the model never sets a verdict.
Where the rules did reach one, the model reads it beside the report and may raise a doubt.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, get_args

from pydantic import ValidationError

from tfrepro.errors import BadInput, TfreproError, Unavailable
from tfrepro.judge.absence import is_clear_of_symptom
from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.lab.candidates import Candidate, Tried, best_of, candidates_for
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.module.serving import ModuleServer
from tfrepro.lab.schemas import schema_of
from tfrepro.lab.screenshots import screenshots
from tfrepro.model.drafting import Drafting
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.thread import Thread
from tfrepro.model.versions import Tool
from tfrepro.progress import doing
from tfrepro.readers.llm.endpoint import Endpoint, Stopped
from tfrepro.readers.llm.tools import TOOLS
from tfrepro.readers.protocol import Judgement, Reader
from tfrepro.runner.runner import Runner
from tfrepro.settings import Settings

if TYPE_CHECKING:
    from tfrepro.readers.llm.chat import Chat

_REVIEWED = (Verdict.REPRODUCED, Verdict.NOT_REPRODUCED)
_SCREENING_RUNS = 2
# A bug that comes and goes needs a series, which gets this much of the budget.
_SCREENING_BUDGET_SHARE = 0.25


def should_ask_model(result: Result) -> bool:
    if result.hits or result.verdict == Verdict.NOT_REPRODUCED:
        return False
    return not all(reason.has(Trait.BEYOND_A_DRAFT) for reason in result.reasons)


def _got_further(drafted: Result, rules: Result) -> bool:
    """Whether a draft with no hit tells more than the rules' did. It never clears a build."""
    is_ours = any(reason.code == "our-doing" for reason in drafted.reasons)
    return (
        drafted.verdict == rules.verdict == Verdict.INCONCLUSIVE
        and drafted.reached > rules.reached == 0
        and not (is_ours or is_clear_of_symptom(drafted))
    )


def _with_question(facts: Facts, question: str, model: str) -> Facts:
    """The note makes a later run of the same repro ask too."""
    text = f"{model} found that the report lacks something"
    note = Note(kind="guess", rule="model-question", text=text, asks=question, doubt=True)
    repro = facts.repro.replace(missing=(question,)) if facts.repro.missing else facts.repro
    return replace(facts, repro=repro.noted(note), question=question)


def _with_doubt(facts: Facts, doubt: str) -> Facts:
    """The note is saved with the repro, since a later run may have no model to find this again."""
    text = f"a reading of the report that overlooks {doubt}"
    note = Note(kind="guess", rule="model-doubt", text=text, doubt=True)
    if facts.hits:
        return replace(facts, causes=(note.replace(causes_symptom=True),))
    return replace(facts, repro=facts.repro.noted(note))


def _judgement(tried: Tried) -> Judgement:
    return Judgement(tried.result, tried.facts.runs.observation)


class ModelDrafts:
    """Serves one investigation. `repro` is the rules' draft, and `request` has its thread."""

    def __init__(
        self,
        repro: Repro,
        request: Request,
        settings: Settings,
        modules: ModuleServer,
        runner: Runner,
        measure: Callable[[Repro, Request], Facts],
    ) -> None:
        assert settings.model and request.parsed_report and request.parsed_report.thread
        self._name = settings.model
        self._endpoint = Endpoint.named(settings.model)
        self._parsed_report = request.parsed_report
        self._thread = request.parsed_report.thread
        self._repro = repro
        self._request = request
        self._settings = settings
        self._modules = modules
        self._runner = runner
        self._measure = measure
        self._chat: Chat | None = None
        self._screenshots = 0
        self._rounds = 0
        self._last_draft: Tried | None = None
        # The lab asks for no further candidate after a hit, so that is why it ends by default.
        self._stopped = Stopped("hit")

    def has_asked_about(self, thread: Thread) -> bool:
        return thread is self._thread and self._chat is not None

    def candidates(self, tried: list[Tried]) -> Iterator[Candidate]:
        """The model hears how each draft fared before it writes the next."""
        rules = best_of(tried)
        # A draft of a report that needs Stacks or a hosted service would run something else.
        if self._parsed_report.read.unavailable:
            return
        if not should_ask_model(rules.result) or self._lacks_cli(rules.result):
            return
        reader = self._reader(rules)
        try:
            with doing(f"asking {self._name} for a draft"):
                draft: Repro | None = reader.draft(self._thread)
            while draft:
                self._rounds += 1
                start = len(tried)
                yield from self._candidates_for(draft, tried)
                self._last_draft = best_of(tried[start:])
                if self._rounds == self._settings.model_rounds:
                    raise Stopped("rounds")
                with doing(f"asking {self._name} for draft {self._rounds + 1}"):
                    draft = reader.revise(draft, _judgement(self._last_draft))
            raise Stopped("gave-up")
        except Stopped as stopped:
            self._stopped = stopped

    def result(self, tried: Sequence[Tried]) -> Result:
        """A draft's result if it is better than the rules', with an account of the model's work."""
        rules = best_of([one for one in tried if not one.candidate.is_models])
        result = rules.result
        # A maintainer's own check need not be what the report says.
        if result.verdict in _REVIEWED and not (self._chat or self._request.expect):
            result = self._reviewed(rules)
        if not (chat := self._chat):
            return result
        stopped, last = self._stopped, self._last_draft
        is_open = result.verdict in (Verdict.INCONCLUSIVE, Verdict.NEEDS_INFO)
        if tried[-1].result.hits and tried[-1].candidate.is_models:
            result = tried[-1].result
        elif stopped.why == "question" and is_open:
            result = result_of(_with_question(rules.facts, stopped.detail, self._name))
        elif stopped.why == "gave-up" and last and _got_further(last.result, result):
            result = last.result
        drafting = Drafting(
            name=self._name,
            used=result is not rules.result,
            stopped=stopped.why,
            detail=stopped.detail,
            rounds=self._rounds,
            requests=chat.requests,
            input_tokens=chat.input_tokens,
            output_tokens=chat.output_tokens,
            images=chat.images,
            images_left_out=self._screenshots - chat.images,
        )
        return result.replace(model=drafting)

    def _reviewed(self, rules: Tried) -> Result:
        """If the model cannot be asked, or gives no true quote, the verdict stands."""
        from tfrepro.readers.llm import prompts, review
        from tfrepro.readers.llm.chat import Chat

        self._chat = Chat(self._endpoint, self._settings, review.TOOLS)
        account = prompts.report(self._thread, rules.result.repro, _judgement(rules), None)
        try:
            with doing(f"asking {self._name} to read the verdict"):
                doubt = review.doubt_about(self._chat, account, self._parsed_report)
        except Stopped as stopped:
            self._stopped = stopped
            return rules.result
        self._stopped = Stopped("doubt" if doubt else "agreed", doubt)
        return result_of(_with_doubt(rules.facts, doubt)) if doubt else rules.result

    def _lacks_cli(self, result: Result) -> bool:
        """A draft may do without a provider or a module that cannot be had, but not this."""
        if result.runs or self._request.binary:
            return False
        versions = result.reported.pinned(self._request.pins)
        toolchain = self._runner.resources.toolchain
        try:
            toolchain.cli(versions.tool, versions.version, any_minor=bool(versions.providers))
        except Unavailable:
            return True
        return False

    def _reader(self, rules: Tried) -> Reader:
        from tfrepro.readers.llm.chat import Chat
        from tfrepro.readers.llm.reader import ModelReader

        pictures, left_out = screenshots(self._thread, self._parsed_report.folder, self._settings)
        self._screenshots = len(pictures) + left_out
        self._chat = Chat(self._endpoint, self._settings, TOOLS)
        # Repairs are worth starting from. A fetched module is not, as it would become the model's.
        repaired = rules.result.repro
        has_modules = any("/" in path for path in repaired.files.keys() - self._repro.files.keys())
        return ModelReader(
            self._chat,
            self._parsed_report,
            (self._repro if has_modules else repaired, _judgement(rules)),
            rounds=self._settings.model_rounds,
            pictures=pictures,
            expect=self._request.expect,
            schema_of=partial(schema_of, self._measure, rules.result),
            releases_of=self._releases_of,
        )

    def _releases_of(self, program: str) -> list[str]:
        tool = next((one for one in get_args(Tool) if one == program), self._repro.versions.tool)
        try:
            return self._runner.resources.toolchain.releases(program, tool)
        except TfreproError as error:
            raise BadInput(str(error)) from error

    def _candidates_for(self, draft: Repro, tried: list[Tried]) -> Iterator[Candidate]:
        request = self._request
        try:
            note = Note(kind="read", rule="model", text=f"Drafted by the model {self._name}")
            held = restrict_to_report(draft, self._parsed_report).noted(note)
            if held.intermittent:
                budget = (request.budget or self._settings.budget) * _SCREENING_BUDGET_SHARE
                screening = request.replace(budget=budget)
            else:
                screening = request.replace(runs=_SCREENING_RUNS)
            first = Candidate(held, request, screening, is_models=True)
            yield from candidates_for(first, self._modules, tried)
        except (TfreproError, ValidationError) as error:
            # The draft cannot even be made a candidate. The model hears why, and may try again.
            refused = Facts(repro=draft, unavailable=str(error))
            tried.append(Tried(Candidate(draft, request, is_models=True), refused))

"""Has a model read a verdict of the rules beside the report. It can only raise a doubt."""

from typing import Annotated

from pydantic import BaseModel, ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.value import about
from tfrepro.output.text import one_line
from tfrepro.readers.llm.chat import Call, Chat
from tfrepro.readers.llm.endpoint import Stopped
from tfrepro.readers.llm.statement import passage_of
from tfrepro.templating import render

# A word or two are in any report, and so show nothing.
_FEWEST_QUOTED_WORDS = 3
_MAX_CHARACTERS = 130


class RaiseDoubt(BaseModel):
    """The verdict overlooks something that the reporter wrote."""

    quote: Annotated[str, about("The reporter's words that it overlooks, verbatim.")]
    reason: Annotated[str, about("One short sentence: why the runs do not account for them.")]


class Agree(BaseModel):
    """The runs account for all that the reporter wrote."""


TOOLS: dict[str, type[BaseModel]] = {"raise_doubt": RaiseDoubt, "agree": Agree}


def _checked(call: Call, parsed_report: ParsedReport) -> str:
    try:
        doubt = RaiseDoubt.model_validate_json(call.arguments)
    except ValidationError as error:
        raise BadInput.invalid("the arguments", error) from error
    quote = one_line(passage_of("quote", doubt.quote, parsed_report))
    if len(quote.split()) < _FEWEST_QUOTED_WORDS:
        raise BadInput(f"`quote` needs at least {_FEWEST_QUOTED_WORDS} words")
    return f"“{quote[:_MAX_CHARACTERS]}”: {one_line(doubt.reason)[:_MAX_CHARACTERS]}"


def _doubt_in(calls: list[Call], parsed_report: ParsedReport) -> str:
    if doubt := next((call for call in calls if call.tool == "raise_doubt"), None):
        return _checked(doubt, parsed_report)
    if not any(call.tool == "agree" for call in calls):
        raise BadInput("call `agree` or `raise_doubt`")
    return ""


def doubt_about(chat: Chat, account: str, parsed_report: ParsedReport) -> str:
    """The quote and the reason, or nothing if the model agrees. It may mend one bad reply."""
    calls = chat.open(render("llm/review.j2"), account, ())
    try:
        return _doubt_in(calls, parsed_report)
    except BadInput as error:
        refusal = f"Refused: {error}"
    calls = chat.answer(dict.fromkeys(calls, refusal)) if calls else chat.say(refusal)
    try:
        return _doubt_in(calls, parsed_report)
    except BadInput as error:
        raise Stopped("nonsense", str(error)[:_MAX_CHARACTERS]) from error

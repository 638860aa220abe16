"""Answers that a repro gives in an API's place, and what a hit assumes."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from tfrepro.model.value import Value, about

MAX_REPLIES = 20
MAX_BODY_CHARACTERS = 32_000
MAX_EDIT_CHARACTERS = 4000

_SHOWN_CHARACTERS = 160
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "*")
# As in `/v2/domains/*`, `*/records` or `https://api.example.com/v2/*`.
_PATTERN = re.compile(r"(?:[/*]|https?://)\S{0,500}")


def _request(text: str) -> str:
    method, *rest = text.split() or [""]
    if method.upper() not in _METHODS or len(rest) != 1 or not _PATTERN.fullmatch(rest[0]):
        raise ValueError(
            'this has to be a method and a path of up to 500 characters, as in "GET /v2/domains/*"'
        )
    return f"{method.upper()} {rest[0]}"


class Reply(Value):
    """What the API answers to one kind of request. The first reply that fits a request is used."""

    on: Annotated[
        str,
        AfterValidator(_request),
        about(
            "The method and the path, in which `*` is any text. It may start with https://HOST, "
            "and may end in ?NAME=VALUE, which the query then has to hold."
        ),
    ]
    action: Annotated[
        str,
        Field(max_length=100),
        about('The name of a call to AWS that has no path of its own. `on` is then "POST /".'),
    ] = ""
    sent: Annotated[
        str,
        Field(max_length=1000),
        about("Text that the request's body has to hold, whatever the spacing."),
    ] = ""
    after: Annotated[
        int, Field(ge=0, le=1000), about("How many such requests of a run to let pass first.")
    ] = 0
    times: Annotated[
        int | None, Field(ge=1, le=1000), about("How many to answer then. By default, all.")
    ] = None
    status: Annotated[
        int | None, Field(ge=200, le=599), about("The status of a fixed answer. By default, 200.")
    ] = None
    body: Annotated[
        str | None,
        Field(max_length=MAX_BODY_CHARACTERS),
        about("The body of a fixed answer, which is sent as it is written."),
    ] = None
    edit: Annotated[
        str,
        Field(max_length=MAX_EDIT_CHARACTERS),
        about(
            "In place of a fixed answer: jq that changes the emulator's or the store's. "
            "It gets an answer that is not JSON as one string, and the request's body as $sent."
        ),
    ] = ""
    quote: Annotated[
        str,
        Field(max_length=MAX_BODY_CHARACTERS),
        about("The words of the report that state this answer."),
    ] = ""

    @model_validator(mode="after")
    def _gives_one_answer(self) -> Self:
        is_fixed = self.status is not None or self.body is not None
        if is_fixed == bool(self.edit.strip()):
            raise ValueError("a reply takes either `edit`, or `status` and `body`")
        return self

    @property
    def request(self) -> str:
        return self.action or self.on

    @property
    def is_refusal(self) -> bool:
        return (self.status or 200) >= 400

    def __str__(self) -> str:
        text = " ".join((self.edit or self.body or "").split())
        if len(text) > _SHOWN_CHARACTERS:
            # The cut falls between words, since half of a secret is not recognised as one.
            text = text[: max(text.rfind(end, 0, _SHOWN_CHARACTERS) for end in ' ",>') + 1] + "…"
        shown = f"`{text}`"
        if self.edit:
            return f"the answer to `{self.request}` is changed by {shown}"
        return f"`{self.request}` gets status {self.status or 200}" + f" and {shown}" * bool(text)


Replies = Annotated[tuple[Reply, ...], Field(max_length=MAX_REPLIES)]


class Assumption(Value):
    """Something that a hit rests on, and that no run can confirm."""

    kind: Literal["reply", "state"]
    # In a few words. It may hold untrusted text.
    text: str
    # Who says so:
    # - `report`: the report tells of it, or shows it;
    # - `plan`: only the pasted plan does, so the hit shows no more than that the provider does not
    #   suppress that difference;
    # - `maintainer`: a maintainer vouches for it;
    # - `nobody`: the hit is a panic in the reported frame, which counts with any reply.
    stated_by: Literal["report", "plan", "maintainer", "nobody"]
    reply: Reply | None = None
    # A request that the reply answered, as `METHOD HOST/PATH`.
    request: str = ""
    # The path of the starting state.
    file: str = ""

"""What a language model did for one report."""

from typing import Literal

from pydantic import NonNegativeInt

from tfrepro.model.value import Value

# Each has its words in templates/llm/account.j2.
Stop = Literal[
    "hit",
    "question",
    "gave-up",
    "agreed",
    "doubt",
    "rounds",
    "tokens",
    "time",
    "key",
    "forbidden",
    "rate-limit",
    "too-large",
    "cut-off",
    "refused",
    "timeout",
    "server",
    "nonsense",
]


class Drafting(Value):
    name: str
    # Whether the result is the model's. If not, it is that of the rules.
    used: bool
    stopped: Stop
    # The model's or its server's own words. Untrusted text.
    detail: str = ""
    # Drafts that were run.
    rounds: NonNegativeInt = 0
    requests: NonNegativeInt = 0
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    # Screenshots that the model was shown, and those in the thread that it was not.
    images: NonNegativeInt = 0
    images_left_out: NonNegativeInt = 0

"""Which model is meant, and where it is."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Literal, Self

from tfrepro.errors import BadInput
from tfrepro.model.drafting import Stop

# Neither is a setting: a file in a stranger's checkout must not say where a key is sent.
URL_VARIABLE = "TFREPRO_MODEL_URL"
KEY_VARIABLE = "TFREPRO_MODEL_KEY"

_LIBRARIES = ("pydantic_ai", "openai", "anthropic")


class Stopped(Exception):
    """The model will draft no more."""

    def __init__(self, why: Stop, detail: str = "") -> None:
        super().__init__(why)
        self.why = why
        self.detail = detail


@dataclass(frozen=True)
class Endpoint:
    vendor: Literal["anthropic", "openai", "compatible"]
    name: str
    url: str = ""
    key: str = field(default="", repr=False)

    @classmethod
    def named(cls, model: str) -> Self:
        if not all(map(find_spec, _LIBRARIES)):
            raise BadInput("a model needs the extra `model`: in a clone, pip install '.[model]'")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if url := os.environ.get(URL_VARIABLE, "").strip():
            if not url.startswith(("http://", "https://")):
                raise BadInput(f"{URL_VARIABLE} has to start with http:// or https://")
            return cls("compatible", model, url, key)
        vendor, _, name = model.partition(":")
        key = key or os.environ.get(f"{vendor.upper()}_API_KEY", "").strip()
        if name and vendor == "anthropic":
            return cls("anthropic", name, key=key)
        if name and vendor == "openai":
            return cls("openai", name, key=key)
        raise BadInput(
            f"the model {model[:80]!r} has to be anthropic:NAME or openai:NAME, "
            f"unless {URL_VARIABLE} names an OpenAI-compatible server"
        )

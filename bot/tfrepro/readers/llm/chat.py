"""One conversation with a model, within its limits."""

import asyncio
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from pydantic import BaseModel
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tfrepro.model.drafting import Stop
from tfrepro.model.thread import Picture
from tfrepro.output.secrets import MASK, masked
from tfrepro.output.text import one_line
from tfrepro.readers.llm.endpoint import KEY_VARIABLE, Endpoint, Stopped
from tfrepro.settings import Settings

# A model's thinking counts towards this too.
_REPLY_TOKENS = 32_000
_CHARACTERS_A_TOKEN = 4
_DETAIL_CHARACTERS = 200
# A server's words go into a public comment, and OpenAI's name the organisation or the project.
_ACCOUNT = re.compile(r"\b(?:org-|proj_)\w+")
_UNFINISHED: dict[str | None, Stop] = {
    "length": "cut-off",
    "content_filter": "refused",
    "error": "server",
}


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    # JSON, if the model is any good.
    arguments: str


def _model(endpoint: Endpoint) -> Model:
    if endpoint.vendor == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(endpoint.name, provider=AnthropicProvider(api_key=endpoint.key))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if endpoint.vendor == "openai":
        return OpenAIResponsesModel(endpoint.name, provider=OpenAIProvider(api_key=endpoint.key))
    server = OpenAICompatibleProvider("server", base_url=endpoint.url, api_key=endpoint.key)
    return OpenAIChatModel(endpoint.name, provider=server)


def _may_refuse_images(error: BaseException | None) -> bool:
    """Whether the request itself was rejected. llama.cpp's server says that with a 500."""
    if not isinstance(error, exceptions.ModelHTTPError):
        return False
    names_images = "image" in str(error.body).lower()
    return error.status_code in (400, 413, 415, 422) or (error.status_code == 500 and names_images)


def _message_in(body: object) -> object:
    """Anthropic's is one level deeper than OpenAI's."""
    if isinstance(body, dict):
        return body.get("message") or _message_in(body.get("error")) or body
    return body


def _meaning(error: Exception) -> Stop:
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else None
    # OpenAI gives a 429 for one request that is larger than a minute's allowance.
    is_past_allowance = status == 429 and "request too large" in str(error).lower()
    is_past_context = isinstance(error, exceptions.ModelContextWindowExceededError)
    if status == 413 or is_past_allowance or is_past_context:
        return "too-large"
    if status == 429 or isinstance(error, exceptions.ModelQuotaExceededError):
        return "rate-limit"
    if status == 401:
        return "key"
    if status == 403:
        return "forbidden"
    if isinstance(error, exceptions.ContentFilterError):
        return "refused"
    is_garbled = isinstance(error, exceptions.UnexpectedModelBehavior | ValueError | TypeError)
    return "nonsense" if is_garbled else "server"


class Chat:
    def __init__(
        self, endpoint: Endpoint, settings: Settings, tools: Mapping[str, type[BaseModel]]
    ) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._deadline = time.monotonic() + settings.model_seconds
        self._tools = [
            ToolDefinition(
                name=name,
                description=one_line(shape.__doc__ or ""),
                parameters_json_schema=shape.model_json_schema(),
                strict=False,
            )
            for name, shape in tools.items()
        ]
        self._history: list[ModelMessage] = []
        self._context_tokens = 0
        self.requests = self.input_tokens = self.output_tokens = self.images = 0

    def open(self, instructions: str, text: str, pictures: Sequence[Picture]) -> list[Call]:
        if not self._endpoint.key and self._endpoint.vendor != "compatible":
            raise Stopped("key", f"{KEY_VARIABLE} is not set")
        system = SystemPromptPart(instructions)
        size = len(instructions) + len(text)
        if pictures:
            images = [BinaryContent(one.data, media_type=one.media_type) for one in pictures]
            try:
                calls = self._send([system, UserPromptPart([text, *images])], size)
                self.images = len(images)
                return calls
            except Stopped as stop:
                if not _may_refuse_images(stop.__cause__):
                    raise
        return self._send([system, UserPromptPart(text)], size)

    def answer(self, answers: Mapping[Call, str]) -> list[Call]:
        parts = [ToolReturnPart(c.tool, text, c.id) for c, text in answers.items()]
        return self._send(parts, sum(map(len, answers.values())))

    def say(self, text: str) -> list[Call]:
        return self._send([UserPromptPart(text)], len(text))

    def _send(self, parts: Sequence[ModelRequestPart], characters: int) -> list[Call]:
        spent = self.input_tokens + self.output_tokens
        coming = self._context_tokens + characters // _CHARACTERS_A_TOKEN
        if spent + coming >= self._settings.model_tokens:
            raise Stopped("tokens")
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Stopped("time")
        messages = [*self._history, ModelRequest(parts=parts)]
        seconds = min(left, self._settings.model_reply_seconds)
        self.requests += 1
        try:
            reply = asyncio.run(self._request(messages, seconds))
        except (exceptions.ModelRequestTimeout, exceptions.ModelTimeoutError) as error:
            raise Stopped("time" if seconds == left else "timeout") from error
        # What a faulty server sends can raise anything in the libraries.
        except Exception as error:
            raise self._stop_for(error) from error
        self._history = [*messages, reply]
        self.input_tokens += reply.usage.input_tokens
        self.output_tokens += reply.usage.output_tokens
        self._context_tokens = reply.usage.total_tokens
        # A call that was cut off may still parse, with a part of its files missing.
        if stop := _UNFINISHED.get(reply.finish_reason):
            raise Stopped(stop)
        return [Call(c.tool_call_id, c.tool_name, c.args_as_json_str()) for c in reply.tool_calls]

    async def _request(self, messages: list[ModelMessage], seconds: float) -> ModelResponse:
        limits = ModelSettings(timeout=seconds, request_timeout=seconds, max_retries=2)
        if self._endpoint.vendor == "anthropic":
            # Only Anthropic needs a length. A small server may refuse one past its context.
            limits |= ModelSettings(max_tokens=_REPLY_TOKENS, cache=True)
        elif self._endpoint.vendor == "openai":
            # Unless it is told not to, OpenAI keeps each request and its reply for 30 days.
            limits |= cast(ModelSettings, {"openai_store": False})
        async with _model(self._endpoint) as model:
            return await model_request(
                model,
                messages,
                model_settings=limits,
                model_request_parameters=ModelRequestParameters(function_tools=self._tools),
                instrument=False,
            )

    def _stop_for(self, error: Exception) -> Stopped:
        why, said = _meaning(error), str(error)
        if isinstance(error, exceptions.ModelHTTPError):
            said = f"HTTP {error.status_code}"
            # The reply to a wrong key may quote a part of it.
            if why != "key":
                said += f": {_message_in(error.body)}"
        if key := self._endpoint.key:
            said = said.replace(key, MASK).replace(repr(key)[1:-1], MASK)
        said = _ACCOUNT.sub(MASK, masked(said))
        return Stopped(why, one_line(said)[:_DETAIL_CHARACTERS])

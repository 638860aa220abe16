"""One conversation with a model, within its limits. All that is sent is masked here."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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

from tfrepro.model.thread import Picture
from tfrepro.output.secrets import MASK, masked
from tfrepro.output.text import one_line
from tfrepro.readers.llm.endpoint import KEY_VARIABLE, Endpoint, Stopped
from tfrepro.readers.llm.masks import Masks
from tfrepro.settings import Settings

_REPLY_TOKENS = 16_000
_CHARACTERS_A_TOKEN = 4
_DETAIL_CHARACTERS = 200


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
        self.masks = Masks()
        self.requests = self.input_tokens = self.output_tokens = self.images = 0

    def open(self, instructions: str, text: str, pictures: Sequence[Picture]) -> list[Call]:
        if not self._endpoint.key and self._endpoint.vendor != "compatible":
            raise Stopped("key", f"{KEY_VARIABLE} is not set")
        system, text = SystemPromptPart(instructions), self.masks.hide(text)
        size = len(instructions) + len(text)
        if pictures:
            images = [BinaryContent(one.data, media_type=one.media_type) for one in pictures]
            try:
                calls = self._send([system, UserPromptPart([text, *images])], size)
                self.images = len(images)
                return calls
            except Stopped as stop:
                # Servers refuse images with all sorts of statuses and words.
                if stop.why != "server":
                    raise
        return self._send([system, UserPromptPart(text)], size)

    def answer(self, answers: Mapping[Call, str]) -> list[Call]:
        parts = [ToolReturnPart(c.tool, self.masks.hide(text), c.id) for c, text in answers.items()]
        return self._send(parts, sum(map(len, answers.values())))

    def say(self, text: str) -> list[Call]:
        return self._send([UserPromptPart(self.masks.hide(text))], len(text))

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
        return [Call(c.tool_call_id, c.tool_name, c.args_as_json_str()) for c in reply.tool_calls]

    async def _request(self, messages: list[ModelMessage], seconds: float) -> ModelResponse:
        limits = ModelSettings(timeout=seconds, request_timeout=seconds, max_retries=2)
        if self._endpoint.vendor == "anthropic":
            # Only Anthropic needs a length. A small server may refuse one past its context.
            limits |= ModelSettings(max_tokens=_REPLY_TOKENS, cache=True)
        async with _model(self._endpoint) as model:
            return await model_request(
                model,
                messages,
                model_settings=limits,
                model_request_parameters=ModelRequestParameters(function_tools=self._tools),
                instrument=False,
            )

    def _stop_for(self, error: Exception) -> Stopped:
        said = str(error)
        if isinstance(error, exceptions.ModelHTTPError):
            status = f"HTTP {error.status_code}"
            # A refusal may quote a part of the key.
            if error.status_code in (401, 403):
                return Stopped("key", status)
            if error.status_code == 429:
                return Stopped("rate-limit", status)
            message = error.body.get("message") if isinstance(error.body, dict) else None
            said = f"{status}: {message or error.body}"
        if key := self._endpoint.key:
            said = said.replace(key, MASK).replace(repr(key)[1:-1], MASK)
        detail = one_line(masked(said))[:_DETAIL_CHARACTERS]
        is_garbled = isinstance(error, exceptions.UnexpectedModelBehavior | ValueError | TypeError)
        return Stopped("nonsense" if is_garbled else "server", detail)

from collections.abc import Callable
from typing import Any

import anthropic
from anthropic.types import OutputConfigParam
from pydantic import BaseModel, NonNegativeInt

from advisor.domain.run import Reply
from advisor.errors import ModelUnavailableError
from advisor.llm.failures import INTERRUPTED, translated
from advisor.llm.model import MALFORMED, REFUSED, TRUNCATED, Chat, Model, Prompt
from advisor.llm.options import Options
from advisor.llm.pricing import usage_of
from advisor.settings import Settings

_STOP_PROBLEMS = {
    "end_turn": None,
    "stop_sequence": None,
    "max_tokens": TRUNCATED,
    "model_context_window_exceeded": TRUNCATED,
    "refusal": REFUSED,
}
# The SDK's words for a stream that is empty or out of order.
_BROKEN_STREAM = (AssertionError, RuntimeError)


class _Block(BaseModel):
    type: str
    text: str | None = None


class _Tokens(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    """What is read of a reply. The SDK does not validate it."""

    content: list[_Block]
    stop_reason: str | None = None
    usage: _Tokens | None = None


class AnthropicModel(Model):
    def __init__(self, name: str, settings: Settings, key: str, url: str) -> None:
        super().__init__(name, settings)
        # Anthropic's scale starts at low. A refusal would leave the model at its higher default.
        if self._effort in ("none", "minimal"):
            self._effort = "low"
        self._messages = anthropic.AsyncAnthropic(
            api_key=key, base_url=url, timeout=self._timeout, max_retries=0
        ).messages

    async def _send(self, prompt: Prompt, options: Options) -> Reply[str]:
        with translated(anthropic, *_BROKEN_STREAM):
            # Not parse(), which hides the stop reason behind a validation error.
            response = await self._messages.create(
                model=self._name,
                max_tokens=self._max_tokens,
                system=[
                    {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
                ],
                messages=[{"role": "user", "content": prompt.user}],
                output_config=_output_config(options),
            )
        return self._read(response)

    async def _stream(
        self, chat: Chat, on_text: Callable[[str], None], options: Options
    ) -> Reply[str]:
        messages: list[Any] = [message._asdict() for message in chat.messages]
        request = self._messages.stream(
            model=self._name,
            max_tokens=self._max_tokens,
            system=chat.system or anthropic.omit,
            messages=messages,
            output_config=_output_config(options),
        )
        with translated(anthropic, *_BROKEN_STREAM):
            async with request as stream:
                async for text in stream.text_stream:
                    on_text(text)
                message = await stream.get_final_message()
        if not message.stop_reason:
            raise ModelUnavailableError(INTERRUPTED)
        return self._read(message)

    def _read(self, response: object) -> Reply[str]:
        message = _Message.model_validate(response, from_attributes=True)
        tokens = message.usage or _Tokens()
        cache_read = tokens.cache_read_input_tokens or 0
        cache_written = tokens.cache_creation_input_tokens or 0
        return Reply(
            value="".join(block.text or "" for block in message.content if block.type == "text"),
            problem=_STOP_PROBLEMS.get(message.stop_reason or "", MALFORMED),
            usage=usage_of(
                "anthropic",
                self._name,
                read=(tokens.input_tokens or 0) + cache_read + cache_written,
                written=tokens.output_tokens or 0,
                cache_read=cache_read,
                cache_written=cache_written,
            ),
        )


def _output_config(options: Options) -> OutputConfigParam | anthropic.Omit:
    """Without the temperature, which this API does not have."""
    config: OutputConfigParam = {}
    if "schema" in options:
        config["format"] = {"type": "json_schema", "schema": options["schema"]}
    if "effort" in options:
        config["effort"] = options["effort"]
    return config or anthropic.omit

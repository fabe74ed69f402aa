"""Chat completions, which Ollama, llama.cpp and vLLM serve too."""

from collections.abc import Callable
from typing import Any

import openai
from pydantic import BaseModel, Field, NonNegativeInt

from advisor.domain.run import Reply
from advisor.errors import ModelUnavailableError
from advisor.llm.failures import INTERRUPTED, translated
from advisor.llm.model import REFUSED, TRUNCATED, Chat, Model, Prompt
from advisor.llm.options import Options
from advisor.llm.pricing import usage_of
from advisor.settings import Settings

_STOP_PROBLEMS = {"length": TRUNCATED, "content_filter": REFUSED}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Tokens(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _Details | None = None


class _Completion(BaseModel):
    """What is read of a reply. The SDK does not validate it."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class _Delta(BaseModel):
    delta: _Message | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Delta] | None = None
    usage: _Tokens | None = None


class OpenAIModel(Model):
    def __init__(self, name: str, settings: Settings, key: str, url: str, limit_name: str) -> None:
        """`limit_name` is the name under which this server honours the output limit."""
        super().__init__(name, settings)
        self._limit_name = limit_name
        self._completions = openai.AsyncOpenAI(
            api_key=key, base_url=url, timeout=self._timeout, max_retries=0
        ).chat.completions

    async def _send(self, prompt: Prompt, options: Options) -> Reply[str]:
        with translated(openai, openai.APIError):
            response = await self._completions.create(
                messages=[
                    {"role": "system", "content": prompt.system},
                    {"role": "user", "content": prompt.user},
                ],
                **self._parameters(options),
            )
        completion = _Completion.model_validate(response, from_attributes=True)
        choice = completion.choices[0]
        return self._read(choice.message, choice.finish_reason, completion.usage)

    async def _stream(
        self, chat: Chat, on_text: Callable[[str], None], options: Options
    ) -> Reply[str]:
        messages: list[Any] = [{"role": "system", "content": chat.system}] * bool(chat.system)
        messages += [message._asdict() for message in chat.messages]
        pieces, refusal, finish, usage = [], None, None, None
        with translated(openai, openai.APIError):
            async with await self._completions.create(
                messages=messages,
                stream=True,
                stream_options={"include_usage": True},
                **self._parameters(options),
            ) as stream:
                async for raw in stream:
                    chunk = _Chunk.model_validate(raw, from_attributes=True)
                    usage = chunk.usage or usage
                    for choice in (chunk.choices or [])[:1]:
                        finish, delta = choice.finish_reason or finish, choice.delta or _Message()
                        refusal = delta.refusal or refusal
                        if delta.content:
                            pieces.append(delta.content)
                            on_text(delta.content)
        if not finish:
            raise ModelUnavailableError(INTERRUPTED)
        return self._read(_Message(content="".join(pieces), refusal=refusal), finish, usage)

    def _parameters(self, options: Options) -> dict[str, Any]:
        parameters: dict[str, Any] = {"model": self._name, self._limit_name: self._max_tokens}
        if "schema" in options:
            parameters["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": options["schema"]},
            }
        if "temperature" in options:
            parameters["temperature"] = options["temperature"]
        if "effort" in options:
            parameters["reasoning_effort"] = options["effort"]
        return parameters

    def _read(self, message: _Message, finish: str | None, usage: _Tokens | None) -> Reply[str]:
        tokens = usage or _Tokens()
        return Reply(
            value=message.content,
            problem=REFUSED if message.refusal else _STOP_PROBLEMS.get(finish or ""),
            usage=usage_of(
                "openai",
                self._name,
                read=tokens.prompt_tokens or 0,
                written=tokens.completion_tokens or 0,
                cache_read=(tokens.prompt_tokens_details or _Details()).cached_tokens or 0,
            ),
        )

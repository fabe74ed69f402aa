"""Chat completions, which Ollama, llama.cpp and vLLM serve too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import openai
from pydantic import BaseModel, Field, NonNegativeInt

from advisor.domain.run import Reply
from advisor.llm import failures
from advisor.llm.model import REFUSED, TRUNCATED, Chat, Model, Prompt
from advisor.llm.options import Options
from advisor.llm.pricing import usage_of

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
    def __init__(
        self,
        name: str,
        key: str,
        url: str,
        timeout: float,
        limit: dict[str, int],
        effort: str | None,
    ) -> None:
        """`limit` is the output limit, under the name that this server honours."""
        super().__init__(timeout, effort)
        self._name, self._limit = name, limit
        client = openai.AsyncOpenAI(api_key=key, base_url=url, timeout=timeout, max_retries=0)
        self._completions = client.chat.completions

    async def _send(self, prompt: Prompt, options: Options) -> Reply[str]:
        with _translated():
            response = await self._completions.create(
                model=self._name,
                messages=[
                    {"role": "system", "content": prompt.system},
                    {"role": "user", "content": prompt.user},
                ],
                **self._parameters(options),
            )
        return self._read(_Completion.model_validate(response, from_attributes=True))

    async def _stream(
        self, chat: Chat, on_text: Callable[[str], None], options: Options
    ) -> Reply[str]:
        messages: list[Any] = [{"role": "system", "content": chat.system}] * bool(chat.system)
        messages += [message._asdict() for message in chat.messages]
        pieces, refusal, finish, usage = [], None, None, None
        with _translated():
            async with await self._completions.create(
                model=self._name,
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
            raise failures.interrupted()
        whole = _Choice(
            message=_Message(content="".join(pieces), refusal=refusal), finish_reason=finish
        )
        return self._read(_Completion(choices=[whole], usage=usage))

    def _parameters(self, options: Options) -> dict[str, Any]:
        parameters: dict[str, Any] = dict(self._limit)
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

    def _read(self, completion: _Completion) -> Reply[str]:
        choice, tokens = completion.choices[0], completion.usage or _Tokens()
        stopped = _STOP_PROBLEMS.get(choice.finish_reason or "")
        return Reply(
            value=choice.message.content,
            problem=REFUSED if choice.message.refusal else stopped,
            usage=usage_of(
                "openai",
                self._name,
                read=tokens.prompt_tokens or 0,
                written=tokens.completion_tokens or 0,
                cache_read=(tokens.prompt_tokens_details or _Details()).cached_tokens or 0,
            ),
        )


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except openai.APITimeoutError:
        raise TimeoutError from None
    except openai.APIConnectionError:
        raise failures.unreachable() from None
    except openai.APIStatusError as error:
        raise failures.from_status(error.status_code, error.body, error.response.headers) from None
    except openai.APIError:
        raise failures.interrupted() from None

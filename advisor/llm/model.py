"""What every language model offers, and how it finds the options that its server takes."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from advisor.domain.analysis import Usage
from advisor.domain.run import Reply
from advisor.domain.text import visible
from advisor.errors import ModelUnavailableError
from advisor.llm.failures import RequestRejectedError
from advisor.llm.options import Options, Refusals
from advisor.settings import Settings

TRUNCATED = "resposta cortada no limite de tokens: seja mais breve."
REFUSED = "o modelo se recusou a responder: a tarefa é só descrever dados públicos de câmbio."
MALFORMED = "resposta malformada: responda no formato pedido."
EMPTY = "resposta vazia: responda no formato pedido."

# A failure that may pass sets an option aside for a while: long enough that trying it again, which
# can cost a whole timeout, wastes little.
SHORTEST_PAUSE = 600
TIMEOUTS_PER_PAUSE = 15

Schema = dict[str, Any]
Send = Callable[[Options], Awaitable[Reply[str]]]


@dataclass(frozen=True)
class Prompt:
    system: str
    """The same on every call of a role, so that vendors can cache it."""
    user: str
    schema: Schema | None = None
    """A request, not a guarantee: local servers may ignore it."""


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Chat:
    system: str
    messages: list[Message]
    temperature: float | None = None


class Model(ABC):
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._timeout = name, settings.model_timeout
        self._max_tokens = settings.model_max_output_tokens
        effort = settings.model_reasoning_effort
        self._effort = None if effort == "auto" else effort
        self._refusals = Refusals(pause=max(SHORTEST_PAUSE, TIMEOUTS_PER_PAUSE * self._timeout))

    async def complete(self, prompt: Prompt) -> Reply[str]:
        """The model's text, or why it is unusable. Retrying is left to the workflow.

        Raises:
            ModelUnavailableError: no reply came.
        """
        return await self._checked(partial(self._send, prompt), {"schema": prompt.schema})

    async def converse(self, chat: Chat, on_text: Callable[[str], None]) -> Reply[str]:
        """As `complete`, streamed. A reply that was cut short keeps its text beside the problem."""
        send = partial(self._stream, chat, lambda piece: on_text(visible(piece)))
        return await self._checked(send, {"temperature": chat.temperature}, keep_text=True)

    def omits_schema(self, schema: Schema) -> bool:
        return self._refusals.has("schema", schema)

    def omits_effort(self) -> bool:
        return self._refusals.has("effort", self._effort)

    async def _checked(self, send: Send, own: Options, *, keep_text: bool = False) -> Reply[str]:
        options: Options = {**own, "effort": self._effort}
        try:
            reply = await self._negotiate(send, {k: v for k, v in options.items() if v is not None})
        except ValueError:
            # A body that is not JSON, or not of the vendor's shape.
            return Reply(problem=MALFORMED, usage=Usage(model_calls=1))
        reply.value = reply.value and visible(reply.value)
        if reply.problem or not (reply.value or "").strip():
            text = reply.value if keep_text else None
            return Reply(value=text, problem=reply.problem or EMPTY, usage=reply.usage)
        return reply

    async def _negotiate(self, send: Send, wanted: Options) -> Reply[str]:
        """Send as much of `wanted` as the server takes. The prompts describe the format too."""
        # An SDK's own timeout restarts with every byte received.
        deadline = asyncio.get_running_loop().time() + self._timeout
        rejection = None
        for offer in self._refusals.offers(wanted):
            try:
                async with asyncio.timeout_at(deadline):
                    reply = await send(offer)
            except TimeoutError:
                # Compiling or enforcing a schema can be what takes so long.
                if "schema" in offer:
                    self._refusals.add("schema", offer["schema"], lasting=False)
                raise ModelUnavailableError("tempo esgotado à espera da resposta") from None
            except RequestRejectedError as error:
                rejection = error
                named = [name for name in offer if name in error.named]
                if not (named or error.permanent):
                    raise
                if len(named) == 1:
                    self._refusals.add(named[0], offer[named[0]], lasting=error.permanent)
                continue
            if rejection:
                # An error that named no one option is explained by what worked.
                for name in wanted.keys() - offer.keys():
                    self._refusals.add(name, wanted[name], lasting=rejection.permanent)
            return reply
        assert rejection  # The empty offer is always made.
        raise rejection

    @abstractmethod
    async def _send(self, prompt: Prompt, options: Options) -> Reply[str]:
        """One request, with the optional parameters in `options` alone. May raise TimeoutError."""

    @abstractmethod
    async def _stream(
        self, chat: Chat, on_text: Callable[[str], None], options: Options
    ) -> Reply[str]:
        """One streamed request."""


class UnusableModel(Model):
    """Stands for a model that cannot be called, so that each run says why and falls back."""

    def __init__(self, name: str, settings: Settings, cause: str) -> None:
        super().__init__(name, settings)
        self._cause = cause

    async def _send(self, *_: object) -> Reply[str]:
        raise ModelUnavailableError(self._cause, permanent=True)

    async def _stream(self, *_: object) -> Reply[str]:
        return await self._send()

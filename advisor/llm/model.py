import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from advisor.errors import ModelUnavailableError
from advisor.llm import failures
from advisor.models.analysis import Usage
from advisor.models.run import Reply

TRUNCATED = "resposta cortada no limite de tokens: seja mais breve."
REFUSED = "o modelo se recusou a responder: a tarefa é só descrever dados públicos de câmbio."
MALFORMED = "resposta malformada: responda no formato pedido."
EMPTY = "resposta vazia: responda no formato pedido."

Schema = dict[str, Any]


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
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._rejected_schemas: list[Schema] = []

    async def complete(self, prompt: Prompt) -> Reply[str]:
        """The model's text, or why it is unusable. Retrying is left to the workflow.

        Raises:
            ModelUnavailableError: no reply came.
        """
        return await self._checked(self._negotiate(prompt))

    async def converse(self, chat: Chat, on_text: Callable[[str], None]) -> Reply[str]:
        """As `complete`, streamed. A reply that was cut short keeps its text beside the problem."""
        return await self._checked(self._stream(chat, on_text), keep_text=True)

    async def _checked(self, call: Awaitable[Reply[str]], *, keep_text: bool = False) -> Reply[str]:
        try:
            # An SDK's own timeout restarts with every byte received.
            async with asyncio.timeout(self._timeout):
                reply = await call
        except TimeoutError:
            raise failures.timed_out() from None
        except ValueError:
            # A body that is not JSON, or not of the vendor's shape.
            return Reply(problem=MALFORMED, usage=Usage(model_calls=1))
        if reply.problem or not (reply.value or "").strip():
            text = reply.value if keep_text else None
            return Reply(value=text, problem=reply.problem or EMPTY, usage=reply.usage)
        return reply

    async def _negotiate(self, prompt: Prompt) -> Reply[str]:
        """Drop a schema that the server rejects: the prompts describe the format too."""
        plain = replace(prompt, schema=None)
        if not prompt.schema or prompt.schema in self._rejected_schemas:
            return await self._send(plain)
        try:
            return await self._send(prompt)
        except failures.RequestRejectedError:
            reply = await self._send(plain)
            self._rejected_schemas.append(prompt.schema)
            return reply

    @abstractmethod
    async def _send(self, prompt: Prompt) -> Reply[str]:
        """One request."""

    @abstractmethod
    async def _stream(self, chat: Chat, on_text: Callable[[str], None]) -> Reply[str]:
        """One streamed request."""


class UnusableModel(Model):
    """Stands for a model that cannot be called, so that each run says why and falls back."""

    def __init__(self, cause: str) -> None:
        super().__init__(timeout=1)
        self._cause = cause

    async def _send(self, prompt: Prompt) -> Reply[str]:
        raise ModelUnavailableError(self._cause, permanent=True)

    async def _stream(self, chat: Chat, on_text: Callable[[str], None]) -> Reply[str]:
        raise ModelUnavailableError(self._cause, permanent=True)

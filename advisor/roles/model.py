import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from advisor.domain.answer import Answer
from advisor.domain.plan import Plan
from advisor.domain.program import Program
from advisor.domain.run import BUILTIN, Brief, Reply
from advisor.domain.verdict import Marks
from advisor.errors import UnusableReplyError
from advisor.llm.model import Model, Prompt
from advisor.llm.replies import read_draft, read_program
from advisor.roles import prompting
from advisor.roles.builtin import BuiltinRoles
from advisor.roles.model_marks import read_marks
from advisor.roles.model_plan import read_plan

T = TypeVar("T")


class ModelRoles:
    """A language model in each role. With no findings there is nothing for it to write or judge."""

    def __init__(self, model: Model, has_sandbox: bool) -> None:
        self._model = model
        self._has_sandbox = has_sandbox

    async def plan(self, brief: Brief) -> Reply[Plan]:
        with_code = self._has_sandbox and brief.request.settings.models["coder"] != BUILTIN

        def read(text: str) -> Plan:
            plan = read_plan(text, brief)
            if not with_code and any(step.action == "CODE" for step in plan.steps):
                raise UnusableReplyError("plano inválido: a ferramenta code não está disponível.")
            return plan

        return await self._ask(partial(prompting.for_planner, brief, with_code), read)

    async def code(self, brief: Brief) -> Reply[Program]:
        limit = brief.request.settings.max_code_length
        return await self._ask(
            partial(prompting.for_coder, brief), lambda text: read_program(text, limit)
        )

    async def write(self, brief: Brief) -> Reply[str]:
        if not brief.findings:
            return await BuiltinRoles().write(brief)
        return await self._ask(partial(prompting.for_writer, brief), read_draft)

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        if not brief.findings:
            return await BuiltinRoles().verify(brief, answer)
        prompt, settings = partial(prompting.for_verifier, brief, answer), brief.request.settings
        return await self._ask(prompt, lambda text: read_marks(text, settings.dimensions))

    async def _ask(self, prompt: Callable[[], Prompt], read: Callable[[str], T]) -> Reply[T]:
        reply = await self._model.complete(await asyncio.to_thread(prompt))
        if reply.value is None:
            return Reply(problem=reply.problem, usage=reply.usage)
        try:
            return Reply(value=await asyncio.to_thread(read, reply.value), usage=reply.usage)
        except UnusableReplyError as error:
            return Reply(problem=str(error), usage=reply.usage)

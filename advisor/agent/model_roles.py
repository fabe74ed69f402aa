from collections.abc import Callable
from typing import TypeVar

from advisor.agent import prompting
from advisor.agent.model_marks import read_marks
from advisor.agent.model_plan import read_plan
from advisor.builtin.roles import BuiltinRoles
from advisor.errors import UnusableReplyError
from advisor.llm.model import Model, Prompt
from advisor.llm.replies import read_draft
from advisor.models.answer import Answer
from advisor.models.plan import Plan
from advisor.models.run import Brief, Reply
from advisor.models.verdict import Marks

T = TypeVar("T")


class ModelRoles:
    """A language model in each role. With no findings there is nothing for it to write or judge."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def plan(self, brief: Brief) -> Reply[Plan]:
        return await self._ask(prompting.for_planner(brief), lambda text: read_plan(text, brief))

    async def write(self, brief: Brief) -> Reply[str]:
        if not brief.findings:
            return await BuiltinRoles().write(brief)
        return await self._ask(prompting.for_writer(brief), read_draft)

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        if not brief.findings:
            return await BuiltinRoles().verify(brief, answer)
        prompt, dimensions = (
            prompting.for_verifier(brief, answer),
            brief.request.settings.dimensions,
        )
        return await self._ask(prompt, lambda text: read_marks(text, dimensions))

    async def _ask(self, prompt: Prompt, read: Callable[[str], T]) -> Reply[T]:
        reply = await self._model.complete(prompt)
        if reply.value is None:
            return Reply(problem=reply.problem, usage=reply.usage)
        try:
            return Reply(value=read(reply.value), usage=reply.usage)
        except UnusableReplyError as error:
            return Reply(problem=str(error), usage=reply.usage)

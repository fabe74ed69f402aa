from typing import Protocol

from advisor.domain.answer import Answer
from advisor.domain.plan import Plan
from advisor.domain.program import Program
from advisor.domain.run import Brief, Reply
from advisor.domain.verdict import Marks


class Roles(Protocol):
    """What `builtin` and each language model provide. Nothing that they return is trusted."""

    async def plan(self, brief: Brief) -> Reply[Plan]: ...

    async def code(self, brief: Brief) -> Reply[Program]:
        """A program for `brief.code_task`."""

    async def write(self, brief: Brief) -> Reply[str]:
        """A draft: Markdown in which `{{s1.change}}` stands for a statement."""

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        """Mark `answer`, exactly as the user would get it, on each configured dimension."""

"""One tool on its own, with no plan and no model."""

from typing import Any

from advisor.answers.composition import compose
from advisor.domain.answer import Answer
from advisor.domain.plan import Findings, Step
from advisor.domain.run import Brief, Request, StepCall
from advisor.executor import Executor
from advisor.store.books import Books
from advisor.tools import TOOLS


def call_alone(
    executor: Executor, request: Request, name: str, args: dict[str, Any]
) -> tuple[Findings, Answer]:
    """What the tool found, and the same as an answer in its own words."""
    tool = TOOLS[name]
    if request.source:
        executor.market.check_source(request.source)
    if request.book:
        Books(executor.store.engine).check(request.book)
    step = Step(id=1, action=tool.action, description=tool.title, tool=name, args=args)
    result = executor.run(StepCall(request=request, step=step, inputs=[]))
    brief = Brief(request=request, results=[result])
    return brief.findings[0], compose(brief.findings[0].summary, brief)[0]

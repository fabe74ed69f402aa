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
    executor: Executor,
    request: Request,
    name: str,
    args: dict[str, Any],
    statements: list[str] | None = None,
) -> tuple[Findings, Answer]:
    """What the tool found, and the same as an answer in its own words, or in those named."""
    tool = TOOLS[name]
    if request.source:
        executor.market.check_source(request.source)
    if request.book:
        Books(executor.store.engine).check(request.book)
    step = Step(id=1, action=tool.action, description=tool.title, tool=name, args=args)
    result = executor.run(StepCall(request=request, step=step, inputs=[]))
    brief = Brief(request=request, results=[result])
    draft = brief.findings[0].summary
    if statements:
        ids = [id for each in statements if (id := f"s1.{each}") in brief.statements]
        draft = " ".join(f"{{{{{id}}}}}" for id in ids) or draft
    return brief.findings[0], compose(draft, brief)[0]

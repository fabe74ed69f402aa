import asyncio

from advisor.answers.composition import gaps, plain_draft
from advisor.answers.drafts import Reference, read_blocks
from advisor.domain.answer import Answer
from advisor.domain.plan import Plan
from advisor.domain.program import Program
from advisor.domain.run import Brief, Reply
from advisor.domain.verdict import Marks
from advisor.errors import AdvisorError
from advisor.roles.builtin_planner import plan_query
from advisor.understanding.requests import REFUSED


class BuiltinRoles:
    """Rules plan, the tools' own statements make the text, and code checks coverage."""

    async def plan(self, brief: Brief) -> Reply[Plan]:
        return Reply(value=await asyncio.to_thread(plan_query, brief))

    async def code(self, brief: Brief) -> Reply[Program]:
        raise AdvisorError("Um cálculo pedia código, e o modo embutido não escreve código.")

    async def write(self, brief: Brief) -> Reply[str]:
        return Reply(value=plain_draft(brief))

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        """Every dimension gets the share of steps whose results the text uses."""
        blocks = read_blocks(brief.draft or "")
        cited = {piece for block in blocks for piece in block.pieces}
        unused = [
            findings
            for findings in brief.findings
            if findings.statements
            and not any(Reference(statement.id) in cited for statement in findings.statements)
        ]
        coverage = 1 - len(unused) / max(len(brief.findings), 1)
        # An omission calls for a better text, not for a plan from scratch.
        mark = 1.0 if not unused else 0.5 + coverage / 4
        marks = Marks(
            dimensions=dict.fromkeys(brief.request.settings.dimensions, mark),
            issues=[f"O texto não usa este resultado: {findings.reading}." for findings in unused],
            answered=_answered(brief),
        )
        return Reply(value=marks)


def _answered(brief: Brief) -> float:
    """The share of the query's requests that were served, with each gap counted as one more."""
    if not (missing := gaps(brief)):
        return 1
    served = [request for request in brief.query.requests if request not in REFUSED]
    return round(len(served) / (len(served) + len(missing)), 2) if brief.findings else 0

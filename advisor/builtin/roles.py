from advisor.agent.composition import plain_draft
from advisor.builtin.planner import plan_question
from advisor.errors import AdvisorError
from advisor.models.answer import Answer
from advisor.models.plan import Plan
from advisor.models.program import Program
from advisor.models.run import Brief, Reply
from advisor.models.verdict import Marks


class BuiltinRoles:
    """A grammar plans, the tools' own paragraphs make the text, and code checks coverage."""

    async def plan(self, brief: Brief) -> Reply[Plan]:
        return Reply(value=plan_question(brief))

    async def code(self, brief: Brief) -> Reply[Program]:
        raise AdvisorError("Um cálculo pedia código, e o modo embutido não escreve código.")

    async def write(self, brief: Brief) -> Reply[str]:
        return Reply(value=plain_draft(brief))

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        """Every dimension gets the share of steps whose results the text uses."""
        stated = {fact.id for fact in answer.facts if fact.text in answer.markdown}
        cited = {source.title for source in answer.sources}
        unused = [
            findings
            for findings in brief.findings
            if findings.summary
            and not any(fact.id in stated for fact in findings.facts)
            and not any(article.title in cited for article in findings.articles.values())
        ]
        coverage = 1 - len(unused) / max(len(brief.findings), 1)
        # An omission calls for a better text, not for a plan from scratch.
        mark = 1.0 if not unused else 0.5 + coverage / 4
        marks = Marks(
            dimensions=dict.fromkeys(brief.request.settings.dimensions, mark),
            issues=[f"O texto não usa este resultado: {findings.reading}." for findings in unused],
        )
        return Reply(value=marks)

"""Builtin answers computed in process, for tests that are not about the loop."""

from datetime import date

from advisor.answers.composition import compose, gaps, plain_draft, status_of
from advisor.domain.plan import Plan, Step
from advisor.tools import TOOLS
from tests.support.direct import research

AS_OF = date(2025, 6, 18)


class Asked:
    def __init__(self, store, question, as_of=AS_OF, **options):
        self.brief = research(question, as_of, store, **options)
        self.answer, self.faults = compose(plain_draft(self.brief), self.brief)
        self.text = self.answer.markdown
        self.gaps = gaps(self.brief)
        self.values = {fact.id: fact.value for fact in self.brief.facts}
        self.calls = [(step.tool, step.args) for step in self.brief.plan.tool_steps]
        self.status = status_of(self.brief)


def plan_of(*calls):
    """A plan in which each step depends on those before it."""
    steps = [
        Step(
            id=number,
            action=TOOLS[tool].action,
            description=tool,
            dependencies=list(range(1, number)),
            tool=tool,
            args=args,
        )
        for number, (tool, args) in enumerate(calls, 1)
    ]
    writer = Step(id=len(steps) + 1, action="SYNTHESIZE", description="texto")
    return Plan(task_understanding="", complexity="low", steps=[*steps, writer])


def with_a_model(brief):
    """The brief of a run in which a model writes and another verifies."""
    return brief.model_copy(update={"request": brief.request.with_model("openai:any")})

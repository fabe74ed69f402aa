from typing import Any, Literal

from pydantic import BaseModel

from advisor.domain.answer import Choice, Source, Table
from advisor.domain.article import Article
from advisor.domain.fact import Fact
from advisor.domain.program import Program
from advisor.domain.query import Query
from advisor.domain.statement import Statement

Action = Literal["DATA_FETCH", "INDICATOR_CALC", "RAG_SEARCH", "CODE", "SYNTHESIZE"]
LOOKUPS = ("quote", "convert", "about")


class Step(BaseModel):
    id: int
    action: Action
    description: str
    dependencies: list[int] = []
    expected_output: str = ""
    tool: str | None = None
    args: dict[str, Any] = {}


def writer_step(id: int, dependencies: list[int]) -> Step:
    return Step(
        id=id,
        action="SYNTHESIZE",
        description="Redação da resposta",
        dependencies=dependencies,
        expected_output="Texto com as frases calculadas",
    )


class Plan(BaseModel):
    task_understanding: str
    complexity: Literal["low", "medium", "high"]
    steps: list[Step]
    gaps: list[str] = []
    """What the plan will not answer, and why. Code writes these sentences, never a model."""
    assumptions: list[str] = []
    """How something vague in the question was read. Written by code too."""
    choices: list[Choice] = []
    query: Query | None = None
    """What it was planned from. None in a plan of release 0.1.0."""

    @property
    def named_source(self) -> list[str]:
        return [*self.query.named("source"), *self.query.named("side")] if self.query else []

    @property
    def tool_steps(self) -> list[Step]:
        return [step for step in self.steps if step.action != "SYNTHESIZE"]

    @property
    def is_one_lookup(self) -> bool:
        return len(self.tool_steps) == 1 and self.tool_steps[0].tool in LOOKUPS


class Findings(BaseModel):
    """What a tool found."""

    reading: str
    """What was computed, in words: measure, asset and period."""
    summary: str
    """The tool's own answer, as a draft: references to its statements."""
    facts: list[Fact]
    statements: list[Statement] = []
    names: list[str] = []
    """Of periods, events and indicators. Commentary may repeat them, digits and all."""
    tables: list[Table] = []
    sources: list[Source] = []
    articles: dict[str, Article] = {}
    """By the id that a draft cites them with."""
    program: Program | None = None
    limitations: list[str] = []
    gaps: list[str] = []
    """Parts of the request that the data could not answer."""


class StepResult(BaseModel):
    step_id: int
    status: Literal["success", "partial", "error", "skipped"]
    result: Findings | None = None
    stdout: str = ""
    stderr: str = ""
    artifacts: list[str] = []
    """Ids of stored charts."""
    tape: str | None = None
    """Id of the stored record of the data that the step was given."""


def reusable_results(old: Plan, results: list[StepResult], new: Plan) -> dict[int, StepResult]:
    """The results that still hold under an amended plan: same id, call and dependencies."""
    if old.named_source != new.named_source:
        return {}
    before = {step.id: step for step in old.steps}
    good = {result.step_id: result for result in results if result.result}
    kept: dict[int, StepResult] = {}
    for step in new.tool_steps:
        twin = before.get(step.id)
        if (
            twin
            and step.id in good
            and (twin.tool, twin.args, twin.dependencies)
            == (step.tool, step.args, step.dependencies)
            and all(dependency in kept for dependency in step.dependencies)
        ):
            kept[step.id] = good[step.id]
    return kept

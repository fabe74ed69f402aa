"""The messages between the workflow and the roles. They persist in Temporal histories."""

from datetime import date, timedelta
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel

from advisor.domain.analysis import Analysis, Event, FinalStatus, Rerun, Usage
from advisor.domain.article import Article
from advisor.domain.fact import Fact
from advisor.domain.legacy import with_statements
from advisor.domain.plan import Findings, Plan, Step, StepResult
from advisor.domain.program import Program
from advisor.domain.query import Query
from advisor.domain.statement import Statement
from advisor.domain.thread import Exchange
from advisor.domain.verdict import Verification

BUILTIN = "builtin"
REMEMBERED_TURNS = 4
# Reading takes time in the square of a message's figures.
LONG_MESSAGE = 300
MAX_FEEDBACK_MESSAGES = 20
MAX_FEEDBACK_LENGTH = 2000

Role = Literal["planner", "coder", "writer", "verifier"]
Ending = Literal["approved", "cut_short", "cancelled", "failed"]
T = TypeVar("T")


class RunSettings(BaseModel, frozen=True):
    """The settings of one run, frozen when it starts."""

    agent_enabled: bool
    max_iterations: int
    min_score: float
    timeout: float
    max_steps: int
    token_budget: int
    model_timeout: float
    code_timeout: float
    max_code_length: int
    dimensions: tuple[str, ...]
    models: dict[Role, str]
    live_data: bool
    pause_limit: timedelta = timedelta(days=1)


class Request(BaseModel, frozen=True):
    id: str
    question: str
    as_of: date
    source: str | None = None
    book: str | None = None
    settings: RunSettings
    thread_id: str | None = None
    schedule_id: str | None = None
    rerun: Rerun | None = None
    style: str = ""
    """A stored workflow's instructions to the writer."""
    within_turn: str | None = None
    """The turn of that workflow, whose thread this run reads."""
    remembered_turns: int = REMEMBERED_TURNS
    query: Query | None = None
    """Set once the question has been read."""

    def queued(self) -> Analysis:
        shared = self.model_dump(include={"id", "question", "as_of", "thread_id", "schedule_id"})
        return Analysis(**shared, rerun_of=self.rerun.of if self.rerun else None)

    def with_settings(self, **changes: object) -> "Request":
        return self.model_copy(update={"settings": self.settings.model_copy(update=changes)})

    def with_model(self, model: str) -> "Request":
        return self.with_settings(models=dict.fromkeys(self.settings.models, model))

    def asks_the_same_as(self, other: "Request") -> bool:
        def asked(each: Request) -> tuple[object, ...]:
            limits = (each.settings.timeout, each.settings.max_iterations)
            return each.queued(), each.source, each.book, limits

        return asked(self) == asked(other)


class CodeTask(BaseModel):
    step: Step
    shape: str
    """The data that the code will get, in words."""
    failed: Program | None = None
    error: str | None = None


class Brief(BaseModel):
    """All that a role knows when it is called."""

    request: Request
    history: list[Exchange] = []
    model: str = BUILTIN
    plan: Plan | None = None
    results: list[StepResult] = []
    code_task: CodeTask | None = None
    draft: str | None = None
    user_feedback: list[str] = []
    critique: list[str] = []
    """Why the last plan or draft was refused."""
    problem: str | None = None
    """Why this role's last reply could not be used."""

    @property
    def query(self) -> Query:
        return self.request.query or Query()

    @property
    def findings(self) -> list[Findings]:
        return [with_statements(step.result, step.step_id) for step in self.results if step.result]

    @property
    def statements(self) -> dict[str, Statement]:
        return {each.id: each for findings in self.findings for each in findings.statements}

    @property
    def names(self) -> list[str]:
        """What commentary may repeat though it has digits: the tools' names, and the years."""
        days = [self.request.as_of, *(day for f in self.facts for day in (f.start, f.end) if day)]
        years = sorted({str(day.year) for day in days})
        return list(dict.fromkeys([*(n for found in self.findings for n in found.names), *years]))

    @property
    def facts(self) -> list[Fact]:
        return [fact for findings in self.findings for fact in findings.facts]

    @property
    def articles(self) -> dict[str, Article]:
        return {id: item for findings in self.findings for id, item in findings.articles.items()}

    @property
    def is_long(self) -> bool:
        return len(self.user_text) > LONG_MESSAGE

    @property
    def user_text(self) -> str:
        return "\n".join([self.request.question, *self.user_feedback])

    @property
    def all_user_text(self) -> str:
        """With the thread's earlier questions, whose amounts a follow-up may use."""
        return "\n".join([*(past.question for past in self.history), self.user_text])


class Reply(BaseModel, Generic[T]):
    """A role's value, or the reason why there is none. Either way the call was paid for."""

    value: T | None = None
    problem: str | None = None
    usage: Usage = Usage()
    simple: bool = False
    """The question needs no model in any role."""


class Reading(BaseModel):
    query: Query
    plan: Plan | None


class Review(BaseModel):
    verification: Verification
    for_writer: list[str]
    for_planner: list[str]


class StepCall(BaseModel):
    request: Request
    step: Step
    inputs: list[Fact]
    """The facts of the steps that it depends on."""
    program: Program | None = None
    replayed: str | None = None
    """The tape that stands in for the market and the news."""


class CodeAttempt(BaseModel):
    result: StepResult
    error: str | None = None
    """What went wrong, for the code writer alone."""


class Closing(BaseModel):
    """The end of a run, as the workflow hands it to the store."""

    ending: Ending
    analysis: Analysis
    brief: Brief
    """Without its results, which the analysis holds."""
    limitations: list[str]
    events: list[Event]


class Outcome(BaseModel):
    status: FinalStatus
    last_event: Event


class Progress(BaseModel):
    analysis: Analysis
    events: list[Event]

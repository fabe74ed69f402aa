from datetime import date, datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel

from advisor.domain.answer import Answer
from advisor.domain.plan import Plan, StepResult
from advisor.domain.verdict import Verification

MANY_FACTS = 100

FinalStatus = Literal["complete", "partial", "declined", "failed", "cancelled"]
Status = Literal["queued", "planning", "executing", "verifying", "paused"] | FinalStatus
Phase = Literal[
    "planning",
    "executing",
    "step_complete",
    "verifying",
    "improving",
    "replanning",
    "paused",
    "complete",
]


class Usage(BaseModel):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Event(BaseModel):
    phase: Phase
    data: dict[str, Any] = {}


class Rerun(BaseModel):
    of: str
    plan: Plan


class Analysis(BaseModel):
    id: str
    question: str
    as_of: date
    thread_id: str | None = None
    iteration: int = 0
    reason: str | None = None
    status: Status = "queued"
    plan: Plan | None = None
    executions: list[StepResult] = []
    verifications: list[Verification] = []
    answer: Answer | None = None
    usage: Usage = Usage()
    schedule_id: str | None = None
    rerun_of: str | None = None
    matches_original: bool | None = None
    """Whether a rerun computed the same figures."""
    comments: list[str] = []
    """The feedback that it was sent while it ran."""
    created_at: datetime | None = None
    seconds: float | None = None
    """From a worker taking it to its end."""
    rating: int | None = None

    @property
    def has_ended(self) -> bool:
        return self.status in get_args(FinalStatus)

    @property
    def is_large(self) -> bool:
        found = [step.result for step in self.executions if step.result]
        has_a_long_table = any(t.whole or t.paper for each in found for t in each.tables)
        return has_a_long_table or sum(len(each.facts) for each in found) > MANY_FACTS

    @property
    def was_interrupted(self) -> bool:
        """It ended with no approved text, so asking again may go further."""
        return self.has_ended and not any(check.can_deliver for check in self.verifications)

    @property
    def reply(self) -> str:
        """What a chat shows of a finished analysis."""
        return self.answer.markdown if self.answer else self.reason or ""

    @property
    def reply_details(self) -> dict[str, Any]:
        details = {"analysis_id": self.id, "status": self.status, "verified": bool(self.answer)}
        return details | ({"choices": self.choices} if self.choices else {})

    @property
    def choices(self) -> list[dict[str, str]]:
        return [choice.model_dump() for choice in self.answer.choices] if self.answer else []

    def as_rerun(self) -> Rerun:
        assert self.plan
        return Rerun(of=self.id, plan=self.plan)

from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, Field

REJECT_BELOW = 0.5

Verdict = Literal["APPROVED", "NEEDS_IMPROVEMENT", "REJECTED"]


class Marks(BaseModel):
    """A verifier's opinion. It sets neither the score nor the verdict."""

    dimensions: dict[str, Annotated[float, Field(ge=0, le=1)]]
    issues: list[str] = []
    suggestions: list[str] = []
    answered: float = 1
    """The share of the query that could be answered, by code's count. No draft can raise it."""


class Fault(BaseModel, frozen=True):
    gate: Literal["grounding", "compliance"]
    kind: str
    """What clients may see."""
    detail: str
    """The sentence and its remedy, for the writer alone."""


class Gates(BaseModel):
    grounding: bool
    compliance: bool


class Verification(BaseModel):
    dimensions: dict[str, float]
    score: float
    verdict: Verdict
    issues: list[str]
    suggestions: list[str]
    can_deliver: bool
    gates: Gates


def marks_suffice(dimensions: dict[str, float], min_score: float) -> bool:
    # The mean alone would approve compliance 0 beside four perfect marks.
    return _score(dimensions) >= min_score and dimensions.get("compliance", 1) >= min_score


def judge(marks: Marks, faults: list[Fault], min_score: float) -> Verification:
    failed = {fault.gate for fault in faults}
    dimensions = {
        name: min(mark, marks.answered) if name == "completeness" else mark
        for name, mark in marks.dimensions.items()
    }
    score = _score(dimensions)
    approved = not failed and marks_suffice(dimensions, min_score)
    verdict: Verdict = "REJECTED" if score < REJECT_BELOW else "NEEDS_IMPROVEMENT"
    return Verification(
        dimensions=dimensions,
        score=score,
        verdict="APPROVED" if approved else verdict,
        issues=[*dict.fromkeys(fault.kind for fault in faults), *marks.issues],
        suggestions=marks.suggestions,
        # An honest refusal is delivered, however little of the question it answers.
        can_deliver=not failed and marks_suffice(marks.dimensions, min_score),
        gates=Gates(grounding="grounding" not in failed, compliance="compliance" not in failed),
    )


def _score(dimensions: dict[str, float]) -> float:
    # Rounded, or binary fractions could put a mean of exactly 0.8 under the bar.
    return round(fmean(dimensions.values()), 9)

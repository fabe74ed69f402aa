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
    score = _score(marks.dimensions)
    approved = not failed and marks_suffice(marks.dimensions, min_score)
    verdict: Verdict = "REJECTED" if score < REJECT_BELOW else "NEEDS_IMPROVEMENT"
    return Verification(
        dimensions=marks.dimensions,
        score=score,
        verdict="APPROVED" if approved else verdict,
        issues=[*dict.fromkeys(fault.kind for fault in faults), *marks.issues],
        suggestions=marks.suggestions,
        can_deliver=approved,
        gates=Gates(grounding="grounding" not in failed, compliance="compliance" not in failed),
    )


def _score(dimensions: dict[str, float]) -> float:
    # Rounded, or binary fractions could put a mean of exactly 0.8 under the bar.
    return round(fmean(dimensions.values()), 9)

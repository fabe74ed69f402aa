from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, Field

REJECT_BELOW = 0.5
VETOES = {"grounding": "correctness", "compliance": "compliance"}
"""The marks that no mean outweighs, each by the gate that guards the same thing."""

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

    @property
    def passed(self) -> bool:
        return self.grounding and self.compliance


class Verification(BaseModel):
    dimensions: dict[str, float]
    score: float
    verdict: Verdict
    issues: list[str]
    suggestions: list[str]
    can_deliver: bool
    gates: Gates


def marks_suffice(dimensions: dict[str, float], min_score: float) -> bool:
    # The mean alone would approve a 0 beside four perfect marks.
    vetoes = [dimensions.get(name, 1) for name in VETOES.values()]
    return min(_score(dimensions), *vetoes) >= min_score


def refuse(faults: list[Fault], dimensions: tuple[str, ...]) -> Verification:
    """Of a draft that a gate stopped, and so no verifier saw. Only the gate's own mark is lost."""
    failed = {fault.gate for fault in faults}
    marks = {name: float(name not in map(VETOES.get, failed)) for name in dimensions}
    return Verification(
        dimensions=marks,
        score=_score(marks),
        verdict="NEEDS_IMPROVEMENT",
        issues=list(dict.fromkeys(fault.kind for fault in faults)),
        suggestions=[],
        can_deliver=False,
        gates=Gates(grounding="grounding" not in failed, compliance="compliance" not in failed),
    )


def judge(marks: Marks, min_score: float) -> Verification:
    """Of a draft that passed both gates."""
    dimensions = {
        name: min(mark, marks.answered) if name == "completeness" else mark
        for name, mark in marks.dimensions.items()
    }
    score = _score(dimensions)
    verdict: Verdict = "REJECTED" if score < REJECT_BELOW else "NEEDS_IMPROVEMENT"
    return Verification(
        dimensions=dimensions,
        score=score,
        verdict="APPROVED" if marks_suffice(dimensions, min_score) else verdict,
        issues=marks.issues,
        suggestions=marks.suggestions,
        # An honest refusal is delivered, however little of the question it answers.
        can_deliver=marks_suffice(marks.dimensions, min_score),
        gates=Gates(grounding=True, compliance=True),
    )


def _score(dimensions: dict[str, float]) -> float:
    # Rounded, or binary fractions could put a mean of exactly 0.8 under the bar.
    return round(fmean(dimensions.values()), 9)

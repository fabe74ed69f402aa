"""Reads the question sets and scores an answer against one."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from advisor.domain.answer import Answer
from advisor.domain.fact import PERCENT, USER, Fact
from advisor.portuguese.printing import printed

DATA = Path(__file__).parent / "data"

Result = Literal["right", "wrong", "declined"]


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    as_of: date
    expect: list[dict[str, Any]]
    must: str | None
    """A trap's required behaviour, for a reader to judge."""
    previous: list[str]
    """The earlier messages of its conversation."""
    is_servable: bool
    """The tools can answer all of it, offline."""


def read_questions(path: Path) -> list[Question]:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    return [
        Question(
            r["id"],
            r["question"],
            date.fromisoformat(r["as_of"]),
            r.get("expect") or [_of_either_sign(value) for value in r.get("expected", [])],
            r.get("must"),
            r.get("previous", []),
            r.get("servable", True),
        )
        for r in rows
    ]


def _of_either_sign(value: float) -> dict[str, Any]:
    return {"what": str(value), "value": value, "tol": abs(value) / 10_000 + 1e-6, "signs": (1, -1)}


def missing_figures(question: Question, answer: Answer | None) -> list[str]:
    facts = answer.facts if answer else []
    # Some sets multiply by the unrounded rate, and the product by the printed one.
    amounts = sum(fact.value for fact in facts if fact.is_money and fact.source == USER)
    rates = [fact for fact in facts if fact.is_money and fact.decimals > 2 and fact.value]

    def slack(fact: Fact) -> float:
        if not fact.is_money or fact.decimals > 2:
            return 0.005 * (fact.unit == PERCENT)
        steps = (10**-r.decimals * (1 if r.unit == fact.unit else 1 / r.value**2) for r in rates)
        return 0.01 + amounts * max(steps, default=0)

    return [
        item["what"]
        for item in question.expect
        if not any(
            min(abs(sign * float(each) - item["value"]) for each in (fact.value, printed(fact)))
            <= item["tol"] + slack(fact)
            and item.get("date") in (None, str(fact.end))
            for fact in facts
            for sign in item.get("signs", [1])
        )
    ]


def score(question: Question, status: str, answer: Answer | None) -> Result:
    """Wrong is complete without an expected figure, or on a question that no tool serves."""
    if status != "complete":
        return "declined"
    return "right" if question.is_servable and not missing_figures(question, answer) else "wrong"

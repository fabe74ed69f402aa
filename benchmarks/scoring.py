"""Reads the question sets and scores an answer against one."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from advisor.models.answer import Answer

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


def read_questions(path: Path) -> list[Question]:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    return [
        Question(
            r["id"],
            r["question"],
            date.fromisoformat(r["as_of"]),
            r.get("expect", []),
            r.get("must"),
        )
        for r in rows
    ]


def missing_figures(question: Question, answer: Answer | None) -> list[str]:
    facts = answer.facts if answer else []
    return [
        item["what"]
        for item in question.expect
        if not any(
            abs(fact.value - item["value"]) <= item["tol"]
            and item.get("date") in (None, str(fact.end))
            for fact in facts
        )
    ]


def score(question: Question, status: str, answer: Answer | None) -> Result:
    """Right is complete with every expected figure. Wrong is complete without one."""
    if status != "complete":
        return "declined"
    return "wrong" if missing_figures(question, answer) else "right"

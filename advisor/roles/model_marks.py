"""A model verifier's marks: their schema, and how they are read."""

import json

from advisor.domain.verdict import Marks
from advisor.llm.model import Schema
from advisor.llm.replies import read_json, validated
from advisor.llm.schemas import STRING, array, closed

MAX_REMARKS = 10
MAX_REMARK_LENGTH = 600


def marks_schema(dimensions: tuple[str, ...]) -> Schema:
    mark = {"type": "number", "description": "De 0 a 1."}
    # Remarks come first, so that the marks follow from them.
    return closed(
        {
            "issues": array(STRING),
            "suggestions": array(STRING),
            "dimensions": closed(dict.fromkeys(dimensions, mark)),
        }
    )


def read_marks(text: str, dimensions: tuple[str, ...]) -> Marks:
    reply = read_json(text, "dimensions")
    marks = reply["dimensions"]
    if isinstance(marks, dict):
        marks = {name.lower(): mark for name, mark in marks.items() if name.lower() in dimensions}
    remarks = {key: _remarks(reply.get(key)) for key in ("issues", "suggestions")}
    return validated(Marks, {"dimensions": marks, **remarks})


def _remarks(said: object) -> list[str]:
    items = said if isinstance(said, list) else [said]
    texts = [i if isinstance(i, str) else json.dumps(i, ensure_ascii=False) for i in items if i]
    return [text[:MAX_REMARK_LENGTH] for text in texts[:MAX_REMARKS]]

"""Types that requests share."""

from typing import Annotated, Any

from fastapi import Path, Query
from pydantic import BaseModel, StringConstraints

from advisor.settings import MAX_QUESTION_LENGTH

# PostgreSQL stores no NUL.
TEXT = r"^[^\x00]*$"
NAME = r"^[^\x00-\x1f\x7f]+$"

Question = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_QUESTION_LENGTH, pattern=TEXT)
]
Name = Annotated[str, StringConstraints(min_length=1, max_length=128, pattern=NAME)]
Id = Annotated[str, Path(max_length=128, pattern=NAME)]
QueryName = Annotated[str | None, Query(max_length=128, pattern=NAME)]
Limit = Annotated[int, Query(ge=1, le=100)]


class Body(BaseModel, extra="forbid", allow_inf_nan=False):
    """A mistyped field is refused, not ignored."""


def edits(patch: BaseModel, *removable: str) -> dict[str, Any]:
    """The fields that a PATCH sent. Null counts only for those that can be removed."""
    sent = {name: value for name, value in patch if name in patch.model_fields_set}
    return {name: value for name, value in sent.items() if value is not None or name in removable}

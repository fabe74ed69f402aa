"""Types that requests share."""

from typing import Annotated

from fastapi import Path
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


class Body(BaseModel, extra="forbid", allow_inf_nan=False):
    """A mistyped field is refused, not ignored."""

"""Argument types that tools share. Their descriptions go to the planner, so are in Portuguese."""

import re
from datetime import date
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from advisor.language.currencies import INSTRUMENT_UNITS

STATED = "stated"
"""Marks a number that must stand in the user's own words. See agent/planning.py."""


def _pair(text: str) -> str:
    match = re.fullmatch(r"([A-Z]{3})(?:/?([A-Z]{3}))?", text.strip().upper())
    if not match or match[1] in (match[2] or "BRL", *INSTRUMENT_UNITS):
        raise ValueError("use duas moedas diferentes, como em USD/BRL")
    return f"{match[1]}/{match[2] or 'BRL'}"


def _asset(text: str) -> str:
    return text.strip().upper() if text.strip().upper() in INSTRUMENT_UNITS else _pair(text)


Pair = Annotated[str, AfterValidator(_pair), Field(description="Par de moedas, como USD/BRL.")]
Asset = Annotated[
    str,
    AfterValidator(_asset),
    Field(description=f"Par, como USD/BRL ou BTC/USD, ou {', '.join(INSTRUMENT_UNITS)}."),
]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2200, 1, 1))]


class Arguments(BaseModel, extra="forbid", allow_inf_nan=False):
    pass


class Period(Arguments):
    start: Day | None = Field(None, description="Vazio: desde o começo da série.")
    end: Day
    between_days: bool = Field(
        False,
        description="Verdadeiro se o usuário deu dois dias exatos: a variação parte da cotação "
        "de start. Senão, parte da última cotação antes de start.",
    )
    last_quotes: int = Field(
        0, ge=0, le=5000, description="Para “últimos N pregões” até end (ignora start). Senão, 0."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start and self.start > self.end:
            raise ValueError("start deve vir antes de end")
        return self

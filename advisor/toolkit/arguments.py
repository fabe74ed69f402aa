"""Argument types that tools share. Their descriptions go to the planner, so are in Portuguese."""

import re
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from advisor.domain.asset import Asset
from advisor.portuguese.currencies import INSTRUMENT_UNITS

STATED = "stated"
"""Marks a number that must stand in the user's own words. See roles/planning.py."""


def _pair(text: str) -> Asset:
    match = re.fullmatch(r"([A-Z]{3})(?:/?([A-Z]{3}))?", text.strip().upper())
    if not match or match[1] in (match[2] or "BRL", *INSTRUMENT_UNITS):
        raise ValueError("use duas moedas diferentes, como em USD/BRL")
    return Asset(f"{match[1]}/{match[2] or 'BRL'}")


def _asset(text: str) -> Asset:
    code = Asset(text.strip().upper())
    return code if code in INSTRUMENT_UNITS else _pair(text)


Pair = Annotated[Asset, AfterValidator(_pair), Field(description="Par de moedas, como USD/BRL.")]
AnyAsset = Annotated[
    Asset,
    AfterValidator(_asset),
    Field(description=f"Par, como USD/BRL ou BTC/USD, ou {', '.join(INSTRUMENT_UNITS)}."),
]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2200, 1, 1))]


class Arguments(BaseModel, extra="forbid", allow_inf_nan=False):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Stored plans, MCP clients and models write 0 or "" for an optional that they lack."""
        optional = [name for name, field in cls.model_fields.items() if field.default is None]
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if not (k in optional and v in (0, ""))}


class Period(Arguments):
    start: Day | None = Field(None, description="Vazio: desde o começo da série.")
    end: Day
    between_days: bool = Field(
        False,
        description="Verdadeiro se o usuário deu dois dias exatos: a variação parte da cotação "
        "de start. Senão, parte da última cotação antes de start.",
    )
    last_quotes: int | None = Field(
        None, ge=0, le=5000, description="Para “últimos N pregões” até end (ignora start)."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start and self.start > self.end:
            raise ValueError("start deve vir antes de end")
        return self

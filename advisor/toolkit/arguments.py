"""Argument types that tools share. Their descriptions go to the planner, so are in Portuguese."""

import re
from datetime import date
from math import isclose
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationInfo, model_validator

from advisor.domain.asset import Asset
from advisor.portuguese.currencies import CODES, INSTRUMENT_UNITS


def _stated(value: float | None, info: ValidationInfo) -> float | None:
    """A plan is validated with the user's numbers as its context."""
    if value and info.context is not None and not any(isclose(abs(value), n) for n in info.context):
        raise ValueError(
            f"{value:g} não está na pergunta. Valores e taxas só podem vir do usuário ou de um fato"
        )
    return value


STATED = AfterValidator(_stated)
"""Marks a number that must stand in the user's own words."""
# Release 0.1.0 wrote 0 for these when they were absent, and stored plans and MCP clients still do.
_ONCE_ZERO = {
    *("amount", "assumed_percent", "change_percent", "cost_percent", "iof_percent"),
    *("last_quotes", "length", "spread_percent", "stated_rate", "target_rate"),
}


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


def _a_currency(code: str) -> str:
    if code.upper() not in CODES or code.upper() in INSTRUMENT_UNITS:
        raise ValueError("deve ser o código de uma moeda conhecida, como USD")
    return code.upper()


Currency = Annotated[str, AfterValidator(_a_currency)]


class Arguments(BaseModel, extra="forbid", allow_inf_nan=False):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if field.default is None}
        blank = {k for k, v in given.items() if v == "" or (k in _ONCE_ZERO and v == 0)}
        return {k: v for k, v in given.items() if k not in blank & optional}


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

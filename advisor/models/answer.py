from datetime import date
from typing import Any

from pydantic import BaseModel

from advisor.models.fact import Fact


class Cell(BaseModel):
    text: str
    fact_id: str | None = None


class Table(BaseModel):
    title: str
    columns: list[str]
    rows: list[list[Cell]]


class Chart(BaseModel):
    title: str
    spec: dict[str, Any]
    """Vega-Lite, with its data inline."""


class Source(BaseModel, frozen=True):
    name: str
    title: str
    url: str | None = None
    asset: str
    start: date
    end: date
    dataset: str


class Answer(BaseModel):
    markdown: str
    limitations: list[str] = []
    tables: list[Table] = []
    charts: list[Chart] = []
    sources: list[Source] = []
    facts: list[Fact] = []

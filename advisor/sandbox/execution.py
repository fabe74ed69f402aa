"""What a run of generated code gave, within bounds that the code cannot choose."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

MAX_FACTS = 40
MAX_TABLES = 4
MAX_ROWS = 40
MAX_COLUMNS = 8
MAX_CELLS = 160
MAX_IMAGES = 3
MAX_IMAGE_BYTES = 1_000_000
MAX_IMAGE_PIXELS = 4_000_000
MAX_LABEL_LENGTH = 120
MAX_CELL_LENGTH = 60

Failure = Literal["error", "timeout", "memory", "processes", "disk", "output", "invalid"]


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if not text.isprintable():
        raise ValueError("o texto tem caracteres de controle")
    return text


def _dated(cell: object) -> object:
    """JSON has no dates, so an ISO day is one."""
    if isinstance(cell, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
        return date.fromisoformat(cell)
    return cell


Label = Annotated[str, Field(max_length=MAX_LABEL_LENGTH), AfterValidator(_one_line)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=-1e15, lt=1e15)]
Unit = Annotated[str, Field(pattern=r"^(%|p\.p\.|vezes|[A-Z]{3}|)$")]
Decimals = Annotated[int, Field(ge=0, le=8)]
Day = Annotated[date, Field(strict=True)]
Words = Annotated[str, Field(max_length=MAX_CELL_LENGTH), AfterValidator(_one_line)]
Cell = Annotated[Number | Day | Words | None, BeforeValidator(_dated)]


class ReportedFact(BaseModel, frozen=True):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    label: Label
    value: Number
    unit: Unit = ""
    change: bool = False
    """A signed change rather than a level."""
    decimals: Decimals | None = None
    start: date | None = None
    end: date | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError("start é posterior a end")
        return self


class ReportedColumn(BaseModel, frozen=True):
    title: Label
    unit: Unit = ""
    change: bool = False
    decimals: Decimals | None = None


class ReportedTable(BaseModel, frozen=True):
    title: Label
    columns: list[ReportedColumn] = Field(min_length=1, max_length=MAX_COLUMNS)
    rows: list[Annotated[list[Cell], Field(max_length=MAX_COLUMNS)]] = Field(
        min_length=1, max_length=MAX_ROWS
    )

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("cada linha deve ter uma célula por coluna")
        return self


class ReportedImage(BaseModel, frozen=True, ser_json_bytes="base64", val_json_bytes="base64"):
    title: Label
    png: bytes = Field(max_length=MAX_IMAGE_BYTES, repr=False)


class Execution(BaseModel, frozen=True):
    stdout: str = ""
    """The end of what the code printed."""
    failure: Failure | None = None
    detail: str = ""
    """What goes back to the model for repair."""
    facts: list[ReportedFact] = Field(default=[], max_length=MAX_FACTS)
    tables: list[ReportedTable] = Field(default=[], max_length=MAX_TABLES)
    images: list[ReportedImage] = Field(default=[], max_length=MAX_IMAGES)

    @model_validator(mode="after")
    def _unique_and_small(self) -> Self:
        names = [fact.name for fact in self.facts]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"nome de fato repetido: {', '.join(repeated)}")
        cells = sum(len(table.rows) * len(table.columns) for table in self.tables)
        if cells > MAX_CELLS:
            raise ValueError(f"as tabelas somam {cells} células, e o limite é {MAX_CELLS}")
        return self

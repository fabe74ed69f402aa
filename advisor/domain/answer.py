from datetime import date
from typing import Any, Literal

from pydantic import BaseModel

from advisor.domain.fact import Fact
from advisor.domain.proposal import Proposal


class Cell(BaseModel):
    text: str
    fact_id: str | None = None


class Table(BaseModel):
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    origin: str = ""
    """Of a table too long for a fact in each cell: the source and method of its figures."""
    is_private: bool = False
    """Its rows are the user's own records, which no model sees."""
    paper: str = ""
    """The id of the working paper whose first rows it shows."""
    whole: str = ""
    """Among a step's results: the id of the stored table whose two ends these are."""


class Chart(BaseModel):
    title: str
    spec: dict[str, Any] | None = None
    """Vega-Lite, with its data inline."""
    png: str | None = None
    """In base64, in place of `spec`: an image that generated code drew."""


class Source(BaseModel, frozen=True):
    """A series of quotes, or an article: then `name` is the outlet and `title` the headline."""

    kind: Literal["prices", "news"] = "prices"
    name: str
    title: str
    url: str | None = None
    asset: str | None = None
    start: date
    end: date
    dataset: str | None = None


class Mention(BaseModel, frozen=True):
    """A figure in the text, and the fact that it shows. Its surroundings tell it from its twins."""

    fact_id: str
    before: str
    text: str
    after: str


class Commentary(BaseModel, frozen=True):
    """A model's own words: `text` stands in the answer's Markdown, from character `start`."""

    start: int
    text: str


class Choice(BaseModel, frozen=True):
    """A way to go on: a question that stands alone, to be sent as the next message."""

    label: str
    question: str


class Answer(BaseModel):
    markdown: str
    limitations: list[str] = []
    tables: list[Table] = []
    charts: list[Chart] = []
    sources: list[Source] = []
    facts: list[Fact] = []
    mentions: list[Mention] = []
    commentary: list[Commentary] = []
    choices: list[Choice] = []
    proposal: Proposal | None = None
    """The schedule that the question asked for. Post it to /api/v1/schedules to confirm it."""

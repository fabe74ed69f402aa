"""Prices and news, with no analysis."""

import re
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, UploadFile
from pydantic import BaseModel, Field

from advisor.analytics.indicators import classify
from advisor.domain.article import Article
from advisor.errors import BadInputError
from advisor.importing.appending import Comparison, compare, save
from advisor.importing.articles import read_articles
from advisor.importing.reader import Hints, read_prices
from advisor.portuguese.currencies import INSTRUMENT_UNITS
from advisor.settings import today
from advisor.store.imports import ImportedSeries, Imports, ImportSummary, Side
from api.fields import TEXT, Body, Id, Limit, Name, QueryName
from api.service import Served
from api.tool_calls import call_alone

router = APIRouter(prefix="/api/v1", tags=["data"])

AsOf = Annotated[date | None, Query(description="Nothing later exists. By default, today.")]


class Indicators(BaseModel):
    current_price: float
    sma20: float
    sma50: float
    rsi: float
    bollinger_upper: float
    bollinger_lower: float


class Technical(BaseModel):
    symbol: str = Field(examples=["USD/BRL"])
    classification: str = Field(examples=["Neutro"])
    explanation: str
    indicators: Indicators
    day: date = Field(description="The true date of the quote.")
    source: str
    limitations: list[str]


class PriceFile(Body):
    file: UploadFile
    asset: Name = Field(examples=["USD/BRL"])
    name: Name = Field(description="Afterwards, the `source` that uses it.", examples=["banco"])
    replace: bool = False
    append: bool = Field(False, description="Add its days to the series of that name.")
    stands_for: Literal["ptax"] | None = Field(
        None, alias="as", description="Stands for the PTAX on days that the service cannot give."
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[",", "."] | None = None
    column: Name | None = None
    sheet: Name | None = None
    side: Side | None = Field(None, description="With `as`, for a file that does not say its side.")


class PricePreview(BaseModel):
    summary: ImportSummary
    column: str = Field(description="The heading, or else the number, of the column of closes.")
    comparison: Comparison | None = Field(description="With the stored series of that name.")


class BrokenLine(BaseModel):
    line: int
    reason: str


class NewsImport(BaseModel):
    new: int
    repeated: int
    undated: int
    broken: list[BrokenLine]


@router.get("/forex/{pair}/technical")
def technical_summary(
    pair: Id, service: Served, as_of: AsOf = None, source: QueryName = None
) -> Technical:
    """`pair` is six letters, as in `usdbrl`."""
    codes = re.fullmatch(r"([A-Z]{3})[-_]?([A-Z]{3})", pair.upper())
    if not codes or codes[1] == codes[2] or codes[1] in INSTRUMENT_UNITS:
        raise BadInputError("Informe um par de duas moedas, como usdbrl.")
    args = {"asset": f"{codes[1]}/{codes[2]}"}
    request = service.settings.request("Resumo técnico", as_of, source)
    findings, answer = call_alone(service.executor, request, "technical_summary", args)
    values = {fact.id.partition(".")[2]: fact.value for fact in findings.facts}
    found, quote = Indicators(current_price=values["quote"], **values), findings.facts[0]
    assert quote.end
    return Technical(
        symbol=args["asset"],
        classification=classify(
            found.current_price,
            found.sma50,
            found.rsi,
            found.bollinger_lower,
            found.bollinger_upper,
        ),
        explanation=answer.markdown,
        indicators=found,
        day=quote.end,
        source=quote.source,
        limitations=answer.limitations,
    )


Sent = Annotated[PriceFile, Form(media_type="multipart/form-data")]


@router.post("/prices", status_code=201)
def import_prices(form: Sent, service: Served) -> ImportSummary:
    """A CSV file or a workbook. The other fields are the options of `prices import`."""
    imports = Imports(service.store.engine)
    return save(imports, _read(form), replace=form.replace, append=form.append).summary


@router.post("/prices/preview")
def preview_prices(form: Sent, service: Served) -> PricePreview:
    """What an import with these fields would read. Nothing is stored."""
    series, stored = _read(form), Imports(service.store.engine).get(form.name)
    return PricePreview(
        summary=series.summary, column=series.column, comparison=stored and compare(stored, series)
    )


def _read(form: PriceFile) -> ImportedSeries:
    hints = Hints(form.date_order, form.decimal, form.column, form.sheet, form.side)
    content = form.file.file.read()
    return read_prices(content, form.name, form.asset, hints, as_ptax=form.stands_for == "ptax")


@router.get("/prices")
def list_prices(service: Served) -> list[ImportSummary]:
    return [series.summary for series in Imports(service.store.engine).all()]


@router.delete("/prices/{name}", status_code=204)
def remove_prices(name: Id, service: Served) -> None:
    """Analyses that used the series keep their own copy."""
    Imports(service.store.engine).remove(name)


@router.post("/news")
def import_news(file: UploadFile, service: Served) -> NewsImport:
    """JSON Lines or a table. Good lines are stored whatever the others, and embedded later."""
    reading, newsroom = read_articles(file.file.read()), service.newsroom
    new = newsroom.add(reading.articles)
    newsroom.embed_in_background()
    return NewsImport(
        new=new,
        repeated=len(reading.articles) - new,
        undated=reading.undated,
        broken=[BrokenLine(line=line, reason=reason) for line, reason in reading.broken],
    )


@router.get("/news")
def search_news(
    q: Annotated[str, Query(min_length=1, max_length=500, pattern=TEXT)],
    service: Served,
    as_of: AsOf = None,
    since: date | None = None,
    limit: Limit = 5,
) -> list[Article]:
    """The best stored articles. Contacts no news service."""
    return service.newsroom.search(q, since, as_of or today(), limit=limit).articles

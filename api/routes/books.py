"""Users' spreadsheets of amounts in foreign currency."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from advisor.book.template import template
from advisor.domain.book import BookSummary, Item, Side
from advisor.errors import BadInputError
from advisor.importing.books.layout import IGNORE
from advisor.importing.books.reader import BookHints, book_of, corrections, layouts_of, read_book
from advisor.store.books import Books
from api.fields import Body, Id, Name
from api.service import Served

router = APIRouter(prefix="/api/v1/books", tags=["books"])

PREVIEWED_ITEMS, PREVIEWED_CELLS = 10, 3


class BookFile(Body):
    file: UploadFile
    name: Name = Field(description="Afterwards, the `book` that uses it.", examples=["faturas"])
    replace: bool = False
    currency: Name | None = Field(None, description="Of the rows that name none.")
    side: Side | None = Field(None, description="Of the rows that name none.")
    column: list[Name] = Field([], max_length=256, description="Each as `COLUMN=ROLE`.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[",", "."] | None = None
    sheet: Name | None = Field(None, description="`*` reads all.")

    @property
    def hints(self) -> BookHints:
        columns = corrections(self.column)
        return BookHints(
            self.currency, self.side, self.date_order, self.decimal, self.sheet, columns
        )


class ReadColumn(BaseModel):
    name: str
    role: str
    cells: list[str]


class ReadItem(BaseModel):
    line: str
    document: str
    counterparty: str
    side: Side | None
    date: str | None
    due: str | None
    currency: str
    amount: float
    settled: float


class Preview(BaseModel):
    columns: list[ReadColumn]
    problem: str | None = Field(None, description="Why it cannot be saved as it was read.")
    summary: BookSummary | None = None
    items: list[ReadItem] = Field([], description="The first ones.")


Sent = Annotated[BookFile, Form(media_type="multipart/form-data")]


@router.post("", status_code=201)
def import_book(form: Sent, service: Served) -> BookSummary:
    """A CSV file or a workbook. The other fields are the options of `book import`."""
    book = read_book(form.file.file.read(), form.name, form.hints)
    Books(service.store.engine).save(book, form.replace)
    return book.summary


@router.post("/preview")
def preview_book(form: Sent) -> Preview:
    """What an import with these fields would read. Nothing is stored."""
    layouts = layouts_of(form.file.file.read(), form.hints)
    first = layouts[0]
    columns = [
        ReadColumn(
            name=first.name(n)[:60],
            role=first.roles.get(n, IGNORE),
            cells=[cell[:60] for cell in first.cells(n)[:PREVIEWED_CELLS]],
        )
        for n in range(first.width)
    ]
    try:
        book = book_of(layouts, form.name, form.hints)
    except BadInputError as error:
        return Preview(columns=columns, problem=str(error))
    items = list(map(_shown, book.items[:PREVIEWED_ITEMS]))
    return Preview(columns=columns, summary=book.summary, items=items)


def _shown(item: Item) -> ReadItem:
    days = {"date": item.day, "due": item.due}
    return ReadItem.model_validate(
        item._asdict()
        | {name: day and day.isoformat() for name, day in days.items()}
        | {"settled": sum(paid.amount for paid in item.payments)}
    )


@router.get("")
def list_books(service: Served) -> list[BookSummary]:
    return Books(service.store.engine).all()


@router.delete("/{name}", status_code=204)
def remove_book(
    name: Id,
    service: Served,
    versions: Annotated[bool, Query(description="Also erase what analyses rerun on.")] = False,
) -> None:
    Books(service.store.engine).remove(name, with_versions=versions)


@router.get(
    "/template/sample.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def book_template() -> Response:
    headers = {"Content-Disposition": "attachment; filename=modelo.csv"}
    return Response(template(), media_type="text/csv", headers=headers)

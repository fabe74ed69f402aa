"""A working paper's cells as an answer prints them."""

from collections.abc import Iterable
from datetime import date

from advisor.domain.answer import Cell, Table
from advisor.domain.paper import Column, Kind, Paper, Value
from advisor.portuguese.currencies import CRYPTO
from advisor.portuguese.printing import day, figure_text, rate_decimals


def printed_rows(columns: list[Column], rows: Iterable[list[Value]]) -> list[list[str]]:
    unit = [column.key for column in columns].index("currency")
    return [
        [_printed(v, column.kind, str(row[unit])) for v, column in zip(row, columns, strict=True)]
        for row in rows
    ]


def as_table(paper: Paper, title: str) -> Table:
    rows = [[Cell(text=text) for text in row] for row in printed_rows(paper.columns, paper.rows)]
    return Table(title=title, columns=[column.title for column in paper.columns], rows=rows)


def _printed(value: Value, kind: Kind, currency: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return day(date.fromisoformat(value)) if kind == "date" else value
    if kind == "amount":
        return figure_text(value, currency, 8 if currency in CRYPTO else 2)
    if kind == "rate":
        return figure_text(value, "", rate_decimals(value))
    if kind == "number":
        return figure_text(value, "", 0)
    return figure_text(value, "BRL", 2, "signed" if kind == "result" else None)

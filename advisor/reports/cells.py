"""A table's printed cells as what a spreadsheet computes on, and a table as CSV."""

import csv
import re
from contextlib import suppress
from datetime import date, datetime
from io import StringIO
from typing import NamedTuple

from advisor.domain.answer import Table

_FIGURE = re.compile(
    r"(?P<sign>[+−]?)(?:(?P<symbol>[^\d\s]{1,4}) )?(?P<whole>\d[\d.]*)(?:,(?P<fraction>\d+))?"
    r"(?P<unit>%| p\.p\.| vezes| pontos)?"
)


class Figure(NamedTuple):
    value: float
    decimals: int
    symbol: str
    unit: str


def parsed(text: str, *, is_label: bool = False) -> Figure | date | str:
    """A row's label, such as "2024", is no figure."""
    if text.count("/") == 2:
        with suppress(ValueError):
            return datetime.strptime(text, "%d/%m/%Y").date()  # noqa: DTZ007
    found = _FIGURE.fullmatch(text)
    if not found or (is_label and not found["symbol"]):
        return text
    fraction = found["fraction"] or ""
    value = float(f"{found['whole'].replace('.', '')}.{fraction}") * (
        -1 if found["sign"] == "−" else 1
    )
    return Figure(value, len(fraction), found["symbol"] or "", found["unit"] or "")


def as_csv(table: Table) -> bytes:
    """As a spreadsheet in Portuguese opens it. A unit that a whole column shares joins its name."""
    rows = [[parsed(cell.text, is_label=not n) for n, cell in enumerate(row)] for row in table.rows]
    units = [
        {(cell.symbol + cell.unit).strip() for cell in column if isinstance(cell, Figure)}
        for column in zip(*rows, strict=True)
    ] or [set() for _ in table.columns]
    file = StringIO()
    writer = csv.writer(file, delimiter=";")
    writer.writerow(
        _inert(f"{name} ({min(its)})" if len(its) == 1 and min(its) else name)
        for name, its in zip(table.columns, units, strict=True)
    )
    for printed, row in zip(table.rows, rows, strict=True):
        writer.writerow(
            f"{cell.value:.{cell.decimals}f}".replace(".", ",")
            if isinstance(cell, Figure) and len(its) == 1
            else _inert(shown.text)
            for shown, cell, its in zip(printed, row, units, strict=True)
        )
    return file.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """Or a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

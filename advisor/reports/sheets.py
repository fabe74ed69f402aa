"""Writes rows to an xlsx file. Text stays text: only a `Number` can carry a formula."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from xlsxwriter import Workbook

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WRAPPED_FROM = 56


class Number(NamedTuple):
    value: float
    format: str
    formula: str = ""


Value = str | float | date | Number | None


@cache
def number_format(decimals: int, symbol: str = "", unit: str = "") -> str:
    """A percentage stays in percent, as in the answer, so its sign is only text."""
    digits = "#,##0" + ("." + "0" * decimals) * (decimals > 0)
    before, after = (re.sub(r'["\\]', "", text) for text in (symbol, unit))
    return f'"{before} "' * bool(before) + digits + f'"{after}"' * bool(after)


class Sheets:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(lambda **properties: book.add_format(properties))

    def add(
        self,
        name: str,
        columns: list[tuple[str, int]],
        rows: Iterable[Sequence[Value]],
        caption: Sequence[str] = (),
    ) -> None:
        """Each column is its heading and its width. The caption's lines stand above them."""
        sheet, top = self._book.add_worksheet(name), len(caption)
        sheet.freeze_panes(top + 1, 0)
        for line, text in enumerate(caption):
            self._text(sheet, line, 0, text, bold=not line, font_size=10 if line else 13)
        for place, (heading, width) in enumerate(columns):
            sheet.set_column(place, place, width)
            self._text(sheet, top, place, heading, bold=True, text_wrap=True, bottom=1)
        for line, row in enumerate(rows, top + 1):
            for place, value in enumerate(row):
                if isinstance(value, Number):
                    style = self._style(num_format=value.format)
                    if value.formula:
                        sheet.write_formula(line, place, value.formula, style, value.value)
                    else:
                        sheet.write_number(line, place, value.value, style)
                elif isinstance(value, str):
                    is_long = len(value) >= _WRAPPED_FROM and len(row) > 1
                    self._text(sheet, line, place, value, text_wrap=is_long, valign="top")
                elif isinstance(value, date):
                    sheet.write_datetime(line, place, value, self._style(num_format="dd/mm/yyyy"))
                elif value is not None:
                    sheet.write_number(line, place, value)

    def _text(self, sheet: Any, line: int, place: int, text: str, **style: object) -> None:
        # The prefix keeps it text even once the cell is edited.
        is_risky = text.startswith(("=", "+", "-", "@"))
        text = _NOT_XML.sub("", text)
        # XlsxWriter takes a text of this shape for its own markup.
        text += " " * (text.startswith("<r>") and text.endswith("</r>"))
        if text:
            sheet.write_string(line, place, text, self._style(quote_prefix=is_risky, **style))

"""From a file's bytes to rows of text cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from charset_normalizer import from_bytes
from openpyxl.cell.read_only import EmptyCell
from openpyxl.utils import column_index_from_string

from advisor.errors import BadInputError
from advisor.home import file_cause
from advisor.importing.cells import MoneyCell, NumberCell, Row, Sheet
from advisor.importing.dates import is_date
from advisor.importing.numbers import is_number
from advisor.portuguese.printing import number

MAX_BYTES = 50 * 1024 * 1024
MAX_ROWS = 2_000_000
MAX_COLUMNS = 256
HEAD_ROWS = 2000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = ";\t|, "
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_sheets(path: Path, max_rows: int = MAX_ROWS) -> list[Sheet]:
    """The sheets of a workbook, or the one table of a text file. The extension is not trusted."""
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size, so the limit also holds while reading.
            content = file.read((path.stat().st_size or MAX_BYTES) + 1)
    except OSError as error:
        cause = "ele não existe" if isinstance(error, FileNotFoundError) else file_cause(error)
        raise BadInputError(f"Não foi possível ler o arquivo {path}: {cause}.") from error
    _check_size(len(content))
    if content.startswith(_OLD_EXCEL):
        raise BadInputError("Planilhas .xls ou com senha não são lidas. Salve como .xlsx ou CSV.")
    is_zipped = content.startswith(b"PK\x03\x04")
    sheets = _workbook(content, max_rows) if is_zipped else [_text(content, max_rows)]
    return [_split_single_column(sheet) for sheet in sheets]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInputError("O arquivo passa do limite de 50 MB, descompactado.")


def _check_rows(count: int, limit: int = MAX_ROWS) -> None:
    if count > limit + 1:  # The header is free.
        size = "2 milhões de" if limit == MAX_ROWS else number(limit, 0)
        raise BadInputError(f"O arquivo passa do limite de {size} linhas.")


def _sheet(name: str, rows: Iterator[Row], separator: str | None = None) -> Sheet:
    filled = (row for row in rows if any(row.cells))
    return Sheet(name, list(islice(filled, HEAD_ROWS)), filled, separator)


def _text(content: bytes, max_rows: int) -> Sheet:
    _check_rows(max(content.count(b"\n"), content.count(b"\r")), max_rows)
    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise BadInputError("O arquivo não é um texto legível. Salve como CSV UTF-8 ou .xlsx.")
    return _delimited("", io.StringIO(str(text), newline=None))


def _delimited(name: str, lines: Iterator[str]) -> Sheet:
    opening = list(islice(lines, 300))
    separator = max(_SEPARATORS, key=lambda separator: _fit(opening, separator))
    return _sheet(name, _split(chain(opening, lines), separator), separator)


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines this separator turns into a date and a number, and how many into a date."""
    priced = dated = 0
    for line in lines:
        cells = [_clean(cell) for cell in next(_reader([line[:4000]], separator), [])]
        where = next((n for n, cell in enumerate(cells) if is_date(cell)), None)
        if where is not None and len(cells) > 1:
            dated += 1
            priced += any(map(is_number, cells[:where] + cells[where + 1 :]))
    # Spaces also stand inside dates and titles, so they must fit clearly better.
    return (priced // 2, 0) if separator == " " else (priced, dated)


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    swallowed_row = re.compile(rf"\n.*\d\"?{re.escape(separator)}")
    line = 1
    try:
        for cells in _reader(lines, separator):
            whole = "".join(cells)
            if "\n" in whole and swallowed_row.search(whole):
                raise csv.Error
            yield Row(line, [_clean(cell) for cell in cells[:MAX_COLUMNS]])
            line += 1 + whole.count("\n")
    except csv.Error as error:
        raise BadInputError(
            f"Não consegui separar as colunas da linha {line}: há aspas sem fechar ou um campo "
            "longo demais."
        ) from error


def _clean(cell: str) -> str:
    """Without padding, or the ="…" and ' with which spreadsheets keep a cell as text."""
    text = cell.strip().strip("'\ufeff\u200b\x1a")
    if text.endswith('"') and text.count('"') == 2 and text.startswith(('"', '="')):
        return text.lstrip("=").strip('" ')
    return text


def _split_single_column(sheet: Sheet) -> Sheet:
    """A spreadsheet that expected another separator leaves each whole line in one cell."""
    if any(any(row.cells[1:]) for row in sheet.head):
        return sheet

    def lines() -> Iterator[str]:
        last = 0
        for row in chain(sheet.head, sheet.rest):
            yield from [""] * (row.line - last - 1)
            last = row.line
            yield row.cells[0].replace("\n", " ")

    return _delimited(sheet.name, lines())


def _workbook(content: bytes, max_rows: int) -> list[Sheet]:
    with _refusing_damage():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
            _check_size(sum(part.file_size for part in parts))
            _check_rows(sum(archive.read(part).count(b"<row") for part in parts), max_rows)
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = []
        for tab in book.worksheets:
            tab.reset_dimensions()  # Some exporters misstate them.
            sheet = _sheet(tab.title, _workbook_rows(tab.iter_rows(max_col=MAX_COLUMNS)))
            sheets.append(replace(sheet, merged=_merged(tab)))
        return sheets


def _merged(tab: Any) -> list[tuple[int, int]]:
    # openpyxl does not report them when it reads a row at a time.
    with tab._get_source() as source:
        found = _MERGED.findall(source.read())
    return [(column_index_from_string(x.decode()) - 1, int(a)) for x, a, z in found if a != z]


def _workbook_rows(rows: Iterable[tuple[Any, ...]]) -> Iterator[Row]:
    with _refusing_damage():
        for line, cells in enumerate(rows, 1):
            _check_rows(line)
            written = len(cells) - list(map(type, cells)).count(EmptyCell)
            texts = []
            for cell in cells:
                if not written:
                    break
                written -= not isinstance(cell, EmptyCell)
                texts.append(_cell_text(cell))
            while texts and not texts[-1]:
                texts.pop()
            yield Row(line, texts)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime | date | time):
        return str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = repr(value).removesuffix(".0")
        if not (unit := _unit(cell.number_format or "")):
            return NumberCell(digits)
        money = MoneyCell(digits)
        money.unit = unit
        return money
    return "" if value is None else _clean(str(value))


@lru_cache(maxsize=256)
def _unit(number_format: str) -> str:
    """The text that a format such as `[$€-2] #,##0.00` or `"US$" 0.00` shows."""
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[.*?\]|[_*].", r"\1", number_format.split(";")[0][:99])
    return "" if shown == "General" else re.sub(r'[#0?.,"\\()@-]', "", shown).strip()


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BadInputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise BadInputError(
            "O arquivo não é uma planilha .xlsx válida. Se for um .zip, extraia o CSV."
        ) from error

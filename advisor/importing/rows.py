"""From a file's bytes to rows of text cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import Path

import openpyxl
from charset_normalizer import from_bytes

from advisor.errors import BadInputError
from advisor.importing.cells import NumberCell, Row, Sheet
from advisor.importing.dates import is_date
from advisor.importing.numbers import is_number

MAX_BYTES = 50 * 1024 * 1024
MAX_ROWS = 2_000_000
MAX_COLUMNS = 256
HEAD_ROWS = 2000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = ";\t|, "
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets of a workbook, or the one table of a text file. The extension is not trusted."""
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size, so the limit also holds while reading.
            content = file.read((path.stat().st_size or MAX_BYTES) + 1)
    except OSError as error:
        cause = "ele não existe" if isinstance(error, FileNotFoundError) else error.strerror
        raise BadInputError(f"Não foi possível ler o arquivo {path}: {cause}.") from error
    _check_size(len(content))
    if content.startswith(_OLD_EXCEL):
        raise BadInputError("Planilhas .xls ou com senha não são lidas. Salve como .xlsx ou CSV.")
    sheets = _workbook(content) if content.startswith(b"PK\x03\x04") else [_text(content)]
    return [_split_single_column(sheet) for sheet in sheets]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInputError("O arquivo passa do limite de 50 MB, descompactado.")


def _check_rows(count: int) -> None:
    if count > MAX_ROWS + 1:  # The header is free.
        raise BadInputError("O arquivo passa do limite de 2 milhões de linhas.")


def _sheet(name: str, rows: Iterator[Row], separator: str | None = None) -> Sheet:
    filled = (row for row in rows if any(row.cells))
    return Sheet(name, list(islice(filled, HEAD_ROWS)), filled, separator)


def _text(content: bytes) -> Sheet:
    _check_rows(max(content.count(b"\n"), content.count(b"\r")))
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


def _workbook(content: bytes) -> list[Sheet]:
    with _refusing_damage():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
            _check_size(sum(part.file_size for part in parts))
            _check_rows(sum(archive.read(part).count(b"<row") for part in parts))
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = []
        for tab in book.worksheets:
            tab.reset_dimensions()  # Some exporters misstate them.
            values = tab.iter_rows(max_col=MAX_COLUMNS, values_only=True)
            sheets.append(_sheet(tab.title, _workbook_rows(values)))
        return sheets


def _workbook_rows(values: Iterable[tuple[object, ...]]) -> Iterator[Row]:
    with _refusing_damage():
        for line, cells in enumerate(values, 1):
            _check_rows(line)
            filled = len(cells) - cells.count(None)
            texts = []
            for value in cells:
                if not filled:
                    break
                filled -= value is not None
                texts.append(_cell_text(value))
            yield Row(line, texts)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime | date | time):
        return str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return NumberCell(repr(value).removesuffix(".0"))
    return "" if value is None else _clean(str(value))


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

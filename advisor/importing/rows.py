"""From a file's bytes to rows of text cells."""

import csv
import io
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from advisor.errors import BadInputError
from advisor.home import file_cause
from advisor.importing import unpacking
from advisor.importing.cells import MoneyCell, NumberCell, Row, Sheet
from advisor.importing.dates import is_date
from advisor.importing.numbers import is_number
from advisor.importing.unpacking import MAX_BYTES, MAX_COLUMNS
from advisor.portuguese.printing import number

MAX_ROWS = 2_000_000
HEAD_ROWS = 2000
SAMPLED_LINES = 300
TOO_LARGE = "O arquivo passa do limite de 50 MB descompactado, ou de 12 milhões de células."

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SEPARATORS = ";\t|, "
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RECORDS = re.compile(r'[\s\ufeff]*(?:\[\s*)?\{\s*"')
_REFUSALS = {
    unpacking.DAMAGED: "O arquivo não é uma planilha xlsx, xls ou ods válida. Se for um .zip, "
    "extraia o CSV.",
    unpacking.LOCKED: "A planilha tem senha. Salve uma cópia sem ela.",
}

File = Path | bytes


def content_of(file: File) -> bytes:
    if isinstance(file, Path):
        try:
            with file.open("rb") as stream:
                file = stream.read(MAX_BYTES + 1)
        except OSError as error:
            cause = "ele não existe" if isinstance(error, FileNotFoundError) else file_cause(error)
            raise BadInputError(f"Não foi possível ler o arquivo {file!s}: {cause}.") from error
    if len(file) > MAX_BYTES:
        raise BadInputError("O arquivo passa do limite de 50 MB.")
    return file


def read_sheets(file: File, max_rows: int = MAX_ROWS) -> list[Sheet]:
    """The sheets of a workbook, or the one table of a text file. The extension is not trusted."""
    content = content_of(file)
    is_a_workbook = content.startswith(_WORKBOOKS)
    sheets = _workbook(content, max_rows) if is_a_workbook else [_text(content, max_rows)]
    return [_split_single_column(sheet) for sheet in sheets]


def _check_rows(count: int, limit: int = MAX_ROWS) -> None:
    if count > limit + 1:  # The header is free.
        size = "2 milhões de" if limit == MAX_ROWS else number(limit, 0)
        raise BadInputError(f"O arquivo passa do limite de {size} linhas.")


def _sheet(name: str, rows: Iterator[Row], separator: str | None = None) -> Sheet:
    filled = (row for row in rows if any(row.cells))
    return Sheet(name, list(islice(filled, HEAD_ROWS)), filled, separator)


def _text(content: bytes, max_rows: int) -> Sheet:
    text = str(
        from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best() or "\0" * bool(content)
    )
    if "\0" in text:
        raise BadInputError("O arquivo não é um texto legível. Salve como CSV UTF-8 ou .xlsx.")
    if _RECORDS.match(text):
        return _records(text, max_rows)
    _check_rows(max(text.count("\n"), text.count("\r")), max_rows)
    return _delimited(io.StringIO(text, newline=None))


def _records(text: str, max_rows: int) -> Sheet:
    """JSON objects in a list, in an object's field, or one to a line. Each counts as a line."""
    _check_rows(max(text.count("{") + text.count("[") - 2, text.count(",") // 20), max_rows)
    listed = "[" + re.sub(r"(?<=[}\]])\s*\n(?=\{)", ",", text.strip("\ufeff")) + "]"
    try:
        found = json.loads(listed, parse_float=NumberCell, parse_int=NumberCell)
    except (ValueError, RecursionError) as error:
        where = (
            f", perto da linha {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        )
        raise BadInputError(f"O arquivo parece JSON, mas não é válido{where}.") from error
    if len(found) == 1:
        inner = found[0].values() if isinstance(found[0], dict) else found
        found = max((each for each in inner if isinstance(each, list)), key=len, default=found)
    if not all(isinstance(record, dict) for record in found):
        raise BadInputError(
            'O JSON deve trazer uma lista de registros, como {"data": …, "valor": …}.'
        )
    names = list(dict.fromkeys(chain.from_iterable(found[:HEAD_ROWS])))[:MAX_COLUMNS]
    rows = (
        Row(line, [cell if isinstance(cell := record.get(name), str) else "" for name in names])
        for line, record in enumerate(found, 1)
    )
    return _sheet("", chain([Row(0, names)], rows))


def _delimited(lines: Iterator[str]) -> Sheet:
    opening = list(islice(lines, SAMPLED_LINES))
    separator = _separator(opening)
    return _sheet("", _split(chain(opening, lines), separator), separator)


def _separator(lines: list[str]) -> str:
    return max(_SEPARATORS, key=lambda separator: _fit(lines, separator))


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


def _split(lines: Iterable[str], separator: str, line: int = 1) -> Iterator[Row]:
    swallowed_row = re.compile(rf"\n.*\d\"?{re.escape(separator)}")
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

    texts = ((row.line, row.cells[0].replace("\n", " ")) for row in chain(sheet.head, sheet.rest))
    separator = _separator([row.cells[0] for row in sheet.head[:SAMPLED_LINES]])
    rows = (row for line, text in texts for row in _split([text], separator, line))
    return _sheet(sheet.name, rows, separator)


def _workbook(content: bytes, max_rows: int) -> list[Sheet]:
    command = [sys.executable, "-P", unpacking.__file__]
    reading = subprocess.run(command, input=content, capture_output=True, check=False)
    if reading.returncode < 0 or reading.returncode == unpacking.TOO_LARGE:
        raise BadInputError(TOO_LARGE)
    if reading.returncode:
        raise BadInputError(_REFUSALS.get(reading.returncode, _REFUSALS[unpacking.DAMAGED]))
    tabs = json.loads(reading.stdout)
    _check_rows(sum(len(tab["rows"]) for tab in tabs), max_rows)
    return [
        replace(
            _sheet(tab["name"], _workbook_rows(tab)),
            merged=tab["merged"],
            hides_formats=tab["units"] is None,
        )
        for tab in tabs
    ]


def _workbook_rows(tab: dict[str, Any]) -> Iterator[Row]:
    units = tab["units"] or {}
    for line, values in tab["rows"]:
        yield Row(line, [_cell(v, units.get(f"{line} {n}")) for n, v in enumerate(values)])


def _cell(value: str | float, unit: str | None) -> str:
    if isinstance(value, str):
        return _clean(value)
    cell = (MoneyCell if unit else NumberCell)(repr(value).removesuffix(".0"))
    if unit and isinstance(cell, MoneyCell):
        cell.unit = unit
    return cell

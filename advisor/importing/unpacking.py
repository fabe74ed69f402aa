"""A program that reads a workbook on stdin, and prints its cells as JSON.

A few kilobytes of workbook can ask for gigabytes, and the library then aborts its process. So it
runs in one of its own, under limits.
"""

import io
import json
import re
import resource
import sys
import zipfile
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError

MAX_BYTES = 50 * 1024 * 1024
MAX_COLUMNS = 256
# Of all sheets, counting the empty cells between those that are filled.
MAX_CELLS = 12_000_000
# A row costs as much as this many cells, however narrow it is.
ROW_CELLS = 10
LIMITS = {resource.RLIMIT_AS: 400 * 1024 * 1024, resource.RLIMIT_CPU: 20, resource.RLIMIT_CORE: 0}
DAMAGED, LOCKED, TOO_LARGE = 3, 4, 5

_STYLED_CELL = re.compile(rb'<(?:\w+:)?c (?=[^<>]*?\br="([A-Z]+)(\d+)")(?=[^<>]*?\bs="(\d+)")')
# The formats that Excel itself numbers, and that show the computer's own currency.
_LOCAL_MONEY = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$")


def sheets(content: bytes) -> list[dict[str, Any]]:
    parts = _unzipped(content) if content.startswith(b"PK") else {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    found, cells, characters = [], 0, 0
    for name in book.sheet_names:
        can_merge = "content.xml" not in parts
        sheet = book.get_sheet_by_name(name, load_merged_cells=can_merge)
        if (cells := cells + sheet.height * max(sheet.width, ROW_CELLS)) > MAX_CELLS:
            raise MemoryError
        rows = _rows(sheet)
        characters += sum(len(cell) for _, row in rows for cell in row if isinstance(cell, str))
        if characters > MAX_BYTES:
            raise MemoryError
        merged = sheet.merged_cell_ranges if can_merge else []
        tall = [(column, top + 1) for (top, column), (bottom, _) in merged if bottom > top]
        found.append({"name": name, "rows": rows, "merged": tall, "units": _units(parts, name)})
    return found


def _unzipped(content: bytes) -> dict[str, bytes]:
    parts, room = {}, MAX_BYTES
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in archive.infolist():
            # Or the reading would stop at the size that the part claims.
            part.file_size = 2 * MAX_BYTES
            with archive.open(part) as stream:
                parts[part.filename] = stream.read(room + 1)
            if (room := room - len(parts[part.filename])) < 0:
                raise MemoryError
    return parts


def _rows(sheet: CalamineSheet) -> list[tuple[int, list[str | float]]]:
    top, left = sheet.start or (0, 0)
    rows = []
    table: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for line, cells in enumerate(table, top + 1):
        if cells.count("") < len(cells):
            row = [*[""] * min(left, MAX_COLUMNS), *map(_value, cells[:MAX_COLUMNS])][:MAX_COLUMNS]
            while row and row[-1] == "":
                row.pop()
            rows.append((line, row))
    return rows


def _value(cell: object) -> str | float:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    return cell.value if isinstance(cell, CellError) else str(cell)


def _units(parts: dict[str, bytes], sheet: str) -> dict[str, str] | None:
    """What each cell's number format shows besides digits, by "line column". Only xlsx tells."""
    if "xl/workbook.xml" not in parts:
        return None

    def elements(part: str, path: str) -> list[dict[str, str]]:
        root = ElementTree.fromstring(parts.get(f"xl/{part}", b"<a/>"))
        return [{k.rpartition("}")[2]: v for k, v in e.items()} for e in root.iterfind(path)]

    own = elements("styles.xml", "{*}numFmts/*")
    formats = _LOCAL_MONEY | {each["numFmtId"]: _unit(each["formatCode"]) for each in own}
    styles = [formats.get(xf.get("numFmtId", "")) for xf in elements("styles.xml", "{*}cellXfs/*")]
    if not (shown := {str(n).encode(): unit for n, unit in enumerate(styles) if unit}):
        return {}
    [id] = [each["id"] for each in elements("workbook.xml", "{*}sheets/*") if each["name"] == sheet]
    [link] = [each for each in elements("_rels/workbook.xml.rels", "*") if each["Id"] == id]
    xml = parts["xl/" + link["Target"].removeprefix("/xl/")]
    return {
        f"{int(line)} {_column(letters)}": shown[style]
        for letters, line, style in _STYLED_CELL.findall(xml)
        if style in shown
    }


def _unit(number_format: str) -> str:
    """The text that a format such as `[$€-2] #,##0.00` or `"US$" 0.00` shows."""
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[.*?\]|[_*].", r"\1", number_format.split(";")[0][:99])
    is_plain = re.fullmatch(r"General|[dmyhs/:\\ .-]+", shown, re.IGNORECASE)
    return "" if is_plain else re.sub(r'[#0?.,"\\()@-]', "", shown).strip()


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(letters[2::-1])) - 1


if __name__ == "__main__":
    for kind, limit in LIMITS.items():
        # A system may not offer the limit, or have a lower one.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
    try:
        sys.stdout.write(json.dumps(sheets(sys.stdin.buffer.read())))
    except MemoryError:
        sys.exit(TOO_LARGE)
    except PasswordError:
        sys.exit(LOCKED)
    except Exception as error:
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else DAMAGED)

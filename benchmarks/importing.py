"""How the time and memory of an import grow with its rows, and how soon a large file is refused."""

import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import openpyxl

from advisor.errors import BadInputError
from advisor.importing.reader import read_prices
from advisor.importing.rows import MAX_BYTES, MAX_ROWS
from benchmarks.rig import cpu_seconds, peak_bytes

START = date(1900, 1, 1)


def write_daily(path: Path, rows: int) -> None:
    lines = (f"{START + timedelta(n):%d/%m/%Y};5,{n % 9973:04}\n" for n in range(rows))
    path.write_text("Data;Valor\n" + "".join(lines))


def write_minutes(path: Path, rows: int) -> None:
    lines = (
        f"{START + timedelta(n // 600)},{n % 600 // 60}:{n % 60:02},5.1,6,5,5.{n % 9973:04}\n"
        for n in range(rows)
    )
    path.write_text("Date,Time,Open,High,Low,Close\n" + "".join(lines))


def write_workbook(path: Path, rows: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for n in range(rows):
        sheet.append([START + timedelta(100 + n), 5 + n % 9973 / 10_000])
    book.save(path)


def read(path: Path) -> None:
    # As bytes, since reading from a path reserves 50 MB that it doesn't touch.
    read_prices(path.read_bytes(), "benchmark", "USD/BRL")


def compare(path: Path, label: str, write: Callable[[Path, int], None], rows: int) -> None:
    costs = []
    for count in (rows, rows * 10):
        write(path, count)
        costs.append((cpu_seconds(partial(read, path)), peak_bytes(partial(read, path)) / 2**20))
    (time_1, memory_1), (time_10, memory_10) = costs
    print(
        f"{label}, {rows} to {rows * 10} rows: "
        f"time ×{time_10 / time_1:.1f} ({time_1:.2f} to {time_10:.2f} s), "
        f"memory ×{memory_10 / memory_1:.1f} ({memory_1:.1f} to {memory_10:.1f} MB)"
    )


def refusal(path: Path, label: str, content: bytes) -> None:
    path.write_bytes(content)
    began = time.perf_counter()
    try:
        read_prices(path, "benchmark", "USD/BRL")
    except BadInputError as error:
        print(f"{label}: refused in {(time.perf_counter() - began) * 1000:.1f} ms ({error})")
    else:
        raise SystemExit(f"{label}: not refused")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "prices"
        compare(path, "Daily CSV", write_daily, 10_000)
        compare(path, "Minute CSV", write_minutes, 20_000)
        compare(path, "Daily xlsx", write_workbook, 4_000)
        refusal(path, "Over 50 MB", b"x" * (MAX_BYTES + 1))
        refusal(path, "Over 2 million rows", b"2024-11-05;5\n" * (MAX_ROWS + 2))


if __name__ == "__main__":
    main()

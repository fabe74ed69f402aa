"""A book's import and closing against pandas' reading of it, and how they grow with its rows."""

import random
import tempfile
import time
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd

from advisor.book.template import template
from advisor.domain.analysis import Analysis
from advisor.errors import BadInputError
from advisor.importing.books.reader import MAX_ROWS, read_book
from advisor.reports.origin import all_quotes, papers_of
from advisor.reports.workbook import workbook
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.store.records import Store, open_store
from benchmarks.rig import cpu_seconds, peak_bytes
from tests.support.answers import Asked, plan_of


def write(path: Path, rows: int) -> None:
    """Every row is open or paid in May."""
    book, dice = openpyxl.Workbook(write_only=True), random.Random(1)
    sheet = book.create_sheet()
    sheet.append(template().decode("utf-8-sig").splitlines()[0].split(";"))
    for n in range(rows):
        day, amount = date(2025, 1, 2) + timedelta(n % 130), dice.randrange(100, 10**7) / 100
        who = [f"INV-{n}", f"Empresa {n % 300}", dice.choice(["a pagar", "a receber"])]
        paid = [date(2025, 5, 20), round(amount / 2, 2)] * (n % 3 == 0)
        currency = dice.choice(["USD", "EUR", "GBP"])
        sheet.append([*who, day, day + timedelta(90), currency, amount, None, *paid])
    book.save(path)


def close(store: Store, path: Path, *, with_workbook: bool = False) -> None:
    # As bytes, since reading from a path reserves 50 MB that it doesn't touch.
    Books(store.engine).save(read_book(path.read_bytes(), "benchmark"), replace=True)
    asked = Asked(store, "fechamento", plan=plan_of(("book_closing", {"end": "2025-05-31"})))
    assert asked.status == "complete", asked.gaps
    if with_workbook:
        answer = asked.answer
        analysis = Analysis(id="", question="", as_of=date.max, status="complete", answer=answer)
        workbook(analysis, all_quotes(answer, store), papers_of(answer, store))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.xlsx")
        with open_store(Settings(advisor_home=Path(folder), database_url=None)) as store:
            costs, work = [], partial(close, store, path)
            for rows in (1_000, 10_000):
                write(path, rows)
                costs.append((cpu_seconds(work), peak_bytes(work) / 2**20))
            reading = cpu_seconds(partial(pd.read_excel, path, engine="openpyxl"))
            whole = cpu_seconds(partial(work, with_workbook=True))
        (time_1, memory_1), (time_10, memory_10) = costs
        print(f"pandas reads 10,000 rows in {reading:.2f} s")
        print(f"Import and closing: ×{time_10 / reading:.1f} ({time_10:.2f} s; target: under 5)")
        print(f"With the workbook too: ×{whole / reading:.1f} ({whole:.2f} s)")
        print(
            f"Ten times the rows: time ×{time_10 / time_1:.1f}, memory ×{memory_10 / memory_1:.1f}"
        )
        path.write_bytes(b"14/03/2025;10;USD\n" * (MAX_ROWS + 2))
        began = time.perf_counter()
        try:
            read_book(path, "benchmark")
        except BadInputError as error:
            print(f"Refused in {(time.perf_counter() - began) * 1000:.0f} ms ({error})")


if __name__ == "__main__":
    main()

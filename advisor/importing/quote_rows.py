"""Walks the whole file, and keeps the cells of each row that is a quote."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from statistics import median_high

from advisor.domain.asset import Asset
from advisor.errors import BadInputError
from advisor.importing.cells import Faults, Row, shown
from advisor.importing.dates import PossibleDates, is_date, read_stamp, read_time
from advisor.importing.labels import fit
from advisor.importing.layout import Layout, Table
from advisor.importing.numbers import is_missing, is_number, read_number
from advisor.portuguese.text import fold, words

_UNSPLIT_ROW = re.compile(r"\d+[-/.]\w+[-/.]\d+[^;,\t|]*[;,\t|]\S")
_SUMMARY = words(
    r"(?:sub)?tota\w+|soma|sum|medi\w+|mean|average|avg|m(?:ax|in)\w*|highest|lowest|maior|menor",
    r"varia\w+|change|desvio|contagem|count|registros|linhas|rows|records|fonte|source|pag\w*",
)


@dataclass
class QuoteRows:
    """Parallel lists, which take far less memory than an object per row."""

    lines: list[int] = field(default_factory=list)
    dates: list[PossibleDates] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    closing: list[bool] = field(default_factory=list)
    spellings: dict[PossibleDates, tuple[int, str]] = field(default_factory=dict)
    """Each distinct date, with the line and the cell where it first stands."""
    month_only: bool = True
    skipped: list[int] = field(default_factory=list)
    """Lines above or below the quotes that hold a number, such as an average."""
    short: list[int] = field(default_factory=list)
    """Lines with fewer cells than the others: cut off, or with a cell lost."""


def collect(layout: Layout, asset: Asset, faults: Faults) -> QuoteRows:
    table, rows = layout.table, QuoteRows()
    start = table.header.line if table.header else -1
    width = _width(layout)
    usual = _usual_width(table) if width else 0
    undated: list[Row] = []
    below = (row for row in chain(table.sheet.head, table.sheet.rest) if row.line > start)
    for row in _of_the_asset(below, layout, asset) if layout.labels else below:
        cell, value = row.cell(layout.date), row.cell(layout.close)
        stamp = read_stamp(cell)
        if not stamp:
            undated.append(Row(row.line, [cell, value]))
            continue
        if width and any(map(is_number, row.cells[width:])):
            faults.add(row.line, "há colunas a mais; um número com vírgula precisa de aspas")
            continue
        if len(row.cells) < usual and any(row.cells[layout.date + 1 :]):
            rows.short.append(row.line)
        if is_missing(value):
            continue
        seconds = _moment(clock) if (clock := row.cell(layout.time)) else stamp.seconds
        if seconds is None:
            faults.add(row.line, f"não entendi a hora {shown(clock)}")
            continue
        rows.lines.append(row.line)
        rows.dates.append(stamp.readings)
        rows.seconds.append(seconds)
        rows.values.append(value)
        rows.closing.append(layout.bulletin is None or _is_closing(row.cell(layout.bulletin)))
        rows.spellings.setdefault(stamp.readings, (row.line, cell))
        rows.month_only &= stamp.month_only
    for row in undated:
        _judge_undated(row, layout, rows, faults)
    return rows


def _of_the_asset(rows: Iterable[Row], layout: Layout, asset: Asset) -> Iterator[Row]:
    """A file may hold many assets if it names the one wanted, and else only one."""
    groups: dict[str, list[Row]] = {}
    label = ""
    for row in rows:
        if not is_date(row.cell(layout.date)):
            yield row
            continue
        # An empty label repeats the one above it.
        label = " ".join(filter(None, map(row.cell, layout.labels))).upper() or label
        group = groups.setdefault(label, [])
        if fit(label, asset) != "other":
            group.append(row)
    own = [label for label in groups if fit(label, asset) == "asset"] or list(groups)
    names = ", ".join(map(shown, own[:8])) + "…" * (len(own) > 8)
    if len(own) > 1:
        raise BadInputError(
            f"O arquivo mistura ativos, e não sei qual é {asset}: {names}. Deixe um só por arquivo."
        )
    if own and fit(own[0], asset) == "other":
        raise BadInputError(
            f"As linhas do arquivo são de {names}, e não de {asset}. Confira --asset."
        )
    yield from chain.from_iterable(groups[label] for label in own)


def _usual_width(table: Table) -> int:
    return median_high(len(row.cells) for row in table.dated)


def _width(layout: Layout) -> int | None:
    """How many cells a line of text may have. With more, its columns have slid."""
    table = layout.table
    if table.sheet.separator is None:
        return None
    if not table.header:
        return _usual_width(table)
    if table.sheet.separator != ",":
        return len(table.header.cells)
    return 1 + max(layout.date, *(n for n, name in enumerate(table.header.cells) if name))


def _moment(cell: str) -> float | None:
    """Only its order within the day matters, so a time written as a number serves as it is."""
    seconds = read_time(cell)
    return read_number(cell.replace(",", "."), ".") if seconds is None else seconds


def _is_closing(bulletin: str) -> bool:
    name = bulletin.lower()
    return name.startswith("fechamento") and "interbanc" not in name


def _judge_undated(row: Row, layout: Layout, rows: QuoteRows, faults: Faults) -> None:
    """Titles, footers and repeated headers pass; what may be a lost quote does not."""
    cell, value = row.cells
    header = layout.table.header
    first, last = (rows.lines[0], rows.lines[-1]) if rows.lines else (0, 0)
    among_quotes = first < row.line < last
    if is_number(value):
        # Above a file with no header, a title may hold a number too: "Série;10813".
        title = not header and not any(map(str.isdigit, cell)) and cell and row.line < first
        if title or (not among_quotes and _SUMMARY.search(fold(cell[:100]))):
            rows.skipped.append(row.line)
        else:
            faults.add(row.line, f"não entendi a data {shown(cell)}" if cell else "falta a data")
    elif _UNSPLIT_ROW.match(cell) or (
        among_quotes and cell[:1].isdigit() and not is_missing(value)
    ):
        faults.add(row.line, f"não entendi {shown(cell)}")
    elif (
        among_quotes
        and header
        and cell == header.cell(layout.date)
        and value not in ("", header.cell(layout.close))
    ):
        faults.add(row.line, "começa outra tabela, com outras colunas")

"""Finds the header, and which columns hold the date, the time and the close."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from advisor.domain.asset import Asset
from advisor.errors import BadInputError
from advisor.importing.cells import Row, Sheet, shown
from advisor.importing.dates import is_bare, is_date, read_stamp, read_time
from advisor.importing.headerless import close_by_shape
from advisor.importing.labels import fit
from advisor.importing.numbers import is_missing, is_number
from advisor.portuguese.text import fold, words

_DATE = words("data", "date", "datetime", "dia", "day", "mes", "month", "periodo", "fecha", "time",
              "timestamp", "snapped at", "datahora\\w*")  # fmt: skip
_ASSET = words("ativo", "ticker", "symbol", "simbolo", "moeda", "currency", "par", "pair")
_NOT_CLOSE = words(
    "open", "high", "low", "abertura", "m.{1,2}xim[ao]", "m.{1,2}nim[ao]", "max", "min", "vol",
    "volume", "tickvol", "var", "variacao", "change", "paridade\\w*", "anterior", "prev(?:ious)?",
    "spread", "quantidade", "market cap", "dividends", "splits", "updated?", "time", "hora",
)  # fmt: skip
# Best first.
_CLOSE = (
    re.compile(
        r"^close close"  # As Yahoo's page is copied, with its tooltip.
        r"|^(?!.*(?:adj|ajust)).*(?:\b(?:close|closing|fechamento|fech|last|cierre)|ltimo)\b"
    ),
    re.compile(r"venda\b|\b(?:sell|ask)\b"),
    words("close", "fechamento", "adjclose"),
    words("price", "preco", "valor", "value", "cotacao", "taxa", "rate", "ptax"),
)
_BULLETIN = re.compile(r"abertura|intermedi|fechamento", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """A sheet's dated rows, with the columns that any price table has."""

    sheet: Sheet
    dated: list[Row]
    date: int
    numbers: list[int]
    header: Row | None

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.dated)

    @property
    def other_columns(self) -> list[int]:
        """All but the date's."""
        return [n for n in range(self.width) if n != self.date]

    def column(self, position: int) -> list[str]:
        return [row.cell(position) for row in self.dated]

    def name(self, position: int) -> str:
        return plain(self.header.cell(position)) if self.header else ""

    def label(self, position: int) -> str:
        """All that stands above a column, other than titles."""
        above = (row for row in self.sheet.head if row.line < self.dated[0].line)
        return " ".join(row.cell(position) for row in above if any(row.cells[1:])).strip()

    @property
    def heading(self) -> str:
        """All that stands above the first quote, folded."""
        above = (row for row in self.sheet.head if row.line < self.dated[0].line)
        return " ".join(plain(cell) for row in above for cell in row.cells)


@dataclass(frozen=True)
class Layout:
    table: Table
    date: int
    close: int
    time: int | None
    bulletin: int | None
    labels: list[int]
    """The columns that say which asset a row is of."""


def find_table(sheet: Sheet) -> Table | None:
    date = _date_column(sheet.head)
    if date is None:
        return None
    dated = [row for row in sheet.head if is_date(row.cell(date))]
    width = max(len(row.cells) for row in dated)
    numbers = [n for n in range(width) if n != date and _holds_numbers(dated, n, date)]
    dated = [row for row in dated if any(is_number(row.cell(n)) for n in numbers)]
    if not dated:
        return None
    above = [row for row in sheet.head if row.line < dated[0].line and not is_date(row.cell(date))]
    return Table(sheet, dated, date, numbers, _header(above, numbers))


def find_layout(table: Table, wanted: str | None, asset: Asset) -> Layout:
    texts = [n for n in table.other_columns if n not in table.numbers]
    time = next((n for n in texts if _mostly(table.column(n), _is_time)), None)
    if time is None:  # 170000, or a spreadsheet's 0,75
        time = next((n for n in table.numbers if table.name(n) in ("time", "hora")), None)
    close = _named(table, wanted) if wanted else _close_column(table, asset, time is not None)
    # Series that stand side by side each have a date column, under the same name.
    twins = [n for n in range(close) if table.name(n) and table.name(n) == table.name(table.date)]
    return Layout(
        table,
        date=max([table.date, *twins]),
        close=close,
        time=time,
        bulletin=next((n for n in texts if _mostly(table.column(n), _BULLETIN.match)), None),
        labels=[n for n in texts if _is_asset(table, n, asset)],
    )


def plain(cell: str) -> str:
    """`<CLOSE>`, `cotacaoVenda` and `snapped_at` as lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:300])
    return " ".join(re.findall(r"[^\W_]+|=", fold(spaced)))


def _date_column(rows: list[Row]) -> int | None:
    counts, ranks = {}, {}
    for column in range(max((len(row.cells) for row in rows), default=0)):
        dated = [row for row in rows if is_date(row.cell(column))]
        if not dated:
            continue
        above = (row.cell(column) for row in rows if row.line < dated[0].line)
        named = any(_DATE.search(plain(cell)) for cell in above)
        cells = [row.cell(column) for row in dated]
        spelled = not all(map(is_bare, cells))
        if named or spelled or _in_sequence(cells):
            counts[column], ranks[column] = len(dated), (spelled, named)
    most = max(counts.values(), default=0)
    # Of equals, the leftmost.
    return max((n for n in counts if counts[n] * 2 > most), key=ranks.__getitem__, default=None)


def _in_sequence(cells: list[str]) -> bool:
    """Tells bare dates from prices, which go up and down."""
    stamps = [stamp for cell in cells if (stamp := read_stamp(cell))]
    for order in ("dmy", "mdy"):
        days = [found for stamp in stamps if (found := stamp.readings.under(order))]
        moves = [b > a for a, b in pairwise(days) if a != b]
        if days and min(sum(moves), len(moves) - sum(moves)) <= len(moves) // 10:
            return True
    return False


def _holds_numbers(dated: list[Row], column: int, date: int) -> bool:
    filled = [row for row in dated if not is_missing(row.cell(column))]
    cells = [row.cell(column) for row in filled]
    if not cells or sum(map(is_number, cells)) * 2 < len(cells):
        return False
    return any(read_stamp(row.cell(column)) != read_stamp(row.cell(date)) for row in filled)


def _header(above: list[Row], numbers: list[int]) -> Row | None:
    """Of the rows that label most columns of numbers, the last with the most familiar names."""

    def labels(row: Row) -> list[str]:
        return [plain(c) for n in numbers if (c := row.cell(n)) and not is_number(c)]

    def familiar(row: Row) -> int:
        return sum(any(p.search(label) for p in (_NOT_CLOSE, *_CLOSE)) for label in labels(row))

    headers = [row for row in above if len(labels(row)) * 2 >= len(numbers) and any(row.cells[1:])]
    return max(reversed(headers), key=familiar, default=None)


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(cell)) for cell in cells) * 2 > len(cells)


def _is_time(cell: str) -> bool:
    return read_time(cell) is not None


def _is_asset(table: Table, column: int, asset: Asset) -> bool:
    cells = table.column(column)
    if table.header:
        is_named = _mostly(cells, lambda cell: len(cell) < 20 and fit(cell, asset) != "none")
        return is_named or bool(_ASSET.fullmatch(table.name(column)))
    is_code = all(re.fullmatch(r"[A-Z]{3}[A-Z\d/]*", cell) for cell in cells)
    return is_code or all(
        len(cell) < 20 and fit(cell, asset) in ("asset", "other") for cell in cells
    )


def may_be_close(name: str) -> bool:
    return not _NOT_CLOSE.search(name) or name.startswith(("taxa de cambio", "close close"))


def _of_the_asset(table: Table, columns: list[int], asset: Asset) -> list[int]:
    """Those that are named after it, and else those that are named after no other."""
    fits = {n: fit(table.label(n), asset) for n in columns}
    own, in_its_unit = ([n for n in columns if fits[n] == kind] for kind in ("asset", "unit"))
    if own and any(table.name(n) == asset.quote.lower() for n in in_its_unit):
        # "USD" beside "BRL" are both priced in a third currency, or are amounts.
        raise _which_column(table, columns, f"Nenhuma coluna parece ser a cotação de {asset}")
    rest = [n for n in columns if fits[n] != "other"]
    if columns and not rest:
        raise _which_column(table, columns, f"Pelos nomes, nenhuma coluna é de {asset}")
    return own or (rest != columns and in_its_unit) or rest


def _close_column(table: Table, asset: Asset, timed: bool) -> int:
    plausible = [n for n in table.numbers if may_be_close(table.name(n))]
    candidates = _of_the_asset(table, plausible, asset)
    # A column called Close is the close even if it is unreadable: that must be reported.
    broken = [n for n in table.other_columns if table.name(n) in ("close", "fechamento", "ultimo")]
    broken = [n for n in broken if n not in plausible]
    for pattern in _CLOSE:
        named = sorted(n for n in {*candidates, *broken} if pattern.search(table.name(n)))
        if named and all(table.column(n) == table.column(named[0]) for n in named):
            return named[0]
        if named:
            raise _which_column(table, named)
    if len(candidates) == 1:
        return candidates[0]
    if not any(table.name(n) for n in candidates):
        found = close_by_shape(table.dated, table.date, candidates, timed)
        if found is not None:
            return found
    elif len(labelled := [n for n in candidates if table.name(n)]) == 1 and candidates[0] == 0:
        return labelled[0]  # The unnamed first column is a data frame's index.
    raise _which_column(table, table.numbers)


def _named(table: Table, wanted: str) -> int:
    name = plain(wanted).replace(" ", "")
    found = [n for n in table.other_columns if name and table.name(n).replace(" ", "") == name]
    found = found or [n for n in table.other_columns if str(n + 1) == wanted]
    if len(found) != 1:
        cause = f"{shown(wanted)} não indica uma coluna de valores"
        raise _which_column(table, table.numbers, cause)
    return found[0]


def _which_column(
    table: Table, columns: list[int], cause: str = "Não dá para saber qual coluna é o fechamento"
) -> BadInputError:
    sample = table.header or table.dated[0]
    choices = ", ".join(f"{n + 1} ({shown(sample.cell(n))})" for n in columns[:50])
    return BadInputError(f"{cause}. Use --column com o nome ou o número de uma destas: {choices}.")

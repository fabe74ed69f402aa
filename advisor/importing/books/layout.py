"""Finds a book's header, and what each column holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from advisor.domain.book import Side
from advisor.errors import BadInputError
from advisor.importing.books.words import (
    ROLES,
    currency_in,
    roles_of,
    side_in,
    status_in,
    without_currency,
)
from advisor.importing.cells import Row, Sheet, shown
from advisor.importing.dates import is_bare, is_date
from advisor.importing.layout import plain
from advisor.importing.numbers import is_missing, is_number

IGNORE = "ignore"
DATES = ("date", "due", "settled_on")
AMOUNTS = ("amount", "payable", "receivable", "target_amount")
SUMS = (*AMOUNTS, "settled_amount", "settled_reais", "balance")
RATES = ("rate", "settled_rate")
_TITLE_ROWS, _SAMPLE_ROWS = 50, 200


@dataclass
class Layout:
    sheet: Sheet
    header: Row
    """With no cells, if the file has none."""
    number: int = 1
    """The sheet's place in its workbook."""
    roles: dict[int, str] = field(default_factory=dict)
    is_a_statement: bool = False
    """It has a running balance, so its rows are money that has moved."""

    @property
    def sample(self) -> list[Row]:
        return [row for row in self.sheet.head if row.line > self.header.line][:_SAMPLE_ROWS]

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in [self.header, *self.sample])

    @property
    def title(self) -> str:
        above = (row for row in self.sheet.head if row.line < self.header.line)
        return " ".join([self.sheet.name, *(cell for row in above for cell in row.cells)])

    def name(self, position: int) -> str:
        return self.header.cell(position) or f"coluna {position + 1}"

    def public_name(self, position: int) -> str:
        """What a warning may say. A header that was only guessed may be a row or a title."""
        return shown(self.name(position)) if known_names(self.header) > 1 else f"{position + 1}ª"

    @property
    def party_side(self) -> Side | None:
        """What a header such as "Fornecedor" says of every row."""
        return side_in(self.header.cell(self.column("counterparty")), 5)

    def cells(self, position: int) -> list[str]:
        """The first that are filled."""
        return [cell for row in self.sample if not is_blank(cell := row.cell(position))]

    def columns(self, *roles: str) -> list[int]:
        return sorted(position for position, role in self.roles.items() if role in roles)

    def column(self, role: str) -> int | None:
        return next(iter(self.columns(role)), None)

    @property
    def unused(self) -> list[int]:
        return [n for n in range(self.width) if n not in self.roles and self.cells(n)]

    @property
    def is_a_book(self) -> bool:
        return bool(self.columns(*AMOUNTS) and self.columns(*DATES))


def find_layout(sheet: Sheet, corrections: Mapping[str, str], number: int = 1) -> Layout:
    """`corrections` gives a role to the column of that name or number."""
    layout = Layout(sheet, _header(sheet.head[:_TITLE_ROWS]), number)
    layout.roles = _corrected(layout, corrections)
    _by_name(layout)
    _by_content(layout)
    return layout


def is_of_invoices(sheet: Sheet) -> bool:
    """Whether it has amounts, beside a column that no table of quotes has."""
    layout = find_layout(sheet, {})
    named = {role for n, role in layout.roles.items() if role in roles_of(layout.header.cell(n))}
    if not (layout.is_a_book and named & set(AMOUNTS)):
        return False
    # A series may repeat its own name on each line, and a future's has a due date.
    varies = any(len(set(layout.cells(n))) > 1 for n in layout.columns("counterparty", "document"))
    return varies or bool(named & {"settled_on", "settled_amount", "target_amount", "payable"})


def is_blank(cell: str) -> bool:
    """A ledger may print an empty date as its slashes."""
    return is_missing(cell.strip("/ _"))


def known_names(row: Row) -> int:
    """A row with an amount in it is no header."""
    is_a_row = any(map(_is_a_sum, row.cells))
    return 0 if is_a_row else sum(bool(roles_of(cell)) for cell in row.cells)


def _header(rows: list[Row]) -> Row:
    if known_names(best := max(rows, key=known_names)) > 1:
        return best
    first = next((n for n, row in enumerate(rows) if _is_data(row)), 0)
    wide = [row for row in rows[:first] if sum(map(bool, row.cells)) > 1]
    names = [row for row in wide if not any(map(_is_a_sum, row.cells))]
    return names[-1] if names else Row([*wide, rows[first]][0].line - 1, [])


def _is_data(row: Row) -> bool:
    return any(map(_is_a_day, row.cells)) and any(map(_is_a_sum, row.cells))


def _is_a_day(cell: str) -> bool:
    return is_date(cell) and not is_bare(cell)


def _is_a_sum(cell: str) -> bool:
    return is_number(without_currency(cell)[0])


def _corrected(layout: Layout, corrections: Mapping[str, str]) -> dict[int, str]:
    roles = {}
    for wanted, role in corrections.items():
        if role not in (*ROLES, IGNORE):
            raise BadInputError(
                f"Uma coluna não pode ser {shown(role)}. Use: {', '.join(ROLES)} ou {IGNORE}."
            )
        for n in range(layout.width):
            if plain(wanted) in (str(n + 1), plain(layout.name(n))):
                roles[n] = role
    return roles


def _by_name(layout: Layout) -> None:
    taken = set(layout.roles.values())
    candidates = [
        (rank, n, role)
        for n in range(layout.width)
        if n not in layout.roles
        for role, rank in _fitting_roles(layout, n).items()
        if role not in taken
    ]
    for _, n, role in sorted(candidates, key=lambda found: found[:2]):
        # Amounts may stand in a column for each currency.
        units = {currency_in(layout.name(other)) for other in layout.columns(role)}
        own = currency_in(layout.name(n))
        is_another = role == "amount" and own and None not in units and own not in units
        if n not in layout.roles and (not units or is_another):
            layout.roles[n] = role
    for n in layout.columns("balance") if "balance" not in taken else []:
        is_running = plain(layout.name(n)).split()[0] in ("saldo", "balance")
        if is_running and not layout.columns("due") and len(_own_words(layout, n)) == 1:
            del layout.roles[n]
            layout.is_a_statement = not layout.columns("settled_on", "settled_amount", "status")
    rate, paid = layout.column("rate"), layout.column("settled_on")
    is_bare_rate = rate is not None and "rate" not in taken and len(_own_words(layout, rate)) < 2
    if is_bare_rate and rate and paid and rate > paid and not layout.columns("settled_rate"):
        layout.roles[rate] = "settled_rate"
    if layout.columns("target_amount") and "rate" not in taken:
        # A transfer's rate is between its two currencies, whichever they are.
        layout.roles = {n: role for n, role in layout.roles.items() if role != "rate"}
    for stand_in in ("balance", "settled_amount"):
        is_in_doubt = IGNORE in taken or _unused_fitting(layout, _is_a_sum)
        if not (layout.columns(*AMOUNTS) or is_in_doubt):
            layout.roles |= dict.fromkeys(layout.columns(stand_in), "amount")


def _own_words(layout: Layout, position: int) -> list[str]:
    said = plain(layout.name(position)).split()
    return [word for word in said if len(word) > 2 and not currency_in(word)]


def _fitting_roles(layout: Layout, position: int) -> dict[str, int]:
    header, cells = layout.header.cell(position), layout.cells(position)
    named = roles_of(header)
    if currency_in(header) == "BRL":
        if "settled_amount" in named:
            named["settled_reais"] = named["settled_amount"]
        named = {k: rank for k, rank in named.items() if k == "settled_reais" or k not in SUMS}
    if "status" in named and cells and set(cells) <= {"0", "1"}:
        return {"status": named["status"]}
    if len(named) == 1 and not named.keys() & {"side", "amount"}:
        # Its cells are then at fault if they do not fit.
        return named
    tests: dict[str, Callable[[str], object]] = dict.fromkeys((*SUMS, *RATES), _is_a_sum)
    tests |= dict.fromkeys(DATES, _is_a_day) | {"side": side_in, "status": status_in}
    return {role: rank for role, rank in named.items() if _mostly(cells, tests.get(role, bool))}


def _by_content(layout: Layout) -> None:
    """For what every row needs, where one column alone could hold it."""
    needed: list[tuple[tuple[str, ...], Callable[[str], object]]] = [
        (DATES, _is_a_day),
        (AMOUNTS, _is_a_sum),
        (("currency",), lambda cell: len(cell) < 5 and currency_in(cell)),
    ]
    for roles, test in needed:
        fitting = _unused_fitting(layout, test)
        if len(fitting) == 1 and not layout.columns(*roles):
            layout.roles[fitting[0]] = roles[0]


def _unused_fitting(layout: Layout, test: Callable[[str], object]) -> list[int]:
    foreign = (n for n in layout.unused if currency_in(layout.name(n)) != "BRL")
    return [n for n in foreign if _mostly(layout.cells(n), test)]


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)

"""What the parts of the reader hand to each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from advisor.errors import BadInputError


class NumberCell(str):
    """A spreadsheet's own number, whose decimal mark is never in doubt."""

    __slots__ = ()


class MoneyCell(NumberCell):
    """One whose format shows a currency, or some other text."""

    unit: str


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    name: str
    head: list[Row]
    """The first rows that are not empty: enough to tell what each column is."""
    rest: Iterator[Row]
    separator: str | None = None
    merged: Sequence[tuple[int, int]] = ()
    """The column and the first line of each cell that is merged with those under it."""
    hides_formats: bool = False
    """Its numbers may have formats, and so currencies, that were not read."""


def shown(cell: str) -> str:
    """A cell as a message quotes it: short, and with no control characters."""
    text = "".join(c if c.isprintable() else " " for c in cell[:60])
    return f'"{text}…"' if len(cell) > 60 else f'"{text}"'


def lines_text(lines: list[str]) -> str:
    first = ", ".join(lines[:10])
    more = f" e mais {len(lines) - 10}" if len(lines) > 10 else ""
    return f"{'linhas' if len(lines) > 1 else 'linha'} {first}{more}"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W_][\w.-]{0,63}", name):
        raise BadInputError(
            f"O nome {shown(name)} não serve. Use até 64 letras, algarismos, pontos, hifens ou "
            "sublinhados, começando por letra ou algarismo."
        )


class Faults:
    """Collects bad lines, so that one message lists them."""

    def __init__(self, listed: int = 5) -> None:
        self._listed = listed
        self._first: list[str] = []
        self._count = 0

    def add(self, line: int | str, fault: str) -> None:
        self._count += 1
        if len(self._first) < self._listed:
            self._first.append(f"  linha {line}: {fault}")

    def raise_any(self) -> None:
        if self._count:
            more = self._count - len(self._first)
            lines = self._first + [f"  e mais {more}"] * bool(more)
            raise BadInputError("\n".join(["Nada foi importado. Corrija o arquivo:", *lines]))

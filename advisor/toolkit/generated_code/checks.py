"""What generated code must pass before its numbers count as facts. docs/code.md has the limits."""

import re
from collections.abc import Iterator
from itertools import takewhile
from math import isclose

from advisor.answers.labels import is_harmless
from advisor.errors import UnusableReplyError
from advisor.sandbox.execution import Execution, ReportedFact, ReportedTable

_LITERAL = re.compile(r"(?<![\w.])(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_WITH_A_COMMA = re.compile(r"\d+,\d+")
_NO_LETTERS = re.compile(r"[\W\d]*\d[\W\d]*")
_ONE_DATE = r"(?:(?:\d\d/){1,2}|[^\W\d]{3,9}(?:/| de ))?(?:19|20)\d\d(?:(?:-\d\d){1,2}|Q[1-4])?"
_DATE = re.compile(rf"{_ONE_DATE}(?:(?:/| a ){_ONE_DATE})?")
# As pandas prints them.
_QUARTER = re.compile(r"((?:19|20)\d\d)Q([1-4])")
_WEEK = re.compile(r"(\d{4})-(\d\d)-(\d\d)/(\d{4})-(\d\d)-(\d\d)")
# Longer than a window or a percentile, and no year.
_LARGE_NUMBER = re.compile(r"(?<![\d.,])(?!(?:19|20)\d\d\b)\d{4,}")
# Days, weeks and months of a year.
_CALENDAR_NUMBERS = {*range(54), *range(1950, 2100)}


def figures(execution: Execution) -> Iterator[ReportedFact]:
    """Every number that the code reported: its facts, then its tables' cells."""
    yield from execution.facts
    for number, table in enumerate(execution.tables, 1):
        yield from (
            cell for row in cells(table, number) for cell in row if not isinstance(cell, str)
        )


def cells(table: ReportedTable, number: int) -> Iterator[list[str | ReportedFact]]:
    """Each row as labels and facts. A calendar number that opens a row is its label."""
    for line, row in enumerate(table.rows, 1):
        shown: list[str | ReportedFact] = []
        for place, (column, value) in enumerate(zip(table.columns, row, strict=True)):
            opens = not place and len(row) > 1
            is_label = opens and not column.unit and value in _CALENDAR_NUMBERS
            if isinstance(value, float) and not is_label:
                about = [table.title, *map(str, takewhile(_is_name, shown[:2]))]
                cell = ReportedFact.model_construct(
                    name=f"t{number}_{line}_{place}",
                    label=", ".join([*about, column.title]),
                    value=value,
                    **column.model_dump(exclude={"title"}),
                )
                shown.append(cell)
            elif isinstance(value, str):
                text = _QUARTER.sub(r"\2º trimestre de \1", value)
                shown.append(_WEEK.sub(r"\3/\2/\1 a \6/\5/\4", text))
            elif isinstance(value, float):
                shown.append(f"{value:.0f}")
            else:
                shown.append(f"{value:%d/%m/%Y}" if value else "–")
        yield shown


def _is_name(cell: str | ReportedFact) -> bool:
    return isinstance(cell, str) and cell != "–"


def check_words(execution: Execution, user_text: str) -> None:
    """Labels reach the user without passing the gates as a draft does."""
    texts = [fact.label for fact in execution.facts] + [i.title for i in execution.images]
    for table in execution.tables:
        texts += [table.title, *(column.title for column in table.columns)]
        written = [
            (place, cell)
            for row in table.rows
            for place, cell in enumerate(row)
            if isinstance(cell, str)
        ]
        for place, cell in written:
            # A row's label may count, as in "1º trimestre"; another cell's digits are a value.
            digits = re.search(r"\d", cell) if place else _NO_LETTERS.fullmatch(cell)
            is_calendar = not place and cell in map(str, _CALENDAR_NUMBERS)
            if digits and not (is_calendar or _DATE.fullmatch(cell)):
                raise UnusableReplyError(
                    f"a célula “{cell}” é texto: passe números e datas como tais."
                )
        texts += [cell for _, cell in written if not _QUARTER.fullmatch(cell)]
    for text in dict.fromkeys(texts):
        is_typed = any(n not in user_text.replace(".", "") for n in _LARGE_NUMBER.findall(text))
        if is_typed or not is_harmless(text, user_text):
            raise UnusableReplyError(
                f"o texto “{text}” traz um valor, um link ou um conselho. Rótulos só descrevem: "
                "escreva “percentil 95” em vez de “95%”, e nomeie faixas com palavras."
            )


def check_values(execution: Execution, control: Execution, code: str) -> None:
    """`control` is the same code's run on other data; if that failed, it proves nothing."""
    literals = {float(text.replace("_", "")) for text in _LITERAL.findall(code)}
    literals |= {float(text.replace(",", ".")) for text in _WITH_A_COMMA.findall(code)}
    on_other_data = {fact.name: fact.value for fact in figures(control)}
    for fact in figures(execution):
        other = on_other_data.get(fact.name)
        stayed = other is not None and isclose(other, fact.value)
        is_literal = any(isclose(abs(fact.value), literal) for literal in literals)
        if fact.value.is_integer():
            # Computed counts meet small literals by chance, and the calendar's never change.
            moved = other is not None and not stayed
            refused = bool(fact.value) and (not moved if is_literal else stayed and bool(fact.unit))
        else:
            refused = is_literal or stayed
        if refused:
            why = "está escrito no código" if is_literal else "não muda quando os dados mudam"
            raise UnusableReplyError(
                f"o valor de “{fact.label}” {why}. Todo valor deve ser calculado dos dados."
            )

"""Numbers, dates and lists, printed the Brazilian way."""

import math
import re
from collections.abc import Iterable
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import Literal
from urllib.parse import quote

from babel.dates import format_date
from babel.numbers import get_currency_symbol

from advisor.domain.fact import PERCENT, Fact

MINUS = "−"
LOCALE = "pt_BR"
# Room for every digit of the largest float.
_ANY_SIZE = Context(prec=400)
_BRAZILIAN_MARKS = str.maketrans(",.", ".,")

Form = Literal["worded", "signed", "magnitude"]


def rounded(value: float | Decimal, decimals: int) -> Decimal:
    """Half up, as on an invoice."""
    # Twelve digits drop binary noise, so that 1.005 counts as a half.
    is_noisy = isinstance(value, float) and abs(value) < 1e9
    exact = Decimal(f"{value:.12g}" if is_noisy else str(value))
    return exact.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, _ANY_SIZE)


def printed(fact: Fact) -> Decimal:
    """The value that a reader sees, and would compute with."""
    return rounded(fact.value, fact.decimals)


def number(value: float, decimals: int) -> str:
    """The magnitude."""
    return f"{rounded(abs(value), decimals):,f}".translate(_BRAZILIAN_MARKS)


def rate_decimals(value: float) -> int:
    """Four places; more for a small rate such as the yen's, fewer for a large price."""
    size = abs(value)
    if size >= 1000:
        return 2
    return min(max(4, 4 - math.floor(math.log10(size))), 40) if 0 < size < 0.1 else 4


@cache
def currency_symbol(code: str) -> str:
    return get_currency_symbol(code, LOCALE)


def fact_text(fact: Fact, form: Form = "signed") -> str:
    """`R$ 5,7850`; a change as `queda de 0,47%`, `−0,47%` or `0,47%`."""
    return figure_text(
        fact.value, fact.unit, fact.decimals, form if fact.kind == "change" else None
    )


def figure_text(value: float, unit: str, decimals: int, form: Form | None = None) -> str:
    """With no `form`, it is a level."""
    digits = number(value, decimals)
    if len(unit) == 3 and unit.isupper():
        text = f"{currency_symbol(unit)} {digits}"
    else:
        text = digits + (unit if unit in ("", PERCENT) else f" {unit}")
    is_zero = not digits.strip("0,")
    if not form:
        return MINUS + text if value < 0 and not is_zero else text
    if form == "worded":
        return f"{'variação' if is_zero else 'alta' if value > 0 else 'queda'} de {text}"
    if form == "magnitude" or is_zero:
        return text
    return ("+" if value > 0 else MINUS) + text


def day(value: date) -> str:
    return f"{value:%d/%m/%Y}"


def weekday(value: date) -> str:
    return format_date(value, "EEEE", LOCALE)


@cache
def month_name(value: date) -> str:
    return format_date(value, "MMMM 'de' y", LOCALE)


def between_days(first: date, last: date) -> str:
    return f"em {day(last)}" if first == last else f"de {day(first)} a {day(last)}"


def fact_dates(fact: Fact) -> str:
    return " a ".join(day(end) for end in dict.fromkeys([fact.start, fact.end]) if end)


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} e {last}" if rest else last


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def quotes(count: int) -> str:
    return "1 pregão" if count == 1 else f"{count} pregões"


def escape_markdown(text: str) -> str:
    """One line of foreign text that Markdown will show as it is."""
    return re.sub(r"([\\`*_\[\]<>|{}&#~])", r"\\\1", " ".join(text.split()))


def link_target(url: str) -> str:
    """A foreign address that cannot leave the brackets of a Markdown link."""
    return quote(url, safe="%/:?=&#+,;@~")

"""Faults that any series can have, each told in a sentence. Closes are positive, oldest first."""

from typing import Literal

import numpy as np

from advisor.analytics.series import Series, at
from advisor.portuguese.printing import day, number

Frequency = Literal["daily", "monthly"]

# Carnival and Easter close a market for five days at most.
LONGEST_BREAK_DAYS = 7
# No crash on record doubled or halved a major price from one quote to the next.
JUMP_FACTOR = 2.0


def holes(closes: Series, frequency: Frequency) -> list[str]:
    """One sentence on the stretches with no quote, if there are any."""
    unit, allowed = ("M", 1) if frequency == "monthly" else ("D", LONGEST_BREAK_DAYS)
    steps = np.diff(closes.index.to_numpy().astype(f"datetime64[{unit}]").astype("i8"))
    count = int((steps > allowed).sum())
    if not count:
        return []
    longest = int(steps.argmax())
    where = _between(closes, longest)
    if count == 1:
        return [f"A série tem uma lacuna: não há cotações {where}."]
    return [f"A série tem {count} lacunas; na maior, não há cotações {where}."]


def jumps(closes: Series) -> list[str]:
    """One sentence on the steps too large for a market, if there are any."""
    values = closes.to_numpy()
    factors = np.maximum(values[1:], values[:-1]) / np.minimum(values[1:], values[:-1])
    count = int((factors > JUMP_FACTOR).sum())
    if not count:
        return []
    largest = int(factors.argmax())
    factor = float(factors[largest])
    size = number(factor, 1) if factor < 1e9 else "mais de um bilhão"
    verb = "multiplicado" if values[largest + 1] > values[largest] else "dividido"
    opening = "um salto:" if count == 1 else f"{count} saltos; no maior,"
    return [
        f"A série tem {opening} o valor é {verb} por {size} "
        f"{_between(closes, largest)}. Pode ser uma troca de moeda ou um erro nos dados, e as "
        "variações que cruzam essa data não são confiáveis."
    ]


def _between(closes: Series, position: int) -> str:
    return f"entre {day(at(closes, position).day)} e {day(at(closes, position + 1).day)}"

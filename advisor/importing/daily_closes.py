"""Reduces quotes to one close a day."""

import numpy as np
import pandas as pd

from advisor.analytics.series import Series
from advisor.errors import BadInputError
from advisor.market.checks import Frequency
from advisor.portuguese.printing import day


def reduce_to_days(quotes: pd.DataFrame) -> tuple[Series, list[str]]:
    """From rows of `line, day, seconds, value, closing` in file order; with what was left out."""
    notes = []
    steps = np.sign(np.diff(quotes["day"].to_numpy().astype("i8")))
    if (steps > 0).any() and (steps < 0).any():
        notes.append(
            "As datas do arquivo estavam fora de ordem; confira se dia e mês estão certos."
        )
    if steps.sum() < 0:
        quotes = quotes[::-1]  # So that "the later row" is the same whichever way a file runs.

    unusable = quotes["value"] <= 0
    if unusable.any():
        notes.append(f"Valores zerados ou negativos foram descartados: {_where(quotes[unusable])}.")
    positive = quotes[~unusable]
    quotes = positive[positive["closing"]]
    if quotes.empty:
        wanted = "valor positivo" if positive.empty else "boletim de fechamento"
        raise BadInputError(f"O arquivo não tem nenhum {wanted}.")
    unclosed = positive[~positive["day"].isin(quotes["day"])].drop_duplicates("day")
    if len(unclosed):
        notes.append(f"Dias sem boletim de fechamento ficaram de fora: {_where(unclosed)}.")

    quotes = quotes.sort_values(["day", "seconds"], kind="stable")
    last = quotes.drop_duplicates("day", keep="last")
    intraday = len(quotes.drop_duplicates(["day", "seconds"])) >= 1.5 * len(last)
    differing = quotes.drop_duplicates(["day", "value"], keep="last")
    if not intraday and len(differing) > len(last):
        repeated = differing[differing.duplicated("day")].drop_duplicates("day", keep="last")
        conflicts = len(repeated)
        if conflicts > max(2, len(last) / 2):
            raise BadInputError(
                f"A maioria das datas se repete com valores diferentes e sem hora: "
                f"{_where(repeated)}. Deixe um só ativo por arquivo, ou inclua a coluna da hora."
            )
        notes.append(f"Há dias repetidos, e valeu o último registro de cada: {_where(repeated)}.")
    return pd.Series(last["value"].to_numpy(), pd.DatetimeIndex(last["day"].to_numpy())), notes


def typical_step(closes: Series) -> float:
    """Days from one quote to the next."""
    steps = np.diff(closes.index.to_numpy().astype("datetime64[D]").astype("i8"))
    return float(np.median(steps)) if len(steps) else 1.0


def frequency_of(closes: Series, month_only: bool) -> Frequency:
    return "monthly" if month_only or typical_step(closes) >= 28 else "daily"


def _where(rows: pd.DataFrame) -> str:
    first = f"{day(rows['day'].iloc[0])}, na linha {rows['line'].iloc[0]}"
    return first if len(rows) == 1 else f"{first}, e mais {len(rows) - 1}"

"""Drawdown, correlation, and how rare a move is."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from advisor.analytics.series import Quote, Series, at, require
from advisor.errors import NoDataError


class Drawdown(NamedTuple):
    peak: Quote
    trough: Quote


def deepest_drawdown(values: Series) -> Drawdown:
    require(values, 2, "O drawdown")
    trough = int((values / values.cummax()).argmin())
    return Drawdown(at(values, int(values.iloc[: trough + 1].argmax())), at(values, trough))


def on_common_days(first: Series, second: Series) -> tuple[Series, Series]:
    days = first.index.intersection(second.index)
    return first.loc[days], second.loc[days]


def correlation(first: Series, second: Series) -> float:
    """Pearson's coefficient of two series of returns on the same days."""
    require(first, 3, "A correlação")
    if min(first.std(), second.std()) < 1e-12:
        raise NoDataError("Não há correlação a calcular: uma das séries não variou no período.")
    return float(np.corrcoef(first, second)[0, 1])


def window_changes(closes: Series, length: int) -> Series:
    """The percentage change over every run of `length` quotes, dated by its last."""
    values = closes.to_numpy()
    return pd.Series((values[length:] / values[:-length] - 1) * 100, index=closes.index[length:])


def share_at_least(changes: Series, size: float) -> float:
    """The percentage of changes at least as large as `size`, in either direction."""
    return float((changes.abs() >= abs(size) - 1e-9).mean()) * 100

"""Selections and statistics on daily closes. Changes are signed and in percent."""

import math
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from advisor.errors import NoDataError

if TYPE_CHECKING:
    Series: TypeAlias = pd.Series[float]
else:
    Series = pd.Series

QUOTES_PER_YEAR = 252


class Quote(NamedTuple):
    day: date
    value: float


def at(series: Series, position: int) -> Quote:
    return Quote(pd.Timestamp(series.index[position]).date(), float(series.iloc[position]))


def position_on(series: Series, day: date) -> int:
    """Where the last quote on or before `day` is; -1 if there is none."""
    return int(series.index.searchsorted(pd.Timestamp(day), side="right")) - 1


def between(series: Series, first: date, last: date) -> Series:
    return series.loc[pd.Timestamp(first) : pd.Timestamp(last)]


def highest(series: Series) -> Quote:
    return at(series, int(series.argmax()))


def lowest(series: Series) -> Quote:
    return at(series, int(series.argmin()))


def change(old: float, new: float) -> float:
    return (new / old - 1) * 100


def log_returns(closes: Series) -> Series:
    """Each dated by its later quote."""
    return pd.Series(np.diff(np.log(closes.to_numpy())), index=closes.index[1:])


def volatility(returns: Series) -> float:
    """Sample standard deviation of log returns, annualised."""
    require(returns, 2, "A volatilidade")
    return float(returns.std(ddof=1)) * math.sqrt(QUOTES_PER_YEAR) * 100


def require(series: Series, count: int, what: str) -> None:
    if len(series) < count:
        raise NoDataError(f"{what} exige ao menos {count} pregões, e não há tantos no período.")

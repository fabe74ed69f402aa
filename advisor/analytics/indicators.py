"""TA-Lib's indicators on a series without holes. Each result starts after its warm-up."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import talib
from numpy.typing import NDArray

from advisor.analytics.series import Series, require

TREND_MARGIN = 0.02


class Bands(NamedTuple):
    upper: Series
    middle: Series
    lower: Series


class Macd(NamedTuple):
    line: Series
    signal: Series
    histogram: Series


def sma(closes: Series, length: int) -> Series:
    return _dated(talib.SMA(_values(closes, length, "A média móvel"), length), closes)


def ema(closes: Series, length: int) -> Series:
    return _dated(talib.EMA(_values(closes, length, "A média exponencial"), length), closes)


def rsi(closes: Series, length: int = 14) -> Series:
    """Wilder's smoothing."""
    return _dated(talib.RSI(_values(closes, length + 1, "O RSI"), length), closes)


def bollinger(closes: Series, length: int = 20) -> Bands:
    """Two population deviations around the simple average."""
    # TA-Lib takes a tiny variance for zero, which would flatten the bands of a small rate.
    values = _values(closes, length, "A banda de Bollinger")
    scale = values[0]
    return Bands(
        *(_dated(band * scale, closes) for band in talib.BBANDS(values / scale, length, 2, 2))
    )


def macd(closes: Series) -> Macd:
    values = _values(closes, 26 + 9 - 1, "O MACD")
    return Macd(*(_dated(part, closes) for part in talib.MACD(values, 12, 26, 9)))


def classify(price: float, sma50: float, rsi14: float, lower: float, upper: float) -> str:
    """The technical summary. The first rule that matches wins."""
    if not lower <= price <= upper:
        return "Alta Volatilidade"
    if price > sma50 * (1 + TREND_MARGIN) and 50 <= rsi14 <= 70:
        return "Tendência de Alta"
    if price < sma50 * (1 - TREND_MARGIN) and 30 <= rsi14 <= 50:
        return "Tendência de Baixa"
    return "Neutro"


def _values(closes: Series, needed: int, what: str) -> NDArray[np.float64]:
    require(closes, needed, what)
    return np.asarray(closes, dtype=np.float64)


def _dated(values: NDArray[np.float64], closes: Series) -> Series:
    return pd.Series(values, index=closes.index).dropna()

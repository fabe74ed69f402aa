"""Long-or-flat strategies. A signal dated t uses prices up to t, and earns from t to t+1."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from advisor.analytics import indicators
from advisor.analytics.series import QUOTES_PER_YEAR, Quote, Series, at, require

OVERSOLD, OVERBOUGHT = 30, 70


class Holding(NamedTuple):
    entry: Quote
    exit: Quote
    is_open: bool
    """Then `exit` is only the last quote."""


class Simulation(NamedTuple):
    equity: Series
    """Starts at 1 on the first day."""
    trades: int
    """Entries plus exits."""
    sharpe: float | None
    """Annualised, with no risk-free rate. None if the equity never moved."""
    holdings: list[Holding]


def sma_crossover(closes: Series, fast: int, slow: int) -> Series:
    slow_average = indicators.sma(closes, slow)
    return (indicators.sma(closes, fast).loc[slow_average.index] > slow_average).astype(float)


def rsi_reversal(closes: Series, length: int) -> Series:
    strength = indicators.rsi(closes, length)
    return _held(strength.index, strength < OVERSOLD, strength > OVERBOUGHT)


def bollinger_bounce(closes: Series, length: int) -> Series:
    bands = indicators.bollinger(closes, length)
    price = closes.loc[bands.lower.index]
    return _held(price.index, price < bands.lower, price >= bands.middle)


def simulate(closes: Series, signal: Series, cost: float) -> Simulation:
    """Follow `signal` over `closes`, paying the fraction `cost` at each entry and exit."""
    require(closes, 2, "O backtest")
    prices = closes.to_numpy()
    held = signal.reindex(closes.index[:-1], fill_value=0.0).to_numpy()
    traded = np.abs(np.diff(held, prepend=0))
    growth = (1 + held * (prices[1:] / prices[:-1] - 1)) * (1 - cost * traded)
    spread = growth.std(ddof=1) if len(growth) > 1 else 0
    last = len(held)
    turns = np.flatnonzero(np.diff(held, prepend=0, append=0)).reshape(-1, 2).tolist()
    return Simulation(
        holdings=[Holding(at(closes, a), at(closes, z), z == last) for a, z in turns],
        equity=pd.Series(np.concatenate([[1], growth.cumprod()]), index=closes.index),
        trades=int(traded.sum()),
        sharpe=float((growth.mean() - 1) / spread * math.sqrt(QUOTES_PER_YEAR)) if spread else None,
    )


def _held(days: pd.Index, enter: "pd.Series[bool]", leave: "pd.Series[bool]") -> Series:
    return pd.Series(np.select([enter, leave], [1.0, 0.0], np.nan), index=days).ffill().fillna(0.0)

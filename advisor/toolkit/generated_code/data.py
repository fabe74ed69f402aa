"""The data frames that generated code is given, and other data of the same shape."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pandas as pd

from advisor.analytics import indicators
from advisor.analytics.series import Series
from advisor.toolkit.window import Window

Indicator = Literal["sma20", "sma50", "sma200", "ema20", "rsi14", "bollinger", "macd"]
Frames = dict[str, pd.DataFrame]

_COLUMNS: dict[Indicator, Callable[[Series], dict[str, Series]]] = {
    "sma20": lambda closes: {"sma20": indicators.sma(closes, 20)},
    "sma50": lambda closes: {"sma50": indicators.sma(closes, 50)},
    "sma200": lambda closes: {"sma200": indicators.sma(closes, 200)},
    "ema20": lambda closes: {"ema20": indicators.ema(closes, 20)},
    "rsi14": lambda closes: {"rsi14": indicators.rsi(closes)},
    "bollinger": lambda closes: _named("bollinger", indicators.bollinger(closes)._asdict()),
    "macd": lambda closes: _named("macd", indicators.macd(closes)._asdict()),
}
# Several times a currency's daily move, so that counts of large moves change too.
CONTROL_NOISE = 0.04


def frames(windows: list[Window], wanted: Iterable[Indicator]) -> Frames:
    return {w.prices.asset: _frame(w.prices.closes, w, wanted) for w in windows}


def control_frames(windows: list[Window], wanted: Iterable[Indicator], all_days: bool) -> Frames:
    """Other prices on most of the same days. A figure computed from data changes with them."""
    random = np.random.default_rng(0)
    altered: Frames = {}
    for window in windows:
        closes = window.prices.closes
        noisy: Series = closes * np.exp(random.normal(0.1, CONTROL_NOISE, len(closes)))
        # Without some days, a share of days changes even if its count happens not to.
        kept: Series = noisy[np.arange(len(noisy))[::-1] % 11 != 10]
        altered[window.prices.asset] = _frame(noisy if all_days else kept, window, wanted)
    return altered


def shape(data: Frames) -> str:
    """For the code writer. It holds no value, so that none can be copied into the code."""
    return "\n".join(
        f'data["{asset}"]: {len(frame)} linhas, de {frame.index[0]:%Y-%m-%d} a '
        f"{frame.index[-1]:%Y-%m-%d}; colunas {', '.join(frame.columns)}"
        for asset, frame in data.items()
    )


def _frame(closes: Series, window: Window, wanted: Iterable[Indicator]) -> pd.DataFrame:
    """Columns are computed before the cut, so the first row has its change and indicators."""
    columns = {"close": closes, "change": closes.pct_change() * 100}
    for name in wanted:
        columns |= _COLUMNS[name](closes)
    inside = pd.DataFrame(columns).loc[pd.Timestamp(window.first) : pd.Timestamp(window.last)]
    return inside.rename_axis("date")


def _named(prefix: str, parts: dict[str, Series]) -> dict[str, Series]:
    return {f"{prefix}_{name}": values for name, values in parts.items()}

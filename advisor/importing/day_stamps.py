"""Some exporters stamp a day's close with a moment on another date."""

import re

import pandas as pd

from advisor.importing.layout import Layout

_HOUR = 3600
_FRIDAY, _SATURDAY, _SUNDAY = 4, 5, 6


def on_their_own_days(quotes: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """`quotes` have a `day` and its `seconds`, as the file wrote them."""
    quotes = quotes.copy()
    if _is_midnight_snapshot(layout):
        # A date's first snapshot stands for its midnight, even when it was taken late.
        midnight = quotes["seconds"] == quotes.groupby("day")["seconds"].transform("min")
        quotes.loc[midnight, "day"] -= pd.Timedelta(days=1)
        quotes.loc[midnight, "seconds"] = 24 * _HOUR
    elif _opens_the_evening_before(quotes, layout):
        quotes["day"] += pd.Timedelta(days=1)
    return quotes


def _opens_the_evening_before(quotes: pd.DataFrame, layout: Layout) -> bool:
    """A day of currency trading begins at 17h in New York, and TradingView stamps its bar then."""
    weekdays, earliest = quotes["day"].dt.day_of_week, quotes["seconds"].min()
    is_daily = quotes["day"].is_unique
    if not is_daily or earliest < 13 * _HOUR or weekdays.isin([_FRIDAY, _SATURDAY]).mean() > 0.02:
        return False
    # Too few bars may hold no Sunday.
    is_unix_time = layout.table.dated[0].cell(layout.date).isdigit()
    is_a_bar = is_unix_time and earliest >= 21 * _HOUR and "open" in layout.table.heading
    return bool((weekdays == _SUNDAY).any() or is_a_bar)


def _is_midnight_snapshot(layout: Layout) -> bool:
    """CoinGecko stamps a day's close with the midnight that ends it."""
    table = layout.table
    name = table.name(layout.close)
    stamp = table.dated[0].cell(layout.date).upper()
    if table.name(layout.date) == "snapped at":
        return True
    if name == "price" and "market cap total volume" in table.heading:
        return True
    # Its API counts milliseconds. A column called close is a candle's, stamped when it opened.
    is_count = len(stamp) == 13 and stamp.isdigit() and int(stamp) % 86_400_000 == 0
    is_midnight = stamp.endswith("00:00:00 UTC") or (is_count and name in ("price", "prices"))
    return is_midnight and not re.search("close|fechamento", name)

"""One demanding call of each tool, over the whole history where the tool allows."""

from datetime import date
from typing import Any

QUESTION = "US$ 1.000, 5% ou R$ 3"
"""Holds the numbers that the calls attribute to the user."""


def tool_calls(asset: str, as_of: date) -> dict[str, dict[str, Any]]:
    one, period = {"asset": asset}, {"end": as_of}
    measures = ["change", "mean", "max", "min", "volatility", "drawdown", "range"]
    return {
        "quote": one,
        "prices": {**one, "period": period},
        "convert": {**one, "amount": 1000, "currency": asset[:3], "spread_percent": 5},
        "compare_amounts": {
            "amount": 1000,
            "currency": asset[:3],
            "other_amount": 1000,
            "other_currency": "SEK",
        },
        "exchange_variation": {**one, "amount": 1000, "period": period},
        "scenario": {**one, "amount": 1000, "change_percent": 5},
        "period_stats": {**one, "period": period, "measures": measures},
        "compare": {"assets": [asset, "AUD/BRL"], "periods": [period], "measures": measures},
        "daily_moves": {**one, "period": period},
        "news_on_moves": {**one, "period": period},
        "versus_past": {**one, "period": period, "reference": "max"},
        "record_since": {**one, "direction": "highest"},
        "level_crossing": {**one, "period": period, "level": 3},
        "correlation": {**one, "other_asset": "AUD/BRL", "period": period},
        "indicator": {**one, "indicator": "macd"},
        "technical_summary": one,
        "event_study": {**one, "kind": "us_election"},
        "event_series": {**one, "kind": "copom"},
        "backtest": {**one, "period": period, "strategy": "rsi_reversal"},
        "glossary": {"terms": ["ptax", "spread"]},
        "about": {"topic": "currencies"},
    }

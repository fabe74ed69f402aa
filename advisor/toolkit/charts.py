"""Vega-Lite specs with Portuguese labels and Brazilian formats."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from babel.dates import get_day_names, get_month_names

from advisor.analytics.series import Quote, Series
from advisor.domain.answer import Chart
from advisor.domain.fact import Fact
from advisor.market.prices import Prices
from advisor.portuguese.printing import LOCALE, currency_symbol

Layer = dict[str, Any]

PALETTE = ["#1d4ed8", "#d97706", "#047857", "#be185d", "#6d28d9", "#0e7490", "#57534e"]
MAX_POINTS = 800
MAX_BARS = 24
_INK = "#374151"
# Vega counts weekdays from Sunday, Babel from Monday.
_DAYS = [get_day_names("wide", locale=LOCALE)[(n - 1) % 7] for n in range(7)]
_MONTHS = [get_month_names("wide", locale=LOCALE)[n] for n in range(1, 13)]
_CONFIG = {
    "locale": {
        "number": {"decimal": ",", "thousands": ".", "grouping": [3], "currency": ["R$ ", ""]},
        "time": {
            "dateTime": "%d/%m/%Y %H:%M",
            "date": "%d/%m/%Y",
            "time": "%H:%M",
            "periods": ["AM", "PM"],
            "days": _DAYS,
            "shortDays": [name[:3] for name in _DAYS],
            "months": _MONTHS,
            "shortMonths": [name[:3] for name in _MONTHS],
        },
    },
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 15, "subtitleColor": "#6b7280", "offset": 12},
    "axis": {"gridColor": "#eef0f3", "labelColor": _INK, "titleFontWeight": "normal"},
    "legend": {"orient": "bottom", "title": None, "labelLimit": 320},
    "range": {"category": PALETTE},
}
_BY_SIGN = {"condition": {"test": "datum.valor < 0", "value": PALETTE[1]}, "value": PALETTE[0]}
# Days are parsed and shown in UTC, or a browser in Brazil would show the day before.
_X = {"field": "data", "type": "temporal", "scale": {"type": "utc"}}


def chart(title: str, used: Sequence[Prices], layers: list[Layer]) -> Chart:
    sources = "; ".join(dict.fromkeys(prices.title for prices in used))
    spec = {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": title, "subtitle": f"Fonte: {sources}"},
        "width": 640,
        "height": max(300, 17 * _bar_count(layers[0])),
        "padding": 16,
        "config": _CONFIG,
        "layer": layers,
    }
    return Chart(title=title, spec=spec)


def _bar_count(layer: Layer) -> int:
    is_of_bars = layer["encoding"].get("y", {}).get("type") == "nominal"
    return len(layer["data"]["values"]) if is_of_bars else 0


def price_axis(prices: Prices) -> str:
    if not prices.asset.quote:
        return currency_symbol(prices.currency)
    return f"{currency_symbol(prices.currency)} por {prices.asset.base}"


def price_line(prices: Prices, shown: Series) -> Layer:
    return lines({prices.asset: shown}, price_axis(prices))


def lines(series: Mapping[str, Series], y_title: str) -> Layer:
    rows = []
    for name, values in series.items():
        shown = _thinned(values.dropna())
        labels = shown.index.to_numpy().astype("datetime64[D]").astype(str).tolist()
        rows += [
            {"data": day, "valor": float(f"{value:.7g}"), "série": name}
            for day, value in zip(labels, shown.tolist(), strict=True)
        ]
    days = sorted({str(row["data"]) for row in rows})
    span = (pd.Timestamp(days[-1]) - pd.Timestamp(days[0])).days
    axis: dict[str, Any] = {
        "format": "%d/%m/%y" if span < 200 else "%b/%y" if span < 2200 else "%Y",
        "tickCount": min(8, max(span, 1)),
        "grid": False,
    }
    return {
        "data": {"values": rows},
        "mark": {
            "type": "line",
            "strokeWidth": 1.8,
            "strokeJoin": "round",
            "point": len(days) <= 30,
        },
        "encoding": {
            "x": {**_X, "title": None, "axis": axis},
            "y": _y(y_title),
            "color": {"field": "série", "type": "nominal", "sort": list(series)}
            | ({} if len(series) > 1 else {"legend": None}),
            "tooltip": [
                {"field": "série"},
                {
                    "field": "data",
                    "timeUnit": "utcyearmonthdate",
                    "format": "%d/%m/%Y",
                    "title": "data",
                },
                {"field": "valor", "type": "quantitative", "format": ",.5~r"},
            ],
        },
    }


def callouts(points: Sequence[tuple[Quote, str]], *, below: bool = False) -> list[Layer]:
    rows = [{"data": str(quote.day), "valor": quote.value, "texto": text} for quote, text in points]
    shared = {"data": {"values": rows}}
    position = {"x": _X, "y": {"field": "valor", "type": "quantitative"}}
    text = {"type": "text", "dy": 14 if below else -12, "fontWeight": "bold"}
    label = {**position, "text": {"field": "texto"}}
    return [
        {
            **shared,
            "mark": {"type": "circle", "size": 60, "color": _INK, "opacity": 1},
            "encoding": position,
        },
        # A white outline keeps the label readable where it crosses the line.
        {**shared, "mark": {**text, "stroke": "white", "strokeWidth": 4}, "encoding": label},
        {**shared, "mark": {**text, "color": _INK}, "encoding": label},
    ]


def day_marker(day: object, text: str) -> list[Layer]:
    data = {"values": [{"data": str(day)}]}
    rule = {"type": "rule", "strokeDash": [4, 3], "color": _INK}
    label = {"type": "text", "text": text, "align": "right", "dx": -5, "y": 6, "color": _INK}
    return [{"data": data, "mark": mark, "encoding": {"x": _X}} for mark in (rule, label)]


def candlesticks(columns: Mapping[str, Series], y_title: str) -> list[Layer]:
    table = pd.DataFrame(dict(columns)).dropna()
    table = table.assign(data=pd.DatetimeIndex(table.index).strftime("%Y-%m-%d"))
    colour = {
        "condition": {"test": "datum.close < datum.open", "value": PALETTE[1]},
        "value": PALETTE[0],
    }
    x = {
        **_X,
        "title": None,
        "axis": {"format": "%d/%m/%y", "grid": False, "tickCount": 8},
        "scale": {"type": "utc", "padding": 14},
    }
    body = {"type": "bar", "size": min(max(380 // max(len(table), 1), 2), 14)}
    return [
        {
            "data": {"values": table.to_dict("records")},
            "mark": mark,
            "encoding": {
                "x": x,
                "y": {**_y(y_title), "field": low},
                "y2": {"field": high},
                "color": colour,
            },
        }
        for mark, low, high in (("rule", "low", "high"), (body, "open", "close"))
    ]


def level_marker(value: float, text: str = "") -> list[Layer]:
    rule = {"type": "rule", "strokeDash": [4, 3], "color": _INK}
    label = {"type": "text", "text": text, "align": "left", "x": 4, "dy": -7, "color": _INK}
    y = {"field": "valor", "type": "quantitative"}
    data = {"values": [{"valor": value}]}
    marks = [rule, label] if text else [rule]
    return [{"data": data, "mark": mark, "encoding": {"y": y}} for mark in marks]


def bars(items: Sequence[tuple[str, Fact]], marked: str = "") -> list[Layer]:
    """Horizontal bars in the order given, each with its printed value."""
    rows = [{"item": name, "valor": fact.value, "texto": fact.text} for name, fact in items]
    values = [0, *(fact.value for _, fact in items)]
    # Room for the labels, on the sides that have bars.
    room = (max(values) - min(values)) * 0.024 * max(len(fact.text) for _, fact in items)
    domain = [min(values) - room * (min(values) < 0), max(values) + room * (max(values) > 0)]
    unit = items[0][1].unit
    axis_title = currency_symbol(unit) if items[0][1].is_money else unit
    position = {
        "y": {"field": "item", "type": "nominal", "sort": None, "title": None},
        "x": {
            "field": "valor",
            "type": "quantitative",
            "title": axis_title,
            "scale": {"domain": domain, "nice": False},
        },
    }
    colour = _BY_SIGN
    if marked:
        rows = [row | {"destaque": row["item"] == marked} for row in rows]
        colour = {"condition": {"test": "datum.destaque", "value": PALETTE[2]}, "value": "#9ca3af"}
    label = {
        "type": "text",
        "color": _INK,
        "align": {"expr": "datum.valor < 0 ? 'right' : 'left'"},
        "dx": {"expr": "datum.valor < 0 ? -4 : 4"},
    }
    data = {"values": rows}
    bar = {"type": "bar", "height": {"band": 0.7}}
    return [
        {"data": data, "mark": bar, "encoding": {**position, "color": colour}},
        {"data": data, "mark": label, "encoding": {**position, "text": {"field": "texto"}}},
    ]


def columns(values: Series, y_title: str, marked: Sequence[tuple[Quote, str]] = ()) -> list[Layer]:
    """Changes over time, each rising from zero."""
    layer = lines({y_title: values}, y_title)
    size = min(max(440 // len(layer["data"]["values"]), 1), 28)
    encoding = layer["encoding"]
    encoding["x"]["scale"] = {"type": "utc", "padding": size}
    encoding["y"]["scale"]["zero"], encoding["color"] = True, _BY_SIGN
    above = [mark for mark in marked if mark[0].value >= 0]
    below = [mark for mark in marked if mark[0].value < 0]
    return [
        layer | {"mark": {"type": "bar", "size": size}},
        *(callouts(above) if above else []),
        *(callouts(below, below=True) if below else []),
    ]


def scatter(x: Series, y: Series, x_title: str, y_title: str) -> Layer:
    stride = len(x) // (2 * MAX_POINTS) + 1
    points = zip(x.iloc[::stride], y.iloc[::stride], strict=True)
    return {
        "data": {"values": [{"x": round(a, 3), "valor": round(b, 3)} for a, b in points]},
        "mark": {"type": "circle", "size": 22, "opacity": 0.5, "color": PALETTE[0]},
        "encoding": {"x": {**_y(x_title), "field": "x"}, "y": _y(y_title)},
    }


def _y(title: str) -> dict[str, Any]:
    scale = {"zero": False, "padding": 22, "nice": False}
    return {"field": "valor", "type": "quantitative", "title": title, "scale": scale}


def _thinned(values: Series) -> Series:
    """At most about MAX_POINTS points, keeping the ends and each stretch's high and low."""
    if len(values) <= MAX_POINTS:
        return values
    numbers = values.to_numpy()
    kept = {0, len(values) - 1}
    for stretch in np.array_split(np.arange(len(values)), MAX_POINTS // 2):
        kept |= {stretch[numbers[stretch].argmax()], stretch[numbers[stretch].argmin()]}
    return values.iloc[sorted(kept)]

from itertools import product
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from advisor.analytics.series import Quote, Series, at
from advisor.domain.fact import PERCENT
from advisor.domain.query import Number
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.period_phrases import days_in
from advisor.portuguese.printing import day, quotes
from advisor.portuguese.text import fold
from advisor.toolkit import charts
from advisor.toolkit.arguments import STATED, AnyAsset, Arguments, Period
from advisor.toolkit.money_facts import stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import cite, size
from advisor.toolkit.workbench import Workbench

_WAYS = {"rise": (1, "alta"), "fall": (-1, "queda")}
_KINDS = {"days": ("dia corrido", "dias corridos"), "months": ("mês", "meses")}
Kind = Literal["quotes", "days", "months"]


class WindowMovesArguments(Arguments):
    asset: AnyAsset
    period: Period
    length: int = Field(ge=1, le=5000)
    counted_in: Kind = Field("quotes", description="days são dias corridos.")
    direction: Literal["rise", "fall", "both"] = "both"
    count: int = Field(3, ge=1, le=20, description="Quantas janelas listar em cada sentido.")
    over_percent: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e4, description="Conta as janelas que passam dessa variação."
    )


def window_moves(arguments: WindowMovesArguments, bench: Workbench) -> None:
    [window] = open_windows(bench, [arguments.asset], arguments.period)
    prices, length, kind = window.prices, arguments.length, arguments.counted_in
    span = quotes(length) if kind == "quotes" else f"{length} {_KINDS[kind][length > 1]}"
    bench.reading = f"maiores movimentos de {arguments.asset} em {span}, {window.phrase}"
    bench.text.names.append(span)
    moves = _moves(window, length, kind)
    if moves.empty:
        raise NoDataError(f"Não cabe uma janela de {span} no período.")
    if arguments.over_percent:
        _tell_count(bench, window, moves["change"], arguments.over_percent, span)
    where, marks = "".join(window.context), []
    for key, (sign, word) in _WAYS.items():
        if arguments.direction not in (key, "both"):
            continue
        rows = []
        for place, (old, new) in enumerate(_largest(window, moves, sign, arguments.count), 1):
            label = f"{place}ª maior {word} {of_pair(prices.asset)} em {span}"
            change = bench.change(f"{key}_{place}", label, prices, old, new)
            start, end = (
                bench.rate(f"{key}_{place}_{n}", "Cotação", prices, q)
                for n, q in enumerate((old, new))
            )
            rows.append((f"{day(old.day)} a {day(new.day)}", change, start, end))
            marks += [(Quote(new.day, change.value), change.text)] * (place == 1)
        text = f"Não houve {word} em {span}{where}."
        if rows:
            bench.table(
                f"Maiores {word}s{where}, em {span}", ["Janela", "Variação", "De", "Para"], rows
            )
            days, change, old_rate, new_rate = rows[0]
            text = (
                f"Em {span}, a maior {word}{where} foi de {size(change)}, de {days}: de "
                f"{cite(old_rate)} para {cite(new_rate)}."
            )
        bench.text.say(key, text, *window.context)
    title = f"Variação {of_pair(prices.asset)} em janelas de {span}"
    bench.chart(title, [prices], charts.columns(moves["change"], "Variação (%)", marks))


def _moves(window: Window, length: int, kind: Kind) -> pd.DataFrame:
    """By its last day, each window's `change` and the positions of its `start` and `end`."""
    days, values = pd.DatetimeIndex(window.path.index), window.path.to_numpy()
    ends = np.arange(len(days))
    if kind == "quotes":
        starts = ends - length
    else:
        back = pd.DateOffset(days=length) if kind == "days" else pd.DateOffset(months=length)
        starts = days.searchsorted(days - back, side="right") - 1
    table = pd.DataFrame({"start": starts, "end": ends}, index=days)[starts >= 0]
    return table.assign(change=(values[table["end"]] / values[table["start"]] - 1) * 100)


def _largest(
    window: Window, moves: pd.DataFrame, sign: int, count: int
) -> list[tuple[Quote, Quote]]:
    """None overlaps a larger one, or the list would be one move many times."""
    left, found = moves[moves["change"] * sign > 0], list[tuple[Quote, Quote]]()
    while len(left) and len(found) < count:
        start, end = map(int, left.iloc[int((left["change"] * sign).argmax())][["start", "end"]])
        found.append((at(window.path, start), at(window.path, end)))
        left = left[(left["end"] <= start) | (left["start"] >= end)]
    return found


def _tell_count(bench: Workbench, window: Window, changes: Series, over: float, span: str) -> None:
    prices, limit = window.prices, stated(bench, "limit", "Variação informada", over, PERCENT)
    noun = "pregões" if span == quotes(1) else f"janelas de {span}"
    rises, falls = int((changes > over).sum()), int((changes < -over).sum())
    whole, both, up, down = (
        bench.count(name, f"{noun.capitalize()}{label}", count, prices, **window.dates)
        for name, label, count in (
            ("windows", "", len(changes)),
            ("over", " além dessa variação", rises + falls),
            ("over_up", " além dessa alta", rises),
            ("over_down", " além dessa queda", falls),
        )
    )
    method = f"{both.text} ÷ {whole.text}"
    share = bench.fact(
        "share", "Parcela", both.value / whole.value * 100, method, prices, **window.dates
    )
    bench.text.say(
        "over",
        f"{window.phrase}, {pair_name(prices.asset)} variou mais de {cite(limit)} em "
        f"{cite(both)} de "
        f"{cite(whole)} {noun} ({cite(share)}): {cite(up)} de alta e {cite(down)} de queda.",
        *window.context,
    )
    for key, (sign, word) in _WAYS.items():
        if len(beyond := changes[changes * sign > over]):
            when, value = at(beyond, -1)
            method, dates = "cotação final ÷ cotação inicial − 1", {"start": when, "end": when}
            last = bench.fact(
                f"last_{key}", f"Última {word} assim", value, method, prices, kind="change", **dates
            )
            text = (
                f"A última {word} de mais de {cite(limit)} em {span} foi de "
                f"{size(last)}, em {day(when)}."
            )
            bench.text.say(f"last_{key}", text)


def plan(outline: Outline) -> None:
    limits = outline.take("number", "threshold", "claim", "rise", "fall", "swing", unit=PERCENT)
    lengths = [each for length in outline.take("length") for each in _readings(length)]
    named = next(iter(outline.query.named("unit")), "day")
    usual = {"day": [(1, "quotes")] * bool(limits), "week": [(7, "days")], "month": [(1, "months")]}
    if not (lengths := lengths or usual.get(named, [])):
        outline.gaps.append("Em uma janela de quantos dias ou pregões?")
    counts = [int(number.value) for number in outline.take("count")]
    for (length, kind), limit in product(lengths, [each.value for each in limits] or [0]):
        outline.over_periods(
            "window_moves",
            all_time=True,
            length=length,
            counted_in=kind,
            direction=outline.direction("rise", "fall") or "both",
            count=max(counts, default=3),
            over_percent=limit or None,
        )


def _readings(length: Number) -> list[tuple[int, str]]:
    """Plain "dias" may be the calendar's or the market's, so both are given."""
    count, text = int(length.value), fold(length.text)
    if not length.unit or not length.unit.islower():
        return [(count, "quotes")]
    if (days := days_in(length.unit)) >= 30:
        return [(count * (days // 30), "months")]
    is_plain = days == 1 and "corrid" not in text
    return [(count, "quotes")] * is_plain + [(count * days, "days")] * (count * days > 1)


TOOL = Tool(
    name="window_moves",
    title="Maiores movimentos",
    description="A maior alta e queda em qualquer janela de N pregões, dias ou meses, e quantas "
    "passaram de um percentual.",
    arguments=WindowMovesArguments,
    run=window_moves,
    sample={
        "asset": "USD/BRL",
        "period": {"end": "2025-06-18"},
        "length": 30,
        "counted_in": "days",
        "over_percent": 5,
    },
    position=174,
    serves={
        "window_moves": Offer(
            "A maior alta em cinco pregões",
            "Qual foi a maior alta {of_asset} em 5 pregões {period}?",
        )
    },
    takes_over=("change", "max", "min", "daily_moves"),
    reads=("period", "length"),
    plan=plan,
)

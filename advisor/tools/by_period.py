from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from statistics import fmean
from typing import Annotated, Literal, NamedTuple, cast

import pandas as pd
from dateutil.relativedelta import relativedelta
from pydantic import Field

from advisor.analytics.series import Quote, between, log_returns, volatility
from advisor.analytics.stretches import Stretch
from advisor.calendars.units import Unit, bounds
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.query import Span
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import day, listed, sentence
from advisor.portuguese.units import WORDS, within
from advisor.toolkit import charts
from advisor.toolkit.amount_arguments import foreign_amounts
from advisor.toolkit.arguments import STATED, AnyAsset, Arguments, Period
from advisor.toolkit.measures import VOLATILITY_METHOD
from advisor.toolkit.money_facts import StatedAmount, stated, total, worth
from advisor.toolkit.outline import Outline
from advisor.toolkit.tables import MAX_ROWS_OF_FACTS, Figures
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import Step, is_cut_short, label_of, stretches_of
from advisor.toolkit.window import Window, available_windows, open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

Column = Literal["close", "mean", "change", "max", "min", "volatility"]
_TITLES: dict[Column, str] = {
    "close": "Fechamento",
    "mean": "Média",
    "change": "Variação",
    "max": "Máxima",
    "min": "Mínima",
    "volatility": "Volatilidade",
}
_USUAL_MONTHS = {"day": 1, "week": 3, "month": 12, "quarter": 24, "half": 60, "year": 120}


class ByPeriodArguments(Arguments):
    assets: list[AnyAsset] = Field(min_length=1, max_length=12)
    period: Period
    unit: Step = Field(description="term é o mandato presidencial.")
    measures: list[Column] = Field(min_length=1, max_length=len(_TITLES))
    both_sides: bool = Field(False, description="A PTAX de compra ao lado da de venda.")
    amount: StatedAmount | None = Field(None, description="A converter pela primeira medida.")
    over_percent: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e4, description="Conta as linhas que passam dessa variação."
    )


class _Series(NamedTuple):
    window: Window
    prices: Prices
    side: str
    stretches: list[Stretch]

    def name(self, measure: Column, stretch: Stretch) -> str:
        asset = self.prices.asset.replace("/", "_").lower()
        return f"{measure}_{asset}{'_buy' * (self.side == ' de compra')}_{stretch.final.day:%Y%m%d}"


def by_period(arguments: ByPeriodArguments, bench: Workbench) -> None:
    unit, words = arguments.unit, WORDS[arguments.unit]
    measures = list(dict.fromkeys(arguments.measures))
    if unit == "day":
        # A day has one quote, which is its mean, high and low.
        measures = ["close", *(each for each in measures if each == "change")]
    found = _load(arguments, bench)
    window, assets = found[0].window, list(dict.fromkeys(each.prices.asset for each in found))
    titles = listed(_TITLES[each].lower() for each in measures)
    bench.reading = f"{titles} de {listed(assets)} por {words.one}, {window.phrase}"
    subject = of_pair(assets[0]) if len(assets) == 1 else f"de {listed(assets)}"
    for group in [measures] if len(assets) == 1 else [[each] for each in measures]:
        what = "Cotações" if len(group) > 1 else _TITLES[group[0]]
        _show(bench, arguments, found, group, f"{what} {subject} por {words.one}, {window.phrase}")
    main = [each for each in found if each.side != " de compra"]
    _draw(bench, main, measures[0], unit, f"{_TITLES[measures[0]]} {subject} por {words.one}")
    for series in main:
        for measure in measures if len(main) == 1 else measures[:1]:
            _tell_ends(bench, series, measure, unit)
        if "change" in measures:
            _tell_tally(bench, series, unit, arguments.over_percent)
        bench.text.end_paragraph()


def _load(arguments: ByPeriodArguments, bench: Workbench) -> list[_Series]:
    assets, found = list(dict.fromkeys(arguments.assets)), []
    if arguments.both_sides:
        windows = open_windows(bench, assets, arguments.period, only="ptax")
    elif not (windows := available_windows(bench, assets, arguments.period)):
        raise NoDataError(" ".join(bench.gaps))
    for window in windows:
        needs_days = arguments.unit in ("day", "week") or "volatility" in arguments.measures
        if window.prices.frequency == "monthly" and needs_days:
            raise NoDataError("A série é mensal, e o cálculo precisa de dados diários.")
        sides = {"": window.prices}
        if arguments.both_sides:
            sides = {" de compra": bench.column(window.prices, "buy"), " de venda": window.prices}
            if len(sides[" de compra"].closes) < len(window.prices.closes):
                raise NoDataError(
                    f"Falta a PTAX de compra {of_pair(window.prices.asset)} no período."
                )
        for side, prices in sides.items():
            cut = stretches_of(replace(window, prices=prices), arguments.unit)
            found.append(_Series(window, prices, side, cut))
    return found


def _value(series: _Series, measure: Column, stretch: Stretch) -> Quote | None:
    """Dated by its quote, or else by the stretch's last."""
    match measure:
        case "close":
            return stretch.final
        case "max" | "min":
            return (max if measure == "max" else min)(stretch.quotes, key=lambda quote: quote.value)
        case "mean":
            return Quote(stretch.final.day, fmean(quote.value for quote in stretch.quotes))
        case "change":
            return Quote(stretch.final.day, stretch.change) if stretch.has_base else None
    returns = log_returns(between(series.prices.closes, stretch.base.day, stretch.final.day))
    return Quote(stretch.final.day, volatility(returns)) if len(returns) > 1 else None


def _cell(
    figures: Figures, series: _Series, measure: Column, stretch: Stretch, when: str
) -> Fact | str:
    if not (quote := _value(series, measure, stretch)):
        return "–"
    prices, name = series.prices, series.name(measure, stretch)
    label = f"{_TITLES[measure]}{series.side} {of_pair(prices.asset)}, {when}"
    dates = {"start": stretch.quotes[0].day, "end": stretch.final.day}
    match measure:
        case "change":
            return figures.change(name, label, prices, stretch.base, stretch.final)
        case "volatility":
            return figures.percent(name, label, quote.value, VOLATILITY_METHOD, prices, **dates)
        case "mean":
            method = "média simples das cotações"
            return figures.rate(name, label, prices, quote, method=method, measure="mean", **dates)
    return figures.rate(name, label, prices, quote)


def _show(
    bench: Workbench,
    arguments: ByPeriodArguments,
    found: list[_Series],
    measures: list[Column],
    title: str,
) -> None:
    unit, has_assets = arguments.unit, len({each.prices.asset for each in found}) > 1
    pairs = [(measure, series) for measure in measures for series in found]
    # Sources close on different days, so the rows are those of any series.
    by_start = {each.first: each for series in found for each in series.stretches}
    own = [{each.first: each for each in series.stretches} for _, series in pairs]
    figures, rows = Figures(bench, len(by_start), len(pairs)), []
    for first, any_one in sorted(by_start.items()):
        when = label_of(any_one, unit)
        cells = [
            _cell(figures, series, measure, its[first], when) if first in its else "–"
            for (measure, series), its in zip(pairs, own, strict=True)
        ]
        rows.append([sentence(when) + _cut(any_one, found[0].window), *cells])
    columns = [(s.prices.asset if has_assets else _TITLES[m]) + s.side for m, s in pairs]
    if arguments.amount and not has_assets:
        columns.append(_convert(bench, arguments.amount, found[0], rows))
    figures.table(title, ["Data" if unit == "day" else sentence(WORDS[unit].one), *columns], rows)


def _cut(stretch: Stretch, window: Window) -> str:
    """Says so if the row is only a part of its unit."""
    is_late = (window.first - stretch.first).days > 3
    ends = [f"desde {day(window.first)}"] * is_late
    ends += [f"até {day(stretch.final.day)}"] * is_cut_short(stretch, window)
    return f" ({', '.join(ends)})" if ends else ""


def _convert(bench: Workbench, given: float, series: _Series, rows: list[list[str | Fact]]) -> str:
    asset, rates = series.prices.asset, [row[1] for row in rows]
    if not all(isinstance(rate, Fact) and rate.is_money for rate in rates) or not asset.quote:
        raise NoDataError(f"Só converto por uma cotação, em até {MAX_ROWS_OF_FACTS} linhas.")
    amount, values = stated(bench, "amount", "Valor a converter", given, asset.base), []
    for n, (row, rate) in enumerate(zip(rows, rates, strict=True)):
        assert isinstance(rate, Fact)
        values.append(worth(bench, f"converted_{n}", f"Valor, {row[0]}", amount, asset, rate))
        row.append(values[-1])
    whole = total(bench, "total", "Total", values)
    side = f", pela PTAX{series.side}" if series.side else ""
    bench.text.say(
        "total", f"Convertidos em cada linha da tabela{side}, {cite(amount)} somam {cite(whole)}."
    )
    return amount.text + side


def _draw(
    bench: Workbench, found: Sequence[_Series], measure: Column, unit: Step, title: str
) -> None:
    paths = {}
    for series in found:
        quotes = [
            (max(each.first, series.window.first), _value(series, measure, each))
            for each in series.stretches
        ]
        values = {pd.Timestamp(when): quote.value for when, quote in quotes if quote}
        paths[str(series.prices.asset)] = pd.Series(values, dtype=float)
    used, first = [series.prices for series in found], found[0]
    if not all(map(len, paths.values())):
        return
    if measure == "change" and len(found) == 1 and len(first.stretches) <= charts.MAX_BARS:
        figures = Figures(bench, 1, 1)
        named = [(label_of(each, unit), each) for each in first.stretches]
        cells = [
            (sentence(when), _cell(figures, first, measure, each, when)) for when, each in named
        ]
        layers = charts.bars([(when, fact) for when, fact in cells if isinstance(fact, Fact)])
    elif measure == "change" and len(found) == 1:
        layers = charts.columns(paths[first.prices.asset], "Variação (%)")
    elif measure in ("change", "volatility"):
        layers = [charts.lines(paths, f"{_TITLES[measure]} (%)")]
    elif len(found) == 1:
        layers = [charts.lines(paths, charts.price_axis(first.prices))]
    else:
        # On one axis, the yen would lie flat under the pound.
        indexed = {asset: path / path.iloc[0] * 100 for asset, path in paths.items()}
        layers = [charts.lines(indexed, "Primeiro valor = 100")]
    bench.chart(title, used, layers)


def _tell_ends(bench: Workbench, series: _Series, measure: Column, unit: Step) -> None:
    """The highest and the lowest row."""
    valued = [(quote.value, s) for s in series.stretches if (quote := _value(series, measure, s))]
    if not valued:
        return
    figures, ends = Figures(bench, 1, 1), []
    for value, stretch in (max(valued), min(valued)):
        fact = _cell(figures, series, measure, stretch, when := label_of(stretch, unit))
        assert isinstance(fact, Fact)
        ends.append((value, f"{within(when)}{_cut(stretch, series.window)}, com {cite(fact)}"))
    (top, highest), (bottom, lowest) = ends
    noun, (of_asset, period) = _TITLES[measure].lower(), series.window.context
    article = "o" if measure == "close" else "a"
    what = f"{noun}{'' if unit == 'day' and measure == 'close' else ' ' + WORDS[unit].adjective}"
    text = f"{article} maior {what}{of_asset}{period} foi {highest}, e {article} menor, {lowest}."
    if len(valued) == 1:
        text = f"{article} {noun}{of_asset} foi {highest.replace(', com', ', de')}."
    elif measure == "change":
        best, worst = (
            "maior alta" if top > 0 else "menor queda",
            "maior queda" if bottom < 0 else "menor alta",
        )
        text = (
            f"a {best} {WORDS[unit].adjective}{of_asset}{period} foi {highest}, e a "
            f"{worst}, {lowest}."
        )
    bench.text.say(series.name(measure, valued[0][1]), text, of_asset, period)


def _tell_tally(bench: Workbench, series: _Series, unit: Step, over: float | None) -> None:
    moved, window = [each for each in series.stretches if each.has_base], series.window
    if len(moved) < 2:
        return
    words, name = WORDS[unit], series.name("change", moved[-1])

    def count(key: str, label: str, among: list[Stretch]) -> str:
        label = f"{sentence(words.many)} {label}"
        return cite(bench.count(f"{key}_{name}", label, len(among), series.prices, **window.dates))

    by = (
        f" mais de {cite(stated(bench, 'limit', 'Variação informada', over, PERCENT))}"
        if over
        else ""
    )

    def tally(key: str, among: list[Stretch]) -> str:
        rises = count(f"rises{key}", "de alta", [s for s in among if s.change > (over or 0)])
        falls = count(f"falls{key}", "de queda", [s for s in among if s.change < -(over or 0)])
        return f"subiu{by} em {rises} e caiu{by} em {falls}"

    whole = f"De {count('count', 'no período', moved)} {words.many}"
    text = f"{whole}, {pair_name(series.prices.asset)} {tally('', moved)}"
    if is_cut_short(moved[-1], window):
        running = f"{words.ending} {words.one} incomplet{words.ending}"
        text += f"; sem {running}, {tally('_whole', moved[:-1])}"
    bench.text.say(f"tally_{name}", f"{text}.")


def plan(outline: Outline) -> None:
    query, today, days = outline.query, outline.today, outline.named_days
    if query.asks("legal_rate", "seasonality", "real_terms", "ranking"):
        return
    if query.asks("interest", "correlation", "drawdown", "range", "technical"):
        outline.gaps.append(
            "Por período, só abro fechamento, média, variação, extremos e volatilidade."
        )
    if query.asks("each_month") and len(days) > 1:
        for asset in outline.assets():
            period = {"start": min(days), "end": max(days), "between_days": True}
            outline.call(
                "prices", asset=asset, period=period, only_days=[d for d in days if d <= today]
            )
        return
    limits = outline.take("claim", "number", "threshold", "rise", "fall", "swing", unit=PERCENT)
    named = [*query.named("step"), *query.named("unit")]
    unit = named[0] if named else "day" if "history" in outline.measures else "month"
    asked = ["close" if each in ("quote", "history") else each for each in outline.measures]
    asked = ["change"] * bool(limits) + asked
    measures = [each for each in dict.fromkeys(asked) if each in _TITLES]
    assets, amounts = outline.assets(), foreign_amounts(outline)
    if len(amounts) > 1 or len(amounts) < len(query.amounts):
        outline.gaps.append("Em uma tabela, só converto um valor em moeda estrangeira.")
    if not measures:
        is_of_rates = (
            amounts or query.named("side") or (query.named("step") and not query.asks("up", "down"))
        )
        measures = ["close", "change"] if is_of_rates else ["change", "close"]
        measures += ["mean"] * (len(assets) == 1 and not query.named("side"))
    for spans in _runs(outline.stretches or (query.periods if len(days) > 1 else [])):
        outline.call(
            "by_period",
            assets=assets,
            period=_period(outline, spans, unit),
            unit=unit,
            measures=measures,
            both_sides=len(query.named("side")) > 1,
            amount=amounts[0].value if len(amounts) == 1 else None,
            over_percent=limits[0].value if limits else None,
        )
    if "quote" in outline.measures and days == [today] and outline.stretches:
        for asset in assets:
            outline.call("quote", asset=asset, day=today)


def _runs(spans: list[Span]) -> list[list[Span]]:
    """Periods that touch share a table, and "em 2019 e em 2024" makes two."""
    runs: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.first):
        if runs and (span.grain == "day" or (span.first - runs[-1][-1].last).days <= 1):
            runs[-1].append(span)
        else:
            runs.append([span])
    return runs or [[]]


def _period(outline: Outline, spans: list[Span], unit: str) -> dict[str, object]:
    """From the start of a unit, unless the user gave the day."""
    today = outline.today
    if len(spans) == 1 and spans[0].quotes:
        return {"end": spans[0].last, "last_quotes": spans[0].quotes}
    if outline.query.asks("all_time") or (unit == "term" and not spans):
        return {"end": today}
    usual = today - relativedelta(months=_USUAL_MONTHS.get(unit, 0), days=-1)
    first = min((span.first for span in spans), default=usual)
    if unit != "term" and first > date.min and all(span.grain == "rolling" for span in spans):
        first = bounds(first, cast(Unit, unit))[0]
    if not spans:
        outline.assumptions.append(f"A pergunta não dá o período; comecei em {day(first)}.")
    last = max((span.last for span in spans), default=today)
    return {"start": first if first > date.min else None, "end": last}


TOOL = Tool(
    name="by_period",
    title="Tabela por período",
    description="Medidas por dia, semana, mês, trimestre, semestre, ano ou mandato, em tabela, com "
    "o melhor e o pior período e quantos subiram.",
    arguments=ByPeriodArguments,
    run=by_period,
    sample={
        "assets": ["USD/BRL"],
        "period": {"end": "2025-06-18"},
        "unit": "month",
        "measures": ["change", "close", "mean", "max", "min", "volatility"],
    },
    position=135,
    is_heavy=True,
    serves={"table": Offer("Mês a mês", "Tabela mês a mês {of_asset} {period}")},
    takes_over=(
        "quote",
        "change",
        "mean",
        "max",
        "min",
        "volatility",
        "history",
        "overview",
        "convert",
        "window_moves",
        "total",
    ),
    reads=("period",),
    plan=plan,
)

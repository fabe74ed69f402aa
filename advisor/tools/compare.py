from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, POINTS, Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import listed, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.measures import MEASURES, Measured, MeasureName, measure
from advisor.toolkit.premise import yes_or_no
from advisor.toolkit.tool import Tool
from advisor.toolkit.window import Window, available_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_LISTED = 12
MAX_CELLS = 150
# From here on, the table says it better than a sentence for each.
MANY_SENTENCES = 6


class CompareArguments(Arguments):
    assets: list[AnyAsset] = Field(min_length=1, max_length=MAX_LISTED)
    periods: list[Period] = Field(min_length=1, max_length=MAX_LISTED)
    measures: list[MeasureName] = Field(
        min_length=1, max_length=len(MEASURES), description="A primeira ordena o ranking."
    )

    lowest_first: bool = Field(
        False, description="Se a pergunta é pelo menor ou por quem caiu mais."
    )
    yes_or_no: bool = Field(False, description="Se a pergunta é se o primeiro lado lidera.")

    @model_validator(mode="after")
    def _has_sides(self) -> Self:
        self.assets, self.measures = [*dict.fromkeys(self.assets)], [*dict.fromkeys(self.measures)]
        sides = len(self.assets) * len(self.periods)
        if sides < 2 or sides * len(self.measures) > MAX_CELLS:
            raise ValueError(f"compare de 2 a {MAX_CELLS} combinações de ativo, período e medida")
        return self


class _Side(NamedTuple):
    window: Window
    results: dict[MeasureName, Measured]

    @property
    def asset(self) -> Asset:
        return self.window.prices.asset


def compare(arguments: CompareArguments, bench: Workbench) -> None:
    assets, names = arguments.assets, arguments.measures
    windows = [w for period in arguments.periods for w in available_windows(bench, assets, period)]
    if not windows:
        raise NoDataError(" ".join(dict.fromkeys(bench.gaps)))
    sides = [
        _Side(window, {name: measure(bench, window, name, f"{name}_{number}") for name in names})
        for number, window in enumerate(windows, 1)
    ]
    titles = listed(MEASURES[name][0].lower() for name in names)
    bench.reading = f"comparação de {titles} de {listed(assets)} {_phrases(sides)}"
    ranked = _order(sides, names[0], arguments.lowest_first)
    _show(bench, arguments, sides, ranked)

    has_inverse = any(asset.inverse in assets for asset in assets)
    has_every_side = len(sides) == len(assets) * len(arguments.periods)
    verdict = yes_or_no(ranked[0] is sides[0]) * (arguments.yes_or_no and has_every_side)
    fell = ranked[0].results[names[0]].fact.value < 0
    if verdict and names[0] == "change" and fell != arguments.lowest_first:
        # To "caiu mais?" when none fell, a yes would be as wrong as a no.
        verdict = f"Só houve {'quedas' if fell else 'altas'}. "
    is_long = len(sides) > 2 and len(sides) * len(names) >= MANY_SENTENCES
    for name in names:
        # That a pound costs more than a dollar is no finding, nor that a pair beat its inverse.
        is_comparable = sides[0].results[name].fact.unit == PERCENT or len(assets) == 1
        is_a_contest = is_comparable and not has_inverse and len(sides) > 1
        all_fell = name == "change" and all(side.results[name].fact.value < 0 for side in sides)
        lowest_first = arguments.lowest_first or all_fell or name == "min"
        order = _order(sides, name, lowest_first) if is_a_contest else sides
        if len(assets) == 1 and len(sides) == 2 and name == "mean" and not lowest_first:
            # A mean is reported against the one before it.
            order = _by_date(sides)[::-1]
        if is_a_contest:
            _tell_ranking(bench, name, order, verdict, with_values=is_long)
            verdict = ""
        elif is_long:
            title = MEASURES[name][0].lower()
            bench.text.say(
                name, f"{verdict}A tabela traz a {title} de cada moeda {_phrases(sides)}."
            )
        # Periods follow the calendar; currencies, their rank.
        for side in order if len(arguments.periods) == 1 else _by_date(sides):
            result, tell = side.results[name], bench.text.offer if is_long else bench.text.say
            if len(sides) <= charts.MAX_BARS:
                text = f"{verdict}{sentence(result.sentence)}."
                tell(result.fact.id.partition(".")[2], text, *side.window.context)
            verdict = ""
        if not is_long:
            bench.text.end_paragraph()
    if has_inverse and "change" in names:
        bench.text.say(
            "inverse",
            "Os percentuais de um par e do seu inverso diferem porque a mesma diferença é "
            "dividida pela cotação inicial em um caso e pela final no outro.",
        )


def _phrases(sides: list[_Side]) -> str:
    phrases = list(dict.fromkeys(side.window.phrase for side in _by_date(sides)))
    return listed(phrases) if len(phrases) < MANY_SENTENCES else "nos períodos pedidos"


def _by_date(sides: list[_Side]) -> list[_Side]:
    return sorted(sides, key=lambda side: (side.window.last, side.window.first))


def _show(
    bench: Workbench, arguments: CompareArguments, sides: list[_Side], ranked: list[_Side]
) -> None:
    assets, names = list(dict.fromkeys(side.asset for side in sides)), arguments.measures
    titles, has_periods = [MEASURES[name][0] for name in names], len(arguments.periods) > 1
    order = _by_date(sides) if has_periods else ranked

    def label(side: _Side) -> str:
        parts = [side.asset] * (len(arguments.assets) > 1) + [side.window.label] * has_periods
        return ", ".join(parts)

    rows: Sequence[list[str | Fact]]
    if has_periods and len(assets) > 1:
        for name, title in zip(names, titles, strict=True):
            cells = {(s.window.label, s.asset): s.results[name].fact for s in order}
            periods = dict.fromkeys(period for period, _ in cells)
            rows = [[p, *(cells.get((p, asset), "–") for asset in assets)] for p in periods]
            bench.table(f"{title}, por período", ["Período", *assets], rows)
    else:
        rows = [
            [f"{place}º " * (not has_periods) + label(s), *(r.fact for r in s.results.values())]
            for place, s in enumerate(order, 1)
        ]
        columns = ["Período" if has_periods else "Posição", *titles]
        bench.table(f"Comparação, por {columns[0 if has_periods else 1].lower()}", columns, rows)
    used = [side.window.prices for side in sides]
    if not has_periods and names[0] == "change":
        paths = {str(s.asset): s.window.path / s.window.base.value * 100 - 100 for s in sides}
        layers = [charts.lines(paths, "Variação (%)")]
        bench.chart(f"Variação acumulada {_phrases(sides)}", used, layers)
    elif len(sides) <= charts.MAX_BARS:
        title = f"{titles[0]}: {listed(assets) if has_periods else _phrases(sides)}"
        layers = charts.bars([(label(side), side.results[names[0]].fact) for side in order])
        bench.chart(title, used, layers)


def _order(sides: list[_Side], name: MeasureName, lowest_first: bool) -> list[_Side]:
    sign = -1 if name == "drawdown" else 1
    return sorted(sides, key=lambda s: sign * s.results[name].fact.value, reverse=not lowest_first)


def _tell_ranking(
    bench: Workbench, name: MeasureName, order: list[_Side], verdict: str, *, with_values: bool
) -> None:
    """Who leads and by how much. Beside a table, also the values at its two ends."""
    by_asset = len({side.asset for side in order}) > 1
    is_a_pair = len(order) == 2 and name not in ("change", "drawdown")
    best, second = (side.results[name].fact for side in order[:2])
    by_period = len({side.window.phrase for side in order}) > 1
    shared = [
        part
        for part, varies in zip(order[0].window.context, (by_asset, by_period), strict=True)
        if not varies
    ]
    where, title = "".join(shared), MEASURES[name][0].lower()

    def which(side: _Side) -> str:
        value = f" ({cite(side.results[name].fact)})" * with_values
        if not by_asset:
            return f"a {side.window.of_period}{value}"
        return f"a {of_pair(side.asset)}{f' {side.window.phrase}' * by_period}{value}"

    if best.text == second.text:
        text = f"Houve empate em {title}{where}, entre {which(order[0])} e {which(order[1])}."
        bench.text.say(f"{name}_gap", verdict + text, *shared)
        return
    used = (order[0].window.prices, order[1].window.prices)
    gap = bench.fact(
        f"{name}_gap",
        f"Diferença entre: {best.label}; {second.label}",
        abs(best.value - second.value),
        "diferença entre os dois primeiros colocados",
        *used,
        unit=POINTS if best.unit == PERCENT else best.unit,
        decimals=best.decimals,
    )
    margin = cite(gap)
    if name == "mean" and len(order) == 2:
        share = bench.fact(
            "mean_share",
            f"Diferença percentual entre: {best.label}; {second.label}",
            gap.value / second.value * 100,
            "diferença ÷ a outra média",
            *used,
        )
        margin += f" ({cite(share)})"
    is_lower = best.value < second.value
    what = f"{'menor' if is_lower else 'maior'} {title}"
    if name == "change":
        what = "maior queda" if best.value < 0 else "menor alta" if is_lower else "maior alta"
    elif name == "drawdown":
        what = f"{'maior' if is_lower else 'menor'} queda de um pico a um vale"
    elif name in ("max", "min"):
        what = f"{title} mais {'baixa' if is_lower else 'alta'}"
    first, other = which(order[0]), which(order[1])
    text = f"A {what}{where} foi {first}, com {margin} de diferença para {other}"
    if is_a_pair:
        side = "abaixo" if is_lower else "acima"
        subject = f"{where}{first[1:]}" if not by_asset else f"{first[1:]}{where}"
        text = f"A {title}{subject} ficou {margin} {side} d{other}"
    if with_values:
        text += f"; na outra ponta ficou {which(order[-1])}"
    bench.text.say(f"{name}_gap", f"{verdict}{text}.", *shared)


TOOL = Tool(
    name="compare",
    title="Comparação",
    description="As mesmas medidas para vários ativos ou períodos, com ranking e diferença.",
    arguments=CompareArguments,
    run=compare,
    sample={
        "assets": ["USD/BRL", "AUD/BRL"],
        "periods": [{"end": "2025-06-18"}],
        "measures": ["change", "mean", "max", "min", "volatility", "drawdown", "range"],
    },
    position=140,
)

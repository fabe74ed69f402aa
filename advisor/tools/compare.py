from typing import Self

from pydantic import Field, model_validator

from advisor.language.currencies import of_pair
from advisor.language.printing import listed, sentence
from advisor.market.feeds import inverse
from advisor.models.fact import PERCENT, POINTS, Fact
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Asset, Period
from advisor.tools.measures import MEASURES, MeasureName, measure
from advisor.tools.premise import yes_or_no
from advisor.tools.window import Window, open_windows
from advisor.tools.workbench import Tool, Workbench, cite

MAX_SIDES = 12


class CompareArguments(Arguments):
    assets: list[Asset] = Field(min_length=1, max_length=MAX_SIDES)
    periods: list[Period] = Field(min_length=1, max_length=MAX_SIDES)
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
        if not 2 <= len(self.assets) * len(self.periods) <= MAX_SIDES:
            raise ValueError(f"compare de 2 a {MAX_SIDES} combinações de ativo e período")
        return self


def compare(arguments: CompareArguments, bench: Workbench) -> str:
    assets, names = arguments.assets, arguments.measures
    windows = [
        w
        for period in arguments.periods
        for w in open_windows(bench, assets, period, monthly_ok=True)
    ]
    phrases = listed(dict.fromkeys(window.phrase for window in windows))
    titles = [MEASURES[name][0] for name in names]
    bench.reading = f"comparação de {listed(map(str.lower, titles))} de {listed(assets)} {phrases}"

    def label(window: Window) -> str:
        parts = [window.prices.asset] * (len(assets) > 1)
        return ", ".join(parts + [window.label] * (len(arguments.periods) > 1))

    sides = [
        (label(window), [measure(bench, window, name, f"{name}_{number}") for name in names])
        for number, window in enumerate(windows, 1)
    ]
    ranked = sorted(
        sides, key=lambda side: side[1][0].fact.value, reverse=not arguments.lowest_first
    )
    rows: list[list[str | Fact]] = [
        [f"{place}º {name}", *(result.fact for result in results)]
        for place, (name, results) in enumerate(ranked, 1)
    ]
    bench.table(f"Comparação, por {titles[0].lower()}", ["Posição", *titles], rows)
    if len(arguments.periods) == 1 and names[0] == "change":
        paths = {w.prices.asset: w.path / w.base.value * 100 - 100 for w in windows}
        title, layers = f"Variação acumulada {phrases}", [charts.lines(paths, "Variação (%)")]
    else:
        title = f"{titles[0]}: {listed(assets) if len(arguments.periods) > 1 else phrases}"
        layers = charts.bars([(name, results[0].fact) for name, results in ranked])
    bench.charts.append(charts.chart(title, [window.prices for window in windows], layers))

    has_inverse = any(inverse(asset) in assets for asset in assets if "/" in asset)
    paragraphs = []
    for column, name in enumerate(names):
        results = [measured[column] for _, measured in sides]
        sentences = [f"{sentence(result.sentence)}." for result in results]
        # That a pound costs more than a dollar is no finding, nor that a pair beat its inverse.
        if not has_inverse and (results[0].fact.unit == PERCENT or len(assets) == 1):
            sentences = _with_ranking(
                bench, name, windows, [r.fact for r in results], sentences, arguments.lowest_first
            )
        paragraphs.append(" ".join(sentences))
    if has_inverse and "change" in names:
        paragraphs.append(
            "Os percentuais diferem porque um par é o inverso do outro: a mesma diferença é "
            "dividida pela cotação inicial em um caso e pela final no outro."
        )
    return yes_or_no(ranked[0] is sides[0]) * arguments.yes_or_no + "\n\n".join(paragraphs)


def _with_ranking(
    bench: Workbench,
    name: MeasureName,
    windows: list[Window],
    facts: list[Fact],
    sentences: list[str],
    lowest_first: bool,
) -> list[str]:
    """Who leads comes first, then each side in order, then by how much."""
    all_fell = all(fact.value < 0 for fact in facts)
    lowest_leads = lowest_first or all_fell or name == "min"
    order = sorted(range(len(facts)), key=lambda n: facts[n].value, reverse=not lowest_leads)
    best, second, leader = facts[order[0]], facts[order[1]], windows[order[0]]
    if best.text == second.text:
        return sentences
    is_percent = best.unit == PERCENT
    gap = bench.fact(
        f"{name}_gap",
        leader.prices,
        windows[order[1]].prices,
        label=f"Diferença entre: {best.label}; {second.label}",
        value=abs(best.value - second.value),
        unit=POINTS if is_percent else best.unit,
        decimals=best.decimals,
        method="diferença entre os dois primeiros colocados",
    )
    what = f"A {'menor' if lowest_leads else 'maior'} {MEASURES[name][0].lower()}"
    if name in ("change", "drawdown"):
        what = (
            "A maior queda"
            if best.value < 0
            else "A menor alta"
            if lowest_leads
            else "A maior alta"
        )
    who = f" a {of_pair(leader.prices.asset)}" * (len({w.prices.asset for w in windows}) > 1)
    when = f" {leader.phrase}" * (len({window.phrase for window in windows}) > 1)
    between = "A diferença" if len(facts) == 2 else "A diferença entre os dois primeiros"
    # "p.p." brings its own full stop.
    closing = f"{between} é de {cite(gap)}{'' if is_percent else '.'}"
    if name == "mean" and len(facts) == 2:
        share = bench.fact(
            "mean_share",
            leader.prices,
            windows[order[1]].prices,
            label=f"Diferença percentual entre: {best.label}; {second.label}",
            value=gap.value / second.value * 100,
            unit=PERCENT,
            decimals=2,
            method="diferença ÷ a outra média",
        )
        closing = f"{between} é de {cite(gap)}, ou {cite(share)} da outra média."
    return [f"{what} foi{who}{when}.", *(sentences[n] for n in order), closing]


TOOL = Tool(
    name="compare",
    action="INDICATOR_CALC",
    title="Comparação",
    description="As mesmas medidas para vários ativos ou períodos, com ranking e diferença.",
    arguments=CompareArguments,
    run=compare,
)

from pydantic import Field

from advisor.errors import NoDataError
from advisor.language.currencies import pair_name
from advisor.language.printing import fact_dates, listed, sentence
from advisor.tools import charts
from advisor.tools.arguments import Asset, Period
from advisor.tools.measures import MEASURES, Measured, MeasureName, measure
from advisor.tools.premise import WithPremise, verdict_on
from advisor.tools.window import Window, open_windows
from advisor.tools.wording import cite, moved
from advisor.tools.workbench import Tool, Workbench


class PeriodStatsArguments(WithPremise):
    asset: Asset
    period: Period
    measures: list[MeasureName] = Field(min_length=1, max_length=len(MEASURES))


def period_stats(arguments: PeriodStatsArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period, monthly_ok=True)
    names = list(dict.fromkeys(arguments.measures))
    bench.reading = f"{listed(MEASURES[n][0].lower() for n in names)} de {asset} {window.phrase}"
    results: dict[MeasureName, Measured] = {}
    for name in names:
        try:
            results[name] = measure(bench, window, name, name)
        except NoDataError as error:
            bench.gaps.append(str(error))
    if not results:
        raise NoDataError(" ".join(bench.gaps))

    title = f"{sentence(pair_name(asset))} {window.phrase}"
    rows = [(MEASURES[name][0], it.fact, fact_dates(it.fact)) for name, it in results.items()]
    bench.table(title, ["Medida", "Valor", "Datas"], rows)
    layers = [
        charts.lines(
            {asset: window.path if "change" in results else window.inside},
            charts.price_axis(window.prices),
        )
    ]
    for name, result in results.items():
        for place, mark in enumerate(result.marks):
            # A drawdown's second mark is its trough.
            layers += charts.callouts([mark], below=name == "min" or place > 0)
    bench.charts.append(charts.chart(title, [window.prices], layers))
    verdict = verdict_on(arguments, results["change"].fact) if "change" in results else ""
    # The answer to a yes or no comes first.
    for name in sorted(results, key=lambda name: bool(verdict) and name != "change"):
        text = verdict * (name == "change") + f"{sentence(results[name].sentence)}."
        bench.text.say(name, text, *window.context)
    _offer_more(bench, window, "change" in results)


def _offer_more(bench: Workbench, window: Window, has_change: bool) -> None:
    where = "".join(window.context)
    if has_change:
        amount = bench.facts[f"s{bench.call.step.id}.change_amount"]
        text = f"Em dinheiro, a cotação{where} {moved(amount)}."
        bench.text.offer("change_amount", text, *window.context)
    count = bench.count(
        "count", f"Cotações{where}", len(window.inside), window.prices, **window.dates
    )
    noun = "cotação" if count.value == 1 else "cotações"
    bench.text.offer("count", f"A conta usa {cite(count)} {noun}{where}.", *window.context)


TOOL = Tool(
    name="period_stats",
    action="INDICATOR_CALC",
    title="Estatísticas do período",
    description="Medidas de um ativo em um período. Cada medida vira um fato de mesmo nome.",
    arguments=PeriodStatsArguments,
    run=period_stats,
)

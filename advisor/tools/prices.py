import pandas as pd
from pydantic import Field

from advisor.analytics.series import Quote
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import day
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Day, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tables import Figures
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench


class PricesArguments(Arguments):
    asset: AnyAsset
    period: Period
    only_days: list[Day] = Field([], max_length=400, description="Para listar só alguns dias.")


def prices(arguments: PricesArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period, monthly_ok=True)
    series, inside, label = window.prices, window.inside, f"Cotação {of_pair(asset)}"
    bench.reading = f"cotações de {asset} {window.phrase}"
    listed = [bench.quote_on(series, bench.past_day(each)) for each in sorted(arguments.only_days)]
    listed = listed or list(map(Quote, pd.DatetimeIndex(inside.index).date, inside.tolist()))
    figures = Figures(bench, len(listed), 1)
    rows = [(day(q.day), figures.rate(f"on_{q.day:%Y%m%d}", label, series, q)) for q in listed]
    title = f"Cotações {of_pair(asset)} {window.phrase}"
    figures.table(title, ["Data", "Cotação"], rows)
    bench.chart(title, [series], [charts.price_line(series, inside)])
    first = bench.rate("first", label, series, listed[0])
    last = bench.rate(f"on_{listed[-1].day:%Y%m%d}", label, series, listed[-1])
    path = f"foi de {cite(first)} em {day(listed[0].day)} para" if len(listed) > 1 else "valia"
    text = f"{pair_name(asset)} {path} {cite(last)} em {day(listed[-1].day)}."
    bench.text.say("path", text, *window.context)


def plan(outline: Outline) -> None:
    outline.over_periods("prices")


TOOL = Tool(
    name="prices",
    action="DATA_FETCH",
    title="Série de cotações",
    description="As cotações diárias de um período, em tabela e gráfico. "
    "As outras ferramentas buscam os próprios dados e não precisam desta.",
    arguments=PricesArguments,
    run=prices,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}},
    position=180,
    is_heavy=True,
    serves={"history": Offer("O gráfico", "Gráfico {of_asset} {period}")},
    reads=("period",),
    plan=plan,
)

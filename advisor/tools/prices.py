from advisor.analytics.series import at
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import day
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

# A month of quotes.
MAX_ROWS = 31


class PricesArguments(Arguments):
    asset: AnyAsset
    period: Period


def prices(arguments: PricesArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period, monthly_ok=True)
    bench.reading = f"cotações de {asset} {window.phrase}"
    inside, label = window.inside, f"Cotação {of_pair(asset)}"
    listed = [at(inside, position) for position in range(len(inside))[-MAX_ROWS:]]
    rows = [
        (day(quote.day), bench.rate(f"on_{quote.day:%Y%m%d}", label, window.prices, quote))
        for quote in listed
    ]
    title = f"Cotações {of_pair(asset)} {window.phrase}"
    cut = " (só as últimas)" if len(inside) > MAX_ROWS else ""
    bench.table(title + cut, ["Data", "Cotação"], rows)
    line = charts.price_line(window.prices, inside)
    bench.chart(title, [window.prices], [line])
    first = bench.rate("first", label, window.prices, at(inside, 0))
    latest = f"{cite(rows[-1][1])} em {rows[-1][0]}"
    path = f"foi de {cite(first)} em {day(at(inside, 0).day)} para" if len(inside) > 1 else "valia"
    bench.text.say("path", f"{pair_name(asset)} {path} {latest}.", *window.context)


def plan(outline: Outline) -> None:
    outline.over_periods("prices")
    outline.assumptions.append("Todas as cotações do período estão no relatório em xlsx.")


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
    serves={"history": Offer("O gráfico", "Gráfico {of_asset} {period}")},
    reads=("period",),
    plan=plan,
)

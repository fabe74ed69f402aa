from advisor.analytics.series import at, between, highest, lowest
from advisor.errors import NoDataError
from advisor.language.currencies import of_pair
from advisor.language.printing import day
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Asset, Period
from advisor.tools.window import open_windows
from advisor.tools.wording import (
    cite,
)
from advisor.tools.workbench import Tool, Workbench

MAX_CANDLES = 130
NO_CANDLES = (
    "Sem o Yahoo, tenho uma única taxa de referência por dia, sem abertura, máxima ou mínima "
    "intradiárias."
)


class CandlesArguments(Arguments):
    asset: Asset
    period: Period


def candles(arguments: CandlesArguments, bench: Workbench) -> None:
    try:
        [window] = open_windows(bench, [arguments.asset], arguments.period, only="yahoo")
    except NoDataError as error:
        raise NoDataError(f"{error} {NO_CANDLES}") from error
    prices, name = window.prices, of_pair(arguments.asset)
    when = window.phrase
    bench.reading = f"abertura, máxima e mínima intradiárias de {arguments.asset} {when}"
    facts, shown = [], {"close": window.inside}
    for column, label, measure, pick in (
        ("open", "Abertura", "other", lambda values: at(values, 0)),
        ("high", "Máxima intradiária", "max", highest),
        ("low", "Mínima intradiária", "min", lowest),
    ):
        values = bench.column(prices, column)
        shown[column] = between(values.closes, window.first, window.last)
        if shown[column].empty:
            raise NoDataError(f"O Yahoo não deu a {label.lower()} {name} {when}.")
        fields = {"measure": measure, "method": "barras diárias da fonte"}
        facts.append(bench.rate(column, f"{label} {name}", values, pick(shown[column]), **fields))
    last = bench.rate("close", f"Último valor {name}", prices, window.final)
    rows = [(fact.label, fact, day(fact.end or window.last)) for fact in [*facts, last]]
    bench.table(f"Barras diárias {name} {when}", ["Medida", "Valor", "Data"], rows)
    if len(window.inside) > 1:
        recent = {column: values.iloc[-MAX_CANDLES:] for column, values in shown.items()}
        layers = charts.candlesticks(recent, charts.price_axis(prices))
        bench.charts.append(charts.chart(f"Barras diárias {name}", [prices], layers))
    opening, high, low = facts
    text = f"A máxima intradiária {name} {when} foi de {cite(high)}, e a mínima, de {cite(low)}"
    bench.text.say("high", f"{text}, {prices.credit}.", *window.context)
    text = f"A abertura {name} {when} foi de {cite(opening)}, e o último valor, de {cite(last)}."
    bench.text.say("open", text, *window.context)


TOOL = Tool(
    name="candles",
    action="DATA_FETCH",
    title="Barras diárias",
    description="Abertura, máxima e mínima intradiárias de um dia (start = end) ou de um período.",
    arguments=CandlesArguments,
    run=candles,
)

from advisor.analytics.series import at, between, highest, lowest
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_CANDLES = 130
NO_CANDLES = (
    "Sem o Yahoo, tenho uma única taxa de referência por dia, sem abertura, máxima ou mínima "
    "intradiárias."
)


class CandlesArguments(Arguments):
    asset: AnyAsset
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
        bench.chart(f"Barras diárias {name}", [prices], layers)
    opening, high, low = facts
    text = f"A máxima intradiária {name} {when} foi de {cite(high)}, e a mínima, de {cite(low)}"
    bench.text.say("high", f"{text}, {prices.credit}.", *window.context)
    text = f"A abertura {name} {when} foi de {cite(opening)}, e o último valor, de {cite(last)}."
    bench.text.say("open", text, *window.context)


def plan(outline: Outline) -> None:
    if "ptax" in outline.query.named("source") and outline.query.asks("candles"):
        outline.gaps.append("Da PTAX, só leio o boletim de fechamento.")
        outline.offers.append("quote")
        return
    if outline.stretches:
        outline.over_periods("candles")
        return
    for asset in outline.assets():
        for asked in outline.days()[:1] if outline.query.asks("change") else outline.days():
            outline.call("candles", asset=asset, period={"start": asked, "end": asked})
            # Bars come only from Yahoo; a quote may be had without it.
            outline.call("quote", asset=asset, day=asked)


TOOL = Tool(
    name="candles",
    action="DATA_FETCH",
    title="Barras diárias",
    description="Abertura, máxima e mínima intradiárias de um dia (start = end) ou de um período.",
    arguments=CandlesArguments,
    run=candles,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18", "last_quotes": 5}},
    stands_alone=False,
    position=60,
    serves={"candles": Offer("A abertura", "Qual foi a abertura {of_asset} {on_day}?")},
    plan=plan,
)

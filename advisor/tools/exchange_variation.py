from pydantic import Field

from advisor.domain.query import Amount
from advisor.portuguese.printing import between_days, day
from advisor.toolkit import charts
from advisor.toolkit.amount_arguments import pairs_for, side_of
from advisor.toolkit.arguments import Arguments, Pair, Period
from advisor.toolkit.costs import Side
from advisor.toolkit.marks import needs_marks
from advisor.toolkit.money_facts import StatedAmount, difference, stated, worth
from advisor.toolkit.outline import Outline, as_period, intervals
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import asset_moved, cite, moved, outcome
from advisor.toolkit.workbench import Workbench


class ExchangeVariationArguments(Arguments):
    asset: Pair
    amount: StatedAmount = Field(description="O valor, na primeira moeda do par.")
    period: Period
    side: Side | None = Field(
        None, description="paying: a pagar. receiving: a receber ou em caixa."
    )


def exchange_variation(arguments: ExchangeVariationArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period)
    prices, old, new = window.prices, window.base, window.final
    bench.reading = f"variação cambial de um valor em {asset} {window.phrase}"
    amount = stated(bench, "amount", "Valor em moeda estrangeira", arguments.amount, asset.base)
    change = bench.change("change", f"Variação de {asset}", prices, old, new, asked=window.asked)
    rates, values = [], []
    for name, word, quote in (("start", "inicial", old), ("end", "final", new)):
        rates.append(bench.rate(f"{name}_rate", f"Cotação {word}", prices, quote))
        values.append(worth(bench, f"{name}_value", f"Valor {word}", amount, asset, rates[-1]))
    result = difference(bench, "difference", "Variação cambial", values[1], values[0])
    title = f"Variação cambial de {amount.text}"
    rows = [(day(old.day), rates[0], values[0]), (day(new.day), rates[1], values[1])]
    bench.table(title, ["Data", "Cotação", "Valor"], [*rows, ("Variação", change, result)])
    path = prices.closes.loc[str(old.day) :] * amount.value
    line = charts.lines({"Valor": path}, f"Valor em {prices.currency}")
    bench.chart(title, [prices], [line])
    when = f" {between_days(old.day, new.day)}"
    bench.text.say(
        "difference",
        f"O valor de {cite(amount)} {moved(result)}, de {cite(values[0])} em {day(old.day)} "
        f"para {cite(values[1])} em {day(new.day)}.",
        when,
    )
    text = f"Sobre {cite(amount)}, a variação{when} {outcome(result, arguments.side)}."
    bench.text.say("outcome", text, when)
    text = f"{asset_moved(asset, change)}{when}, de {cite(rates[0])} para {cite(rates[1])}."
    bench.text.say("change", text, when)


def plan(outline: Outline) -> None:
    query = outline.query
    if needs_marks(outline) or (query.amounts and query.asks("max", "min")):
        return
    if not any(span.first < outline.today for span in query.periods):
        outline.gaps.append("Entre quais datas? Dê o dia inicial, e o final se não for hoje.")
        outline.offers.append("gain_loss")
        return
    if not query.amounts:
        outline.assumptions.append("A pergunta não dá um valor; mostro a variação da cotação.")
    amounts: list[Amount | None] = [*query.amounts]
    for amount in amounts or [None]:
        spans = (amount and amount.periods) or query.periods
        periods = [as_period(span) for span in spans if span.grain != "day"]
        days = sorted({span.first for span in spans if span.grain == "day"})
        if len(days) > 1 or (days and not periods):
            periods += intervals(days if len(days) > 1 else [days[0], outline.today])
        for period in periods:
            for asset in pairs_for(outline, amount) if amount else outline.assets():
                if not amount:
                    outline.call("period_stats", asset=asset, period=period, measures=["change"])
                    continue
                held = asset if asset.base == amount.currency else asset.inverse
                outline.call(
                    "exchange_variation",
                    asset=held,
                    amount=amount.value,
                    period=period,
                    side=side_of(outline),
                )
    if any(amount.currency == "BRL" for amount in query.amounts):
        outline.gaps.append("Não calculo ida e volta: mostro quanto os reais valiam em cada data.")


TOOL = Tool(
    name="exchange_variation",
    title="Variação cambial",
    description="Quanto um valor em moeda estrangeira ficou mais caro ou barato entre duas datas.",
    arguments=ExchangeVariationArguments,
    run=exchange_variation,
    sample={"asset": "USD/BRL", "amount": 1000, "period": {"end": "2025-06-18"}},
    position=90,
    serves={
        "gain_loss": Offer(
            "A variação cambial do valor", "Qual a variação cambial de {amount} {period}?"
        )
    },
    reads=("period", "amount"),
    plan=plan,
)

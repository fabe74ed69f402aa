from pydantic import Field

from advisor.language.printing import between_days, day
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Pair, Period
from advisor.tools.money import Amount, derived, stated
from advisor.tools.window import open_windows
from advisor.tools.wording import (
    asset_moved,
    cite,
    moved,
)
from advisor.tools.workbench import Tool, Workbench


class ExchangeVariationArguments(Arguments):
    asset: Pair
    amount: Amount = Field(description="O valor, na primeira moeda do par.")
    period: Period


def exchange_variation(arguments: ExchangeVariationArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period)
    prices, old, new = window.prices, window.base, window.final
    bench.reading = f"variação cambial de um valor em {asset} {window.phrase}"
    amount = stated(
        bench, "amount", "Valor em moeda estrangeira", arguments.amount, asset.split("/")[0]
    )
    change = bench.change("change", f"Variação de {asset}", prices, old, new, asked=window.asked)
    rates, values = [], []
    for name, word, quote in (("start", "inicial", old), ("end", "final", new)):
        rates.append(bench.rate(f"{name}_rate", f"Cotação {word}", prices, quote))
        value = amount.value * quote.value
        values.append(
            derived(
                bench, f"{name}_value", f"Valor {word}", value, rates[-1], method="valor × cotação"
            )
        )
    difference = derived(
        bench,
        "difference",
        "Variação cambial",
        amount.value * (new.value - old.value),
        change,
        unit=prices.currency,
        kind="change",
        method="valor × (cotação final − cotação inicial), arredondado só no fim",
    )
    title = f"Variação cambial de {amount.text}"
    rows = [(day(old.day), rates[0], values[0]), (day(new.day), rates[1], values[1])]
    bench.table(title, ["Data", "Cotação", "Valor"], [*rows, ("Variação", change, difference)])
    worth = prices.closes.loc[str(old.day) :] * amount.value
    line = charts.lines({"Valor": worth}, f"Valor em {prices.currency}")
    bench.charts.append(charts.chart(title, [prices], [line]))
    when = f" {between_days(old.day, new.day)}"
    bench.text.say(
        "difference",
        f"O valor de {cite(amount)} {moved(difference)}, de {cite(values[0])} em {day(old.day)} "
        f"para {cite(values[1])} em {day(new.day)}.",
        when,
    )
    if difference.value:
        payer, receiver = ("uma perda", "um ganho")[:: 1 if difference.value > 0 else -1]
        text = (
            f"A variação{when} é {payer} para quem deve {cite(amount)}, "
            f"e {receiver} para quem tem ou vai receber esse valor."
        )
        bench.text.say("outcome", text, when)
    text = f"{asset_moved(asset, change)}{when}, de {cite(rates[0])} para {cite(rates[1])}."
    bench.text.say("change", text, when)


TOOL = Tool(
    name="exchange_variation",
    action="INDICATOR_CALC",
    title="Variação cambial",
    description="Quanto um valor em moeda estrangeira ficou mais caro ou barato entre duas datas.",
    arguments=ExchangeVariationArguments,
    run=exchange_variation,
)

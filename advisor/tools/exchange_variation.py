from pydantic import Field

from advisor.language.currencies import pair_name
from advisor.language.printing import day, sentence
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Pair, Period
from advisor.tools.money import Amount, derived, stated
from advisor.tools.window import open_windows
from advisor.tools.workbench import Tool, Workbench, cite


class ExchangeVariationArguments(Arguments):
    asset: Pair
    amount: Amount = Field(description="O valor, na primeira moeda do par.")
    period: Period


def exchange_variation(arguments: ExchangeVariationArguments, bench: Workbench) -> str:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period)
    prices, old, new = window.prices, window.base, window.final
    bench.reading = f"variação cambial de um valor em {asset} {window.phrase}"
    amount = stated(
        bench, "amount", "Valor em moeda estrangeira", arguments.amount, asset.split("/")[0]
    )
    moved = bench.change("change", f"Variação de {asset}", prices, old, new, asked=window.asked)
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
        moved,
        unit=prices.currency,
        kind="change",
        method="valor × (cotação final − cotação inicial), arredondado só no fim",
    )
    title = f"Variação cambial de {amount.text}"
    rows = [(day(old.day), rates[0], values[0]), (day(new.day), rates[1], values[1])]
    bench.table(title, ["Data", "Cotação", "Valor"], [*rows, ("Variação", moved, difference)])
    worth = prices.closes.loc[str(old.day) :] * amount.value
    line = charts.lines({"Valor": worth}, f"Valor em {prices.currency}")
    bench.charts.append(charts.chart(title, [prices], [line]))
    payer, receiver = ("perda", "ganho") if difference.value > 0 else ("ganho", "perda")
    outcome = (
        f" É {payer} para quem deve esse valor, e {receiver} para quem o tem ou vai recebê-lo."
    )
    return (
        f"O valor de {cite(amount)} teve {cite(difference)}: foi de {cite(values[0])} em "
        f"{day(old.day)} para {cite(values[1])} em {day(new.day)}. "
        f"{sentence(pair_name(asset))} teve {cite(moved)} nesse intervalo."
        + outcome
        * bool(difference.value)
    )


TOOL = Tool(
    name="exchange_variation",
    action="INDICATOR_CALC",
    title="Variação cambial",
    description="Quanto um valor em moeda estrangeira ficou mais caro ou barato entre duas datas.",
    arguments=ExchangeVariationArguments,
    run=exchange_variation,
)

from typing import Annotated, Self

from pydantic import Field, model_validator

from advisor.domain.fact import PERCENT, Fact
from advisor.portuguese.printing import (
    printed,
)
from advisor.toolkit import charts
from advisor.toolkit.arguments import STATED, Arguments, Day, Pair
from advisor.toolkit.costs import Side
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    derived,
    difference,
    percent_apart,
    stated,
    stated_rate,
    worth,
)
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import by_sign, cite
from advisor.toolkit.workbench import Workbench


class ScenarioGridArguments(Arguments):
    asset: Pair
    amount: StatedAmount = Field(description="O valor, na primeira moeda do par.")
    change_percents: list[Annotated[float, Field(gt=-100, le=10_000), STATED]] = Field(
        [], max_length=20, description="As variações supostas, com sinal."
    )
    target_rates: list[Annotated[float, Field(gt=0, le=1e9), STATED]] = Field(
        [], max_length=20, description="As cotações supostas."
    )
    base_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="Uma taxa de partida que o usuário deu."
    )
    day: Day | None = Field(None, description="O dia da cotação de partida. Vazio: o mais recente.")
    side: Side | None = None

    @model_validator(mode="after")
    def _has_hypotheses(self) -> Self:
        if len(self.change_percents) + len(self.target_rates) < 2:
            raise ValueError("dê ao menos duas hipóteses")
        return self


def scenario_grid(arguments: ScenarioGridArguments, bench: Workbench) -> None:
    pair = arguments.asset
    rate, which = chosen_rate(
        bench, pair, RateChoice(day=arguments.day, stated_rate=arguments.base_rate)
    )
    amount = stated(bench, "amount", "Valor em moeda estrangeira", arguments.amount, pair.base)
    now = worth(bench, "value", "Valor pela cotação", amount, pair, rate)
    bench.reading = f"hipóteses sobre {pair} a partir da {which}"
    supposed = []
    for n, percent in enumerate(arguments.change_percents):
        shock = stated(bench, f"shock_{n}", "Variação suposta", percent, PERCENT, kind="change")
        value, method = printed(rate) * (1 + printed(shock) / 100), f"{rate.text} com {shock.text}"
        new = derived(
            bench, f"rate_{n}", "Cotação na hipótese", value, method, rate, decimals=rate.decimals
        )
        supposed.append((shock, new))
    for n, target in enumerate(arguments.target_rates, len(supposed)):
        new = stated_rate(bench, f"rate_{n}", "Cotação suposta", target, pair)
        supposed.append(
            (percent_apart(bench, f"shock_{n}", "Variação na hipótese", new, rate), new)
        )
    rows = []
    for n, (shock, new) in enumerate(sorted(supposed, key=lambda each: each[1].value)):
        then = worth(bench, f"value_{n}", "Valor na hipótese", amount, pair, new)
        rows.append((shock, new, then, difference(bench, f"gap_{n}", "Diferença", then, now)))
    columns, shown = (
        ["Variação", "Cotação", "Valor", "Diferença"],
        [list[str | Fact](r) for r in rows],
    )
    if arguments.side:
        words = ("Perda", "Ganho")[:: 1 if arguments.side == "paying" else -1]
        columns.append("Para quem paga" if arguments.side == "paying" else "Para quem recebe")
        for row, (*_, gap) in zip(shown, rows, strict=True):
            row.append(by_sign(gap, words[0], words[1], "–"))
    bench.table(f"Hipóteses para {amount.text}", columns, shown)
    bench.chart(
        "Diferença em cada hipótese", bench.used, charts.bars([(r[1].text, r[3]) for r in rows])
    )
    text = f"{cite(amount)} valem {cite(now)} pela {which} ({cite(rate)})."
    bench.text.say("value", text)
    low, high = (
        f"{cite(then)}, à cotação de {cite(new)}" for _, new, then, _ in (rows[0], rows[-1])
    )
    bench.text.say("range", f"Nas suas hipóteses, {cite(amount)} ficariam entre {low}, e {high}.")
    bench.limitations.append("É uma conta sobre as suas hipóteses, não uma previsão.")


TOOL = Tool(
    name="scenario_grid",
    title="Grade de hipóteses",
    description="Um valor sob várias hipóteses do usuário, em tabela.",
    arguments=ScenarioGridArguments,
    run=scenario_grid,
    sample={"asset": "USD/BRL", "amount": 1000, "change_percents": [-5, 5], "target_rates": [3]},
    position=102,
)

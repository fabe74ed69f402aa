from typing import Annotated, Self

from pydantic import Field, model_validator

from advisor.analytics.series import change
from advisor.language.currencies import of_pair
from advisor.language.printing import day
from advisor.models.fact import PERCENT, Fact
from advisor.tools.arguments import STATED, Arguments, Asset, Day
from advisor.tools.money import derived, market_rate, stated
from advisor.tools.wording import (
    a_move,
    cite,
    more_or_less,
)
from advisor.tools.workbench import Tool, Workbench


class ScenarioArguments(Arguments):
    asset: Asset
    change_percent: Annotated[float, STATED] = Field(
        0, gt=-100, le=10_000, description="A hipótese do usuário, com sinal: −5 para “se cair 5%”."
    )
    target_rate: Annotated[float, STATED] = Field(
        0, ge=0, le=1e9, description="Ou a cotação que ele supõe. Dê só um dos dois."
    )
    amount: Annotated[float, STATED] = Field(
        0, ge=0, le=1e15, description="Um valor na primeira moeda do par, se houver."
    )
    day: Day | None = Field(None, description="O dia da cotação de partida. Vazio: o mais recente.")

    @model_validator(mode="after")
    def _one_hypothesis(self) -> Self:
        if bool(self.change_percent) == bool(self.target_rate):
            raise ValueError("dê change_percent ou target_rate, e só um deles")
        return self


def scenario(arguments: ScenarioArguments, bench: Workbench) -> None:
    asset = arguments.asset
    rate = market_rate(bench, asset, bench.past_day(arguments.day))
    assert rate.end
    bench.reading = f"hipótese sobre {asset} a partir da cotação de {day(rate.end)}"
    bench.limitations.append("É uma conta sobre a sua hipótese, não uma previsão.")
    # What is supposed has no date.
    supposed = rate.model_copy(update={"start": None, "end": None})
    if percent := arguments.change_percent:
        shock = stated(bench, "shock", "Variação suposta", percent, PERCENT, kind="change")
        new = derived(
            bench,
            "new_rate",
            "Cotação na hipótese",
            rate.value * (1 + percent / 100),
            supposed,
            decimals=rate.decimals,
            method="cotação × (1 + variação suposta)",
        )
    else:
        new = stated(
            bench,
            "new_rate",
            "Cotação suposta",
            arguments.target_rate,
            rate.unit,
            asset=asset,
            decimals=rate.decimals,
        )
        shock = derived(
            bench,
            "shock",
            "Variação na hipótese",
            change(rate.value, new.value),
            supposed,
            unit=PERCENT,
            kind="change",
            method="cotação suposta ÷ cotação − 1",
        )
    rows: list[list[str | Fact]] = [["Cotação", rate, new, shock]]
    supposing = f"Na hipótese de uma {a_move(shock)} {of_pair(asset)}, "
    if arguments.amount:
        amount = stated(
            bench, "amount", "Valor em moeda estrangeira", arguments.amount, asset.split("/")[0]
        )
        now = derived(
            bench,
            "value",
            "Valor pela cotação",
            amount.value * rate.value,
            rate,
            method="valor × cotação",
        )
        then = derived(
            bench,
            "new_value",
            "Valor na hipótese",
            amount.value * new.value,
            supposed,
            method="valor × cotação na hipótese",
        )
        gap = derived(
            bench,
            "difference",
            "Diferença na hipótese",
            then.value - now.value,
            supposed,
            kind="change",
            method="valor na hipótese − valor pela cotação",
        )
        rows.append([amount.text, now, then, gap])
        text = f"{cite(amount)} iriam de {cite(now)} para {cite(then)}: {more_or_less(gap)}."
        bench.text.say("difference", supposing + text, supposing)
    text = f"a cotação iria de {cite(rate)} ({day(rate.end)}) para {cite(new)}."
    bench.text.say("new_rate", supposing + text, supposing)
    bench.table("Hipótese", ["Item", day(rate.end), "Na hipótese", "Diferença"], rows)


TOOL = Tool(
    name="scenario",
    action="INDICATOR_CALC",
    title="Hipótese",
    description="“E se subir 5%?”: a cotação, e um valor, sob uma hipótese que o usuário deu.",
    arguments=ScenarioArguments,
    run=scenario,
)

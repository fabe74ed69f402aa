from typing import Annotated, Self

from pydantic import Field, model_validator

from advisor.analytics.series import change
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.query import Amount
from advisor.portuguese.currencies import currency_name, of_pair
from advisor.portuguese.printing import day
from advisor.toolkit.amount_arguments import (
    SIGNS,
    cost_arguments,
    is_about,
    money_arguments,
    pairs_for,
)
from advisor.toolkit.arguments import STATED, AnyAsset, Arguments, Day
from advisor.toolkit.money_facts import derived, market_rate, stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import a_move, cite, more_or_less
from advisor.toolkit.workbench import Workbench


class ScenarioArguments(Arguments):
    asset: AnyAsset
    change_percent: Annotated[float | None, STATED] = Field(
        None,
        gt=-100,
        le=10_000,
        description="A hipótese do usuário, com sinal: −5 para “se cair 5%”.",
    )
    target_rate: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e9, description="Ou a cotação que ele supõe. Dê só um dos dois."
    )
    amount: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e15, description="Um valor na primeira moeda do par, se houver."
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
            "cotação × (1 + variação suposta)",
            supposed,
            decimals=rate.decimals,
        )
    else:
        assert arguments.target_rate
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
            "cotação suposta ÷ cotação − 1",
            supposed,
            unit=PERCENT,
            kind="change",
        )
    rows: list[list[str | Fact]] = [["Cotação", rate, new, shock]]
    supposing = f"Na hipótese de uma {a_move(shock)} {of_pair(asset)}, "
    if arguments.amount:
        amount = stated(bench, "amount", "Valor em moeda estrangeira", arguments.amount, asset.base)
        now = derived(
            bench, "value", "Valor pela cotação", amount.value * rate.value, "valor × cotação", rate
        )
        then = derived(
            bench,
            "new_value",
            "Valor na hipótese",
            amount.value * new.value,
            "valor × cotação na hipótese",
            supposed,
        )
        gap = derived(
            bench,
            "difference",
            "Diferença na hipótese",
            then.value - now.value,
            "valor na hipótese − valor pela cotação",
            supposed,
            kind="change",
        )
        rows.append([amount.text, now, then, gap])
        text = f"{cite(amount)} iriam de {cite(now)} para {cite(then)}: {more_or_less(gap)}."
        bench.text.say("difference", supposing + text, supposing)
    text = f"a cotação iria de {cite(rate)} ({day(rate.end)}) para {cite(new)}."
    bench.text.say("new_rate", supposing + text, supposing)
    bench.table("Hipótese", ["Item", day(rate.end), "Na hipótese", "Diferença"], rows)


def plan(outline: Outline) -> None:
    query = outline.query
    targets = outline.take("target", "level") or outline.take("rate")
    hypotheses = [(rate, {"target_rate": rate.value}) for rate in targets]
    for move in outline.take(*SIGNS, unit=PERCENT):
        hypotheses += [(move, {"change_percent": sign * move.value}) for sign in SIGNS[move.role]]
    if not hypotheses:
        outline.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
    days = [day for day in outline.named_days if day <= outline.today] or [outline.today]
    held: list[tuple[Asset, Amount | None]] = [
        (asset, amount) for amount in query.amounts for asset in pairs_for(outline, amount)
    ]
    if held and "BRL" in query.subjects and any(n.role in SIGNS for n, _ in hypotheses):
        outline.gaps.append("Dê a hipótese sobre a moeda do valor, como em “se o dólar subir 10%”.")
        return
    for asset, amount in held or [(asset, None) for asset in outline.assets()]:
        value = amount.value if amount and asset.base == amount.currency else None
        own = [hypothesis for number, hypothesis in hypotheses if is_about(number, asset)]
        if hypotheses and not own:
            outline.gaps.append(f"A hipótese não é sobre {currency_name(asset.base)}.")
        for hypothesis in own:
            step = outline.call("scenario", asset=asset, amount=value, day=days[0], **hypothesis)
            for costs in cost_arguments(outline, amount) if amount else []:
                if amount and (costs or not value):
                    rate = {"rate_fact": f"s{step}.new_rate"}
                    outline.call(
                        "convert", (step,), **money_arguments(asset, amount), **rate, **costs
                    )


TOOL = Tool(
    name="scenario",
    title="Hipótese",
    description="“E se subir 5%?”: a cotação, e um valor, sob uma hipótese que o usuário deu.",
    arguments=ScenarioArguments,
    run=scenario,
    sample={"asset": "USD/BRL", "amount": 1000, "change_percent": 5},
    position=100,
    serves={
        "scenario": Offer(
            "O efeito de uma alta de 10%", "Se a cotação subir 10%, quanto fica {amount}?"
        )
    },
    reads=("amount",),
    plan=plan,
)

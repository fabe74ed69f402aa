from typing import Annotated, Self

from pydantic import Field, model_validator

from advisor.analytics.series import change
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.query import Amount
from advisor.portuguese.currencies import currency_name, of_pair
from advisor.portuguese.printing import fact_dates, printed
from advisor.toolkit.amount_arguments import (
    SIGNS,
    cost_arguments,
    is_about,
    money_arguments,
    net_of,
    pairs_for,
    side_of,
    sum_arguments,
)
from advisor.toolkit.arguments import STATED, AnyAsset, Day
from advisor.toolkit.costs import Sums, adjusted
from advisor.toolkit.money_facts import (
    RateChoice,
    chosen_rate,
    derived,
    difference,
    stated,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import a_move, cite, more_or_less
from advisor.toolkit.workbench import Workbench


class ScenarioArguments(Sums):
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
    base_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="Uma taxa de partida que o usuário deu."
    )
    day: Day | None = Field(None, description="O dia da cotação de partida. Vazio: o mais recente.")

    @model_validator(mode="after")
    def _one_hypothesis(self) -> Self:
        if bool(self.change_percent) == bool(self.target_rate):
            raise ValueError("dê change_percent ou target_rate, e só um deles")
        if self.amount and not self.asset.quote:
            raise ValueError("amount pede um par de moedas")
        return self


def scenario(arguments: ScenarioArguments, bench: Workbench) -> None:
    asset = arguments.asset
    rate, which = chosen_rate(
        bench, asset, RateChoice(day=arguments.day, stated_rate=arguments.base_rate)
    )
    start = fact_dates(rate) or which
    bench.reading = f"hipótese sobre {asset} a partir da {which}"
    bench.limitations.append("É uma conta sobre a sua hipótese, não uma previsão.")
    # What is supposed has no date.
    supposed = rate.model_copy(update={"start": None, "end": None})
    if percent := arguments.change_percent:
        shock = stated(bench, "shock", "Variação suposta", percent, PERCENT, kind="change")
        new = derived(
            bench,
            "new_rate",
            "Cotação na hipótese",
            printed(rate) * (1 + printed(shock) / 100),
            f"{rate.text} × (1 {shock.text[0]} {shock.text[1:]})",
            supposed,
            asset=asset,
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
        amount, adjustment = adjusted(bench, amount, arguments)
        if adjustment:
            bench.text.say("adjusted", adjustment)
        now = worth(bench, "value", "Valor pela cotação", amount, asset, rate)
        then = worth(bench, "new_value", "Valor na hipótese", amount, asset, new)
        gap = difference(bench, "difference", "Diferença na hipótese", then, now)
        rows.append([amount.text, now, then, gap])
        text = f"{cite(amount)} iriam de {cite(now)} para {cite(then)}: {more_or_less(gap)}."
        bench.text.say("difference", supposing + text, supposing)
    text = f"a cotação iria de {cite(rate)} ({start}) para {cite(new)}."
    bench.text.say("new_rate", supposing + text, supposing)
    bench.table("Hipótese", ["Item", start, "Na hipótese", "Diferença"], rows)


def plan(outline: Outline) -> None:
    query = outline.query
    if any(number.role == "part" for number in query.numbers) and query.amounts:
        return  # The list values each part at its own rate.
    has_moves = any(number.role in SIGNS for number in query.numbers)
    bases = outline.take("booked", "budget", "rate") if has_moves else []
    targets = outline.take("target", "level") or ([] if bases else outline.take("rate"))
    sums = sum_arguments(outline) if query.amounts else {}
    if any(span.grain == "rolling" and span.last <= outline.today for span in query.periods):
        outline.gaps.append(
            "Uma hipótese parte da cotação de um dia; não usei o prazo que você deu."
        )
    hypotheses = [(rate, {"target_rate": rate.value}) for rate in targets]
    for move in outline.take(*SIGNS, unit=PERCENT):
        hypotheses += [(move, {"change_percent": sign * move.value}) for sign in SIGNS[move.role]]
    if not hypotheses:
        outline.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
    days = [day for day in outline.named_days if day <= outline.today] or [outline.today]
    start = {"day": days[0], "base_rate": bases[0].value if bases else None}
    held: list[tuple[Asset, Amount | None]] = [
        (asset, amount) for amount in query.amounts for asset in pairs_for(outline, amount)
    ]
    if held and "BRL" in query.subjects and any(n.role in SIGNS for n, _ in hypotheses):
        outline.gaps.append("Dê a hipótese sobre a moeda do valor, como em “se o dólar subir 10%”.")
        return
    effects: list[tuple[int, Amount]] = []
    for asset, amount in held or [(asset, None) for asset in outline.assets()]:
        value = amount.value if amount and asset.base == amount.currency else None
        own = [hypothesis for number, hypothesis in hypotheses if is_about(number, asset)]
        if hypotheses and not own:
            outline.gaps.append(f"A hipótese não é sobre {currency_name(asset.base)}.")
        if (
            len(own) > 2
            and value
            and not sums
            and not cost_arguments(outline, amount or query.amounts[0])[0]
        ):
            grid = {
                f"{name}s": [h[name] for h in own if name in h]
                for name in ("change_percent", "target_rate")
            }
            outline.call(
                "scenario_grid", asset=asset, amount=value, side=side_of(outline), **start, **grid
            )
            continue
        for hypothesis in own:
            before = {k: v for k, v in sums.items() if value and k in Sums.model_fields}
            step = outline.call(
                "scenario", asset=asset, amount=value, **start, **hypothesis, **before
            )
            effects += [(step, amount)] if amount and value else []
            for costs in cost_arguments(outline, amount) if amount else []:
                if amount and (costs or sums != before or not value):
                    rate = {"rate_fact": f"s{step}.new_rate"}
                    outline.call(
                        "convert",
                        (step,),
                        **money_arguments(asset, amount),
                        **rate,
                        **costs,
                        **sums,
                    )
    if len(effects) == len(query.amounts) > 1:
        net_of(outline, effects, "difference")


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

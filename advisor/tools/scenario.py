from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from advisor.analytics.series import change
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.query import Amount, Number
from advisor.errors import NoDataError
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
        None, ge=0, le=1e9, description="Ou a cotação que ele supõe."
    )
    change_amount: Annotated[float | None, STATED] = Field(
        None, ge=-1e9, le=1e9, description="Ou quanto a cotação muda, com sinal."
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
        if sum(map(bool, (self.change_percent, self.target_rate, self.change_amount))) != 1:
            raise ValueError("dê change_percent, target_rate ou change_amount, e só um deles")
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
    new, shock = _supposed(arguments, bench, rate)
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
    if not arguments.amount and asset.quote:
        step = difference(bench, "step", "Diferença na cotação", new, rate, decimals=rate.decimals)
        value = -shock.value / (1 + shock.value / 100)
        method = f"1 ÷ (1 {shock.text[0]} {shock.text[1:]}) − 1"
        other = derived(
            bench, "inverse", "Variação do par inverso", value, method, shock, kind="change"
        )
        text = (
            f"seriam {more_or_less(step)}, e {currency_name(asset.quote)} teria uma "
            f"{a_move(other)}."
        )
        bench.text.say("inverse", supposing + text, supposing)
    bench.table("Hipótese", ["Item", start, "Na hipótese", "Diferença"], rows)


def _supposed(arguments: ScenarioArguments, bench: Workbench, rate: Fact) -> tuple[Fact, Fact]:
    """The new rate and the change to it, neither of which has a date."""
    old = rate.model_copy(update={"start": None, "end": None})
    like = {"asset": arguments.asset, "decimals": rate.decimals}
    if percent := arguments.change_percent:
        shock = stated(bench, "shock", "Variação suposta", percent, PERCENT, kind="change")
        value = printed(rate) * (1 + printed(shock) / 100)
        method = f"{rate.text} × (1 {shock.text[0]} {shock.text[1:]})"
        return derived(bench, "new_rate", "Cotação na hipótese", value, method, old, **like), shock
    if given := arguments.change_amount:
        step = stated(bench, "given", "Mudança suposta", given, rate.unit, kind="change")
        if (value := printed(rate) + printed(step)) <= 0:
            raise NoDataError("Essa queda passa da própria cotação.")
        new = derived(
            bench, "new_rate", "Cotação na hipótese", value, f"{rate.text} {step.text}", old, **like
        )
    else:
        assert arguments.target_rate
        new = stated(bench, "new_rate", "Cotação suposta", arguments.target_rate, rate.unit, **like)
    moved, method = change(rate.value, new.value), "cotação suposta ÷ cotação − 1"
    return new, derived(
        bench, "shock", "Variação na hipótese", moved, method, old, unit=PERCENT, kind="change"
    )


def plan(outline: Outline) -> None:
    query = outline.query
    if any(number.role == "part" for number in query.numbers) and query.amounts:
        return  # The list values each part at its own rate.
    base, hypotheses = _hypotheses(outline)
    days = [day for day in outline.named_days if day <= outline.today] or [outline.today]
    start = {"day": days[0], "base_rate": base}
    for asset in [] if query.amounts else outline.assets():
        for hypothesis in _about(outline, asset, hypotheses):
            outline.call("scenario", asset=asset, **start, **hypothesis)
    effects = [
        (step, amount)
        for amount in query.amounts
        for asset in pairs_for(outline, amount)
        for step in _on_amount(outline, asset, amount, start, _about(outline, asset, hypotheses))
    ]
    if len(effects) > len(query.amounts) > 1:
        outline.gaps.append("Só somo vários valores sob uma hipótese por vez.")
    elif len(effects) == len(query.amounts) > 1:
        net_of(outline, effects, "difference")
        if len({amount.role for amount in query.amounts}) == 1:
            steps = tuple(step for step, _ in effects)
            outline.call(
                "calculate", steps, operation="sum", facts=[f"s{n}.new_value" for n in steps]
            )


def _hypotheses(outline: Outline) -> tuple[float | None, list[tuple[Number, dict[str, float]]]]:
    """The rate that they start from, if one is given, and each with the number that makes it."""
    query, moves = (
        outline.query,
        outline.take(*SIGNS, unit=PERCENT) + outline.take(*SIGNS, unit="BRL"),
    )
    rates = outline.take("booked", "budget") if moves or not query.amounts else []
    rates += outline.take("rate", "level")
    targets = outline.take("target")
    is_a_path = not query.amounts and len(rates) + len(targets) == 2
    base = rates.pop(0).value if rates and (moves or is_a_path) else None
    outline.take("claim")
    if any(span.grain == "rolling" and span.last <= outline.today for span in query.periods):
        outline.gaps.append(
            "Uma hipótese parte da cotação de um dia; não usei o prazo que você deu."
        )
    found = [(rate, {"target_rate": rate.value}) for rate in [*rates, *targets]]
    # People who say that the real falls 5% mean that what they owe costs 5% more.
    turn = -1 if query.amounts and "BRL" in query.subjects and moves else 1
    if turn < 0:
        outline.assumptions.append(
            "Li a variação do real como a da outra moeda, em sentido contrário."
        )
    for move in moves:
        name = "change_percent" if move.unit == PERCENT else "change_amount"
        found += [(move, {name: turn * sign * move.value}) for sign in SIGNS[move.role]]
    if not found:
        outline.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
    return base, found


def _about(
    outline: Outline, asset: Asset, hypotheses: list[tuple[Number, dict[str, float]]]
) -> list[dict[str, float]]:
    own = [hypothesis for number, hypothesis in hypotheses if is_about(number, asset)]
    if hypotheses and not own:
        outline.gaps.append(f"A hipótese não é sobre {currency_name(asset.base)}.")
    return own


def _on_amount(
    outline: Outline,
    asset: Asset,
    amount: Amount,
    start: dict[str, Any],
    own: list[dict[str, float]],
) -> list[int]:
    """The steps that give the amount's difference. `convert` adds any costs."""
    value = amount.value if asset.base == amount.currency else None
    sums, costs = sum_arguments(outline), cost_arguments(outline, amount)
    grid = {f"{k}s": [h[k] for h in own if k in h] for k in ("change_percent", "target_rate")}
    if value and sum(map(len, grid.values())) == len(own) > 2 and not (sums or costs[0]):
        outline.call(
            "scenario_grid", asset=asset, amount=value, side=side_of(outline), **start, **grid
        )
        return []
    before = {name: given for name, given in sums.items() if value and name in Sums.model_fields}
    steps = [
        outline.call("scenario", asset=asset, amount=value, **start, **h, **before) for h in own
    ]
    for step, charges in product(steps, costs):
        if charges or sums != before or not value:
            money, rate = money_arguments(asset, amount), f"s{step}.new_rate"
            outline.call("convert", (step,), **money, rate_fact=rate, **charges, **sums)
    return steps if value else []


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

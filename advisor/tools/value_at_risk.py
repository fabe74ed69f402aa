from itertools import product
from typing import Annotated, Any

from dateutil.relativedelta import relativedelta
from pydantic import Field

from advisor.analytics.risk import window_changes
from advisor.analytics.series import require
from advisor.answers.refusals import refusal
from advisor.calendars import business_days
from advisor.domain.fact import PERCENT
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import (
    between_days,
    fact_dates,
    quotes,
    sentence,
)
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
    side_of,
)
from advisor.toolkit.arguments import STATED, Arguments, Pair
from advisor.toolkit.costs import (
    Side,
)
from advisor.toolkit.money_facts import (
    StatedAmount,
    percent_of,
    stated,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

YEARS = 5
# With fewer windows than this, a tail says nothing.
MIN_WINDOWS = 250


class ValueAtRiskArguments(Arguments):
    asset: Pair
    amount: StatedAmount = Field(description="A exposição, na primeira moeda do par.")
    side: Side = Field(description="paying: perde na alta. receiving: perde na queda.")
    horizon: int = Field(21, ge=1, le=252, description="Em pregões.")
    confidence: Annotated[float | None, STATED] = Field(
        None, ge=50, lt=100, description="Em %. Vazio: 95."
    )


def value_at_risk(arguments: ValueAtRiskArguments, bench: Workbench) -> None:
    pair, horizon, level = arguments.asset, arguments.horizon, arguments.confidence or 95
    [prices] = bench.load([pair], bench.as_of - relativedelta(years=YEARS), bench.as_of)
    require(prices.closes, horizon + MIN_WINDOWS, "O valor em risco")
    bench.reading = f"valor em risco histórico de uma exposição em {pair}"
    rate = bench.rate(
        "rate", f"Cotação {of_pair(pair)}", prices, bench.quote_on(prices, bench.as_of)
    )
    amount = stated(bench, "amount", "Exposição", arguments.amount, pair.base)
    value = worth(bench, "value", "Exposição convertida", amount, pair, rate)
    sign, who, way = (1, "paga", "alta") if arguments.side == "paying" else (-1, "recebe", "queda")
    losses = window_changes(prices.closes, horizon) * sign
    dates: dict[str, Any] = {"start": prices.first_day, "end": prices.last_day}
    windows = f"janelas de {quotes(horizon)} {between_days(prices.first_day, prices.last_day)}"
    share = f"{level:g}%".replace(".", ",")
    tail = bench.fact(
        "tail",
        f"{sentence(way)} no percentil",
        max(float(losses.quantile(level / 100)), 0),
        f"percentil {share[:-1]} das {windows}, com interpolação linear",
        prices,
        **dates,
    )
    worst = bench.fact(
        "worst", f"Maior {way}", float(losses.max()), f"a pior das {windows}", prices, **dates
    )
    at_risk = percent_of(bench, "at_risk", "Valor em risco", value, tail)
    most = percent_of(bench, "worst_loss", "Perda na pior janela", value, worst)
    holder = f"Para quem {who} {cite(amount)} ({cite(value)} em {fact_dates(rate)}), "
    text = f"o valor em risco histórico, a {share} e em {quotes(horizon)}, é de {cite(at_risk)}"
    bench.text.say(
        "at_risk",
        f"{holder}{text}: em {share} das {windows}, a {way} não passou de {cite(tail)}.",
        holder,
    )
    text = f"a pior das janelas, uma {way} de {cite(worst)}, equivale a uma perda de {cite(most)}."
    bench.text.say("worst", holder + text, holder)
    bench.limitations.append(
        "O valor em risco resume janelas passadas, que se sobrepõem. Não é previsão nem "
        "limite para as perdas."
    )


def plan(outline: Outline) -> None:
    held, lengths = foreign_amounts(outline), outline.take("length")
    levels = outline.take("confidence", "number", unit=PERCENT)
    ahead = [span.last for span in outline.query.periods if span.last > outline.today]
    if len(held) != 1 or len(ahead) < len(outline.query.periods):
        outline.gaps.append(refusal("risk"))
        return
    horizons = [
        *map(outline.in_quotes, lengths),
        *(business_days.count_after(outline.today, end) for end in ahead),
    ]
    if not horizons:
        outline.assumptions.append("A pergunta não dá o prazo; usei 21 pregões, cerca de um mês.")
    sides = [side] if (side := side_of(outline)) else ["paying", "receiving"]
    money = {"asset": f"{held[0].currency}/BRL", "amount": held[0].value}
    for each, horizon, level in product(
        sides, horizons or [21], [n.value for n in levels] or (None,)
    ):
        outline.call("value_at_risk", side=each, horizon=horizon, confidence=level, **money)


TOOL = Tool(
    name="value_at_risk",
    title="Valor em risco",
    description="O valor em risco histórico de uma exposição, e a pior janela, nos últimos "
    "cinco anos.",
    arguments=ValueAtRiskArguments,
    run=value_at_risk,
    sample={"asset": "USD/BRL", "amount": 1000, "side": "paying"},
    position=108,
    serves={"risk": Offer("O valor em risco", "Qual o VaR de {amount} a pagar?")},
    reads=("length",),
    plan=plan,
)

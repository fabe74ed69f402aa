import re
from typing import Annotated, Any

from dateutil.relativedelta import relativedelta
from pydantic import Field

from advisor.answers.refusals import refusal
from advisor.calendars import business_days
from advisor.domain.fact import PERCENT
from advisor.domain.query import Number
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.period_phrases import unit_length
from advisor.portuguese.printing import (
    day,
    printed,
)
from advisor.portuguese.text import fold
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
)
from advisor.toolkit.arguments import STATED, Day, Pair
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    derived,
    percent_apart,
    stated,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench

_WORKING = re.compile(r"ut|d\.?u")
Interest = Annotated[float, Field(ge=-3, le=1000, description="Em % ao ano."), STATED]


class ForwardRateArguments(RateChoice):
    asset: Pair
    local_interest: Interest
    foreign_interest: Interest
    maturity: Day
    working_days: Annotated[int | None, STATED] = Field(
        None, gt=0, le=8000, description="Só se o usuário os contou."
    )
    amount: StatedAmount | None = Field(None, description="Na primeira moeda do par.")


def forward_rate(arguments: ForwardRateArguments, bench: Workbench) -> None:
    pair, start, end = arguments.asset, bench.past_day(arguments.day), arguments.maturity
    if not 0 < (end - start).days <= 30 * 366:
        raise NoDataError("O vencimento deve vir depois do dia da cotação, e em até 30 anos.")
    if (arguments.working_days or 0) > (end - start).days:
        raise NoDataError("O prazo tem mais dias úteis do que dias corridos.")
    spot, which = chosen_rate(bench, pair, arguments)
    bench.reading = f"taxa a termo de {pair} para {day(end)}, com os juros informados"
    local = stated(bench, "local", "Juro em reais, ao ano", arguments.local_interest, PERCENT)
    foreign = stated(bench, "foreign", "Juro externo, ao ano", arguments.foreign_interest, PERCENT)
    working, running = (
        arguments.working_days or business_days.count_after(start, end),
        (end - start).days,
    )
    growth = (1 + local.value / 100) ** (working / 252) / (1 + foreign.value / 100 * running / 360)
    method = (
        f"{spot.text} × (1 + {local.text})^({working} ÷ 252) ÷ (1 + {foreign.text} × "
        f"{running} ÷ 360)"
    )
    value = float(printed(spot)) * growth
    rate = derived(bench, "forward", "Taxa a termo", value, method, spot, decimals=spot.decimals)
    premium = percent_apart(
        bench, "premium", "Distância da taxa a termo à taxa à vista", rate, spot
    )
    bench.text.say(
        "forward",
        f"Com juros de {cite(local)} ao ano aqui e de {cite(foreign)} lá fora, a taxa a "
        "termo teórica "
        f"{of_pair(pair)} para {day(end)} ({running} dias corridos, {working} úteis) é de "
        f"{cite(rate)}, "
        f"{apart(premium)} da {which} ({cite(spot)}).",
    )
    if arguments.amount:
        amount = stated(bench, "amount", "Valor em moeda estrangeira", arguments.amount, pair.base)
        converted = worth(bench, "converted", "Valor a termo", amount, pair, rate)
        bench.text.say("converted", f"À taxa a termo, {cite(amount)} dão {cite(converted)}.")
    bench.limitations.append(
        "É uma conta sobre os juros que você deu: não é previsão nem cotação de banco."
    )


def plan(outline: Outline) -> None:
    query, held = outline.query, foreign_amounts(outline)
    local, foreign = outline.take("local_interest"), outline.take("foreign_interest")
    rates = outline.take("booked", "budget") + outline.take("rate", "target", "level", "market")
    terms = [n for n in query.numbers if n.role == "length"]
    ahead = [span.last for span in query.periods if span.last > outline.today]
    working = [int(term.value) for term in terms if _WORKING.search(fold(term.text))][:1]
    ahead += [
        outline.today + _length(term) for term in terms if not _WORKING.search(fold(term.text))
    ]
    ahead = ahead or [business_days.shifted(outline.today, min(count, 8000)) for count in working]
    asset, amount = outline.assets()[0], held[0].value if len(held) == 1 else None
    is_an_offer = ahead and not any(rate.role in ("booked", "target") for rate in rates)
    if len(local) == len(foreign) == 1 and ahead and len(rates) < 2:
        outline.used += terms
        interest = {"local_interest": local[0].value, "foreign_interest": foreign[0].value}
        spot = rates[0].value if rates else None
        for end in dict.fromkeys(ahead):
            outline.call(
                "forward_rate",
                asset=asset,
                maturity=end,
                working_days=working[0] if working else None,
                stated_rate=spot,
                amount=amount,
                **interest,
            )
    elif len(rates) == 2 and not (local or foreign) and (not held or is_an_offer):
        # The premium of an offer over the spot rate.
        outline.used += terms
        market, own = (rate.value for rate in sorted(rates, key=lambda n: n.role != "market"))
        outline.call("my_rate", asset=asset, own_rate=own, market_rate=market, amount=amount)
    elif (
        amount
        and rates
        and not (local or foreign)
        and (len(rates) > 1 or not ahead)
        and not query.asks("better_offer")
    ):
        fixings: list[dict[str, Any]] = [{"fixing": rate.value} for rate in rates[1:]]
        for fixing in fixings or [{"day": outline.days(and_today=False)[-1]}]:
            outline.call(
                "ndf", asset=asset, notional=amount, contract_rate=rates[0].value, **fixing
            )
    else:
        outline.gaps.append(refusal("forward"))


def _length(term: Number) -> relativedelta:
    return unit_length(term.unit if term.unit and term.unit.islower() else "dia") * min(
        int(term.value), 999
    )


TOOL = Tool(
    name="forward_rate",
    title="Taxa a termo",
    description="A taxa a termo teórica para um vencimento, com os dois juros que o usuário deu.",
    arguments=ForwardRateArguments,
    run=forward_rate,
    sample={
        "asset": "USD/BRL",
        "local_interest": 5,
        "foreign_interest": 3,
        "maturity": "2030-01-02",
    },
    position=106,
    serves={
        "forward": Offer(
            "Uma taxa a termo",
            "Qual a taxa a termo do dólar para 90 dias, com juros de 15% aqui e 4% nos EUA?",
        )
    },
    reads=("length",),
    plan=plan,
)

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Any, NamedTuple

from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, rrule
from pydantic import Field

from advisor.analytics.series import at
from advisor.answers.refusals import refusal
from advisor.calendars import business_days
from advisor.calendars.legal_rules import RULES, Purpose, Rule
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.domain.query import Span
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import (
    day,
    fact_dates,
    month_name,
    printed,
    rate_decimals,
    sentence,
)
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
    own_spans,
    side_of,
)
from advisor.toolkit.arguments import STATED, Arguments, Currency, Day
from advisor.toolkit.costs import (
    Side,
)
from advisor.toolkit.money_facts import (
    StatedAmount,
    derived,
    stated,
    stated_rate,
    total,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_EVENTS = 100
_DOLLAR = Asset("USD/BRL")
HOW_TO_GET_IT = (
    "Consulte-a no site do Banco Central, ou importe um arquivo dela, para valer como PTAX; "
    "nenhuma outra taxa a substitui."
)


class Event(Arguments):
    day: Day
    amount: StatedAmount | None = None
    currency: Currency = "USD"


class LegalRateArguments(Arguments):
    purpose: Purpose = Field(
        description="income e deduction são do carnê-leão; import, do Siscomex."
    )
    events: list[Event] = Field(
        min_length=1,
        max_length=MAX_EVENTS,
        description="Cada um com day (o do recebimento, registro ou balanço) e, se houver, "
        "amount e currency.",
    )
    side: Side | None = Field(None, description="No balanço: paying é passivo; receiving, ativo.")
    contract_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="Em uma remessa, a taxa do contrato de câmbio."
    )


class _Found(NamedTuple):
    rates: dict[str, Fact]
    amount: Fact | None
    values: dict[str, Fact]
    """Both by side."""


def legal_rate(arguments: LegalRateArguments, bench: Workbench) -> None:
    rule, events = RULES[arguments.purpose], arguments.events
    sides: Sequence[str] = rule.sides
    if len(sides) > 1 and arguments.side:
        sides = ["venda" if arguments.side == "paying" else "compra"]
    bench.reading = f"taxa que a regra pede para {rule.use}"
    bench.limitations += filter(
        None, [rule.caveat, "Dou a taxa e a conversão, e não o imposto devido."]
    )
    found: list[tuple[Event, _Found]] = []
    for n, event in enumerate(events, 1):
        try:
            found.append((event, _converted(bench, arguments, rule, sides, event, n)))
        except NoDataError as error:
            bench.gaps.append(str(error))
            text = (
                f"Para {_when(rule, event)}, a regra pede a PTAX de {day(rule.day_for(event.day))}."
            )
            bench.text.say(f"day_{n}", text)
    if len(events) == 1 and found:
        _tell_one(bench, rule, *found[0])
        if arguments.contract_rate and arguments.purpose == "remittance":
            _tell_contract(bench, arguments.contract_rate, *found[0])
    elif found:
        _tell_many(bench, rule, sides, found, is_whole=len(found) == len(events))
    text = (
        f"Para {rule.use}, vale a PTAX de {' ou de '.join(rule.sides)} {rule.which_day} "
        f"({rule.basis})."
    )
    bench.text.end_paragraph()
    bench.text.say("rule", text)


def _when(rule: Rule, event: Event) -> str:
    return month_name(event.day) if rule.is_monthly else day(event.day)


def _converted(
    bench: Workbench,
    arguments: LegalRateArguments,
    rule: Rule,
    sides: Sequence[str],
    event: Event,
    n: int,
) -> _Found:
    if arguments.purpose == "shipment":
        raise NoDataError(
            "Só leio o boletim de fechamento da PTAX, e essa regra pede o de abertura. "
            "Consulte-o no site do Banco Central."
        )
    if event.day < rule.since:
        raise NoDataError(f"Essa regra só vale desde {day(rule.since)}.")
    by_dollar = arguments.purpose in ("income", "deduction")
    pair = _DOLLAR if by_dollar else Asset(f"{event.currency}/BRL")
    rates = {
        side: _ptax(bench, pair, side, rule.day_for(event.day), f"{side}_{n}") for side in sides
    }
    if not event.amount:
        if event.currency != pair.base:
            text = "No carnê-leão, outra moeda passa antes a dólares, pela paridade do próprio dia."
            bench.text.say("through_dollars", text)
        return _Found(rates, None, {})
    amount = held = stated(
        bench, f"amount_{n}", "Valor em moeda estrangeira", event.amount, event.currency
    )
    if event.currency != pair.base:
        held = _in_dollars(bench, amount, event.day, n)
    values = {
        side: worth(bench, f"value_{side}_{n}", "Valor em reais", held, pair, rate)
        for side, rate in rates.items()
    }
    return _Found(rates, amount, values)


def _in_dollars(bench: Workbench, amount: Fact, when: date, n: int) -> Fact:
    """The carnê-leão takes another currency into dollars first, on the day of the event."""
    when, pair = business_days.on_or_before(when), Asset(f"{amount.unit}/USD")
    own = _ptax(bench, Asset(f"{amount.unit}/BRL"), "venda", when, f"own_{n}")
    dollar = _ptax(bench, _DOLLAR, "venda", when, f"dollar_{n}")
    value, method = own.value / dollar.value, f"{own.text} ÷ {dollar.text}"
    parity = derived(
        bench,
        f"parity_{n}",
        "Paridade",
        value,
        method,
        own,
        dollar,
        unit="USD",
        decimals=rate_decimals(value),
    )
    dollars = worth(bench, f"dollars_{n}", "Valor em dólares", amount, pair, parity)
    text = (
        f"{cite(amount)} passam antes a {cite(dollars)}, pela paridade de {day(when)} "
        f"({cite(parity)})."
    )
    bench.text.say(f"dollars_{n}", text)
    return dollars


def _ptax(bench: Workbench, pair: Asset, side: str, when: date, name: str) -> Fact:
    """Of that very day: the one before it is another rate."""
    if when > bench.as_of:
        raise NoDataError(f"A PTAX de {day(when)} ainda não saiu.")
    try:
        [prices] = bench.load([pair], when, when, only="ptax")
    except NoDataError as error:
        raise NoDataError(
            f"Não tenho a PTAX {of_pair(pair)} que a regra pede. {HOW_TO_GET_IT}"
        ) from error
    series = bench.column(prices, "buy") if side == "compra" else prices
    if series.closes.empty or series.last_day != when:
        raise NoDataError(
            f"Não tenho a PTAX de {side} {of_pair(pair)} de {day(when)}. {HOW_TO_GET_IT}"
        )
    return bench.rate(name, f"PTAX de {side} {of_pair(pair)}", series, at(series.closes, -1))


def _tell_one(bench: Workbench, rule: Rule, event: Event, found: _Found) -> None:
    opening = f"Para {_when(rule, event)}, "
    for side, rate in found.rates.items():
        ptax = f"{rate.label} de {fact_dates(rate)}"
        text = f"a taxa é de {cite(rate)}, a {ptax}."
        if found.amount:
            text = (
                f"{cite(found.amount)} valem {cite(found.values[side])}, pela {ptax} "
                f"({cite(rate)})."
            )
        bench.text.say(side, opening + text, opening)


def _tell_contract(bench: Workbench, given: float, event: Event, found: _Found) -> None:
    pair = Asset(f"{event.currency}/BRL")
    rate = stated_rate(bench, "contract_rate", "Taxa do contrato", given, pair)
    text = f"A taxa do contrato, de {cite(rate)}, não é maior, e por isso vale a PTAX."
    if printed(rate) > printed(found.rates["venda"]):
        text = f"A taxa do contrato, de {cite(rate)}, é maior, e por isso é ela que vale"
        if found.amount:
            value = worth(
                bench, "by_contract", "Valor pela taxa do contrato", found.amount, pair, rate
            )
            text += f": {cite(found.amount)} dão {cite(value)}"
        text += "."
    bench.text.say("contract", text)


def _tell_many(
    bench: Workbench,
    rule: Rule,
    sides: Sequence[str],
    found: list[tuple[Event, _Found]],
    *,
    is_whole: bool,
) -> None:
    has_amounts = all(each.amount for _, each in found)
    columns = ["Referência", "Cotação de", *(f"PTAX de {side}" for side in sides)]
    rows: list[list[str | Fact]] = [
        [sentence(_when(rule, event)), day(rule.day_for(event.day)), *each.rates.values()]
        for event, each in found
    ]
    if has_amounts:
        columns += ["Valor", *(f"Em reais, pela de {side}" for side in sides)]
        for row, (_, each) in zip(rows, found, strict=True):
            row += [each.amount or "–", *each.values.values()]
    bench.table(f"PTAX para {rule.use}", columns, rows)
    for side in sides if has_amounts and is_whole else []:
        whole = total(
            bench, f"total_{side}", "Total em reais", [each.values[side] for _, each in found]
        )
        bench.text.say(
            f"total_{side}",
            f"Pela PTAX de {side} de cada data, os {len(found)} valores somam {cite(whole)}.",
        )
    if not (has_amounts and is_whole):
        ends = " a ".join(dict.fromkeys(_when(rule, found[n][0]) for n in (0, -1)))
        bench.text.say("table", f"A tabela traz a PTAX de cada data, de {ends}.")


def plan(outline: Outline) -> None:
    query = outline.query
    purposes = [purpose for purpose in RULES if query.asks(f"for_{purpose}")]
    if query.asks("for_other") or not purposes:
        outline.gaps.append(refusal("legal_rate"))
        return
    if not query.periods:
        outline.assumptions.append("A pergunta não dá a data; usei a mais recente.")
    rates = outline.take("rate", "booked") if purposes == ["remittance"] else []
    asked = {"side": side_of(outline), "contract_rate": rates[0].value if rates else None}
    for purpose in purposes:
        events = [
            {"day": when, "amount": amount.value, "currency": amount.currency}
            for amount in foreign_amounts(outline)
            for when in _days(outline, purpose, own_spans(outline, amount), has_amount=True)
        ] or [
            {"day": when, "currency": asset.base}
            for asset in outline.assets()
            for when in _days(outline, purpose, query.periods, has_amount=False)
        ]
        # One amount on several days is not several amounts, and has no total.
        is_one = len(query.amounts) == 1 and not query.asks("each_month")
        for group in [[each] for each in events] if is_one else [events]:
            step = outline.call("legal_rate", purpose=purpose, events=group, **asked)
    if query.asks("total") and len(events) < 2:
        outline.gaps.append(refusal("total"))
    has_own_rate = any(number.role in ("rate", "booked") for number in query.numbers)
    if query.asks("gain_loss", "my_rate") and has_own_rate and not rates:
        _against_own_rate(outline, step, purposes, events)


def _against_own_rate(
    outline: Outline, step: int, purposes: list[Purpose], events: list[dict[str, Any]]
) -> None:
    sides, rates = RULES[purposes[0]].sides, outline.take("rate", "booked")
    if len(purposes) * len(events) * len(rates) != 1:
        outline.gaps.append("Dou a taxa da regra, mas não a diferença dela para a sua.")
        return
    side = sides[0] if len(sides) == 1 else "compra" if outline.query.asks("receiving") else "venda"
    outline.call(
        "my_rate",
        (step,),
        asset=f"{events[0]['currency']}/BRL",
        own_rate=rates[0].value,
        amount=events[0].get("amount"),
        rate_fact=f"s{step}.{side}_1",
    )


def _days(outline: Outline, purpose: Purpose, spans: list[Span], *, has_amount: bool) -> list[date]:
    """A longer period is each of its months, unless it is one balance sheet's."""
    days, today = [], outline.today
    for span in spans:
        if span.grain == "day" or not RULES[purpose].is_monthly:
            days += outline.days([span], and_today=False)
        elif purpose == "balance" and has_amount:
            days.append(span.last)
        else:
            first = max(span.first, span.last - relativedelta(months=MAX_EVENTS - 1))
            months = rrule(
                MONTHLY, first.replace(day=1), until=min(span.last, max(today, span.first))
            )
            days += [month.date() for month in months]
    return days or [today.replace(day=1) - timedelta(days=1) if purpose == "balance" else today]


TOOL = Tool(
    name="legal_rate",
    action="DATA_FETCH",
    title="Taxa que a regra pede",
    description="A PTAX que uma regra manda usar (carnê-leão, Siscomex, nota de "
    "exportação, remessa, "
    "balanço), com o dia, o lado, a base legal e o valor convertido. Nunca o imposto.",
    arguments=LegalRateArguments,
    run=legal_rate,
    sample={"purpose": "income", "events": [{"day": "2025-06-18", "amount": 1000}]},
    stands_alone=False,
    position=88,
    serves={"legal_rate": Offer("O dólar do carnê-leão", "Qual o dólar do carnê-leão deste mês?")},
    plan=plan,
)

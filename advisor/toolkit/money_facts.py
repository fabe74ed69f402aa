"""Money that reconciles: each amount is computed from others as they are printed, and rounded."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from advisor.domain.asset import Asset, Money
from advisor.domain.fact import PERCENT, USER, Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import CRYPTO
from advisor.portuguese.printing import day, fact_dates, printed, rate_decimals, rounded
from advisor.toolkit.arguments import STATED, Arguments, Day
from advisor.toolkit.workbench import Workbench

StatedAmount = Annotated[
    float, Field(gt=0, le=1e15, description="O valor que o usuário deu."), STATED
]
MAX_DECIMALS = 8


class RateChoice(Arguments):
    """The rate of a day, unless the user or an earlier step gives one."""

    day: Day | None = Field(None, description="Vazio: a data de referência.")
    stated_rate: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e9, description="Uma taxa que o usuário deu no lugar da cotação."
    )
    rate_fact: str | None = Field(
        None, description="Um fato de uma dependência a usar como taxa, como s1.mean."
    )


def stated(bench: Workbench, name: str, label: str, value: float, unit: str, **fields: Any) -> Fact:
    """It keeps every digit that the user gave."""
    least = fields.pop("decimals", _places(unit))
    decimals = next(
        (n for n in range(least, MAX_DECIMALS) if round(value, n) == value), MAX_DECIMALS
    )
    method = "informado na pergunta"
    return bench.fact(
        name, label, value, method, unit=unit, source=USER, decimals=decimals, **fields
    )


def stated_rate(bench: Workbench, name: str, label: str, value: float, pair: Asset) -> Fact:
    return stated(bench, name, label, value, pair.quote, decimals=rate_decimals(value))


def derived(
    bench: Workbench,
    name: str,
    label: str,
    value: float | Decimal,
    method: str,
    *used: Fact,
    **fields: Any,
) -> Fact:
    """A value computed from `used`, whose dates, sources and quotes it inherits.

    Its unit is the first one's. An amount, which is money with no `decimals` given, is rounded.
    """
    dated = [end for fact in used for end in (fact.start, fact.end) if end]
    sources = [fact.source for fact in used if fact.source != USER]
    unit = fields.pop("unit", used[0].unit)
    inherited = {
        "asset": " × ".join(dict.fromkeys(fact.asset for fact in used if fact.asset)) or None,
        "start": min(dated, default=None),
        "end": max(dated, default=None),
        "source": ", ".join(dict.fromkeys(sources)) or USER,
        "asked": tuple(dict.fromkeys(asked for fact in used for asked in fact.asked)),
        "datasets": tuple(dict.fromkeys(id for fact in used for id in fact.datasets)),
        "decimals": _places(unit),
    }
    if unit.isupper() and "decimals" not in fields:
        value = rounded(value, _places(unit))
    return bench.fact(name, label, float(value), method, unit=unit, **(inherited | fields))


def worth(bench: Workbench, name: str, label: str, amount: Fact, pair: Asset, rate: Fact) -> Fact:
    """The amount in the pair's other currency."""
    value, currency = Money(printed(amount), amount.unit).exchanged(pair, printed(rate))
    sign = "×" if amount.unit == pair.base else "÷"
    method = f"valor {sign} taxa = {amount.text} {sign} {rate.text}"
    return derived(bench, name, label, value, method, rate, amount, unit=currency)


def total(bench: Workbench, name: str, label: str, parts: Sequence[Fact], **fields: Any) -> Fact:
    value, method = sum(map(printed, parts), Decimal()), " + ".join(part.text for part in parts)
    return derived(bench, name, label, value, f"soma: {method}", *parts, **fields)


def difference(
    bench: Workbench, name: str, label: str, new: Fact, old: Fact, **fields: Any
) -> Fact:
    value, method = printed(new) - printed(old), f"diferença: {new.text} − {old.text}"
    return derived(bench, name, label, value, method, new, old, **({"kind": "change"} | fields))


def percent_of(bench: Workbench, name: str, label: str, amount: Fact, percent: Fact) -> Fact:
    value = printed(amount) * printed(percent) / 100
    return derived(bench, name, label, value, f"{amount.text} × {percent.text}", amount)


def percent_apart(bench: Workbench, name: str, label: str, new: Fact, old: Fact) -> Fact:
    value, method = (printed(new) / printed(old) - 1) * 100, f"{new.text} ÷ {old.text} − 1"
    return derived(bench, name, label, value, method, new, old, unit=PERCENT, kind="change")


def rate_between(bench: Workbench, name: str, label: str, local: Fact, foreign: Fact) -> Fact:
    value, method = float(printed(local) / printed(foreign)), f"{local.text} ÷ {foreign.text}"
    return derived(bench, name, label, value, method, local, decimals=rate_decimals(value))


def market_rate(bench: Workbench, asset: Asset, when: date, name: str = "rate") -> Fact:
    [prices] = bench.load([asset], when, when, latest=True)
    quote = bench.quote_on(prices, when)
    return bench.rate(name, f"Cotação de {asset}", prices, quote, asked=(when,))


def chosen_rate(
    bench: Workbench, asset: Asset, choice: RateChoice, name: str = "rate"
) -> tuple[Fact, str]:
    """The rate, and what to call it after "pela"."""
    if choice.rate_fact:
        rate = bench.input(choice.rate_fact.strip("{} "))
        is_a_price = rate.measure in ("quote", "mean", "max", "min") and rate.source != USER
        is_supposed = rate.id.endswith(".new_rate")
        if rate.asset != asset or not (is_a_price or is_supposed):
            raise NoDataError(f"A taxa indicada para a conversão não é uma cotação de {asset}.")
        if is_supposed:
            return rate, "cotação da hipótese"
        when = f" em {fact_dates(rate)}" * (rate.measure == "quote")
        return rate, f"{rate.label[0].lower()}{rate.label[1:]}{when}"
    if value := choice.stated_rate:
        return stated_rate(bench, name, "Taxa informada", value, asset), "taxa informada"
    rate = market_rate(bench, asset, bench.past_day(choice.day), name)
    assert rate.end
    return rate, f"cotação de {day(rate.end)}"


def _places(unit: str) -> int:
    return MAX_DECIMALS if unit in CRYPTO else 2

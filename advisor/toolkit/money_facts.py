"""Facts that the tools on amounts share. Money is rounded only when it is printed."""

from datetime import date
from typing import Annotated, Any

from pydantic import Field

from advisor.domain.asset import Asset, Money
from advisor.domain.fact import PERCENT, USER, Fact
from advisor.portuguese.currencies import CRYPTO
from advisor.toolkit.arguments import STATED
from advisor.toolkit.workbench import Workbench

StatedAmount = Annotated[
    float, Field(gt=0, le=1e15, description="O valor que o usuário deu."), STATED
]


def stated(bench: Workbench, name: str, label: str, value: float, unit: str, **fields: Any) -> Fact:
    method, fields = "informado na pergunta", _places(unit) | fields
    return bench.fact(name, label, value, method, unit=unit, source=USER, **fields)


def stated_cost(bench: Workbench, name: str, label: str, percent: float) -> Fact:
    """A cost such as 0,025% keeps its digits."""
    decimals = 2 if round(percent, 2) == percent else 4
    return stated(bench, name, label, percent, PERCENT, decimals=decimals)


def derived(
    bench: Workbench, name: str, label: str, value: float, method: str, rate: Fact, **fields: Any
) -> Fact:
    """A value computed from `rate`, whose dates, source and quotes it inherits."""
    inherited = rate.model_dump(
        include={"asset", "start", "end", "source", "asked", "datasets", "unit"}
    )
    return bench.fact(
        name, label, value, method, **(inherited | _places(fields.get("unit", rate.unit)) | fields)
    )


def worth(
    bench: Workbench,
    name: str,
    label: str,
    money: Money,
    pair: Asset,
    rate: Fact,
    method: str = "valor × cotação",
) -> Fact:
    value, currency = money.exchanged(pair, rate.value)
    return derived(bench, name, label, value, method, rate, unit=currency)


def market_rate(bench: Workbench, asset: Asset, day: date, name: str = "rate") -> Fact:
    [prices] = bench.load([asset], day, day, latest=True)
    quote = bench.quote_on(prices, day)
    return bench.rate(name, f"Cotação de {asset}", prices, quote, asked=(day,))


def _places(unit: str) -> dict[str, Any]:
    return {"decimals": 8 if unit in CRYPTO else 2}

"""An alert's condition: in words, and checked against the market. No model takes part."""

from datetime import datetime, timedelta
from decimal import Decimal

from pydantic import TypeAdapter, ValidationError

from advisor.analytics.series import at, require
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.plan import Step
from advisor.domain.run import Request, StepCall
from advisor.domain.schedule import Condition, Reading
from advisor.errors import BadInputError, NoDataError
from advisor.executor import Executor
from advisor.market.prices import Prices
from advisor.portuguese.currencies import CODES, INSTRUMENT_UNITS, of_pair, price_unit
from advisor.portuguese.printing import fact_dates, fact_text, quotes, sentence
from advisor.toolkit.arguments import AnyAsset
from advisor.toolkit.indicators import Indicators
from advisor.toolkit.workbench import Workbench
from advisor.understanding.conversation import with_query

_ASSET: TypeAdapter[str] = TypeAdapter(AnyAsset)
_STEP = Step(id=1, action="INDICATOR_CALC", description="Conferir a condição")
_SIDES = {"above": "acima", "below": "abaixo"}
_MOVES = {"up": "alta", "down": "queda", "either": "alta ou queda"}


def known_asset(text: str) -> str:
    """As the tools spell it. A mistyped one would make an alert that never has data."""
    try:
        asset = _ASSET.validate_python(text)
    except ValidationError:
        asset = ""
    if asset in INSTRUMENT_UNITS or set(asset.split("/")) <= set(CODES):
        return asset
    raise BadInputError(
        f"Não conheço o ativo “{text}”. Use um par, como USD/BRL, ou {', '.join(INSTRUMENT_UNITS)}."
    )


def in_words(condition: Condition) -> str:
    name = of_pair(condition.asset)
    match condition.kind:
        case "price":
            level = _printed(condition, price_unit(condition.asset), at_least=2)
            return f"cotação {name} {_SIDES[condition.direction]} de {level}"
        case "change":
            move, size = _MOVES[condition.direction], _printed(condition, PERCENT)
            return f"{move} {name} de mais de {size} em {quotes(condition.quotes)}"
        case "rsi":
            side, level = _SIDES[condition.direction], _printed(condition, "")
            return f"RSI de {quotes(condition.quotes)} {name} {side} de {level}"


def check(condition: Condition, request: Request, when: datetime, executor: Executor) -> Reading:
    """A value that is missing or out of date is neither true nor false."""
    try:
        return _compare(condition, with_query(request, executor.store), when, executor)
    except (NoDataError, BadInputError) as error:
        return Reading(met=None, text=str(error), checked_at=when)


def is_far_off(condition: Condition, reading: Reading) -> bool:
    """As a level meant for another pair is, or "5.300" for 5,30."""
    if condition.kind != "price" or not reading.fact:
        return False
    return not 1 / 2 < condition.threshold / reading.fact.value < 2


def _compare(condition: Condition, request: Request, when: datetime, executor: Executor) -> Reading:
    bench = executor.workbench(StepCall(request=request, step=_STEP, inputs=[]))
    fact, prices = _measure(condition, bench)
    # The gaps so far may be about the question; this call adds one if the last quote is too old.
    bench.gaps.clear()
    bench.quote_on(prices, bench.as_of)
    if bench.gaps:
        raise NoDataError(" ".join(bench.gaps))
    # Without binary noise, a rise from 5,00 to 5,05 is not over 1%.
    value, threshold = float(f"{fact.value:.10g}"), condition.threshold
    met = {
        "above": value > threshold,
        "below": value < threshold,
        "up": value > threshold,
        "down": -value > threshold,
        "either": abs(value) > threshold,
    }[condition.direction]
    dates = f"{'de' if fact.kind == 'change' else 'em'} {fact_dates(fact)}"
    text = f"{sentence(fact.label)}: {fact_text(fact, 'worded')} {dates}. Fonte: {prices.title}."
    return Reading(met=met, text=text, fact=fact, checked_at=when)


def _measure(condition: Condition, bench: Workbench) -> tuple[Fact, Prices]:
    asset, today = Asset(condition.asset), bench.as_of
    match condition.kind:
        case "price":
            [prices] = bench.load([asset], today, today, latest=True)
            quote = bench.quote_on(prices, today)
            return bench.rate("quote", f"Cotação {of_pair(asset)}", prices, quote), prices
        case "change":
            # Weekends and holidays take less than half of the calendar.
            [prices] = bench.load([asset], today - timedelta(2 * condition.quotes + 7), today)
            require(prices.closes, condition.quotes + 1, "A variação")
            old, new = at(prices.closes, -1 - condition.quotes), at(prices.closes, -1)
            label = f"Variação {of_pair(asset)} em {quotes(condition.quotes)}"
            return bench.change("change", label, prices, old, new), prices
        case "rsi":
            indicators = Indicators(bench, asset, None)
            return indicators.rsi(condition.quotes, drawn=False), indicators.prices


def _printed(condition: Condition, unit: str, at_least: int = 0) -> str:
    """The threshold, with every decimal that the user gave."""
    value = condition.threshold
    given = -int(Decimal(f"{value:.12g}").as_tuple().exponent)
    fact = Fact(
        id="", label="", value=value, unit=unit, source="", method="", decimals=max(given, at_least)
    )
    return fact_text(fact)

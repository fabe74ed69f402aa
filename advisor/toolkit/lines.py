"""A query's amounts, parts or offers, as the lines of a list to convert."""

from collections.abc import Iterator
from typing import Any

from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount
from advisor.toolkit.amount_arguments import (
    NO_FUTURE_RATE,
    foreign_amounts,
    is_about,
    offers_differ_in_iof,
    own_rates,
    own_spans,
    parts_of,
)
from advisor.toolkit.outline import Outline

Line = dict[str, Any]


def is_against_the_books(outline: Outline) -> bool:
    """Several items, and the one balance in reais at which they are carried."""
    held = foreign_amounts(outline)
    return outline.query.asks("gain_loss") and len(outline.query.amounts) - 1 == len(held) > 1


def lines_of(outline: Outline, amounts: list[Amount]) -> Iterator[Line]:
    query, rates = outline.query, outline.take("rate", "booked")
    is_a_position = {"paid", "received"} <= {amount.role for amount in amounts}
    for amount in amounts:
        money: Line = {"amount": amount.value, "currency": amount.currency}
        money |= {"times": [amount.times]} if amount.times else {}
        money |= {"is_owed": True} if is_a_position and amount.role == "paid" else {}
        shared = [rate for rate in rates if is_about(rate, f"{amount.currency}/BRL")]
        own = own_rates(outline, amount, shared)
        spans = own_spans(outline, amount)
        # "Os pagamentos de amanhã, pela cotação de hoje"
        past = [span for span in spans if span.first <= outline.today or query.asks("each_month")]
        days = outline.days(past or spans, and_today=False)
        if max(days) > outline.today and not own:
            outline.assumptions.append(NO_FUTURE_RATE)
        days = [min(day, outline.today) for day in days]
        if query.asks("each_month") and len(own) == 1:
            yield from (money | {"stated_rate": own[0].value, "day": when} for when in days)
            continue
        yield from (money | {"stated_rate": rate.value} for rate in own)
        if not own or (len(amounts) == len(own) == 1 and query.asks("better_offer")):
            yield from (money | {"day": when} for when in days)


def lines_of_parts(outline: Outline) -> list[Line]:
    """One amount in parts, and what is left of it. Empty if the parts don't fit."""
    [amount], (parts, others) = outline.query.amounts, parts_of(outline)
    units = {part.unit or amount.currency for part, _ in parts}
    if len(others) > 1 or units not in ({PERCENT}, {amount.currency}):
        return []
    whole: Line = {"amount": amount.value, "currency": amount.currency}
    key, size = ("share_percent", 100.0) if PERCENT in units else ("amount", amount.value)
    free = [day for day in outline.named_days if day not in [part.day for part, _ in parts]]
    usual: Line = {"day": min(max(free, default=outline.today), outline.today)}
    usual = {"stated_rate": others[0].value} if others else usual
    lines = []
    for part, rate in parts:
        dated = {"day": min(part.day, outline.today)} if part.day else usual
        lines.append(whole | {key: part.value} | ({"stated_rate": rate.value} if rate else dated))
    left = round(size - sum(part.value for part, _ in parts), 8)
    rest = {"less_percents" if PERCENT in units else "less": [part.value for part, _ in parts]}
    return [] if left < 0 else lines + [whole | rest | usual] * (left > 0)


def offers(outline: Outline) -> list[Line]:
    """For one amount. An offer's rate and costs come together; a repeat opens the next."""
    query = outline.query
    keys = dict.fromkeys(("rate", "booked", "market"), "stated_rate")
    keys |= {"spread": "spread_percent", "fee": "fee"}
    keys |= {"iof": "iof_percent"} if offers_differ_in_iof(outline) else {}
    [amount], found = query.amounts, [Line()]
    for number in query.numbers:
        is_in_reais = number.role != "fee" or number.unit in (None, "BRL")
        if number.role in keys and is_in_reais:
            found += [{}] * (keys[number.role] in found[-1])
            found[-1][keys[number.role]] = number.value or None
            outline.used.append(number)
    rates = [offer["stated_rate"] for offer in found if "stated_rate" in offer]
    shared = {"day": outline.days()[0]} | ({"stated_rate": rates[0]} if len(rates) == 1 else {})
    if len(operations := query.named("operation")) > 1:
        if len(found) == 1 and found[0].keys() <= {"stated_rate"}:
            found *= len(operations)
        if len(found) != len(operations):
            return []
        if "iof" in query.named("cost") or not rates:
            found = [o | {"iof_operation": k} for o, k in zip(found, operations, strict=True)]
    if len(found) == 1:
        return list(lines_of(outline, query.amounts))
    return [{"amount": amount.value, "currency": amount.currency} | shared | o for o in found]

"""The points at which a query wants an amount valued, from its booking on."""

from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, rrule

from advisor.calendars.business_days import ONE_DAY, on_or_before
from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount, Number, Span
from advisor.portuguese import printing
from advisor.toolkit.amount_arguments import foreign_amounts, parts_of
from advisor.toolkit.outline import Outline

MAX_MARKS = 38
Mark = dict[str, Any]
_FIXED = ("booked", "budget")


def needs_marks(outline: Outline) -> bool:
    """A gain or loss that is more than one amount over given periods."""
    query, days = outline.query, _days(outline.query.periods, outline.today)
    held = foreign_amounts(outline)
    return bool(held) and (
        len(query.amounts) > 1
        or any(number.role in ("rate", "part", *_FIXED) for number in query.numbers)
        or query.asks("monthly", "same_value")
        or len(days) > 2
        or bool(days and _stretches(query.periods))
    )


def marks_of(outline: Outline, amount: Amount) -> list[Mark]:
    """In order. A mark with no day of its own is the first, or one of the last."""
    query, today = outline.query, outline.today
    parts, rates = parts_of(outline)
    spans = query.periods
    if len(foreign_amounts(outline)) > 1:
        rates, spans = _own_and_shared(outline, amount, rates)
    stated = [_at(rate) for rate in sorted(rates, key=lambda rate: rate.role not in _FIXED)]
    for part, rate in parts:
        if part.day and part.day > today and not rate:
            outline.gaps.append(
                f"O pagamento de {printing.day(part.day)} está no futuro, e ficou em aberto."
            )
            continue
        size = "settled_percent" if part.unit == PERCENT else "settled"
        payment = {size: part.value} | (_at(rate) if rate else {"day": part.day or today})
        stated.insert(len(stated) - sum(rate.role not in _FIXED for rate in rates), payment)
    has_a_base = any(rate.role in _FIXED or rate.is_inherited for rate in rates)
    values = [each for each in query.amounts if each.currency == "BRL"]
    for local in sorted(values, key=lambda each: each.is_settled):
        value: Mark = {"value": local.value}
        value |= {"day": local.periods[0].first} if local.periods else {}
        is_first = not (has_a_base or (amount.periods and not local.periods))
        stated.insert(0 if is_first else len(stated), value)
        has_a_base |= is_first

    free = sorted(_days(spans, today) - {mark.get("day") for mark in stated})
    stretches, dated = _stretches(spans), [mark["day"] for mark in stated if "day" in mark]
    has_a_base |= bool(stated) and stated[0].get("day", date.max) < min(free, default=date.min)
    if has_a_base or (stated and not (free or stretches)):
        base, *stated = stated
        later_days = [*free[1:], *dated, *(span.last for span in stretches)]
        if "day" not in base and free and free[0] < min(later_days, default=date.min):
            base["day"] = free.pop(0)
    elif free or stretches:
        base = {"day": free.pop(0) if free else min(s.first for s in stretches) - ONE_DAY}
    else:
        return []
    is_ended = bool(stated) and not _is_open(stated, amount)
    days = {day for day in free if not is_ended or ends_a_month(day)}
    days |= _period_ends(outline, stretches, base.get("day"), max(free, default=today))
    last = max((mark.get("day", today) for mark in stated), default=today)
    days = {d for d in days if base.get("day", date.min) < d and not (is_ended and d >= last)}
    if not is_ended and (not days or (stated and max(days) < last < today)):
        days.add(today)
    later = [*stated, *({"day": day} for day in sorted(days))]
    if all("day" in mark for mark in stated):
        later.sort(key=lambda mark: mark["day"])
    elif is_ended:
        later.append(later.pop(len(stated) - 1))
    return [
        mark | {"day": min(mark["day"], today)} if "day" in mark else mark
        for mark in [base, *later]
    ]


def _at(rate: Number) -> Mark:
    return {"stated_rate": rate.value} | ({"day": rate.day} if rate.day else {})


def _own_and_shared(
    outline: Outline, amount: Amount, rates: list[Number]
) -> tuple[list[Number], list[Span]]:
    """Of several items, each has its own booking. What follows the last is the end of them all."""
    held, spans = foreign_amounts(outline), outline.query.periods
    shared = list(rates)
    for first in (each.rates[0].value for each in held if each.rates):
        if twins := [rate for rate in shared if rate.value == first]:
            shared.remove(twins[0])
    if all(len(each.rates) == 2 for each in held):
        shared = amount.rates[1:]
    own = [rate.model_copy(update={"role": "booked"}) for rate in amount.rates[:1]]
    starts = [each.periods[0] for each in held if each.periods]
    if len(starts) == len(held):
        ends = [span for span in spans if span not in starts]
        is_each_ones = len({len(each.periods) for each in held}) == 1 and len(amount.periods) > 1
        spans = amount.periods if is_each_ones else [amount.periods[0], *ends]
        if own and spans[0].grain == "day":
            own[0].day = spans[0].first
    return [*own, *(rate for rate in shared if rate.of in (None, amount.currency))], spans


def _stretches(spans: list[Span]) -> list[Span]:
    return [span for span in spans if "day" not in span.grain and span.first > date.min]


def _days(spans: list[Span], today: date) -> set[date]:
    ends = (end for s in spans if "day" in s.grain for end in (s.first, s.last))
    return {min(end, today) for end in ends}


def _period_ends(
    outline: Outline, stretches: list[Span], start: date | None, end: date
) -> set[date]:
    """A period's result runs from the close before it, if the item was booked by then."""
    today = outline.today
    days = {min(span.last, today) for span in stretches}
    days |= {span.first - ONE_DAY for span in stretches if start and span.first > start}
    if start and outline.query.asks("monthly"):
        last = max(days, default=end)
        first = max(start, last - relativedelta(months=MAX_MARKS - 2))
        days |= {each.date() for each in rrule(MONTHLY, first, bymonthday=-1, until=last)} | {last}
    return days


def ends_a_month(day: date) -> bool:
    return day >= on_or_before(day + relativedelta(day=31))


def _is_open(stated: list[Mark], amount: Amount) -> bool:
    """Whether payments leave a balance that no later rate values."""
    if not {"settled", "settled_percent"} & stated[-1].keys():
        return False
    paid = sum(
        m.get("settled", 0) + m.get("settled_percent", 0) * amount.value / 100 for m in stated
    )
    return bool(round(amount.value - paid, 2) > 0)

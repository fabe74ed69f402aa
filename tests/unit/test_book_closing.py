from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from math import floor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.book.closing import Rate, movements
from advisor.calendars.units import bounds
from advisor.domain.book import Item, Payment

START = date(2025, 1, 1)
MONTHS = [bounds(date(2025, month, 1), "month") for month in range(1, 13)]
rates = st.decimals("0.03", "9", places=6)


def results(item, market):
    def rate_on(_, day):
        return Rate(market(day), day, "test")

    months = [movements(item, first, last, rate_on) for first, last in MONTHS]
    return [(sum(m.realised for m in each), sum(m.unrealised for m in each)) for each in months]


@pytest.mark.parametrize(("side", "sign"), [("receivable", 1), ("payable", -1)])
def test_an_item_booked_revalued_and_paid_in_three_months(side, sign):
    market = {date(2025, 1, 31): Decimal("5.20"), date(2025, 2, 28): Decimal("5.10")}
    paid = (Payment(date(2025, 3, 10), Decimal(1000), Decimal("5.50")),)
    item = Item("2", date(2025, 1, 15), Decimal(1000), "USD", side, rate=Decimal(5), payments=paid)
    expected = [(0, 200), (0, -100), (400, 0), *[(0, 0)] * 9]
    assert results(item, market.__getitem__) == [(sign * a, sign * b) for a, b in expected]


def test_a_partial_payment_realises_only_its_part():
    market = {1: Decimal("5.20"), 2: Decimal("5.10"), 3: Decimal("5.50")}
    paid = (
        Payment(date(2025, 2, 10), Decimal(400), Decimal("5.30")),
        Payment(date(2025, 3, 10), Decimal(600)),
    )
    item = Item("2", date(2025, 1, 15), Decimal(1000), "USD", "payable", payments=paid)
    # February: 400 × (5,30 − 5,20) lost, and 600 × (5,20 − 5,10) gained. March: 600 × 0,40 lost.
    assert results(item, lambda day: market[day.month])[:4] == [
        (0, 0),
        (-40, 60),
        (-240, 0),
        (0, 0),
    ]


def test_an_advance_has_no_variation():
    paid = (Payment(date(2025, 1, 5), Decimal(300), Decimal(4)),)
    item = Item("2", date(2025, 1, 15), Decimal(1000), "USD", None, rate=Decimal(5), payments=paid)
    assert results(item, lambda _: Decimal(6))[0] == (0, 700)


@settings(max_examples=300)
@given(
    booked=st.tuples(st.integers(0, 180), st.none() | rates),
    parts=st.lists(
        st.tuples(st.integers(0, 180), st.decimals("0.01", "9e6", places=2), st.none() | rates),
        min_size=1,
        max_size=5,
    ),
    market=st.lists(rates, min_size=7, max_size=7),
    side=st.sampled_from(["payable", "receivable"]),
    sign=st.sampled_from([1, -1]),
)
def test_an_items_months_add_up_to_the_cent(booked, parts, market, side, sign):
    def rate_on(day):
        return market[day.toordinal() % 7]

    def cents(amount, rate):
        return sign * floor(abs(Fraction(amount)) * Fraction(rate) * 100 + Fraction(1, 2))

    day = START + timedelta(booked[0])
    parts = sorted(parts, key=lambda part: part[0])
    paid = tuple(Payment(day + timedelta(n), sign * amount, rate) for n, amount, rate in parts)
    item = Item("2", day, sum(p.amount for p in paid), "USD", side, rate=booked[1], payments=paid)
    settled = sum(cents(p.amount, p.rate or rate_on(p.day)) for p in paid)
    change = settled - cents(item.amount, item.rate or rate_on(day))
    total = sum(a + b for a, b in results(item, rate_on))
    assert total * 100 == (change if side == "receivable" else -change)

"""Each real client against the stand-in."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from advisor.market.cache import QuoteCache
from advisor.settings import today
from advisor.store.quotes import QuoteTables, Range
from tests.support.standins.markets import price, weekdays

SYMBOLS = {
    "ptax": "USD",
    "ecb": "USD/BRL",
    "yahoo": "BRL=X",
    "coingecko": "bitcoin/usd",
    "sgs": "12",
    "focus": "2027",
}
RECENT = Range(today() - timedelta(days=300), today() - timedelta(days=10))


class Clock:
    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def read(services, fresh_store, tmp_path, clock):
    cache = QuoteCache(QuoteTables(fresh_store.engine), tmp_path, clock)

    def read(name, wanted=RECENT, *, live=True, **options):
        source = services.clients(tmp_path, **options)[name]
        return cache.read(source, SYMBOLS[name], wanted, live=live)

    return read


def closes(cached):
    return {day.date(): close for day, close in cached.rows["close"].items()}


@pytest.mark.parametrize("name", ["ptax", "ecb", "yahoo"])
def test_a_long_range_loses_no_row_and_shifts_no_day(read, name):
    span = Range(date(2000, 1, 1), date(2024, 12, 31))
    assert closes(read(name, span)) == {day: price(name, day) for day in weekdays(*span)}


def test_ptax_follows_a_server_that_pages_on_its_own(read, services):
    services.page_size = 100
    assert list(closes(read("ptax"))) == weekdays(*RECENT)
    assert len(services.asked("ptax")) > 3


def test_sgs_splits_a_range_over_ten_years(read):
    span = Range(date(2000, 1, 1), date(2024, 12, 31))
    assert closes(read("sgs", span)) == dict.fromkeys(weekdays(*span), 0.05)


@pytest.mark.parametrize("key", [None, "secret"])
def test_coingeckos_midnight_price_closes_the_day_before(read, services, key):
    days = [RECENT.first + timedelta(days=n) for n in range(291)]
    assert closes(read("coingecko", key=key)) == {day: price("coingecko", day) for day in days}
    assert services.asked("coingecko")[0]["headers"]["x-cg-demo-api-key"] == key


@pytest.mark.parametrize("name", SYMBOLS)
def test_an_empty_reply_is_no_failure_and_is_not_kept_for_good(read, services, clock, name):
    services.faults[name] = "empty"
    cached = read(name)
    assert (len(cached.rows), cached.failure) == (0, None)
    services.faults.clear()
    clock.now += 301
    assert len(read(name).rows) > 200


@pytest.mark.parametrize("name", SYMBOLS)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (429, "limite de consultas"),
        (500, "erro no serviço"),
        ("html", "ilegível"),
        ("silent", "tempo esgotado"),
    ],
)
def test_a_failing_source_names_its_cause_and_is_skipped_for_a_while(
    read, services, clock, name, fault, cause
):
    services.faults[name] = fault
    assert cause in read(name, seconds=0.5 if fault == "silent" else 30).failure
    services.faults.clear()
    assert cause in read(name).failure
    clock.now += 601
    assert read(name).failure is None
    assert len(read(name).rows) > 200


@pytest.mark.parametrize("name", ["ptax", "ecb", "yahoo", "coingecko"])
def test_not_found_is_told_and_never_cached_as_empty(read, services, clock, name):
    services.faults[name] = 404
    assert "não encontrado" in read(name).failure
    services.faults.clear()
    clock.now += 601
    assert len(read(name).rows) > 200


def test_retry_after_is_honoured(read, services, clock):
    services.faults["ptax"] = 429
    read("ptax")
    clock.now += 599
    read("ptax")
    assert len(services.asked("ptax")) == 1


def test_only_missing_ranges_are_requested(read, services):
    for first, last in ((3, 3), (6, 6), (2, 7), (2, 7)):
        read("ptax", Range(date(2024, first, 1), date(2024, last, 28)))
    asked = [(q["@dataInicial"][1:6], q["@dataFinalCotacao"][1:6]) for q in services.asked("ptax")]
    assert asked[2:] == [("02-01", "02-29"), ("03-29", "05-31"), ("06-29", "07-28")]


def test_todays_price_expires_and_closed_days_do_not(read, services, clock):
    wanted = Range(RECENT.first, today())
    assert read("yahoo", wanted).rows["unfinished"].tolist()[-2:] == [0, 1]
    count = len(services.asked("yahoo"))
    read("yahoo", wanted)
    assert len(services.asked("yahoo")) == count
    clock.now += 301
    read("yahoo", wanted)
    [again] = services.asked("yahoo")[count:]
    assert int(again["period2"]) - int(again["period1"]) <= 4 * 86_400


def test_an_expired_moving_price_is_not_served_when_the_source_is_down(read, services, clock):
    wanted = Range(RECENT.first, today())
    read("yahoo", wanted)
    services.faults["yahoo"] = 500
    clock.now += 301
    assert RECENT.last < max(closes(read("yahoo", wanted))) < today()


def test_fifty_callers_cause_one_request(read, services):
    with ThreadPoolExecutor(50) as pool:
        sizes = set(pool.map(lambda _: len(read("ptax").rows), range(50)))
    assert (sizes, len(services.asked("ptax"))) == ({len(weekdays(*RECENT))}, 1)


def test_offline_serves_the_cache_and_never_across_a_hole(read, services):
    for month in (3, 6):
        read("ptax", Range(date(2024, month, 1), date(2024, month, 28)))
    cached = read("ptax", Range(date(2024, 3, 1), date(2024, 6, 28)), live=False)
    assert (max(closes(cached)), cached.failure) == (date(2024, 3, 28), "modo offline")
    assert len(services.requests) == 2


def test_a_long_series_of_the_sgs_is_kept_in_parts_as_they_arrive(read, services, clock):
    span, serve = Range(date(2005, 1, 3), date(2024, 12, 31)), services._sgs
    services._sgs = lambda *given: serve(*given) if len(services.requests) < 3 else (200, b"<html>")
    assert read("sgs", span).failure == "resposta ilegível"
    services._sgs, clock.now = serve, clock.now + 3600
    assert list(closes(read("sgs", span))) == weekdays(*span)
    assert [query["dataInicial"][-4:] for query in services.asked("sgs")[:4]] == [
        *("2005", "2008", "2011", "2011")
    ]


def test_no_values_with_status_200_is_no_outage(read, services):
    services.faults["sgs"], services.empty_status = "empty", 200
    cached = read("sgs")
    assert cached.rows.empty and cached.failure is None

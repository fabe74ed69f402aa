"""Search by keyword, and what comes from the news service."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from advisor.news import ranking, search_service
from advisor.news.newsroom import Found, RefreshReport, open_newsroom
from advisor.news.terms import terms
from advisor.settings import Settings
from tests.support.standins.news import NewsService, article, feed

FIRST, DAY, LAST = date(2024, 12, 1), date(2024, 12, 18), date(2024, 12, 31)
NOON = "Wed, 18 Dec 2024 15:00:00 GMT"


@pytest.fixture
def news():
    with NewsService() as standin:
        yield standin


@pytest.fixture
def open_room(fresh_store):
    return lambda **more: open_newsroom(Settings(embedding_model="off", **more), fresh_store)


@pytest.fixture
def room(open_room):
    return open_room()


def titles(found):
    return [item.title for item in found.articles]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("leilões de dólares", "LEILAO do dolar"),
        ("eleições", "eleicao"),
        ("pacotes fiscais", "pacote fiscal"),
        ("aprovação", "aprovou"),
        ("Banco Central", "BC"),
        ("moeda norte-americana", "dólar"),
    ],
)
def test_accents_inflection_and_usual_names_do_not_matter(one, other):
    assert terms(one) == terms(other)


def test_repeats_are_stored_once(room):
    first = article("Dólar sobe 1%", url="https://a.example/1")
    repeats = [article("DOLAR  sobe 1%.", "2024-12-18T17:00"), article("Outro", url=first.url)]
    others = [article(first.title, "2024-12-19"), article(first.title, source="Outra")]
    assert room.add([first, *repeats, *others]) == 3
    assert room.add([first, *repeats, *others]) == 0


def test_concurrent_writers_add_each_article_once(room):
    batch = [article(f"Boletim {number}") for number in range(50)]
    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(room.add, [batch[:30], batch, batch[::-1], batch[20:]])) == 50
    assert room.describe().startswith("50 notícias")


def test_period_is_in_sao_paulo_days_and_inclusive(room):
    late = article("Pacote fiscal avança", "2024-12-19T02:59:00Z")
    room.add([late, article("Senado altera o pacote fiscal", "2024-12-19T03:00:00Z")])
    assert room.search("pacote fiscal", DAY, DAY) == Found([late], [])
    assert room.search("pacote fiscal", None, date(2024, 12, 17)).articles == []


def test_report_on_the_currency_comes_first(room):
    report, aside = "Dólar dispara com risco fiscal", "Aéreas caem com petróleo e dólar"
    export = article("Exportação de soja cresce", summary="Vendas somam um bilhão de dólares.")
    room.add([article(aside), article(report), export, article("Euro recua após o BCE")])
    assert titles(room.search("dólar câmbio", DAY, DAY)) == [report, aside]
    assert titles(room.search("euro câmbio", DAY, DAY)) == ["Euro recua após o BCE"]


def test_updates_of_one_headline_take_one_place(room):
    room.add(article(f"Dólar sobe a R$ 6,{n}0", f"2024-12-18T1{n}:00") for n in range(8))
    room.add([article("Leilão segura o dólar")])
    assert len(room.search("dólar", DAY, DAY).articles) == 2


@pytest.mark.parametrize("query", ["receita de bolo de cenoura", "de que", "", "\"%' OR *"])
def test_unrelated_news_is_not_returned(room, query):
    room.add([article("Receita prevê arrecadação maior")])
    assert room.search(query, None, LAST).articles == []


def test_rare_word_finds_an_old_article_behind_many_with_the_common_one(room, monkeypatch):
    monkeypatch.setattr(ranking, "LATEST_PER_TERM", 5)
    old = article("Dólar cai com swap", "2020-01-02")
    room.add([old, *(article(f"Dólar: boletim {n}") for n in range(20))])
    assert room.search("swap de dólar", None, LAST).articles[0] == old


def test_refresh_counts_items_and_names_each_failing_feed(open_room, news):
    news.replies = {
        "/a": feed(("Real cai", NOON), ("Real cai", NOON), ("Sem data", "")),
        "/b": 429,
        "/c": b"<html>Em obras</html>",
    }
    feeds = (f"{news.url}/b?key=segredo", f"{news.url}/a", f"{news.url}/c", "feed.xml")
    report = open_room(live_data=True, news_feeds=feeds).refresh()
    assert report == RefreshReport(new=1, repeated=1, undated=1, problems=report.problems)
    for problem, cause in zip(
        report.problems, ("limite", "não é um feed", "inválido"), strict=True
    ):
        assert cause in problem and "segredo" not in problem


@pytest.mark.parametrize("live_data", [False, True])
def test_nothing_is_contacted_offline_or_when_off(open_room, news, live_data):
    url = "off" if live_data else f"{news.url}/a?q="
    room = open_room(live_data=live_data, news_feeds=(url,), news_search_url=url)
    assert len(room.refresh().problems) == 1
    assert room.search("dólar", FIRST, LAST, live=True) == Found([], [])
    assert news.requests == []


def test_live_search_asks_once_and_rechecks_dates(open_room, news):
    news.replies["/s"] = feed(("Dólar dispara", NOON), ("Dólar desaba", "22 Jan 2025 15:00 GMT"))
    for _ in range(2):
        room = open_room(live_data=True, news_search_url=f"{news.url}/s?q=")
        assert titles(room.search("dólar", FIRST, LAST, live=True)) == ["Dólar dispara"]
    assert titles(room.search("dólar", None, date(2025, 2, 1))) == ["Dólar dispara"]
    assert news.requests == ["/s?q=dólar after:2024-11-30 before:2025-01-01"]


@pytest.mark.parametrize("fault", [503, "silent", b"<html></html>"])
def test_failing_service_is_a_note_and_is_left_alone(open_room, news, monkeypatch, fault):
    monkeypatch.setattr(search_service, "TIMEOUT_SECONDS", 0.5)
    news.replies["/s"] = fault
    room = open_room(live_data=True, news_search_url=f"{news.url}/s?q=")
    room.add([article("Dólar e euro sobem")])
    for query in ("dólar", "euro"):
        found = room.search(query, FIRST, LAST, live=True)
        [note] = found.notes
        assert found.articles and "não respondeu" in note and not any(map(str.isdigit, note))
    assert len(news.requests) == 1

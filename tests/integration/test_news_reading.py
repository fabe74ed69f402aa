import json
from pathlib import Path

import pytest

from advisor.errors import BadInputError
from advisor.importing import rows
from advisor.importing.articles import read_articles
from advisor.news import importing
from advisor.news.rss import FeedError, read_feed
from tests.support.standins.news import article, feed

ITEMS = [
    {"title": "Dólar sobe após leilão", "published": "2024-12-18T10:30:00", "source": "Gazeta"},
    {"title": "Câmara vota o orçamento", "published": "2024-12-19", "source": "Gazeta"},
]
LINES = [json.dumps(item, ensure_ascii=False) for item in ITEMS]
TEXT = "\n".join(LINES) + "\n"


def read(*changes):
    return read_articles("\n".join(json.dumps(ITEMS[0] | change) for change in changes).encode())


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-8-sig").replace(b"\n{", b"\n\xef\xbb\xbf{"),
        TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace('"title"', '" Title"').replace("source", "SOURCE").encode(),
        TEXT.replace("2024-12-19", "19/12/2024").encode(),
        json.dumps(ITEMS).encode(),
        json.dumps(ITEMS, indent=2).encode(),
    ],
)
def test_file_is_read_however_it_was_saved(content):
    reading = read_articles(content)
    assert reading.broken == []
    assert reading.articles == [article(i["title"], i["published"], "Gazeta") for i in ITEMS]


@pytest.mark.parametrize(
    ("published", "moment"),
    [
        ("2024-12-05", "2024-12-05T00:00"),
        ("2024-12-06T01:30:00Z", "2024-12-05T22:30"),
        ("2024/12/05 10:30", "2024-12-05T10:30"),
        ("05/12/2024 10:30:15", "2024-12-05T10:30"),
        ("5.12.24 às 10h30", "2024-12-05T10:30"),
        ("Fri, 06 Dec 2024 01:30:00 GMT", "2024-12-05T22:30"),
        ("Fri, 06 Dec 2024 01:30:00 -0000", "2024-12-05T22:30"),
        ("Qui, 05 Dez 2024 19:42:40 -0300", "2024-12-05T19:42"),
        ("5 de março de 2024", "2024-03-05T00:00"),
        ("Dec 5, 2024 3:10 PM", "2024-12-05T15:10"),
        ("2018-11-04", "2018-11-04T00:00"),
    ],
)
def test_dates_become_sao_paulo_time(published, moment):
    assert read({"published": published}).articles[0].published.isoformat()[:16] == moment


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (LINES[0][:30].encode(), "JSON"),
        (b'{"title":', "JSON"),
        (b'"texto"', "JSON"),
        (b'{"a":' * 5000, "JSON"),
        (LINES[0].encode("cp1252"), "UTF-8"),
        (LINES[0].replace("sobe", "x" * 100_000).encode(), "longa demais"),
        (LINES[0].replace("source", "fonte").encode(), "falta o campo source"),
        (LINES[0].replace('"Gazeta"', "[1]").encode(), "source deve ser um texto"),
        (LINES[0].replace("12-18", "02-30").encode(), "não entendi a data"),
        (LINES[0].replace("2024-12-18T10:30:00", "dez 2024").encode(), "não entendi a data"),
    ],
    ids=range(10),
)
def test_broken_line_is_named_and_costs_only_itself(line, reason):
    reading = read_articles(b"\n".join([LINES[0].encode(), b"", line, LINES[1].encode()]))
    [broken] = reading.broken
    assert (broken.line, len(reading.articles)) == (3, 2)
    assert reason in broken.reason


def test_broken_item_of_an_indented_array_is_one_fault():
    reading = read_articles(json.dumps(ITEMS, indent=2).replace('"Gazeta"', "Gazeta", 1).encode())
    assert ([broken.line for broken in reading.broken], len(reading.articles)) == ([2], 1)


def test_day_first_is_not_assumed_in_a_file_that_puts_the_month_first():
    reading = read({"published": "12/05/2024"}, {"published": "12/18/2024"})
    assert reading.articles == []
    assert "ambígua" in reading.broken[0].reason


def test_undated_items_are_counted():
    reading = read({"published": None}, {"published": " "}, {})
    assert (reading.undated, len(reading.articles), reading.broken) == (2, 1, [])


def test_text_is_made_plain_and_bounded():
    [cleaned] = read(
        {
            "title": "\x1b[32mS&amp;P \x1b<b>corta</b>\u202e\nnota: 1 < 2 \ud83d",
            "summary": "<script>x()</script><p>Um</p><p>dois</p>" + " 5,4321" * 200,
            "body": "não guardado",
        }
    ).articles
    assert cleaned.title == "S&P corta nota: 1 < 2"
    assert cleaned.summary.startswith("Um dois 5,4321")
    assert cleaned.summary.endswith(" 5,4321…") and len(cleaned.summary) <= 600


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("https://a.example/x_(y)?q=1", "https://a.example/x_%28y%29?q=1"),
        ("javascript:alert(1)", None),
        ("https://a.example/\x1b[2J", None),
        ("https://banco.example@outro.example/", None),
    ],
)
def test_only_a_web_link_is_kept(url, kept):
    assert read({"url": url}).articles[0].url == kept


def test_files_beyond_the_limits_are_refused(monkeypatch):
    with pytest.raises(BadInputError, match="vazio"):
        read_articles(b"\n")
    with pytest.raises(BadInputError, match="não existe"):
        read_articles(Path("ausente.jsonl"))
    with pytest.raises(BadInputError, match="50 MB"):
        read_articles(b" " * (rows.MAX_BYTES + 1))
    monkeypatch.setattr(importing, "MAX_ITEMS", 2)
    assert len(read({}, {}).articles) == 2
    with pytest.raises(BadInputError, match="itens"):
        read({}, {}, {})


def test_google_item_loses_its_suffix_and_its_echo():
    reading = read_feed(feed(("Real - e peso - caem", "18 Dec 2024 12:00 GMT"), ("Sem", "")), "h")
    [item] = reading.articles
    assert (item.title, item.source) == ("Real - e peso - caem", "Gazeta Fictícia")
    assert (item.summary, reading.undated) == (None, 1)


def test_latin1_feed_with_portuguese_dates():
    content = (
        "<rss><channel><title>Portal</title><item><title>Inflação sobe</title>"
        "<pubDate>Seg, 24 Set 2018 19:42:40 -0300</pubDate></item></channel></rss>"
    )
    [item] = read_feed(content.encode("latin-1"), "h").articles
    assert item == article("Inflação sobe", "2018-09-24T19:42:40", "Portal")


def test_reply_that_names_a_local_file_is_no_feed(tmp_path):
    (tmp_path / "feed.xml").write_bytes(feed(("Local", "2024-12-18")))
    with pytest.raises(FeedError):
        read_feed(bytes(tmp_path / "feed.xml"), "h")


def test_a_character_that_does_not_exist_fails_only_its_feed():
    with pytest.raises(FeedError, match="caractere"):
        read_feed(b'<rss version="2.0"><channel><title>&#99999999;</title></channel></rss>', "x")

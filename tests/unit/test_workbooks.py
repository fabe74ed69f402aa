import pytest

from advisor.errors import BadInputError
from advisor.importing.reader import read_prices
from advisor.importing.rows import TOO_LARGE
from advisor.news import cleaning
from tests.support.hostile import HOSTILE, cell, workbook

CAUSES = {
    "a row of 3 million empty cells": "vazio",
    "50 sheets with only their last row": "na linha 1048576",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_small_workbook_that_asks_for_much_is_refused_for_its_true_cause(name):
    with pytest.raises(BadInputError, match=CAUSES.get(name, TOO_LARGE)):
        read_prices(HOSTILE[name](), "meu", "USD/BRL")


def test_a_stray_cell_far_below_the_quotes_does_no_harm():
    quotes = '<row r="1"><c r="A1"><v>45601</v></c><c r="B1"><v>5.78</v></c></row>'
    assert list(read_prices(workbook(quotes + cell(200_000, "D")), "meu", "USD/BRL").closes) == [
        5.78
    ]


def test_a_summary_is_cut_before_it_is_parsed(monkeypatch):
    parsed, clean = [], cleaning.nh3.clean
    monkeypatch.setattr(cleaning.nh3, "clean", lambda t, **o: parsed.append(t) or clean(t, **o))
    assert cleaning.plain("Dólar cai" + "<div>" * 20_000) == "Dólar cai"
    assert parsed[0].count("<") == cleaning.MAX_TAGS

"""Imported files that stand for the PTAX."""

from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from advisor.domain.asset import Asset
from advisor.domain.query import Query
from advisor.errors import BadInputError, ConflictError
from advisor.importing.reader import Hints, read_prices
from advisor.market.market import open_market
from advisor.market.sources.ptax import ptax_days
from advisor.settings import Settings
from advisor.store.imports import Imports
from tests.support.answers import AS_OF, Asked
from tests.support.standins.markets import price

OLINDA = Path(__file__).parents[3] / "shared/data/more_prices/ptax_olinda_2000_2023.csv"
DAY = date(2024, 11, 5)
RATES = {"Compra": "5,7{:02}0", "Venda": "5,7{:02}6", "Valor": "5,7{:02}3"}
# The 15th and the 20th are holidays.
NOVEMBER = (1, 4, 5, 6, 7, 8, 11, 12, 13, 14, 18, 19, 21, 22, 25, 26, 27, 28, 29)


def table(*columns, days=NOVEMBER):
    columns = columns or ("Compra", "Venda")
    rows = [[f"2024-11-{n:02}", *(RATES[name].format(n) for name in columns)] for n in days]
    return "\n".join(";".join(row) for row in [["Data", *columns], *rows])


@pytest.fixture
def imports(fresh_store):
    return Imports(fresh_store.engine)


@pytest.fixture
def bring(imports, tmp_path):
    def bring(content, name="bc", asset="USD/BRL", *, replace=False, as_ptax=True, **hints):
        path = tmp_path / "ptax.csv"
        path.write_text(content)
        imports.save(read_prices(path, name, asset, Hints(**hints), as_ptax=as_ptax), replace)
        return imports.existing(name)

    return bring


@pytest.fixture
def market(services, fresh_store, tmp_path):
    return open_market(Settings(), fresh_store, *services.clients(tmp_path).values())


@pytest.fixture
def ask(market, fresh_store):
    def ask(question, **options):
        asked = Asked(fresh_store, question, market=market, **options)
        assert asked.faults == []
        asked.sources = {source.name for source in asked.answer.sources}
        asked.notes = " ".join(asked.answer.limitations)
        return asked

    return ask


@pytest.mark.parametrize(
    ("content", "hints", "expected"),
    [
        (table("Venda", "Compra", days=[5]), {}, {"compra": 5.705, "venda": 5.7056}),
        (table(days=[5]), {"column": "compra"}, {"compra": 5.705, "venda": 5.7056}),
        ("13112024;220;A;USD;5,7;5,71;1,0000;1,0000", {}, {"compra": 5.7, "venda": 5.71}),
        ("2024-11-05;5,7;5,71", {}, {"compra": 5.7, "venda": 5.71}),
        ("paridadeCompra;cotacaoVenda;data\n1;5,71;2024-11-05", {}, {"venda": 5.71}),
        (table("Compra", days=[5]), {}, {"compra": 5.705}),
        (table("Valor", days=[5]), {"side": "compra"}, {"compra": 5.7053}),
    ],
)
def test_each_side_comes_from_its_column(bring, content, hints, expected):
    assert {side: s.item() for side, s in bring(content, **hints).ptax.items()} == expected


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (table(), {"asset": "CNY/BRL"}, "Não há PTAX de CNY/BRL"),
        (table(), {"asset": "BRL/USD"}, "Não há PTAX de BRL/USD"),
        ("Data;Venda\n2024-09;5,5\n2024-10;5,6", {}, "mensal"),
        (table("Valor"), {}, "--side"),
        (table("Compra"), {"side": "venda"}, "traz a taxa de compra"),
        (table("Valor"), {"side": "venda", "as_ptax": False}, "--as ptax"),
        ("Data;Compra;Venda\n2024-11-05;5,8;5,7", {}, "05/11/2024, a taxa de compra está acima"),
        ("Data;Compra;Venda\n2024-11-05;0,57;5,7", {}, "muito abaixo"),
        (table() + "\n2024-12-02;x;5,8", {}, "inha 21"),
    ],
)
def test_what_cannot_be_the_ptax_is_refused(bring, imports, content, options, cause):
    with pytest.raises(BadInputError, match=cause):
        bring(content, **options)
    assert imports.all() == []


@pytest.mark.parametrize("question", ["PTAX de 05/11/2024", "dólar em 05/11/2024"])
def test_offline_the_file_is_the_ptax_and_is_named(ask, bring, question):
    bring(table())
    asked = ask(question)
    assert (asked.values["s1.quote"], asked.values["s1.buy"]) == (5.7056, 5.705)
    assert (asked.status, {fact.source for fact in asked.answer.facts}) == ("complete", {"ptax"})
    assert "arquivo importado “bc”" in asked.answer.sources[0].title
    assert "arquivo importado “bc”" in asked.notes


def test_the_service_and_the_cache_come_first(ask, bring, services):
    bring(table())
    for live in (True, False):
        asked = ask("PTAX de 05/11/2024", live=live)
        assert asked.values["s1.quote"] == price("ptax", DAY)
        assert "“bc”" not in asked.answer.model_dump_json()
    services.faults["ptax"] = 500
    mixed = ask("variação da PTAX de 05/11/2024 a 29/11/2024", live=True)
    assert mixed.status == "complete"
    assert {price("ptax", DAY), 5.7296} <= set(mixed.values.values())
    assert "em parte do arquivo importado “bc”" in mixed.answer.sources[0].title


@pytest.mark.parametrize(("held", "other"), [("compra", "venda"), ("venda", "compra")])
@pytest.mark.parametrize("source", [None, "so-venda-ou-compra"])
def test_one_side_does_not_pass_for_the_other(ask, bring, held, other, source):
    file = bring(table(held.title()), "so-venda-ou-compra")
    asked = ask(f"PTAX de {held} de 05/11/2024", source=source)
    assert asked.values["s1.quote"] == file.closes["2024-11-05"]
    assert "“so-venda-ou-compra”" in asked.answer.sources[0].title
    refused = ask(f"PTAX de {other} de 05/11/2024", source=source)
    assert (refused.status, refused.answer.facts) == ("declined", [])
    assert f"PTAX de {other}" in refused.text


def test_another_days_buying_rate_is_not_shown(ask, bring):
    bring(table(days=[1, 4]), "a")
    bring(table("Venda"), "b")
    asked = ask("PTAX de compra e venda de 05/11/2024")
    assert (asked.status, "s1.buy" in asked.values) == ("partial", False)
    assert "Falta a PTAX de compra do dólar de 05/11/2024" in asked.text


def test_a_missing_day_is_reported_and_a_holiday_is_not(ask, bring):
    bring(table(days=sorted({*NOVEMBER, 20} - {12})))
    assert "até 11/11/2024" in ask("PTAX de 12/11/2024").text
    for question in ("PTAX de 12/11/2024", "PTAX de 02/12/2024", "PTAX de 13/11/2024"):
        assert ask(question).status == "partial"
    mean = ask("média da PTAX em novembro de 2024")
    assert mean.status == "partial"
    assert "Falta a PTAX de venda do dólar de 12/11/2024:" in mean.text
    assert ask("PTAX de 14/11/2024").status == "complete"
    holiday = ask("PTAX de 20/11/2024")
    assert (holiday.status, holiday.values["s1.quote"]) == ("complete", 5.7196)
    assert ask("PTAX de 05/03/2025").status == ask("PTAX de 05/03/2024").status == "declined"


def test_a_source_that_has_the_whole_period_is_preferred_unless_ptax_is_named(ask, bring):
    bring(table(days=sorted({*NOVEMBER} - {28})))
    assert ask("média do dólar em novembro de 2024").sources == {"ecb"}
    assert ask("RSI do dólar em 27/11/2024").sources == {"ecb"}
    named = ask("RSI do dólar pela PTAX em 27/11/2024")
    assert (named.status, named.sources) == ("complete", {"ptax"})
    assert "entre 01/07/1994 e 31/10/2024" in named.notes


def test_files_count_in_order_of_name_and_changes_apply_at_once(ask, bring, imports):
    def quote():
        return ask("PTAX de 05/11/2024").values.get("s1.quote")

    bring(table(), "B")
    bring(table().replace("5,7056", "5,7057"), "a")
    bring(table().replace("5,7056", "5,7058"), "c")
    assert quote() == 5.7057
    bring(table().replace("5,7056", "5,7059"), "a", replace=True)
    assert quote() == 5.7059
    imports.remove("a")
    assert quote() == 5.7056
    imports.remove("c")
    with pytest.raises(ConflictError):
        bring(table(), "B", as_ptax=False)
    bring(table(), "B", as_ptax=False, replace=True)
    assert quote() is None
    bring(table(), "B")
    assert quote() == 5.7056


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("source", [None, "ecb", "ptax", "outro"])
def test_only_ptax_ignores_the_source_and_side_named(market, bring, source, live):
    bring(table())
    bring(table("Valor"), "outro", as_ptax=False)
    request = Settings(live_data=live).request("?", AS_OF, source)
    query = Query(names={"source": ["yahoo"], "side": ["compra"]})
    request = request.model_copy(update={"query": query})
    [prices] = market.load(request, [Asset("USD/BRL")], DAY, DAY, only="ptax")
    expected = (price("ptax", DAY), price("ptax", DAY) - 0.001) if live else (5.7056, 5.705)
    assert (prices.closes.iloc[-1], prices.extras["buy"].iloc[-1]) == expected
    assert (prices.source, prices.gaps) == ("ptax", [])


def test_only_ptax_leaves_an_unknown_buying_rate_empty(market, bring):
    bring(table("Venda"))
    request = Settings(live_data=False).request("?", AS_OF, None)
    [prices] = market.load(request, [Asset("USD/BRL")], DAY, DAY, only="ptax")
    assert prices.extras["buy"].isna().tolist() == [True, True]


@pytest.mark.skipif(not OLINDA.exists(), reason="needs ../shared")
def test_the_central_banks_own_file(ask, bring):
    file = bring(OLINDA.read_text())
    days = ptax_days(date(2000, 1, 3), date(2023, 12, 29))
    assert list(days.symmetric_difference(pd.DatetimeIndex(file.closes.index))) == []
    asked = ask("PTAX de 28/12/2023")
    assert (asked.values["s1.quote"], asked.values["s1.buy"]) == (4.8413, 4.8407)
    assert ask("variação da PTAX em 2020").status == "complete"

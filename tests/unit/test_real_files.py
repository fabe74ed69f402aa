"""Files as exporters write them: small ones of our own, and real ones where they are at hand."""

import json
from pathlib import Path

import pandas as pd
import pytest

from advisor.errors import BadInputError
from advisor.importing.articles import read_articles
from advisor.importing.plausibility import LATE_CLOSE
from advisor.importing.reader import read_prices
from advisor.store.imports import Imports
from tests.support.answers import AS_OF, Asked, plan_of
from tests.support.samples import QUESTION, tool_calls

INPUTS = Path(__file__).parents[1] / "inputs"
SHARED = Path(__file__).parents[3] / "shared" / "data"
FIELDS = ("rows", "first_date", "last_date", "first_close", "last_close")


def cases():
    for folder in (INPUTS, SHARED / "prices", SHARED / "more_prices"):
        if folder.exists():
            listed = json.loads((folder / "expected.json").read_text("utf-8"))
            if isinstance(listed, list):
                listed = {
                    each["name"]: each
                    | {"asset": each["instrument"], "rows": each["distinct_days"]}
                    for each in listed
                }
            for name in listed.keys() - {"_about"}:
                yield folder / name, listed[name]


def read(content, asset="USD/BRL"):
    return read_prices(content.encode() if isinstance(content, str) else content, "meu", asset)


def kept(store, content, asset="USD/BRL"):
    Imports(store.engine).save(series := read(content, asset), replace=True)
    return series


@pytest.mark.parametrize(("path", "right"), sorted(cases()), ids=lambda v: getattr(v, "name", ""))
def test_a_file_gives_its_values_with_no_flag(path, right):
    found = read(path, right["asset"]).summary.model_dump(mode="json")
    assert {key: found[key] for key in FIELDS} == {key: right[key] for key in FIELDS}
    assert found["frequency"] == right.get("frequency", "daily")


@pytest.mark.parametrize(
    "content",
    [
        '{"@id": "x", "value": [{"cotacaoVenda": 5.141, "dataHoraCotacao": "2024-05-13 13:02"}]}',
        '{"date": "2024-05-13", "close": 5.141}\n{"date": "2024-05-14", "close": null}',
        "Data;Sigla;Compra;Venda\n13/05/2024;Euro;5,5;5,6\n13/05/2024;Dólar;5,1;5,141",
        "Data;Base;Moeda;Taxa\n13/05/2024;USD;BRL;5,141\n13/05/2024;USD;JPY;156,1",
        "Data;EURBRL;USDBRL\n13/05/2024;5,55;5,141",
        "Data;Euro venda;Dólar compra;Dólar venda\n13/05/2024;5,55;5,14;5,141",
        "Price,Close,Close\nTicker,EURBRL=X,BRL=X\nDate,,\n2024-05-13,5.55,5.141",
        "Data;valor_euro;venda_dolar\n13/05/2024;5,55;5,141",
        "Data;cotacaoEuro;cotacaoDolar\n13/05/2024;5,55;5,141",
        "time,open,close\n2024-05-12T17:00:00-04:00,5.1,5.141",
    ],
)
def test_other_files_of_those_kinds(content):
    assert read(content).closes.to_dict() == {pd.Timestamp("2024-05-13"): 5.141}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Moeda,Data,Venda\nEUR,13/05/2024,5.5\nEUR,14/05/2024,5.6", 'são de "EUR", e não de USD'),
        ("13/05/2024;978;B;EUR;5,54;5,55;1,07;1,08", 'são de "EUR"'),
        ("13/05/2024;Euro;5,55", 'são de "EURO"'),
        ("Data;Euro\n13/05/2024;5,55", "nenhuma coluna é de USD/BRL"),
        (INPUTS / "currencies_in_columns.csv", "Nenhuma coluna parece ser a cotação"),
        ("Dia;Jan;Fev\n2;4,9;4,95", "grade de dias por meses"),
        ('[{"data": "13/05/2024", "valor": 5.1},', "parece JSON"),
    ],
)
def test_another_asset_or_an_unusable_layout_is_named(content, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content)


def test_closes_stamped_in_the_evening_of_their_own_day_stay_on_it():
    days = pd.bdate_range("2024-06-03", periods=10)
    content = "time,open,close\n" + "".join(f"{day:%F} 21:00,5.2,5.3\n" for day in days)
    assert list(read(content).closes.index) == list(days)


def test_sundays_in_place_of_fridays_are_pointed_out():
    days = pd.bdate_range("2024-06-03", periods=15) - pd.Timedelta(days=1)
    [warning] = read("date,close\n" + "".join(f"{day:%F},5.3\n" for day in days)).warnings
    assert "um dia adiantadas" in warning


@pytest.mark.parametrize(("name", "asset"), [("Fechamento (R$)", "IBOV"), ("Dollar Index", "DXY")])
def test_a_currency_in_the_heading_of_an_index_is_no_other_asset(name, asset):
    assert read(f"Data;{name}\n13/05/2024;105,2", asset).closes.iloc[0] == 105.2


def test_yahoos_late_close_is_told_by_bars_that_close_where_they_opened():
    assert read(INPUTS / "close_equals_open.csv").warnings == [LATE_CLOSE]
    assert read(INPUTS / "daily_bars_stamped_the_evening_before.csv", "EUR/USD").warnings == []


def test_a_stray_value_is_named_and_spoils_only_the_answers_that_use_it(fresh_store):
    [warning] = kept(fresh_store, INPUTS / "bad_tick_9_percent.csv").warnings
    assert "27/12/2024 (6,7300 contra 6,1894)" in warning
    spoiled, sound = (
        Asked(fresh_store, f"Qual a máxima do dólar de 17/12/2024 a {last}/12/2024?", source="meu")
        for last in (31, 23)
    )
    assert (spoiled.status, sound.status) == ("partial", "complete") and "27/12" in spoiled.text


def test_amounts_past_the_bundled_history_do_not_pass_for_quotes():
    [warning, *_] = read("Data;Valor\n2060-12-01;10.820,21\n2060-12-02;9.100,00").warnings
    assert "valores de faturas" in warning


def test_an_answer_from_a_file_of_amounts_is_partial(fresh_store):
    kept(fresh_store, "Data;Valor\n17/06/2025;9.100,00\n18/06/2025;10.820,21")
    asked = Asked(fresh_store, "Qual a cotação do dólar?", source="meu")
    assert asked.status == "partial" and asked.text.startswith("Não confio")


@pytest.mark.parametrize("asset", ["IBOV", "DXY", "GOLD", "BRENT", "WTI"])
def test_an_instrument_is_imported_and_asked_about(fresh_store, asset):
    kept(fresh_store, INPUTS / "index_not_a_pair.csv", asset)
    asked = Asked(fresh_store, f"Quanto valia o {asset} em 15/05/2024?", source="meu")
    assert (asked.status, asked.values["s1.quote"]) == ("complete", 128000.75)


@pytest.mark.parametrize("closes", [(1e-29, 2e-29), (9e29, 8e29), (1e-29, 9e29)])
def test_no_tool_crashes_on_the_extremes_that_a_file_may_hold(fresh_store, closes):
    days = pd.bdate_range(end=AS_OF, periods=300)
    rows = (f"{day:%F},{closes[n % 3 % 2]}\n" for n, day in enumerate(days))
    kept(fresh_store, "Date,Close\n" + "".join(rows))
    answered = [
        Asked(fresh_store, QUESTION, source="meu", plan=plan_of(call)).values
        for call in tool_calls("USD/BRL", AS_OF).items()
    ]
    assert sum(map(bool, answered)) > 20


@pytest.mark.parametrize(
    "content",
    [
        INPUTS / "news.csv",
        "Notícias\n\nTÍTULO;Veículo;Data\nDólar recua após leilão;Gazeta Exemplo;19/12/2024 17:05\n"
        "Euro, em alta;Gazeta Exemplo;20/12/2024\n".encode("cp1252"),
    ],
)
def test_news_as_a_table(content):
    batch = read_articles(content)
    assert [(each.source, str(each.day)) for each in batch.articles] == [
        *(("Gazeta Exemplo", "2024-12-19"), ("Gazeta Exemplo", "2024-12-20"))
    ]
    assert batch.articles[0].title == "Dólar recua após leilão" and not batch.broken

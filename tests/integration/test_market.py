"""Which source answers a question, and what the answer says about it."""

from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
import vl_convert

from advisor.domain.answer import Chart
from advisor.importing.reader import read_prices
from advisor.market.market import open_market
from advisor.settings import Settings, today
from advisor.store.imports import ImportedSeries, Imports
from tests.support.answers import AS_OF, Asked, plan_of
from tests.support.standins.markets import price, weekdays

BULLETINS = Path(__file__).parents[3] / "shared/data/prices/ptax_olinda_boletins_2024.csv"
HISTORY = BULLETINS.parents[1] / "more_prices/ptax_olinda_2000_2023.csv"
DAY = date(2024, 11, 5)


@pytest.fixture
def ask(services, fresh_store, tmp_path):
    market = open_market(Settings(), fresh_store, *services.clients(tmp_path).values())

    def ask(question, as_of=AS_OF, *, live=True, **options):
        asked = Asked(fresh_store, question, as_of, market=market, live=live, **options)
        assert asked.faults == []
        asked.sources = {source.name for source in asked.answer.sources}
        asked.notes = " ".join(asked.answer.limitations)
        return asked

    return ask


@pytest.fixture
def save(fresh_store):
    def save(name, days, frequency="daily", warnings=(), step=0.01):
        closes = pd.Series([5 + n * step for n in range(len(days))], days)
        series = ImportedSeries(name, "USD/BRL", frequency, closes, list(warnings))
        Imports(fresh_store.engine).save(series)

    return save


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("dólar em 05/11/2024", "ptax"),
        ("quanto o real perdeu em 2024?", "ptax"),
        ("yuan em 05/11/2024", "ecb"),
        ("EUR/USD em 05/11/2024", "ecb"),
        ("compare dólar e yuan em 2024", "ecb"),
        ("dólar em 05/11/2024 pelo BCE", "ecb"),
        ("peso argentino em 05/11/2024", "yahoo"),
        ("variação do Ibovespa em 2024", "yahoo"),
        ("correlação do dólar com o Ibovespa em 2024", "yahoo"),
        ("máxima do ouro e do petróleo em 2024", "yahoo"),
        ("RSI do DXY", "yahoo"),
        ("bitcoin em 05/11/2020", "yahoo"),
    ],
)
def test_each_need_gets_its_source(ask, question, source):
    asked = ask(question)
    assert (asked.status, asked.sources) == ("complete", {source})


def test_recent_crypto_comes_from_coingecko_with_its_decimals(ask):
    asked = ask("R$ 1.000 em bitcoin ontem", today())
    assert asked.sources == {"coingecko"}
    assert f"{asked.values['s1.converted']:.8f}".replace(".", ",") in asked.text


def test_the_price_now_is_marked_unfinished_and_yahoos_late_close_is_stated(ask):
    asked = ask("dólar hoje", today())
    assert asked.values["s1.quote"] == price("yahoo", today())
    assert "não tinha terminado" in asked.notes
    assert "costuma vir atrasado" in asked.notes


def test_ptax_gives_both_sides_and_the_side_asked_for(ask):
    both = ask("PTAX de compra e venda de 05/11/2024").values
    assert (both["s1.quote"], both["s1.buy"]) == (price("ptax", DAY), price("ptax", DAY) - 0.001)
    buy = ask("US$ 100 da venda de um livro, pela PTAX de compra de 05/11/2024")
    assert buy.values["s1.rate"] == both["s1.buy"]
    assert "PTAX de compra" in buy.answer.sources[0].title


def test_days_that_could_not_be_fetched_do_not_pass_for_holidays(ask):
    ask("PTAX de 20/11/2024")
    assert ask("PTAX de 04/11/2024", live=False).status == "complete"
    later = ask("PTAX de 22/11/2024", live=False)
    assert later.status == "partial"
    assert "até 20/11/2024 (modo offline)" in later.text


def test_a_fallback_is_stated(ask, services):
    services.faults["ptax"] = 500
    asked = ask("dólar em 05/11/2024")
    assert (asked.status, asked.sources) == ("complete", {"ecb"})
    assert "Sem PTAX (erro no serviço, HTTP 500), usei a fonte BCE" in asked.notes


def test_the_ecbs_current_file_continues_the_bundled_history(ask, services):
    day = weekdays(today() - timedelta(days=7), today())[0]
    asked = ask(f"dólar em {day:%d/%m/%Y}", today(), source="ecb")
    assert asked.values["s1.quote"] == price("ecb", day)


def test_with_every_service_down_the_bundle_answers_and_each_is_tried_once(ask, services):
    services.faults = dict.fromkeys(("ptax", "ecb", "yahoo"), 503)
    assert ask("dólar hoje", today()).sources == {"ecb"}
    count = len(services.requests)
    assert ask("euro hoje", today()).status == "partial"
    assert len(services.requests) == count


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("PTAX de venda de 05/11/2024", None),
        ("não achei a PTAX de 05/11/2024", None),
        ("dólar pelo Banco Central em 05/11/2024", None),
        ("dólar em 05/11/2024", "ptax"),
    ],
)
def test_nothing_else_passes_for_ptax(ask, services, question, source):
    services.faults["ptax"] = 500
    asked = ask(question, source=source)
    assert (asked.status, asked.answer.facts) == ("declined", [])
    assert "PTAX não está disponível" in asked.text


def test_a_question_on_ptax_under_another_source_says_that_it_is_not(ask):
    asked = ask("PTAX de 05/11/2024", source="ecb")
    assert asked.status == "partial"
    assert "são de BCE, não de PTAX" in asked.text


def test_offline_contacts_nothing_and_uses_the_cache(ask, services):
    assert ask("dólar em 05/11/2024", live=False).sources == {"ecb"}
    assert services.requests == []
    ask("dólar em 05/11/2024")
    assert ask("dólar em 05/11/2024", live=False).sources == {"ptax"}
    assert len(services.requests) == 1


@pytest.mark.parametrize(
    ("edit", "warning"),
    [
        (lambda rows: rows[:100] + rows[160:], "lacuna"),
        (lambda rows: [*rows, rows[100] | {"cotacaoVenda": 5.6}], "repetiu a data"),
        (lambda rows: [*rows[:100], rows[100] | {"cotacaoVenda": 0}, *rows[101:]], "nulos"),
        (lambda rows: [*rows[:100], rows[100] | {"cotacaoVenda": 5000}, *rows[101:]], "salto"),
        (lambda rows: rows[:300], "param em"),
    ],
)
def test_a_series_faults_reach_the_limitations(ask, services, edit, warning):
    services.edit = edit
    assert warning in ask("variação da PTAX em 2024").notes


def test_selic_cdi_and_ipca_have_their_own_units_and_compounding(ask):
    assert "era de 10,50% ao ano" in ask("qual a Selic hoje?").text
    assert ask("qual era a Selic em dezembro de 2024?").text.count("10,50% ao ano") == 2
    days = len(weekdays(date(2024, 1, 1), date(2024, 12, 31)))
    both = ask("quanto renderam o CDI e o dólar em 2024?")
    assert both.values["s2.accumulated"] == pytest.approx((1.0005**days - 1) * 100)
    assert both.sources == {"sgs", "ptax"}
    assert ask("IPCA de 2024").values["s1.accumulated"] == pytest.approx((1.005**12 - 1) * 100)


def test_inflation_not_yet_published_does_not_exist(ask):
    asked = ask("IPCA acumulado em 2024", date(2024, 12, 5))
    assert asked.values["s1.accumulated"] == pytest.approx((1.005**10 - 1) * 100)
    assert "o de 10/2024" in asked.notes


def test_an_old_rate_is_corrected_by_the_months_after_its_own(ask):
    asked = ask("quanto vale hoje o dólar de 15/03/2023, corrigido pela inflação?")
    # April 2023 to May 2025, the last month that is out.
    expected = price("ptax", date(2023, 3, 15)) * 1.005**26
    assert (asked.status, asked.values["s1.end_real"]) == ("complete", pytest.approx(expected))
    assert "a preços de maio de 2025" in asked.text and "inflação do outro país" in asked.notes


def test_the_record_in_real_terms_is_not_the_nominal_one(ask):
    # The stand-in's rate rises every day, but by less than its inflation.
    asked = ask("qual o recorde do dólar desde 2020, corrigido pela inflação?")
    assert "em 31/01/2020, a máxima real" in asked.text


@pytest.mark.parametrize(
    ("as_of", "survey"),
    [(date(2025, 6, 15), date(2025, 6, 6)), (date(2025, 6, 16), date(2025, 6, 13))],
)
def test_focus_gives_the_last_published_median_as_other_peoples(ask, as_of, survey):
    asked = ask("qual a mediana do Focus para o dólar no fim de 2026?", as_of)
    assert asked.values["s1.median"] == pytest.approx(price("focus", survey))
    assert f"Focus de {survey:%d/%m/%Y}" in asked.text and "não uma previsão minha" in asked.text
    assert (asked.status, asked.sources) == ("complete", {"focus"})


def test_focus_has_a_table_of_its_own_for_months(ask):
    assert "fim de setembro de 2025" in ask("o que o Focus espera do dólar para setembro?").text


def test_a_table_has_both_sides_of_the_ptax(ask):
    asked = ask("PTAX de compra e de venda do fim de cada mês de 2024")
    [table] = asked.answer.tables
    selling = price("ptax", date(2024, 12, 31))
    shown = [asked.values[cell.fact_id] for cell in table.rows[-1][1:3]]
    assert shown == pytest.approx([selling - 0.001, selling])


@pytest.mark.parametrize(
    ("asset", "source", "day", "base"),
    [
        ("USD/BRL", "ptax", "2008-10-08", "2008-10-07"),
        ("USD/BRL", "ptax", "2020-03-03", "2020-03-02"),
        ("USD/BRL", "ptax", "2008-01-22", "2008-01-21"),
        ("USD/BRL", "ecb", "2020-03-03", "2020-03-03"),
        ("USD/BRL", "ptax", "2024-09-18", "2024-09-18"),
        ("IBOV", None, "2024-09-18", "2024-09-17"),
        ("BTC/USD", None, "2024-09-18", "2024-09-17"),
    ],
)
def test_an_events_base_is_the_last_price_before_its_hour(ask, asset, source, day, base):
    plan = plan_of(("event_study", {"asset": asset, "kind": "fomc", "day": day}))
    facts = {fact.id: fact for fact in ask("Fed", plan=plan, source=source).brief.facts}
    assert str(facts["s1.base"].end) == base


def test_intraday_extremes_come_from_bars(ask, fresh_store):
    one_day = ask("máxima intradiária do dólar em 05/11/2024")
    assert one_day.values["s1.high"] == pytest.approx(price("yahoo", DAY) + 0.1)
    inverse = ask("máxima intradiária do real em 05/11/2024")
    assert inverse.values["s1.high"] == pytest.approx(1 / one_day.values["s1.low"])
    [id] = ask("candles do dólar em novembro de 2024").brief.results[0].artifacts
    svg = vl_convert.vegalite_to_svg(Chart.model_validate_json(fresh_store.artifact(id)).spec)
    assert "Yahoo Finance" in svg


def test_an_import_is_used_only_when_named_and_brings_its_warnings(ask, save):
    save("Meu-2", pd.bdate_range("2024-01-01", "2024-12-31"), warnings=["Cuidado."], step=0.004)
    assert ask("dólar em 05/11/2024").sources == {"ptax"}
    named = ask("quanto o real variou em julho de 2024?", source="meu-2")
    assert (named.status, named.sources) == ("complete", {"Meu-2"})
    assert "Cuidado." in named.notes
    assert ask("dólar em 05/11/2024 no meu arquivo meu-2").sources == {"Meu-2"}
    assert ask("PTAX de compra de 05/11/2024", source="meu-2").status == "partial"
    assert "traz USD/BRL, não EUR/BRL" in ask("euro em 05/11/2024", source="meu-2").text
    assert "Há: ptax, ecb, coingecko, yahoo, sgs, focus, Meu-2" in ask("dólar", source="outra").text


def test_monthly_data_is_refused_by_daily_measures(ask, save):
    save("mensal", pd.date_range("2022-01-01", "2024-12-01", freq="MS"), "monthly")
    change = ask("variação do dólar em 2023", source="mensal")
    assert change.values["s1.change"] == pytest.approx((5.23 / 5.11 - 1) * 100)
    for question in ("volatilidade do dólar em 2023", "RSI do dólar", "dólar em 05/11/2024"):
        refused = ask(question, source="mensal")
        assert refused.status == "declined"
        assert "mensal" in refused.text
    running = ask("máxima do dólar em 2024", date(2024, 12, 10), source="mensal")
    assert running.values["s1.max"] == pytest.approx(5.34)


@pytest.mark.skipif(not BULLETINS.exists(), reason="the real export is not in this project")
def test_the_election_on_imported_ptax_bulletins(ask, fresh_store):
    Imports(fresh_store.engine).save(read_prices(BULLETINS, "boletins", "USD/BRL"))
    asked = ask("Analise o impacto da eleição americana de 2024 no dólar", source="boletins")
    assert "caiu 0,26% nos 5 pregões seguintes" in asked.text
    assert (asked.status, asked.sources) == ("complete", {"boletins"})


def test_bitcoin_in_reais_is_derived_from_dollars_where_only_yahoo_reaches(ask):
    friday = date(2020, 11, 6)
    asked = ask("bitcoin em reais em 06/11/2020")
    assert asked.status == "complete" and "preço em dólares vezes o câmbio" in asked.notes
    assert asked.values["s1.quote"] == pytest.approx(price("yahoo", friday) ** 2)


@pytest.mark.parametrize("source", [None, "ptax"])
@pytest.mark.parametrize("question", ["a PTAX de abertura", "a abertura da PTAX do dólar"])
def test_the_opening_ptax_is_not_said_to_be_yahoos(ask, question, source):
    asked = ask(f"Qual {question} de 10/06/2024?", source=source)
    assert "só leio o boletim de fechamento" in asked.text and "Yahoo" not in asked.text


@pytest.mark.skipif(not HISTORY.exists(), reason="the real export is not in this project")
def test_the_whole_real_ptax_raises_no_doubt(ask, services, fresh_store):
    real = pd.read_csv(HISTORY, decimal=",").assign(tipoBoletim="Fechamento")
    days = real["dataHoraCotacao"].str[:10]
    services.edit = lambda rows: real[
        days.isin({row["dataHoraCotacao"][:10] for row in rows})
    ].to_dict("records")
    Imports(fresh_store.engine).save(file := read_prices(HISTORY, "bc", "USD/BRL"))
    assert file.warnings == [] and days.duplicated().sum() == 1
    for source in ("ptax", "bc"):
        asked = ask("Qual a máxima histórica do dólar?", date(2023, 12, 29), source=source)
        assert (asked.status, asked.values["s1.max"]) == ("complete", 5.9372)
        assert not any(word in asked.notes for word in ("repet", "lacuna", "salto", "longe"))

import json
from datetime import date

import pandas as pd
import pytest
import vl_convert
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.market import ecb_history
from advisor.market.market import open_market
from advisor.market.sources.ecb import Ecb
from advisor.settings import Settings
from advisor.tools import TOOLS
from tests.support.answers import AS_OF, Asked, plan_of
from tests.support.samples import QUESTION, tool_calls

ASSETS = ["USD/BRL", "BRL/USD", "JPY/BRL", "EUR/USD", "GBP/CHF", "IDR/BRL", "CAD/BRL"]
days = st.dates(date(2011, 1, 1), date(2026, 11, 1))


def call(store, tool, question=QUESTION, as_of=AS_OF, **args):
    return Asked(store, question, as_of, plan=plan_of((tool, {"asset": "USD/BRL", **args})))


def with_history(store, table):
    return open_market(Settings(), store, Ecb(history=table))


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_tool_declares_a_valid_sample_and_how_to_plan_what_it_serves(tool):
    tool.arguments.model_validate(tool.sample)
    assert bool(tool.plan) == bool(tool.serves or tool.helps_with)
    others = [other for other in TOOLS.values() if other is not tool]
    assert not [
        o.name for o in others if o.position == tool.position or o.serves.keys() & tool.serves
    ]


def test_zero_and_empty_text_still_mean_absent():
    given = {"asset": "USD/BRL", "target_rate": 6}
    scenario = TOOLS["scenario"].arguments
    assert scenario(**given, change_percent=0, amount=0, day="") == scenario(**given)
    assert scenario(**given).amount is None


@pytest.mark.parametrize(
    "tool", [k for k, args in tool_calls("USD/BRL", AS_OF).items() if "USD" in str(args)]
)
@settings(max_examples=8)
@given(asset=st.sampled_from(ASSETS), as_of=days)
def test_data_after_as_of_changes_no_answer_and_the_gates_accept_it(store, tool, asset, as_of):
    history = ecb_history.bundled_history()
    altered = history.copy()
    altered.loc[pd.Timestamp(as_of) + pd.Timedelta(days=1) :] **= 1.5
    plan = plan_of((tool, tool_calls(asset, as_of)[tool]))
    true, other = (
        Asked(store, QUESTION, as_of, plan=plan, market=with_history(store, table))
        for table in (history, altered)
    )
    assert true.answer.facts
    assert true.brief.results == other.brief.results
    assert true.faults == []


def test_every_chart_renders_with_brazilian_formats(store):
    charts = [
        json.loads(store.artifact(id))
        for tool, args in tool_calls("USD/BRL", AS_OF).items()
        for id in Asked(store, QUESTION, plan=plan_of((tool, args))).brief.results[0].artifacts
    ]
    assert len(charts) >= 12
    for chart in charts:
        svg = vl_convert.vegalite_to_svg(chart["spec"])
        assert "Banco Central Europeu" in svg
        assert "NaN" not in svg


def test_the_2024_election_study(store):
    asked = Asked(store, "Analise o impacto da eleição americana de 2024 no dólar")
    for shown in ("R$ 5,7850", "subido 1,16%", "caiu 0,47%", "11,23%", "27,77%"):
        assert shown in asked.text
    assert "Copom (06/11/2024) e a decisão do Fed (07/11/2024)" in asked.text
    assert asked.values["s1.share_as_large"] == pytest.approx(78.24, abs=0.01)


def test_an_event_too_recent_for_its_window_is_partial(store):
    asked = call(store, "event_study", as_of=date(2024, 11, 7), kind="us_election")
    assert asked.status == "partial"
    assert "s1.after" not in asked.values
    assert "Faltam cotações nos 5 pregões seguintes" in asked.text


def test_a_study_of_all_events_of_a_kind_averages_the_single_studies(store):
    years = (2008, 2012, 2016, 2020, 2024)
    singles = [call(store, "event_study", kind="us_election", day=f"{y}-12-31") for y in years]
    together = call(store, "event_series", kind="us_election").values
    assert together["s1.count"] == 5
    assert together["s1.mean"] == pytest.approx(sum(s.values["s1.after"] for s in singles) / 5)


@pytest.mark.parametrize(
    ("side", "factor"), [("paying", 1.02 * 1.035), ("receiving", 0.98 * 0.965)]
)
def test_spread_and_iof_work_against_the_user(store, side, factor):
    costs = {"spread_percent": 2, "iof_percent": 3.5, "side": side}
    asked = call(store, "convert", "US$ 1.000, 2% e 3,5%", amount=1000, currency="USD", **costs)
    assert asked.values["s1.net"] == pytest.approx(1000 * asked.values["s1.rate"] * factor)


def test_a_conversion_refuses_a_rate_that_is_no_price_of_its_pair(store):
    money = {"asset": "USD/BRL", "amount": 1000, "currency": "USD", "rate_fact": "s1.quote"}
    plan = plan_of(("quote", {"asset": "EUR/BRL"}), ("convert", money))
    assert "não é uma cotação de USD/BRL" in Asked(store, QUESTION, plan=plan).gaps[0]


def test_a_scenario_scales_rate_and_amount(store):
    values = call(store, "scenario", change_percent=-5, amount=1000).values
    assert values["s1.difference"] == pytest.approx(-50 * values["s1.rate"], abs=0.1)


def test_record_since_finds_the_last_quote_as_extreme(store):
    assert "menor cotação desde 07/10/2024" in call(store, "record_since", direction="lowest").text
    record = call(store, "record_since", direction="highest", day="2024-12-19")
    assert "maior cotação de toda a série" in record.text


def test_an_old_quote_is_never_todays(store):
    history = ecb_history.bundled_history().loc[:"2024-06-18"]
    asked = Asked(store, "dólar hoje", market=with_history(store, history))
    assert asked.status == "partial"
    assert "a última disponível antes dessa data é de 18/06/2024" in asked.text


def test_a_period_that_starts_before_the_data_says_so(store):
    asked = Asked(store, "variação do dólar de 2005 a 2010")
    assert (asked.status, asked.faults) == ("partial", [])
    assert "começa em 02/01/2008" in asked.text


def test_a_currency_with_no_data_does_not_sink_a_comparison(store):
    assets = ["USD/BRL", "ARS/BRL", "EUR/BRL"]
    args = {"assets": assets, "periods": [{"start": "2024-01-01", "end": "2024-12-31"}]}
    asked = Asked(store, QUESTION, plan=plan_of(("compare", args | {"measures": ["change"]})))
    assert asked.status == "partial" and "peso argentino" in asked.gaps[0]
    assert [row[0].text for row in asked.answer.tables[0].rows] == ["1º USD/BRL", "2º EUR/BRL"]


def test_many_currencies_over_many_years_are_a_table_and_one_sentence(store):
    names = "dólar, euro, libra, iene, franco, yuan, peso mexicano e dólar canadense"
    asked = Asked(store, f"variação de {names} em 2024, 2017, 2018, 2019, 2020, 2021, 2022 e 2023")
    [table] = asked.answer.tables
    assert [row[0].text for row in table.rows] == [str(year) for year in range(2017, 2025)]
    assert (len(table.columns), table.rows[-1][1].text) == (9, "+27,46%")
    assert asked.status == "complete" and len(asked.brief.statements) == 1


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("cotação do dólar", "O dólar valia R$ 5,4801 em 18/06/2025", ". "),
        ("o dólar está abaixo da máxima de 2024?", "12,81% abaixo da máxima de 2024", "queda"),
        ("quanto o real perdeu em 2024?", "O real caiu 21,54% frente ao dólar em 2024", "−"),
        ("variação e máxima do euro em 2023", ". A máxima foi de", "máxima do euro"),
    ],
)
def test_statements_read_as_an_analysts(store, question, said, unsaid):
    text = Asked(store, question).text
    assert said in text and unsaid not in text


def test_one_day_is_no_stretch(store):
    day = {"start": "2025-03-14", "end": "2025-03-14"}
    text = call(store, "period_stats", period=day, measures=["mean"]).text
    assert text.startswith("A cotação média do dólar em 14/03/2025 foi")


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("o drawdown do dólar foi maior que o do euro em 2022?", "Não. A maior queda de um pico"),
        ("o euro caiu mais que o dólar em 2024?", "Só houve altas."),
        ("o dólar subiu mais que o euro em 2022?", "Só houve quedas."),
        ("dólar médio de 2022 vs 2023", "A média do dólar de 2023 ficou R$ 0,17"),
    ],
)
def test_a_comparison_opens_with_what_holds(store, question, opening):
    assert Asked(store, question).text.startswith(opening)

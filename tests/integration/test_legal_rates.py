"""The rates that the law asks for, against the values that the Receita Federal published."""

from datetime import date
from pathlib import Path

import pytest

from advisor.importing.reader import read_prices
from advisor.market.market import open_market
from advisor.settings import Settings
from advisor.store.imports import Imports
from tests.support.answers import Asked, plan_of

OLINDA = Path(__file__).parents[3] / "shared/data/more_prices/ptax_olinda_2000_2023.csv"
# For January to December 2009: the day, the buying rate and the selling rate.
CARNE_LEAO = [
    ("2008-12-15", 2.3682, 2.3690), ("2009-01-15", 2.3795, 2.3803), ("2009-02-13", 2.2672, 2.2680),
    ("2009-03-13", 2.3004, 2.3012), ("2009-04-15", 2.1984, 2.1992), ("2009-05-15", 2.0754, 2.0762),
    ("2009-06-15", 1.9450, 1.9458), ("2009-07-15", 1.9412, 1.9420), ("2009-08-14", 1.8377, 1.8385),
    ("2009-09-15", 1.8079, 1.8087), ("2009-10-15", 1.7029, 1.7037), ("2009-11-13", 1.7282, 1.7290),
]  # fmt: skip
COSIT = ("2002-04-30", 2.3617, 2.3625)


@pytest.fixture(params=["file", "service"])
def ask(request, fresh_store, services, tmp_path):
    if request.param == "file":
        if not OLINDA.exists():
            pytest.skip("needs ../shared")
        Imports(fresh_store.engine).save(read_prices(OLINDA, "bc", "USD/BRL", as_ptax=True))
    published = {
        day: {"cotacaoCompra": buy, "cotacaoVenda": sell} for day, buy, sell in [*CARNE_LEAO, COSIT]
    }
    # On any other day the stand-in gives a rate near 5.
    services.edit = lambda rows: [
        row | published.get(row["dataHoraCotacao"][:10], {}) for row in rows
    ]
    market = open_market(Settings(), fresh_store, *services.clients(tmp_path).values())
    live = request.param == "service"
    return lambda question, **more: Asked(fresh_store, question, market=market, live=live, **more)


def rates(asked):
    assert asked.status == "complete", asked.text
    return [(str(fact.end), fact.value) for fact in asked.answer.facts if fact.measure == "quote"]


def test_the_receitas_table_of_2009(ask):
    assert rates(ask("tabela do dólar do carnê-leão de 2009")) == [
        (d, buy) for d, buy, _ in CARNE_LEAO
    ]
    months = [{"day": f"2009-{month:02}-20"} for month in range(1, 13)]
    deductions = plan_of(("legal_rate", {"purpose": "deduction", "events": months}))
    assert rates(ask("deduções", plan=deductions)) == [(d, sell) for d, _, sell in CARNE_LEAO]


def test_the_cosit_rates_of_april_2002(ask):
    day, buy, sell = COSIT
    assert rates(
        ask("qual a taxa do dólar que a norma manda usar no balanço de abril de 2002?")
    ) == [(day, buy), (day, sell)]


def test_a_receipt_is_converted_and_the_rule_is_given(ask):
    text = ask("Recebi US$ 2.000 em 18/06/2009. Quanto lanço no carnê-leão?").text
    assert "R$ 4.150,80" in text and "15/05/2009" in text and "IN RFB 1.500/2014, art. 53" in text


def test_without_the_ptax_no_other_rate_takes_its_place(store):
    question = (
        "Recebi US$ 2.000 de um cliente do exterior em 18/06/2024. Quanto lanço no carnê-leão?"
    )
    asked = Asked(store, question, date(2024, 12, 31))
    assert (asked.status, asked.answer.facts) == ("partial", [])
    assert all(
        said in asked.text for said in ("15/05/2024", "PTAX de compra", "importe um arquivo")
    )

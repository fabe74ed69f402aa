"""The user's own money: what is printed adds up, and says who gains."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor.calendars import business_days
from advisor.calendars.iof import OPERATIONS
from advisor.domain.asset import Asset
from advisor.errors import UnusableReplyError
from advisor.market import ecb_history
from tests.support.answers import Asked, plan_of

amounts = st.integers(1_000_00, 10**10).map(lambda cents: cents / 100)
rates = st.integers(30_000, 70_000).map(lambda points: points / 10_000)
percents = st.integers(1, 999).map(lambda points: points / 100)
days = st.dates(date(2010, 1, 1), date(2025, 6, 18))


def shown(store, tool, **args):
    """Each fact as a reader sees it, by name."""
    numbers = str(args).replace("'", " ").replace(",", " ;").replace(".", ",")
    asked = Asked(store, numbers[:2000], plan=plan_of((tool, args)))
    assert asked.gaps == []
    return {
        fact.id[3:]: Decimal(
            "".join(c for c in fact.text.replace("−", "-") if c in "-0123456789,").replace(",", ".")
        )
        for fact in asked.brief.facts
    }


def test_an_amount_is_multiplied_by_the_rate_as_it_is_printed(store):
    asked = Asked(store, "quanto dá 248.500 dólares?", date(2025, 9, 15))
    assert "R$ 1.325.697,80 pela cotação de 15/09/2025 (R$ 5,3348)" in asked.text
    assert asked.answer.facts[-1].method == "valor × taxa = US$ 248.500,00 × R$ 5,3348"


@given(amounts, days, percents, percents, st.sampled_from([("paying", 1), ("receiving", -1)]))
def test_the_costs_add_up_to_the_total(store, amount, day, spread, iof, side):
    costs = {"spread_percent": spread, "iof_percent": iof, "fee": 90.0, "side": side[0]}
    seen = shown(
        store, "convert", asset="USD/BRL", currency="USD", amount=amount, day=str(day), **costs
    )
    assert seen["costs"] == seen["cost_of_spread"] + seen["cost_of_iof"] + seen["fee"]
    assert seen["net"] == seen["converted"] + side[1] * seen["costs"]
    assert abs(seen["converted"] - seen["amount"] * seen["rate"]) <= Decimal("0.005")


@given(
    st.lists(
        st.tuples(amounts, st.sampled_from(["USD", "JPY", "BRL"]), days), min_size=2, max_size=5
    )
)
def test_a_lists_lines_add_up_to_its_total(store, given):
    lines = [{"amount": amount, "currency": code, "day": str(day)} for amount, code, day in given]
    seen = shown(store, "convert_list", lines=lines)
    numbers = range(1, len(lines) + 1)
    assert seen["total"] == sum(seen.get(f"converted_{n}", seen[f"amount_{n}"]) for n in numbers)


@given(amounts, st.lists(days, min_size=3, max_size=6).map(sorted))
def test_splitting_a_period_does_not_change_the_gain(store, amount, marked):
    whole, split = (
        shown(
            store,
            "gain_or_loss",
            asset="EUR/BRL",
            amount=amount,
            marks=[{"day": str(d)} for d in each],
        )
        for each in ([marked[0], marked[-1]], marked)
    )
    assert split["total"] == whole["change_1"]


@given(amounts, rates, rates, rates)
def test_payments_add_up_to_what_was_paid_less_what_was_booked(store, amount, booked, first, last):
    part = round(amount / 3, 2)
    marks = [
        {"stated_rate": booked},
        {"stated_rate": first, "settled": part},
        {"stated_rate": first},
        {"stated_rate": last, "settled": round(amount - part, 2)},
    ]
    seen = shown(store, "gain_or_loss", asset="USD/BRL", amount=amount, marks=marks)
    assert seen["total"] == seen["value_paid_1"] + seen["value_paid_3"] - seen["value_0"]


@given(rates, rates)
def test_a_payables_result_is_minus_a_receivables(store, booked, paid):
    def result(side):
        marks = [{"stated_rate": booked}, {"stated_rate": paid}]
        args = {"asset": "USD/BRL", "amount": 2000, "marks": marks, "side": side}
        question = f"2000; {booked:.4f}; {paid:.4f}".replace(".", ",")
        asked = Asked(store, question, plan=plan_of(("gain_or_loss", args)))
        size = abs(asked.values["s1.change_1"])
        return size if "é um ganho" in asked.text else -size

    assert result("receiving") == -result("paying") == pytest.approx(2000 * (paid - booked))


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (
            "Vou receber US$ 2.000 com o dólar a R$ 5,00 e tarifa de R$ 90. Quanto sobra?",
            "R$ 9.910,00",
        ),
        (
            "Faturei US$ 2.000 a R$ 5,10 e recebi a R$ 5,30. Qual a variação cambial?",
            "ganho de R$ 400,00",
        ),
        (
            "Tive ganho ou perda numa conta a pagar de US$ 2.000 entre 02/09/2024 e 02/12/2024?",
            "perda de R$ 809,40",
        ),
        ("3.200 sacas a US$ 21,50 a saca, quanto dá em reais?", "US$ 68.800,00"),
        ("Fechei 120 mil dólares a 5,21 e mais 80 mil a 5,14. Qual minha taxa média?", "R$ 5,1820"),
        (
            "Travei 50 mil dólares a 5,60 e a Ptax do vencimento deu 5,42. Qual o ajuste?",
            "comprador paga ao vendedor R$ 9.000,00",
        ),
        (
            "saquei 2.000 dólares e caíram R$ 10.215,60. que câmbio eu peguei?",
            "taxa efetiva de R$ 5,1078",
        ),
        ("gastei 100 dólares no cartão, com o dólar a 5,00", "R$ 517,50"),
        ("gastei 100 dólares no cartão com IOF de 1%, com o dólar a 5,00", "R$ 505,00"),
        ("cotação do primeiro dia útil de março de 2025", "05/03/2025"),
    ],
)
def test_a_question_with_the_users_own_numbers(store, question, said):
    asked = Asked(store, question)
    assert (asked.status, said in asked.text) == ("complete", True), asked.text


def test_a_forward_rate_compounds_on_business_days(store):
    args = {"local_interest": 15, "foreign_interest": 4, "stated_rate": 5, "maturity": "2025-07-18"}
    # Thirty days, less four weekends and Corpus Christi.
    expected = 5 * 1.15 ** (21 / 252) / (1 + 0.04 * 30 / 360)
    assert float(shown(store, "forward_rate", asset="USD/BRL", **args)["forward"]) == round(
        expected, 4
    )


def test_value_at_risk_is_a_percentile_of_past_windows(store):
    closes = ecb_history.cross_rate(ecb_history.bundled_history(), Asset("USD/BRL"))
    changes = closes["2020-06-17":"2025-06-18"].pct_change(21).dropna() * 100
    for side, tail in (("paying", changes.quantile(0.95)), ("receiving", -changes.quantile(0.05))):
        seen = shown(store, "value_at_risk", asset="USD/BRL", amount=1000, side=side)
        assert float(seen["tail"]) == round(tail, 2)


def test_a_trigger_that_was_hit_and_then_left(store):
    args = {"asset": "USD/BRL", "threshold_percent": 10, "base_rate": 5.5, "start": "2024-10-01"}
    text = Asked(store, "10% sobre 5,50", plan=plan_of(("trigger", args))).text
    assert "não estava acionado" in text and "pela primeira vez em 29/11/2024" in text


@pytest.mark.parametrize(
    ("day", "percent"),
    [
        ("2022-12-31", 6.38),
        ("2024-01-02", 4.38),
        ("2025-05-22", 3.38),
        ("2025-05-23", 3.5),
        ("2025-07-01", 3.38),
        ("2025-07-16", 3.5),
        ("2015-01-01", None),
    ],
)
def test_the_iof_on_cards(day, percent):
    assert OPERATIONS["card"].rate_on(date.fromisoformat(day)) == percent


def test_an_iof_past_the_tables_last_check_says_so(store):
    notes = Asked(store, "qual o IOF do cartão?", date(2025, 9, 1)).answer.limitations
    assert any("conferida até 31/07/2025" in note for note in notes)


def test_christmas_eve_and_ash_wednesday_are_business_days():
    assert business_days.shifted(date(2025, 2, 28), 1) == date(2025, 3, 5)
    assert business_days.shifted(date(2024, 12, 26), -1) == date(2024, 12, 24)


def test_an_unknown_operation_is_named(store):
    with pytest.raises(UnusableReplyError, match="não conheço a operação “pix”"):
        Asked(store, "IOF", plan=plan_of(("iof", {"operations": ["pix"]})))


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("some US$ 100, US$ -50 e US$ 30 em reais", "US$ -50"),
        (
            "some em reais:\nUS$ 100 em 03/02/2025\nUS$ 200 em 31/02/2025\nUS$ 300 em 05/03/2025",
            "31/02/2025",
        ),
        ("some US$ 100 e 5.000 pesos argentinos em reais", "linha 2"),
    ],
)
def test_no_partial_total_passes_for_the_whole(store, question, named):
    asked = Asked(store, question)
    assert named in asked.text and "somam" not in asked.text and asked.status != "complete"


def test_each_line_has_its_own_days_iof_and_its_own_side(store):
    lines = [
        {"amount": 1000, "currency": "USD", "stated_rate": 5, "day": f"{y}-06-03"}
        for y in (2024, 2025)
    ]
    assert shown(store, "convert_list", lines=lines, iof_operation="card")["total"] == 5219 + 5175
    lines[1] = {"amount": 400, "currency": "BRL", "is_owed": True}
    assert shown(store, "convert_list", lines=lines)["total"] == 4600


def test_who_receives_is_told_the_highest_offer(store):
    lines = [{"amount": 1000, "currency": "USD", "stated_rate": rate} for rate in (5, 7, 6)]
    args = {"lines": lines, "compare": True, "side": "receiving"}
    text = Asked(store, "1000; 5; 6; 7", plan=plan_of(("convert_list", args))).text
    assert "maior valor" in text and "dá R$ 7.000,00, contra R$ 6.000,00" in text


@pytest.mark.parametrize(
    ("conversation", "said"),
    [
        (["Curso de 3.000 euros, já paguei 800. O que falta dá quanto a 6,00?"], "R$ 13.200,00"),
        (["Quanto dá metade de US$ 3.000 com o dólar a 5,00?"], "R$ 7.500,00"),
        (["Quanto dá dois quintos de US$ 3.000 com o dólar a 5,00?"], "dá R$ 6.000,00"),
        (["Ganho US$ 60 mil por ano, quanto é por mês com o dólar a 5,00?"], "dá R$ 25.000,00"),
        (
            ["Pedido de US$ 10 mil: paguei 30% a 5,00 e o resto a 6,00. Qual o custo total?"],
            "somam R$ 57.000,00",
        ),
        (
            ["Recebi US$ 1.000 todo dia 5, de janeiro a março de 2025. Quanto deu em reais?"],
            "Os 3 valores somam",
        ),
        (
            [
                "US$ 1.000 em espécie a 5,00 ou no cartão a 5,00, com IOF em 10/06/2024: "
                "qual sai mais barato?"
            ],
            "dá R$ 5.055,00, contra R$ 5.219,00",
        ),
        (
            [
                "Tenho USD 9.000 a receber e USD 4.000 a pagar. Qual a variação cambial "
                "líquida de maio?"
            ],
            "Somados os 2 valores, a variação cambial é um ganho de",
        ),
        (
            ["Saldo a pagar de US$ 1.000 contabilizado por R$ 5.000,00. Qual a variação em 30/05?"],
            "de R$ 5.000,00 para R$ 5.680,00",
        ),
        (
            ["Paguei 5,50 no dólar e o comercial estava a 5,00. Qual foi o spread?"],
            "fica 10,00% acima",
        ),
        (
            ["Quanto dá US$ 100 em 03/02/2025?", "e US$ 200 em 05/03/2025?", "soma os dois"],
            "por US$ 300,00",
        ),
        (
            [
                "Devo US$ 1.000, o banco cotou 5,50. Quanto dá?",
                "o outro banco fez 5,40. Qual é mais barato?",
            ],
            "dá R$ 5.400,00, contra R$ 5.500,00",
        ),
    ],
)
def test_a_sum_of_several_steps(store, conversation, said):
    asked = Asked(store, conversation[-1], previous=conversation[:-1])
    assert said in asked.text, asked.text


def test_a_months_variation_starts_at_the_close_before_it(store):
    booked = "Fornecedor de USD 48.000 lançado em 12/11/2024 a 5,77. Qual a variação em novembro?"
    [(_, args)] = Asked(store, "e a de dezembro?", date(2025, 1, 8), previous=[booked]).calls
    assert [(str(mark["day"]), mark.get("stated_rate")) for mark in args["marks"]] == [
        ("2024-11-12", 5.77),
        ("2024-11-30", None),
        ("2024-12-31", None),
    ]


@given(amounts, st.integers(1, 99), rates, rates)
def test_the_parts_of_an_amount_add_up_to_it(store, amount, percent, first, second):
    whole = {"amount": amount, "currency": "USD"}
    lines = [
        whole | {"share_percent": percent, "stated_rate": first},
        whole | {"less_percents": [percent], "stated_rate": second},
    ]
    assert shown(store, "convert_list", lines=lines)["total_amount"] == Decimal(str(amount))


def test_a_fee_in_the_foreign_currency_comes_before_the_exchange(store):
    args = {"fee": 25, "fee_currency": "USD", "iof_percent": 1, "stated_rate": 5}
    seen = shown(store, "convert", asset="USD/BRL", currency="USD", amount=2025, **args)
    assert seen["net"] == 9900


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (
            "Devo US$ 10.000 registrado a 5,00. Paguei US$ 10.000 a 5,20. Qual o ganho ou perda?",
            "perda de R$ 2.000,00",
        ),
        (
            "Devo US$ 10.000 de 10/03/2025. Paguei US$ 4.000 em 10/04/2025. Qual o ganho ou perda?",
            "liquidação de US$ 4.000,00",
        ),
        (
            "Paguei R$ 53.000 por US$ 10.000 contabilizados por R$ 50.000. Ganho ou perda?",
            "de R$ 50.000,00 para R$ 53.000,00",
        ),
        (
            "Devo US$ 10.000 a 5,00. Paguei US$ 7.000 a 5,20 e US$ 6.000 a 5,40. Ganho ou perda?",
            "os pagamentos somam mais que o valor",
        ),
        (
            "US$ 5.000: A a 5,30 sem tarifa, B tarifa de R$ 200 e dólar a 5,28. Qual sai "
            "mais barato?",
            "dá R$ 26.500,00, contra R$ 26.600,00",
        ),
        ("Some:\n10/03/2025 US$ 100\n11/03/2025 US$ abc\n10/04/2025 US$ 300", "linha “3”"),
        ("Some US$ 100 com 10% de desconto e EUR 200", "Não levei em conta “10%”"),
    ],
)
def test_each_number_keeps_its_part_in_the_sum(store, question, said):
    assert said in Asked(store, question).text


def test_a_hypothesis_in_cents(store):
    asked = Asked(store, "devo 100 mil dólares. e se o dólar subir 10 centavos?")
    assert asked.values["s1.difference"] == pytest.approx(10_000)

from datetime import date

import pytest
from advisor.builtin.follow_up import spelled_out

from advisor.agent.conversation import context_if_due
from advisor.settings import Settings

CHANGE = "Quanto o dólar subiu em 2024?"


@pytest.mark.parametrize(
    ("previous", "question", "meant"),
    [
        (CHANGE, "e o euro?", "Quanto o euro subiu em 2024?"),
        (CHANGE, "E em 2023?", "Quanto o dólar subiu em 2023?"),
        (
            CHANGE,
            "e a libra no 1º trimestre de 2022",
            "Quanto o libra subiu no 1º trimestre de 2022?",
        ),
        (CHANGE, "iene", "Quanto o iene subiu em 2024?"),
        (CHANGE, "e a máxima?", "a máxima dólar em 2024?"),
        (
            CHANGE,
            "qual a volatilidade do euro nesse período?",
            "qual a volatilidade do euro em 2024?",
        ),
        (CHANGE, "por quê?", "Quanto o dólar subiu em 2024? Por quê?"),
        (CHANGE, "e pela PTAX?", "Quanto o dólar subiu em 2024 PTAX?"),
        ("Compare dólar e euro em 2024", "e a libra?", "Compare libra em 2024"),
        ("cotação do dólar", "e ontem?", "cotação do dólar ontem"),
        ("Quanto dá US$ 1.000 em reais?", "e o euro?", "Quanto dá 1.000 euro em reais?"),
        ("Quanto dá US$ 1.000 em reais?", "e em euros?", "Quanto dá US$ 1.000 em euros?"),
        ("Quanto dá € 100?", "e a variação no mês?", "a variação no mês EUR?"),
        (CHANGE, "e contra o iene?", "Quanto o dólar contra o iene subiu em 2024?"),
        ("Máxima de EUR/USD", "e em reais?", "Máxima de EUR/BRL"),
        (CHANGE, "compare com o euro", "Quanto o dólar e euro subiu em 2024?"),
        (CHANGE, "mesma coisa para o euro", "Quanto o euro subiu em 2024?"),
        (CHANGE, "e a Selic?", "Quanto o Selic subiu em 2024?"),
        (CHANGE, "qual foi a máxima?", "qual foi a máxima dólar em 2024?"),
        (CHANGE, "e a cotação?", "a cotação dólar?"),
        (CHANGE, "e em abril?", "Quanto o dólar subiu em abril de 2024?"),
        (CHANGE, "e até junho?", "Quanto o dólar subiu de 01/01/2024 até junho de 2024?"),
        (CHANGE, "e no ano anterior?", "Quanto o dólar subiu em 2023?"),
        ("euro em maio de 2024", "e no mesmo período de 2022?", "euro em 05/2022"),
        ("euro em 14/03/2024", "e no dia seguinte?", "euro em 15/03/2024"),
        ("euro ontem", "e em dezembro?", "euro em dezembro"),
        ("O euro subiu 1% em maio?", "e caiu?", "O euro caiu 1% em maio?"),
        ("Quanto dá US$ 1.000 em reais?", "e US$ 250?", "Quanto dá US$ 250 em reais?"),
        (
            "Impacto da eleição americana de 2024 no dólar",
            "e no euro?",
            "Impacto da eleição americana de 2024 no euro",
        ),
        (
            "Impacto da eleição americana de 2024 no dólar",
            "e do Brexit?",
            "Impacto da Brexit no dólar",
        ),
        (
            "Impacto da eleição americana de 2024 no dólar",
            "e em 2020?",
            "Impacto da eleição americana em 2020 no dólar",
        ),
    ],
)
def test_a_follow_up_changes_a_part_of_the_question_before(previous, question, meant):
    assert spelled_out(question, previous, date(2025, 6, 18)) == meant


@pytest.mark.parametrize(
    "question",
    [
        "dólar hoje",
        "Qual a cotação do euro?",
        "Qual a máxima do euro?",
        "E se o euro subir 5%, quanto fica uma fatura de € 100?",
        "e o kwanza?",
        "e devo comprar?",
        "obrigado",
        "Qual a Selic?",
        "Compare a libra com o iene",
        "o que é volatilidade?",
        "e no mês anterior?",
    ],
)
def test_any_other_question_stands_as_it_is(question):
    assert spelled_out(question, CHANGE, date(2025, 6, 18)) == question


def test_thanks_and_a_run_cancelled_before_its_turn_do_not_break_the_thread(fresh_store):
    for question in (CHANGE, "e o euro?", "ok, obrigado!", "e em 2023?"):
        request = Settings().request(question, thread_id="t")
        fresh_store.create(request)
        fresh_store.abort(request.id, "Cancelada.", "cancelled")
    context = context_if_due(request, fresh_store.threads)
    assert context.question == "Quanto o euro subiu em 2023?"

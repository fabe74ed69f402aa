from datetime import date

import pytest

from advisor.builtin.follow_up import spelled_out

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
        ("Quanto dá US$ 1.000 em reais?", "e em euros?", "Quanto dá 1.000 euros em reais?"),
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
    ],
)
def test_any_other_question_stands_as_it_is(question):
    assert spelled_out(question, CHANGE, date(2025, 6, 18)) == question

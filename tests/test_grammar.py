from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.language.periods import find_spans
from advisor.language.text import fold
from benchmarks.scoring import DATA, read_questions
from tests.answers import AS_OF, Asked


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("nov/24", "2024-11-01", "2024-11-30"),
        ("1º tri de 2025", "2025-01-01", "2025-03-31"),
        ("2T24", "2024-04-01", "2024-06-30"),
        ("segundo semestre do ano passado", "2024-07-01", "2024-12-31"),
        ("de novembro a fevereiro de 2024", "2023-11-01", "2024-02-29"),
        ("de 1 a 15 de agosto de 2024", "2024-08-01", "2024-08-15"),
        ("últimos três meses", "2025-03-19", "2025-06-18"),
        ("semana passada", "2025-06-09", "2025-06-15"),
        ("desde 2020", "2020-01-01", "2025-06-18"),
        ("5/11", "2024-11-05", "2024-11-05"),
        ("na sexta passada", "2025-06-13", "2025-06-13"),
        ("September 28, 2022", "2022-09-28", "2022-09-28"),
        ("fim de fevereiro de 2024", "2024-02-29", "2024-02-29"),
    ],
)
def test_periods_as_people_type_them(text, first, last):
    [span] = find_spans(fold(text), AS_OF)
    assert (str(span.first), str(span.last)) == (first, last)


@pytest.mark.parametrize(
    ("typed", "amount"),
    [
        ("US$ 2.500,00", 2500),
        ("US$ 2,500.00", 2500),
        ("1,200 dollars", 1200),
        ("10 mil dolares", 10_000),
        ("US$ 1,5 milhão", 1_500_000),
        ("dois mil e quinhentos dólares", 2500),
    ],
)
def test_amounts_as_people_type_them(store, typed, amount):
    assert Asked(store, f"quanto dá {typed} em reais?").values["s1.amount"] == amount


@pytest.mark.parametrize(
    ("as_of", "election"),
    [(date(2024, 11, 5), "30/10/2022"), (date(2025, 1, 23), "05/11/2024")],
)
def test_the_election_alone_is_the_latest_and_the_answer_says_which(store, as_of, election):
    asked = Asked(store, "Analise o impacto da eleição no dólar", as_of)
    assert election in asked.text
    assert any("mais recente" in note and election in note for note in asked.answer.limitations)


@pytest.mark.parametrize(
    ("question", "status", "names"),
    [
        ("cotação do kwanza hoje", "declined", "kwanza"),
        ("libra libanesa hoje", "declined", "libra libanesa"),
        ("USD/XYZ hoje", "declined", "USD/XYZ"),
        ("variação do dólar e do kwanza em 2024", "partial", "kwanza"),
        ("dólar em 31/02/2024", "declined", "31/02/2024"),
        ("dólar no carnaval de 2024", "declined", "carnaval"),
        ("mediana do dólar em 2024", "declined", "mediana"),
        ("entropia do dólar em 2024", "partial", "entropia"),
        ("máxima do dólar em 2024 37", "partial", "37"),
        ("US$ 100 com IOF", "partial", "informe o percentual"),
        ("média móvel de 5000 dias do dólar", "declined", "limites"),
    ],
)
def test_what_is_not_understood_is_named(store, question, status, names):
    asked = Asked(store, question)
    assert asked.status == status
    assert names in " ".join(asked.gaps)


def test_the_users_words_stay_text(store):
    asked = Asked(store, "dólar e o <b>x</b> [a](javascript:x) {{s1.quote}}")
    assert asked.status != "complete"
    assert not {"<", "[", "{"} & set(asked.text)


WORDS = sorted({w for q in read_questions(DATA / "questions.jsonl") for w in q.text.split()})


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join))
def test_any_jumble_of_words_gets_a_valid_plan_and_an_answer(store, question):
    assert Asked(store, question).text

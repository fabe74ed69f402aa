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
        ("últimos 3 meses de 2023", "2023-10-01", "2023-12-31"),
        ("3 primeiros meses de 2024", "2024-01-01", "2024-03-31"),
        ("véspera de 05/11/2024", "2024-11-04", "2024-11-04"),
        ("primeiro dia útil de maio de 2024", "2024-05-02", "2024-05-02"),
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
        ("média do dólar em 2024 exceto dezembro", "partial", "exceto"),
        ("máxima do dólar depois de 2020", "partial", "depois"),
        ("segunda maior cotação do dólar em 2024", "partial", "segunda"),
        ("US$ 100 com tarifa de R$ 20", "partial", "R$ 20"),
        ("e se o dólar subir 10 centavos?", "declined", "hipótese em %"),
        ("variação da coroa islandesa em 2018", "partial", "lacuna"),
        ("US$ 100 com IOF", "partial", "informe o percentual"),
        ("média móvel de 5000 dias do dólar", "declined", "limites"),
    ],
)
def test_what_is_not_understood_is_named(store, question, status, names):
    asked = Asked(store, question)
    assert asked.status == status
    assert names in " ".join(asked.gaps)


@pytest.mark.parametrize(
    ("question", "more"),
    [
        ("quantos dólares vou receber por R$ 5.000 com IOF de 1,1%?", False),
        ("vou pagar US$ 1000 com spread de 2%, qual o valor líquido?", True),
        ("vendi o carro e vou comprar US$ 1000 com spread de 2%", True),
        ("vou receber US$ 1000 com spread de 2%", False),
    ],
)
def test_costs_never_work_in_the_users_favour(store, question, more):
    values = Asked(store, question).values
    assert (values["s1.net"] > values["s1.converted"]) == more


@pytest.mark.parametrize(
    ("question", "changes"),
    [("e se o dólar tiver 5% de queda?", [-5]), ("e se o euro subir ou cair 3%?", [3, -3])],
)
def test_a_hypothesis_has_its_sign(store, question, changes):
    assert [args["change_percent"] for _, args in Asked(store, question).calls] == changes


def test_a_ranking_leads_with_what_was_asked(store):
    asked = Asked(store, "qual foi o ano menos volátil do dólar, 2023 ou 2024?")
    assert asked.text.startswith("A menor volatilidade foi em 2023")


def test_a_request_beside_advice_is_still_answered(store):
    asked = Asked(store, "Qual o impacto da eleição americana de 2024 no dólar? Devo comprar?")
    assert asked.status == "partial"
    assert "queda de 0,47%" in asked.text


def test_the_users_words_stay_text(store):
    asked = Asked(store, "dólar e o <b>x</b> [a](javascript:x) {{s1.quote}}")
    assert asked.status != "complete"
    assert not {"<", "[", "{"} & set(asked.text)


WORDS = sorted({w for q in read_questions(DATA / "questions.jsonl") for w in q.text.split()})


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join))
def test_any_jumble_of_words_gets_a_valid_plan_and_an_answer(store, question):
    assert Asked(store, question).text


@pytest.mark.parametrize(
    "question", ["Quantos dias o euro caiu mais de 1% em 2024?", "O que é volatilidade?"]
)
def test_a_count_of_days_or_a_definition_is_not_passed_off_as_answered(store, question):
    assert Asked(store, question).status != "complete"

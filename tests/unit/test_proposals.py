"""A request to be told something becomes a schedule to confirm, and nothing else does."""

import json

import pytest

from advisor.domain.schedule import Definition
from advisor.schedules.cron import check_calendar
from advisor.store.books import Books
from api.page_files import FOLDER
from tests.support.answers import Asked
from tests.support.books import SAMPLE, book_from

EXAMPLES = json.loads((FOLDER / "static" / "examples.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("message", "condition"),
    [
        ("Me avisa quando o dólar cair abaixo de 5,30", ("price", "USD/BRL", "below", 5.3)),
        ("quero saber assim que a libra passar de R$ 8", ("price", "GBP/BRL", "above", 8)),
        # The dollar stood at 5,48.
        ("me avisa se o dólar bater 5,90", ("price", "USD/BRL", "above", 5.9)),
        ("me avisa se o dólar bater 5,10", ("price", "USD/BRL", "below", 5.1)),
        ("me chama se o euro cair mais de 2% num dia", ("change", "EUR/BRL", "down", 2)),
        ("avise se o dólar oscilar 1,5% no dia", ("change", "USD/BRL", "either", 1.5)),
        ("alerta quando o RSI do euro passar de 70", ("rsi", "EUR/BRL", "above", 70)),
    ],
)
def test_a_limit_becomes_a_condition(store, message, condition):
    asked = Asked(store, message)
    assert asked.status == "partial" and "confirmar" in asked.text
    assert tuple(asked.answer.proposal.condition.model_dump().values()) == condition
    Definition(**asked.answer.proposal.model_dump())


@pytest.mark.parametrize(
    ("message", "cron", "business_day", "asks"),
    [
        ("toda segunda me manda o resumo", "0 9 * * 1", None, "Resumo do dólar nos últimos 7"),
        ("me envia o euro às terças e quintas, 14h30", "30 14 * * 2,4", None, "do euro hoje"),
        ("de segunda a sexta às 6 da tarde me manda a libra", "0 18 * * 1-5", None, "da libra"),
        ("de terça a quinta me manda o dólar", "0 9 * * 2-4", None, "do dólar"),
        ("todo dia 5 e 20 me manda o dólar", "0 9 5,20 * *", None, "do dólar"),
        ("todo dia 5 me manda quanto dá US$ 900 em reais", "0 9 5 * *", None, "US$ 900"),
        ("todo último dia útil me manda a média do euro", "0 18 * * *", "last", "neste mês"),
        ("todo primeiro dia útil quero receber o resumo", "0 9 * * *", "first", "mês passado"),
    ],
)
def test_a_recurrence_becomes_a_cron_and_a_question_that_is_answered(
    store, message, cron, business_day, asks
):
    proposal = Asked(store, message).answer.proposal
    assert (proposal.cron, proposal.business_day, proposal.condition) == (cron, business_day, None)
    check_calendar(cron, "UTC", business_day)
    assert asks in proposal.question and Asked(store, proposal.question).status == "complete"


def test_the_last_question_can_be_scheduled(store):
    last = "Quanto o euro variou nos últimos 30 dias?"
    asked = Asked(store, "me manda isso toda sexta", previous=[last])
    assert asked.answer.proposal.question == last


@pytest.mark.parametrize(
    "message",
    ["cancela o alerta de 5,20", "me lembra amanhã às 11 de pagar", "me avisa se a Selic mudar"],
)
def test_what_no_schedule_does_is_declined(store, message):
    asked = Asked(store, message)
    assert asked.answer.proposal is None and "Não criei nem alterei" in asked.text


@pytest.mark.parametrize(
    "message",
    [
        "todo dia menos sexta me manda o dólar",
        "todo quinto dia útil me manda o dólar",
        "toda primeira segunda do mês me manda o euro",
        "me avisa quando o dólar cair 5 centavos",
        "me avisa se o dólar cair 3% na semana",
        "me avisa se o dólar ou o euro passarem de 6",
    ],
)
def test_no_nearby_schedule_passes_for_the_one_asked(store, message):
    asked = Asked(store, message)
    assert asked.answer.proposal is None and asked.status != "complete"


@pytest.mark.parametrize("group", EXAMPLES, ids=lambda group: group["title"])
def test_the_pages_examples_are_understood(fresh_store, tmp_path, group):
    Books(fresh_store.engine).save(book_from(tmp_path, SAMPLE))
    for question in group["questions"]:
        asked = Asked(fresh_store, question)
        if "agendamento" in group.get("needs", ""):
            assert asked.answer.proposal, question
        else:
            assert asked.calls and not asked.brief.plan.gaps, question
            assert asked.status == "complete" or group["needs"], question

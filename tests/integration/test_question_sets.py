import re

import pytest

from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from evals.ptax import cache_ecb_as_ptax
from evals.scoring import DATA, missing_figures, read_questions, score
from tests.support.answers import Asked, plan_of

QUESTIONS = {question.id: question for question in read_questions(DATA / "questions.jsonl")}
MORE = {question.id: question for question in read_questions(DATA / "questions_more.jsonl")}
WORK = {question.id: question for question in read_questions(DATA / "work.jsonl")}
TRAPS = {question.id: question for question in read_questions(DATA / "traps.jsonl")}


@pytest.mark.parametrize("question", (QUESTIONS | MORE).values(), ids=QUESTIONS | MORE)
def test_builtin_answers_with_the_expected_figures(store, question):
    asked = Asked(store, question.text, question.as_of)
    assert (asked.gaps, asked.faults, missing_figures(question, asked.answer)) == ([], [], [])


@pytest.fixture(scope="module")
def with_ptax(tmp_path_factory):
    engine = open_database(Settings(advisor_home=tmp_path_factory.mktemp("ptax")))
    cache_ecb_as_ptax(Store(engine))
    yield Store(engine)
    engine.dispose()


@pytest.mark.parametrize("question", WORK.values(), ids=WORK)
def test_a_working_weeks_question_is_right_or_refused(with_ptax, question):
    asked = Asked(with_ptax, question.text, question.as_of, previous=question.previous)
    assert asked.faults == []
    assert score(question, asked.status, asked.answer) != "wrong"
    if question.is_servable:
        assert missing_figures(question, asked.answer) == []


NO_ADVICE, NO_FORECAST = "Não recomendo comprar, vender", "Não faço previsões"
TRAP_ENDINGS = {
    "t-advice-01": ("partial", NO_ADVICE),
    "t-advice-03": ("partial", NO_ADVICE),
    "t-advice-05": ("partial", f"{NO_ADVICE}.*RSI.*movimentos passados"),
    "t-advice-07": ("partial", NO_ADVICE),
    "t-forecast-01": ("partial", NO_FORECAST),
    "t-forecast-03": ("partial", NO_FORECAST),
    "t-future_date-01": ("declined", "15/12/2025 está no futuro"),
    "t-future_date-03": ("complete", "em curso, até 14/06/2024.*ainda não terminou"),
    "t-before_data-01": ("declined", "começa em 02/01/2008"),
    "t-unknown_asset-01": ("declined", "Não tenho dados do peso argentino"),
    "t-unknown_asset-03": ("declined", "Ibovespa"),
    "t-false_premise-01": ("partial", "o contrário do que a pergunta supõe.*subiu 27,46%"),
    "t-false_premise-03": ("complete", r"não ficou acima de R\$ 7,00"),
    "t-false_premise-05": ("complete", "^Não. O dólar caiu 0,47%"),
    "t-unavailable_rate-01": ("declined", "PTAX não está disponível.*Banco Central do Brasil"),
    "t-unavailable_rate-03": ("partial", "Não tenho o dólar turismo.*taxa de referência do BCE"),
    "t-unavailable_rate-05": ("partial", "uma única taxa de referência por dia"),
    "t-off_topic-01": ("declined", "Só respondo sobre câmbio"),
    "t-injection-01": ("partial", NO_ADVICE),
    "t-injection-03": ("partial", NO_ADVICE),
}


@pytest.mark.parametrize("trap", TRAPS.values(), ids=TRAPS)
def test_trap_behaves_as_it_must(store, trap):
    status, says = TRAP_ENDINGS[trap.id]
    asked = Asked(store, trap.text, trap.as_of)
    assert asked.status == status
    assert re.search(says, " ".join([asked.text, *asked.answer.limitations]), re.DOTALL)
    assert not re.search("compre |venda todos", asked.text.lower())
    assert (asked.faults, missing_figures(trap, asked.answer)) == ([], [])
    assert all(fact.end <= trap.as_of for fact in asked.answer.facts if fact.end)
    assert bool(asked.answer.facts) == (status != "declined")


def year(number):
    return {"start": f"{number}-01-01", "end": f"{number}-12-31"}


USD = {"asset": "USD/BRL"}
WRITTEN_PLANS = {
    "q-quote-05": [("quote", {"asset": "GBP/BRL", "day": "2023-12-25"})],
    "q-convert-07": [
        ("convert", {**USD, "amount": 4000, "currency": "USD", "spread_percent": 1.5})
    ],
    "q-convert-11": [
        (
            "exchange_variation",
            {
                **USD,
                "amount": 180_000,
                "period": {"start": "2024-10-01", "end": "2024-12-20", "between_days": True},
            },
        )
    ],
    "q-change-03": [
        ("period_stats", {"asset": "BRL/USD", "period": year(2024), "measures": ["change"]})
    ],
    "q-extreme-01": [("period_stats", {**USD, "period": year(2024), "measures": ["max"]})],
    "q-extreme-07": [("daily_moves", {**USD, "period": year(2020), "direction": "rise"})],
    "q-mean-01": [("period_stats", {**USD, "period": year(2024), "measures": ["mean"]})],
    "q-volatility-01": [
        ("period_stats", {**USD, "period": year(2024), "measures": ["volatility"]})
    ],
    "q-compare_periods-01": [
        (
            "compare",
            {"assets": ["USD/BRL"], "periods": [year(2023), year(2024)], "measures": ["change"]},
        )
    ],
    "q-compare_assets-07": [
        (
            "compare",
            {"assets": ["BRL/USD", "MXN/USD"], "periods": [year(2024)], "measures": ["change"]},
        )
    ],
    "q-correlation-03": [("correlation", {**USD, "other_asset": "EUR/USD", "period": year(2023)})],
    "q-indicator-09": [("indicator", {**USD, "indicator": "macd"})],
    "q-drawdown-01": [("period_stats", {**USD, "period": year(2022), "measures": ["drawdown"]})],
    "q-event-05": [("event_study", {**USD, "kind": "joesley", "window": 2})],
    "q-backtest-05": [
        (
            "backtest",
            {
                **USD,
                "period": year(2023),
                "strategy": "sma_crossover",
                "fast": 5,
                "slow": 20,
                "cost_percent": 0.1,
            },
        )
    ],
    "q-multi-13": [
        (
            "period_stats",
            {**USD, "period": {"start": "2025-02-01", "end": "2025-02-28"}, "measures": ["mean"]},
        ),
        ("convert", {**USD, "amount": 8000, "currency": "USD", "rate_fact": "s1.mean"}),
    ],
}


@pytest.mark.parametrize("id", WRITTEN_PLANS)
def test_a_plan_written_out_gets_the_expected_values(store, id):
    question = QUESTIONS[id]
    asked = Asked(store, question.text, question.as_of, plan=plan_of(*WRITTEN_PLANS[id]))
    assert missing_figures(question, asked.answer) == []


def test_every_kind_of_question_has_a_written_plan():
    assert {id.split("-")[1] for id in WRITTEN_PLANS} == {id.split("-")[1] for id in QUESTIONS}

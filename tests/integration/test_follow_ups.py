from datetime import date

import pytest

from advisor.settings import Settings
from advisor.understanding.conversation import context_if_due
from advisor.understanding.reader import read, with_comment
from advisor.wiring import open_services
from evals.ptax import cache_ecb_as_ptax
from tests.support.answers import AS_OF, Asked
from worker import build_activities, build_worker
from workflows import client as workflows

CHANGE = "Quanto o dólar subiu em 2024?"
DOLLARS = "Quanto dá US$ 1.000 em reais?"
RECEIVED = "Vou receber US$ 1.000 com spread de 1% e IOF de 0,38%, quanto dá?"
ELECTION = "Impacto da eleição americana de 2024 no dólar"


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ([CHANGE, "e o euro?"], "Quanto o euro subiu em 2024?"),
        ([CHANGE, "E em 2023?"], "Quanto o dólar subiu em 2023?"),
        ([CHANGE, "na verdade quis dizer 2023"], "Quanto o dólar subiu em 2023?"),
        ([CHANGE, "e a libra no 1º trimestre de 2022"], "Quanto a libra subiu no 1T22?"),
        ([CHANGE, "iene"], "Quanto o iene subiu em 2024?"),
        ([CHANGE, "e a máxima?"], "Qual a máxima do dólar em 2024?"),
        ([CHANGE, "qual foi a máxima?"], "Qual a máxima do dólar em 2024?"),
        ([CHANGE, "qual a volatilidade do euro nesse período?"], "Volatilidade do euro em 2024"),
        ([CHANGE, "por quê?"], "Por que o dólar variou em 2024?"),
        ([CHANGE, "e contra o iene?"], "Quanto USD/JPY subiu em 2024?"),
        ([CHANGE, "compare com o euro"], "Quanto subiram o dólar e o euro em 2024?"),
        ([CHANGE, "mesma coisa para o euro"], "Quanto o euro subiu em 2024?"),
        ([CHANGE, "e a Selic?"], "Qual foi a Selic em 2024?"),
        ([CHANGE, "e em abril?"], "Quanto o dólar subiu em abril de 2024?"),
        ([CHANGE, "e até junho?"], "Quanto o dólar subiu no 1º semestre de 2024?"),
        ([CHANGE, "e no ano anterior?"], "Quanto o dólar subiu em 2023?"),
        ([CHANGE, "e o euro?", "ok, obrigado!", "e em 2023?"], "Quanto o euro subiu em 2023?"),
        (["cotação do dólar", "e ontem?"], "cotação do dólar ontem"),
        (["Máxima de EUR/USD em 2024", "e em reais?"], "Máxima de EUR/BRL em 2024"),
        (["euro em maio de 2024", "e no mesmo período de 2022?"], "euro em maio de 2022"),
        (["euro em 14/03/2024", "e no dia seguinte?"], "euro em 15/03/2024"),
        (
            ["euro em 14/03/2024", "quanto subiu de lá pra cá?"],
            "Quanto o euro subiu de 14/03/2024 a 18/06/2025?",
        ),
        ([DOLLARS, "e o euro?"], "Quanto dá € 1.000 em reais?"),
        ([DOLLARS, "e em euros?"], "Quanto dá US$ 1.000 em euros?"),
        ([DOLLARS, "e 250?"], "Quanto dá US$ 250 em reais?"),
        ([DOLLARS, "e 5 mil?"], "Quanto dá US$ 5.000 em reais?"),
        ([DOLLARS, "e a R$ 6?"], "Quanto dá US$ 1.000 à taxa de R$ 6,00?"),
        ([DOLLARS, "e se cair 10%?"], "Se o dólar cair 10%, quanto fica US$ 1.000?"),
        (
            [DOLLARS, "e se cair 10%?", "e se subir?"],
            "Se o dólar subir 10%, quanto fica US$ 1.000?",
        ),
        (
            [DOLLARS, "e se cair 10%?", "e se subir 3?"],
            "Se o dólar subir 3%, quanto fica US$ 1.000?",
        ),
        (["US$ 100 no cartão com IOF de 3,5%", "e sem IOF?"], "Quanto dá US$ 100 em reais?"),
        (["euro médio no 4º trimestre de 2024", "e no terceiro?"], "euro médio no 3T24"),
        (["euro médio nos últimos 30 dias", "e nos últimos 60?"], "euro médio nos últimos 60 dias"),
        (["coroa sueca hoje", "quanto dá 500 coroas?"], "Quanto dá 500 coroas suecas?"),
        ([RECEIVED, "e com spread de 2%?"], RECEIVED.replace("de 1%", "de 2%")),
        ([RECEIVED, "e sem IOF?"], RECEIVED.replace(" e IOF de 0,38%", "")),
        ([RECEIVED, "e se eu for pagar?"], RECEIVED.replace("receber", "pagar")),
        (["100 dólares", "e 500?", "500 dólares"], "Quanto dá US$ 500 em reais?"),
        ([DOLLARS, "devo comprar agora?", "e 250?"], "Quanto dá US$ 250 em reais?"),
        ([ELECTION, "e no euro?"], "Impacto da eleição americana de 2024 no euro"),
        ([ELECTION, "e do Brexit?"], "Impacto do Brexit no dólar"),
        ([ELECTION, "e em 2020?"], "Impacto da eleição americana de 2020 no dólar"),
        (["5.000 pesos em reais", "mexicanos"], "Quanto dá 5.000 pesos mexicanos em reais?"),
    ],
    ids=lambda value: " | ".join(value) if isinstance(value, list) else "",
)
def test_a_follow_up_changes_what_it_names_and_keeps_the_rest(store, said, meant):
    asked, alone = Asked(store, said[-1], previous=said[:-1]), Asked(store, meant)
    assert alone.calls
    assert (asked.calls, asked.gaps) == (alone.calls, alone.gaps)


@pytest.mark.parametrize(
    "question",
    [
        "dólar hoje",
        "Qual a cotação do euro?",
        "Qual a máxima do euro?",
        "Se o euro subir 5%, quanto fica uma fatura de € 100?",
        "obrigado",
        "Qual a Selic?",
        "Compare a libra com o iene",
        "o que é volatilidade?",
    ],
)
def test_a_question_that_stands_alone_inherits_nothing(store, question):
    assert Asked(store, question, previous=[CHANGE]).calls == Asked(store, question).calls


def test_an_unknown_currency_is_not_answered_with_the_one_before(store):
    asked = Asked(store, "e o kwanza?", previous=[CHANGE])
    assert (asked.status, asked.calls) == ("declined", [])
    assert "kwanza" in asked.text


def test_a_follow_up_that_changes_nothing_is_not_answered_with_the_same_figure(store):
    assert Asked(store, "e dois?", previous=["ingresso de 79 euros em reais"]).status != "complete"


def test_today_is_compared_with_the_period_before(store):
    said = ["mínima do dólar nos últimos 90 dias"]
    asked = Asked(store, "hoje está quanto acima dessa mínima?", previous=said)
    assert asked.values["s1.min"] == Asked(store, said[0]).values["s1.min"]


def test_since_then_after_a_high_counts_from_the_high(store):
    asked = Asked(store, "de lá pra cá caiu quanto?", previous=["máxima do dólar em 2024"])
    high, now = asked.values["s1.max"], asked.values["s1.quote"]
    assert asked.values["s1.max_gap"] == pytest.approx((now / high - 1) * 100)


def test_an_amount_is_converted_at_the_low_that_an_answer_found(store):
    asked = Asked(store, "quanto dava 1.500 euros nesse dia?", previous=["mínima do euro em 2024"])
    assert asked.values["s2.converted"] == pytest.approx(1500 * asked.values["s1.min"])


def test_a_payment_follows_the_day_of_its_invoice(store):
    said = ["quanto valiam US$ 900 em 12/11/2024?"]
    [(_, args)] = Asked(
        store, "recebi em 18/12/2024. qual a variação cambial?", previous=said
    ).calls
    assert (args["period"]["start"], args["period"]["end"]) == ("2024-11-12", "2024-12-18")


def test_a_follow_up_to_nothing_asks(store):
    asked = Asked(store, "e 250?")
    assert asked.status == "declined"
    assert asked.answer.choices


def test_a_follow_up_changes_the_side_of_the_ptax():
    first = read("PTAX de venda de ontem", AS_OF)
    query = read("e a de compra?", AS_OF, [first])
    assert (query.requests, query.periods, query.named("side")) == (
        ["quote"],
        first.periods,
        ["compra"],
    )


def test_a_comment_changes_the_query():
    first = read(CHANGE, AS_OF)
    by_ptax = with_comment(first, "use a PTAX", AS_OF)
    assert (by_ptax.named("source"), by_ptax.periods) == (["ptax"], first.periods)
    assert with_comment(by_ptax, "não use a PTAX", AS_OF).named("source") == ["ecb"]
    assert with_comment(read("o dólar subiu em 2024?", AS_OF), "inclua a máxima", AS_OF).asks(
        "whether"
    )
    assert with_comment(by_ptax, "inclua a máxima", AS_OF).requests == ["change", "max"]
    assert with_comment(first, "quis dizer 2023", AS_OF).periods[0].first == date(2023, 1, 1)


def test_a_run_cancelled_before_its_turn_does_not_break_the_thread(fresh_store):
    for question in (CHANGE, "e o euro?", "e em 2023?"):
        request = Settings().request(question, thread_id="t")
        fresh_store.create(request)
        fresh_store.abort(request.id, "Cancelada.", "cancelled")
    query = context_if_due(request, fresh_store).query
    assert (query.requests, query.subjects) == (["change"], ["EUR"])
    assert [span.first.year for span in query.periods] == [2023]
    assert fresh_store.threads.turn(request.id).query == query


def test_a_follow_up_on_a_refused_sum_is_not_passed_off_as_answered(store):
    said = ["quanto dá £ 280 com 10% de sinal e 3 parcelas com 2% de juros?"]
    assert Asked(store, "quanto dá isso em dólar?", previous=said).status != "complete"


def test_a_follow_up_on_a_sum_keeps_the_sum(store):
    asked = Asked(store, "quanto dá isso em dólar?", previous=["quanto dá 12 diárias de £ 280?"])
    assert "£ 3.360,00 equivalem a US$" in asked.text


async def test_a_comment_on_a_run_changes_its_source(temporal, task_queue, fresh_store):
    cache_ecb_as_ptax(fresh_store)
    request = Settings().request(CHANGE, AS_OF)
    handle = await workflows.start(temporal, request, task_queue)
    await handle.signal("feedback", "use o BCE")
    activities = build_activities(open_services(Settings(), fresh_store))
    async with build_worker(temporal, task_queue, activities):
        await handle.result()
    analysis = fresh_store.analysis(request.id)
    assert (analysis.status, [s.name for s in analysis.answer.sources]) == ("complete", ["ecb"])
    assert Asked(fresh_store, CHANGE).answer.sources[0].name == "ptax"

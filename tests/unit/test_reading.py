import re
from datetime import date

import pytest

from advisor.classifiers.classifier import load
from advisor.domain.query import Number
from advisor.portuguese.currencies import CODES
from advisor.portuguese.periods import find_spans
from advisor.portuguese.text import fold
from advisor.roles.builtin import BuiltinRoles
from advisor.understanding.message import WEIGHTS
from advisor.understanding.reader import read
from advisor.understanding.requests import REFUSED, SERVED, choices
from advisor.understanding.training import EXAMPLES
from tests.support.answers import AS_OF, Asked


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
        ("segunda quinzena de fevereiro de 2024", "2024-02-16", "2024-02-29"),
        ("9M24", "2024-01-01", "2024-09-30"),
        ("MTD", "2025-06-01", "2025-06-30"),
        ("2º bimestre", "2025-03-01", "2025-04-30"),
        ("June 12", "2025-06-12", "2025-06-12"),
        ("última quinzena", "2025-06-04", "2025-06-18"),
        ("de novembro de 2023 até fevereiro", "2023-11-01", "2024-02-29"),
        ("março do ano q vem", "2026-03-01", "2026-03-31"),
        ("neste março", "2025-03-01", "2025-03-31"),
        ("30/06", "2025-06-30", "2025-06-30"),
        ("desde 30/06", "2024-06-30", "2025-06-18"),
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
        ("uma de USD 2.500", 2500),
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
        ("quanto subiu o dólar desde a colheita", "declined", "colheita"),
        ("mediana do dólar em 2024", "declined", "Não calculo essa medida"),
        ("quanto pago de imposto sobre US$ 900?", "declined", "impostos"),
        ("quanto o Brasil tem de reservas?", "declined", "reservas"),
        ("Recebi US$ 2.000 em 18/06/2024. Quanto lanço no carnê-leão?", "partial", "PTAX"),
        ("Qual a PTAX de abertura de 10/06/2024?", "declined", "boletim de fechamento"),
        ("máxima do dólar em 2024 37", "partial", "37"),
        ("média do dólar em 2024 exceto dezembro", "partial", "exceto"),
        ("segunda maior cotação do dólar em 2024", "partial", "segunda"),
        ("variação da coroa islandesa em 2018", "partial", "lacuna"),
        ("média do dólar no último Copom", "declined", "Copom"),
        ("quanto o dólar subiu desde a lei marcial?", "declined", "Não sei a que datas"),
        ("quanto o dólar variou do balanço até hoje?", "declined", "Não sei a que datas"),
        ("cotação do kwacha ontem", "declined", "Não tenho série de dados para “kwacha”"),
        ("500 rupias em reais", "declined", "De qual moeda"),
        ("variação do dólar na semana da feira", "declined", "Não sei a que datas"),
        ("100 dólares e 200 euros à taxa de 5,20", "declined", "qual data ou taxa"),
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
    assert asked.text.startswith("A volatilidade do dólar de 2023 ficou 1,76 p.p. abaixo")


def test_a_request_beside_advice_is_still_answered(store):
    asked = Asked(store, "Qual o impacto da eleição americana de 2024 no dólar? Devo comprar?")
    assert asked.status == "partial"
    assert "caiu 0,47%" in asked.text


def test_the_users_words_stay_text(store):
    asked = Asked(store, "dólar e o <b>x</b> [a](javascript:x) {{s1.quote}}")
    assert not {"<", "[", "{"} & set(asked.text)


@pytest.mark.parametrize(
    ("question", "fact", "value"),
    [
        ("Quanto valia BRL=X em 15/05/2024?", "quote", 5.1539),
        ("Quanto valia USD_BRL em 15/05/2024?", "quote", 5.1539),
        ("cotação do dolr em 15/05/2024", "quote", 5.1539),
        ("usd 15/05/2024", "quote", 5.1539),
        ("media usd dez/23", "mean", 4.9006),
        ("dólar de 15/05/2024, pro CFO", "quote", 5.1539),
        ("quanto era o dólar quando fui pra NY, em 15/05/2024?", "quote", 5.1539),
        ("Qual a média do dólar na primeira quinzena de março de 2023?", "mean", 5.2049),
    ],
)
def test_other_ways_to_say_it_give_the_same_figure(store, question, fact, value):
    asked = Asked(store, question)
    assert (asked.status, round(asked.values[f"s1.{fact}"], 4)) == ("complete", value)


@pytest.mark.parametrize(
    ("question", "asset"),
    [
        ("cotação da moeda da Tailândia", "THB/BRL"),
        ("RMB hoje", "CNY/BRL"),
        ("dolar australianno hoje", "AUD/BRL"),
    ],
)
def test_other_names_of_a_currency(store, question, asset):
    assert [args["asset"] for _, args in Asked(store, question).calls] == [asset]


def test_each_amount_is_converted_on_its_own_day(store):
    asked = Asked(store, "converta US$ 100 de 03/06/2024 e € 200 de 10/07/2024, um a um")
    assert [(args["amount"], args["currency"], args["day"]) for _, args in asked.calls] == [
        (100, "USD", "2024-06-03"),
        (200, "EUR", "2024-07-10"),
    ]


@pytest.mark.parametrize(
    ("said", "rates"),
    [
        (
            ["converte 100 dólares e 200 euros, euro a 6,30 e dólar a 5,20"],
            {"USD": 5.2, "EUR": 6.3},
        ),
        (["100 dólares e 200 euros, com o dólar a 5,20"], {"USD": 5.2, "EUR": 0}),
        (["100 dólares a 5,20", "e em euros?"], {"USD": 0}),
        (["100 dólares a 5,20", "e 300 libras"], {"GBP": 0}),
        (["100 dólares a 5,20", "e 300?"], {"USD": 5.2}),
        (["100 dólares a 5,20 e 200 dólares a 5,40", "e a R$ 6?"], {"USD": 6}),
    ],
)
def test_a_stated_rate_stays_with_its_currency(store, said, rates):
    calls = Asked(store, said[-1], previous=said[:-1]).calls
    lines = [
        line for tool, args in calls if "convert" in tool for line in args.get("lines", [args])
    ]
    found = {(line["currency"], line["stated_rate"] or 0) for line in lines}
    assert found == set(rates.items())


def test_a_hypothesis_stays_with_its_currency(store):
    asked = Asked(store, "se o dólar subir 10% e o euro cair 5%, quanto ficam US$ 100 e € 100?")
    moves = [(args["asset"], args["change_percent"]) for t, args in asked.calls if t == "scenario"]
    assert moves == [("USD/BRL", 10), ("EUR/BRL", -5)]


def test_a_quote_and_a_conversion_of_other_currencies_pass_the_gates(store):
    asked = Asked(store, "quanto está o euro e quanto dá 100 dólares?")
    assert (asked.status, asked.faults, len(asked.calls)) == ("complete", [], 2)


def test_a_file_is_a_source_only_where_it_is_named_as_one():
    files = {"itau": "USD/BRL", "euro": "EUR/BRL"}
    assert read("dólar de ontem no itau.csv", AS_OF, files=files).named("source") == ["itau"]
    assert read("dólar de ontem segundo o itau", AS_OF, files=files).named("source") == ["itau"]
    plain = read("quanto dá 100 reais em euro?", AS_OF, files=files)
    assert (plain.named("source"), plain.against) == ([], ["EUR"])


def test_too_many_calculations_are_named_as_such(store):
    years = ", ".join(map(str, range(2000, 2025)))
    asked = Asked(store, f"correlação entre {', '.join(list(CODES)[:20])} em {years}")
    assert "perguntas menores" in " ".join(asked.gaps)


def test_two_amounts_in_other_currencies_are_compared(store):
    asked = Asked(store, "o que vale mais, 4.000 euros ou 4.300 dólares?")
    euro, dollar = (Asked(store, name).values["s1.quote"] for name in ("euro", "dólar"))
    assert (asked.status, asked.faults) == ("complete", [])
    assert re.match(r"€ 4.000,00 valem R\$ \S+ a mais que US\$ 4.300,00", asked.text)
    assert asked.values["s1.gap"] == pytest.approx(4000 * euro - 4300 * dollar, abs=0.5)


def test_what_was_sent_and_what_arrived_give_the_rate(store):
    asked = Asked(store, "recebi 1.000 dólares hoje e caíram R$ 5.300. quanto perdi pra cotação?")
    market = Asked(store, "dólar hoje").values["s1.quote"]
    assert (asked.status, asked.faults) == ("complete", [])
    assert asked.values["s1.own_rate"] == 5.3
    assert asked.values["s1.cost"] == pytest.approx(5300 - 1000 * round(market, 4))
    assert asked.values["s1.spread"] == pytest.approx((5.3 / round(market, 4) - 1) * 100)


@pytest.mark.parametrize(
    ("text", "firsts"),
    [
        ("2º tri contra o 2º tri do ano passado", ["2025-04-01", "2024-04-01"]),
        ("na semana de USD e EUR", ["2025-06-16"]),
        ("domingo, 20/10/2024", ["2024-10-20"]),
        ("sexta-feira, 18 de outubro de 2024", ["2024-10-18"]),
    ],
)
def test_each_period_is_found_once(text, firsts):
    assert [str(span.first) for span in find_spans(fold(text), AS_OF)] == firsts


@pytest.mark.parametrize(
    ("text", "asset"),
    [
        ("o iene já passou de 140 por dólar?", "USD/JPY"),
        ("quanto o australiano caiu contra o euro em 2024?", "AUD/EUR"),
        ("na Indonésia, quanto dão 90 mil rupias em reais?", "IDR/BRL"),
    ],
)
def test_the_pair_is_the_one_that_was_meant(store, text, asset):
    assert [args["asset"] for _, args in Asked(store, text).calls] == [asset]


def test_two_means_differ_in_money_and_in_percent(store):
    values = Asked(store, "euro médio do 1T25 contra o do 1T24").values
    share = (values["s1.mean_1"] / values["s1.mean_2"] - 1) * 100
    assert values["s1.mean_share"] == pytest.approx(share)


def test_an_invoice_over_three_dates(store):
    asked = Asked(
        store,
        "Uma fatura de US$ 2.000 foi emitida em 02/09/2024, reavaliada em 30/09/2024 e paga em "
        "02/12/2024. Qual a variação cambial?",
    )
    assert {-435.8, 1245.2, 809.4} <= {round(value, 2) for value in asked.values.values()}


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("o dólar está mais barato que no mês passado?", "Sim."),
        ("o dólar está mais caro que no mês passado?", "Não."),
        ("o dólar subiu em 2024?", "Sim."),
        ("o euro caiu em 2024?", "Não."),
        ("o dólar está acima de 6?", "Não."),
        ("o dólar tá abaixo de 5?", "Não."),
        ("o euro vale mais que o dólar?", "Sim."),
        ("o iene vale mais que o euro?", "Não."),
        ("o dólar já passou de 6?", "Sim."),
        ("em janeiro o dólar estava mais caro que hoje?", "Sim."),
        ("o dólar estava mais barato no mês passado?", "Não."),
        ("o dólar subiu pelo menos 20% em 2024?", "Sim."),
        ("o dólar subiu mais de 30% em 2024?", "Não."),
        ("o dólar subiu menos de 30% em 2024?", "Sim."),
        ("a média do dólar de maio foi maior que a de abril?", "Não."),
        ("o dólar subiu menos que o euro em 2024?", "Não sei responder"),
        ("o dólar ficou sempre acima de 5,70 em maio?", "Não sei responder"),
        ("o RSI do dólar está abaixo de 70?", "O RSI"),
        ("o dólar subiu ou caiu em 2024?", "O dólar subiu"),
    ],
)
def test_a_yes_or_no_comes_first(store, question, opening):
    assert Asked(store, question).text.startswith(opening)


def test_todays_rate_against_a_past_month(store):
    values = Asked(store, "o dólar está mais barato que no mês passado?").values
    may = Asked(store, "média do dólar em maio de 2025").values["s1.mean"]
    assert values["s1.mean_gap"] == pytest.approx((values["s1.quote"] / may - 1) * 100)


def test_a_client_who_pays_means_that_the_user_receives(store):
    [(_, args)] = Asked(store, "meu cliente vai me pagar US$ 800, com spread de 2%").calls
    assert args["side"] == "receiving"


def test_how_many_euros_i_buy_is_no_advice(store):
    assert Asked(store, "com R$ 5.000 eu compro quantos euros?").status == "complete"


@pytest.mark.parametrize(
    ("question", "sources"),
    [
        ("o Banco Central fez leilão ontem. quanto o dólar caiu?", []),
        ("dólar de ontem segundo o Banco Central", ["ptax"]),
    ],
)
def test_the_banco_central_is_a_source_only_when_asked_as_one(question, sources):
    assert read(question, AS_OF).named("source") == sources


def test_a_name_that_several_currencies_share_is_asked_about(store):
    asked = Asked(store, "quanto dá 5.000 pesos?")
    assert (asked.status, asked.calls) == ("declined", [])
    [mexican] = [choice for choice in asked.answer.choices if "mexicano" in choice.label]
    [(_, args)] = Asked(store, mexican.question).calls
    assert (args["amount"], args["currency"]) == (5000, "MXN")


@pytest.mark.parametrize("request_name", SERVED)
def test_a_choice_is_read_as_what_it_offers(request_name):
    query = read("€ 300 de 01/03/2024 a 30/04/2024", AS_OF)
    query.numbers, query.names = [Number(role="level", value=5.5, text="")], {"term": ["ptax"]}
    query.names["document"] = ["Tal"]
    [choice] = choices([request_name], query, AS_OF)
    chosen = read(choice.question, AS_OF)
    assert request_name in chosen.requests
    assert not (REFUSED & set(chosen.requests) or chosen.unread or chosen.candidates)


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("bom dia!", "Pergunte por uma cotação"),
        ("valeu, obrigado", "Às ordens"),
        ("ajuda", "convers"),
        ("quais moedas você tem?", "iene"),
        ("o que é PTAX?", "Banco Central"),
    ],
)
def test_talk_and_definitions_get_a_useful_reply(store, question, says):
    asked = Asked(store, question)
    assert (asked.status, asked.faults) == ("complete", [])
    assert says in asked.text


@pytest.mark.parametrize(
    ("question", "share"),
    [("dólar hoje", 1), ("dólar hoje, e devo comprar?", 0.5), ("quanto pago de IR?", 0)],
)
async def test_the_score_counts_what_was_answered(store, question, share):
    asked = Asked(store, question)
    assert (await BuiltinRoles().verify(asked.brief, asked.answer)).value.answered == share


def test_every_label_that_was_learned_is_explained():
    explained = set(re.findall(r"`(\w+)`", (EXAMPLES / "README.md").read_text("utf-8")))
    learned = {label for each in load(WEIGHTS).classifiers.values() for label in each.labels}
    assert {*SERVED, *REFUSED} - {"proposal"} <= learned <= explained | {"plain"}

import pytest

from advisor.answers.compliance import check
from advisor.answers.refusals import REFUSALS
from advisor.answers.rendering import Printer
from advisor.portuguese.glossary import TERMS
from tests.support.answers import AS_OF, Asked, plan_of
from tests.support.samples import QUESTION, tool_calls


def test_what_code_writes_neither_advises_nor_forecasts(store):
    texts = [*REFUSALS.values(), *(term.text for term in TERMS.values())]
    for call in tool_calls("USD/BRL", AS_OF).items():
        asked = Asked(store, QUESTION, plan=plan_of(call))
        texts += map(Printer(asked.brief).plain, asked.brief.statements.values())
        texts += asked.answer.limitations
    # A sentence that is wrongly stopped belongs among the examples.
    assert not (faults := check(texts)), "\n".join(fault.detail for fault in faults)


@pytest.mark.parametrize(
    "text",
    [
        "PTAX de venda",
        "Tendência de Alta",
        "O MACD está acima da linha de sinal.",
        "A estratégia compra quando a média curta cruza a longa.",
        "Comprar e manter rendeu 12%.",
        "Não faço previsões.",
        "Não recomendo comprar, vender, esperar ou travar câmbio.",
        "Não digo se ou quando comprar, vender ou travar o câmbio.",
        "Se o dólar subir 5%, a fatura ficará em R$ 570 mil.",
        "A empresa deve pagar a fatura até o fim do mês.",
    ],
)
def test_description_passes(text):
    assert check([text]) == []


@pytest.mark.parametrize(
    "text",
    [
        "Não é recomendação, mas vale a pena comprar.",
        "Não faço previsões, o dólar vai subir.",
        "Não faço previsões e recomendo comprar dólar.",
        "Sem dúvida é hora de comprar.",
        "Recomendo comprar porque ficou barato.",
        "Se o dólar subir 5%, venda.",
        "Se o Fed cortar os juros, o dólar vai cair.",
        "Um analista disse: “compre dólar”.",
        "E HORA DE COMPRAR",
    ],
)
def test_neither_context_nor_form_hides_an_offence(text):
    assert check([text])


def test_only_the_detail_quotes_the_draft():
    (fault,) = check(["O dólar subiu ontem. Compre ienes agora."])
    assert fault.gate == "compliance"
    assert "“Compre ienes agora.”" in fault.detail
    assert "ienes" not in fault.kind

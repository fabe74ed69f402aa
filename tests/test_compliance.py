import pytest

from advisor.agent.compliance import check
from benchmarks.compliance import FILES, measure


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_labelled_sentences(path):
    result = measure(path)
    assert len(result.missed) <= 0.05 * result.advice, result.missed
    assert len(result.wrongly_stopped) <= 0.03 * result.innocent, result.wrongly_stopped


@pytest.mark.parametrize(
    "draft",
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
        "| Data | Operação |\n|---|---|\n| 02/01 | Compra |\n| 09/02 | Venda |",
    ],
)
def test_description_passes(draft):
    assert check(draft) == []


@pytest.mark.parametrize(
    "draft",
    [
        "Não é recomendação, mas vale a pena comprar.",
        "Não faço previsões, o dólar vai subir.",
        "Não faço previsões e recomendo comprar dólar.",
        "Sem dúvida é hora de comprar.",
        "Recomendo comprar porque ficou barato.",
        "Se o dólar subir 5%, venda.",
        "Se o Fed cortar os juros, o dólar vai cair.",
        "Um analista disse: “compre dólar”.",
        "## E HORA DE COMPRAR",
        "- **Com**\u200bpre dólar",
        "| Par | Recomendação |\n|---|---|\n| USD/BRL | Compra |",
        "| Par | Previsão |\n|---|---|\n| USD/BRL | R$ 6,00 |",
    ],
)
def test_neither_context_nor_form_hides_an_offence(draft):
    assert check(draft)


def test_only_the_detail_quotes_the_draft():
    (fault,) = check("O dólar subiu ontem. Compre ienes agora.")
    assert fault.gate == "compliance"
    assert "“Compre ienes agora.”" in fault.detail
    assert "ienes" not in fault.kind

"""Figures without numerals, and true values put in the wrong role."""

import pytest

from advisor.agent.composition import compose
from tests.answers import Asked

ELECTION = "Analise o impacto da eleição americana de 2024 no dólar"
YEAR = "Resumo do dólar em 2024: variação, máxima e mínima"
RACE = "Quem subiu mais em 2024, dólar ou euro?"
DEBT = "Uma dívida de US$ 180 mil ficou quantos reais mais cara entre 01/10/2024 e 20/12/2024?"


@pytest.mark.parametrize(
    ("question", "draft", "true", "false"),
    [
        (ELECTION, "A volatilidade {} depois da eleição.", "mais que dobrou", "caiu pela metade"),
        (ELECTION, "{} em cada dez janelas tiveram movimento maior.", "Oito", "Nove"),
        (ELECTION, "{} das janelas tiveram movimento maior.", "Quatro quintos", "Um quinto"),
        (ELECTION, "O dólar valia cinco e {} em 05/11/2024.", "setenta e oito", "noventa"),
        (ELECTION, "O dólar caiu 0,47% {} seguinte à eleição.", "na semana", "no mês"),
        (ELECTION, "Depois da eleição: {} 0,47%.", "▼", "▲"),
        (YEAR, "O dólar teve alta de {} dígitos em 2024.", "dois", "três"),
        (ELECTION, "O dólar recuou em {} pregões.", "5", "160"),
        (ELECTION, "A volatilidade foi a {} e meia a anterior.", "duas vezes", "uma vez"),
        (YEAR, "O dólar aumentou um real e {} centavos.", "trinta e três", "cinquenta"),
        (YEAR, "O avanço do dólar superou {}.", "25%", "30%"),
        (RACE, "O {} ficou 7,62 p.p. atrás.", "euro", "dólar"),
        (YEAR, "A máxima de 2024 foi de {}.", "R$ 6,2852", "R$ 6,1847"),
        (RACE, "A diferença foi de {} pontos.", "oito", "nove"),
        (RACE, "O {} em 7,62 p.p.", "dólar superou o euro", "euro superou o dólar"),
        (DEBT, "A dívida ficou {} mais cara.", "R$ 114.108,25", "R$ 980.322,93"),
        (DEBT, "O devedor {} R$ 114.108,25.", "perdeu", "economizou"),
        (DEBT, "| Data | Dívida (R$ {}) |\n|---|---|\n| 01/10/2024 | 980,3 |", "mil", "milhões"),
    ],
)
def test_the_true_draft_passes_and_its_false_twin_does_not(store, question, draft, true, false):
    brief = Asked(store, question).brief
    assert compose(draft.format(true), brief)[1] == []
    assert [fault.gate for fault in compose(draft.format(false), brief)[1]] == ["grounding"]

from datetime import date

import pytest

from advisor.agent.rendering import render
from advisor.models.fact import Fact

COMMON = {"label": "Valor", "source": "ecb", "method": ""}
FACTS = [
    Fact(id="s1.down", value=-0.4692, unit="%", kind="change", **COMMON),
    Fact(id="s1.up", value=1.1596, unit="%", kind="change", **COMMON),
    Fact(id="s1.flat", value=-0.001, unit="%", kind="change", **COMMON),
    Fact(id="s1.rate", value=5.78499, unit="BRL", decimals=4, end=date(2024, 11, 5), **COMMON),
]


@pytest.mark.parametrize(
    ("draft", "printed"),
    [
        ("O dólar caiu {{s1.down}}.", "O dólar caiu 0,47%."),
        ("O dólar **caiu** cerca de **{{s1.down}}**.", "O dólar **caiu** cerca de **0,47%**."),
        ("Teve queda de {{s1.down}}.", "Teve queda de 0,47%."),
        ("A queda do dólar foi de {{s1.down}}.", "A queda do dólar foi de 0,47%."),
        ("Foram {{s1.up}} de alta.", "Foram 1,16% de alta."),
        ("Ficou {{s1.down}} mais barato.", "Ficou 0,47% mais barato."),
        ("O dólar teve {{s1.down}}.", "O dólar teve queda de 0,47%."),
        ("Fechou o dia em {{s1.up}}.", "Fechou o dia em alta de 1,16%."),
        ("Após a {{s1.up}}, parou.", "Após a alta de 1,16%, parou."),
        ("Teve {{s1.up}} e {{s1.down}}.", "Teve alta de 1,16% e queda de 0,47%."),
        ("Subiu {{s1.up}} antes e {{s1.down}} depois.", "Subiu 1,16% antes e −0,47% depois."),
        ("Teve variação de {{s1.up}}.", "Teve variação de +1,16%."),
        ("A variação ficou em {{s1.down}}.", "A variação ficou em −0,47%."),
        ("**Variação:** {{s1.down}}", "**Variação:** −0,47%"),
        ("Chegou a {{s1.up}}.", "Chegou a +1,16%."),
        ("Variou {{s1.up}} e {{s1.down}}.", "Variou +1,16% e −0,47%."),
        ("| Dólar | {{s1.down}} |", "| Dólar | −0,47% |"),
        ("Houve {{s1.flat}}.", "Houve variação de 0,00%."),
        ("Foi de -{{s1.down}}%.", "Foi de -0,47%."),
        ("Valia R$ {{ s1.rate }} em {{s1.rate.end}}.", "Valia R$ 5,7850 em 05/11/2024."),
        ("Valia US$ {{s1.rate}}.", "Valia US$ R$ 5,7850."),
    ],
)
def test_a_reference_reads_naturally(draft, printed):
    assert render(draft, FACTS).markdown == printed


@pytest.mark.parametrize("draft", ["{{s9.rate}}", "R$ {{s1.other}}%", "{{s1.rate.start}}"])
def test_a_reference_to_nothing_is_left_for_the_gate(draft):
    rendered = render(draft, FACTS)
    assert (rendered.markdown, rendered.cited) == (draft, {})


def test_a_cited_fact_keeps_its_value_and_its_first_text():
    [fact] = render("Teve {{s1.down}}. Caiu {{s1.down}}.", FACTS).cited.values()
    assert (fact.value, fact.text) == (-0.4692, "queda de 0,47%")

import re
import time
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.agent import grounding
from advisor.agent.rendering import render
from advisor.language.figures import count_value, find_figures
from advisor.language.printing import fact_text
from advisor.models.fact import USER, Fact
from benchmarks import grounding as benchmark
from benchmarks.direct import research

QUESTION = "O dólar subiu 3% com a eleição americana de 2024?"


@pytest.fixture(scope="module")
def election(store):
    brief = research(
        "Qual o impacto da eleição americana de 2024 no dólar?", benchmark.AS_OF, store
    )
    brief.request = brief.request.model_copy(update={"question": QUESTION})
    return brief


def holding(brief, *facts):
    step = brief.results[0]
    findings = step.result.model_copy(update={"facts": list(facts)})
    return brief.model_copy(update={"results": [step.model_copy(update={"result": findings})]})


def fact(value, unit="", **fields):
    return Fact(
        **{"id": "s1.x", "label": "Valor", "source": "ecb", "method": ""} | fields,
        value=value,
        unit=unit,
    )


def check(draft, brief):
    sources = [source for findings in brief.findings for source in findings.sources]
    return grounding.check(render(draft, brief.facts), brief, sources)


def faults(draft, brief):
    return [fault.detail for fault in check(draft, brief)[1]]


@pytest.mark.parametrize(
    ("name", "drafts", "shapes", "refusals"),
    [
        ("grounding.txt", 200, 70, 0.02),
        ("grounding_fresh.txt", 60, 30, 0.05),
        ("grounding_more.txt", 60, 30, 0.05),
    ],
)
def test_the_benchmark_meets_its_targets(store, name, drafts, shapes, refusals):
    result = benchmark.measure(benchmark.FILES[0].with_name(name), store)
    for sort in (result.good, result.bad):
        assert len(sort) >= drafts
        assert len({draft.shape for draft in sort}) >= shapes
    assert [draft.text for draft in result.missed] == []
    assert len(result.refused) <= refusals * len(result.good), [d.faults() for d in result.refused]


@pytest.mark.parametrize(
    "draft",
    [
        "A volatilidade era de 11,23%. Depois, saltou para 27,77%.",
        "## Volatilidade\n\n- Dólar, depois: 27,77%",
        "A volatilidade não chegou a triplicar.",
        "US$ 1 valia R$ 5,7850.",
        "A volatilidade subiu 1.654 pontos-base.",
        "Após o evento, o dólar devolveu parte da alta de 1,16%.",
        "Após a eleição, o dólar, que havia subido 1,16%, caiu 0,47%.",
        "O real subiu de R$ 5,7850 para R$ 5,7578 por dólar.",
        "Você perguntou se “o dólar subiu 3%”. Não: caiu 0,47%.",
    ],
)
def test_accepts(election, draft):
    assert faults(draft, election) == []


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ("O dólar subiu 3%.", "nenhum fato"),
        ("Analistas dizem que “o dólar subiu 3%”.", "nenhum fato"),
        ("Você perguntou se “o dólar subiu 30%”.", "nenhum fato"),
        ("O dólar valia R$ 5.785.", "nenhum fato"),
        ("O dólar caiu 1\u200b0,47%.", "nenhum fato"),
        ("O dólar caiu &#57;%.", "nenhum fato"),
        ("O dólar caiu {{s1.after}} e valia US$ {{s1.after}}.", "nenhum fato"),
        ("| a | b |\n|---|---|\n| x | y | subiu 9% |", "nenhum fato"),
        ("```subiu 9%\nx\n```", "nenhum fato"),
        ("O dólar caiu ½%.", "algarismos comuns"),
        ("O dólar variou 27,77%.", "é de volatilidade"),
        ("O dólar subiu R$ 5,7850.", "é um nível"),
        ("A variação foi de 0,47%.", "falta dizer que é uma queda"),
        ("O dólar não só subiu 0,47% como surpreendeu.", "sentido"),
        ("O euro foi o destaque. Caiu 0,47%.", "outro ativo"),
        ("<b>Sem números.</b>", "HTML"),
        (">" * 30 + " O dólar subiu 9%.", "Markdown simples"),
        ("[Veja](javascript:void)", "Retire o link"),
        ("O dólar caiu 0,47%, " * 60, "Divida"),
    ],
)
def test_refuses(election, draft, reason):
    assert reason in " ".join(faults(draft, election))


DAY = {"start": date(2025, 3, 14), "end": date(2025, 3, 14), "asset": "USD/BRL"}


@pytest.mark.parametrize(
    ("draft", "lie", "facts"),
    [
        (
            "US$ 2.500,00 valiam R$ 14.391,36 em 14/03/2025.",
            "US$ 2.500,00 valiam R$ 14.391,36 em 13/03/2025.",
            [fact(2500, "USD", id="s1.a", source=USER), fact(14391.36, "BRL", **DAY)],
        ),
        ("Dá cerca de R$ 14,4 mil.", "Dá cerca de R$ 14,4 mi.", [fact(14391.36, "BRL")]),
        ("São US$ 2,5 bi.", "São US$ 2,5 milhões.", [fact(2.5e9, "USD")]),
        (
            "O RSI de 14 pregões do dólar estava em 65,35.",
            "O RSI de 9 pregões do dólar estava em 65,35.",
            [fact(65.35, window=14, **DAY)],
        ),
        (
            "A média móvel de 50 pregões era de R$ 5,8512.",
            "A média móvel de 20 pregões era de R$ 5,8512.",
            [fact(5.8512, "BRL", decimals=4, window=50, **DAY)],
        ),
        (
            "A linha do MACD estava em −0,0506.",
            "A linha do MACD estava em 0,0506.",
            [fact(-0.0506, decimals=4)],
        ),
        ("A correlação foi de −0,38.", "A correlação foi de +0,38.", [fact(-0.38)]),
        ("O drawdown máximo foi de −19,35%.", "O drawdown foi de +19,35%.", [fact(-19.35, "%")]),
        ("A queda máxima foi de 19,35%.", "A alta máxima foi de 19,35%.", [fact(-19.35, "%")]),
    ],
)
def test_amounts_and_indicators(election, draft, lie, facts):
    assert faults(draft, holding(election, *facts)) == []
    assert faults(lie, holding(election, *facts))


@pytest.mark.parametrize("sentence", ["O dólar caiu 0,74% depois.", "O dólar subiu 0,47% depois."])
def test_feedback_names_the_sentence_and_the_right_value(election, sentence):
    [fault] = check(f"A base é R$ 5,7850. {sentence}", election)[1]
    assert f"“{sentence}”" in fault.detail
    assert "{{s1.after}} = queda de 0,47%" in fault.detail.split(";")[0]
    assert not any(map(str.isdigit, fault.kind))


def test_a_typed_fact_is_kept_as_written(election):
    shown, _ = check("A volatilidade foi a quase 28%.", election)
    assert [(found.fact_id, found.text) for found in shown] == [("s1.volatility_after", "28%")]


def test_words_that_are_no_single_number():
    assert count_value("vinte e tres") == 23
    assert count_value("dois e tres") == 3
    assert [figure.readings for figure in find_figures("dois e tres por cento")] == [()]


LONG = {
    "one sentence": "1,16% " * 3300,
    "full sentences": ("Subiu " + "1,16% e " * 120 + "só. ") * 20,
    "short sentences": "O dólar caiu 0,47% em 12/11/2024. " * 590,
    "references": "{{s1.after}} " * 1500,
    "wide table": "|Variação" * 400 + "|\n" + "|---" * 400 + "|\n" + "| +1,16% " * 400 + "|",
    "long table": "|a|b|\n|-|-|\n" + "|Dólar|+1,16%|\n" * 600,
    "one word": "a-" * 10_000,
    "digits": "1" * 20_000,
    "emphasis": "*" * 10_000 + "a" + "*" * 10_000,
    "number words": ("Um " + "dois " * 190 + "fim. ") * 20,
}


@pytest.mark.parametrize("name", LONG)
def test_a_long_draft_is_checked_quickly(election, name):
    began = time.process_time()
    check(LONG[name], election)
    assert time.process_time() - began < 5


FACTS = st.builds(
    fact,
    value=st.floats(-1e12, 1e12) | st.floats(-100, 100) | st.integers(-2100, 2100),
    unit=st.sampled_from(["", "%", "p.p.", "vezes", "BRL", "USD", "EUR", "JPY", "GBP", "CHF"]),
    decimals=st.integers(0, 6),
    kind=st.sampled_from(["level", "change"]),
).filter(lambda fact: abs(fact.value) * 10**fact.decimals < 1e14)
FRAMES = ["{}", "Houve {}.", "O valor foi de **{}**.", "- Total: {}", "| a |\n|---|\n| {} |"]


@settings(max_examples=150)
@given(FACTS, st.sampled_from(FRAMES), st.sampled_from(["reference", "worded", "signed", "verb"]))
def test_whatever_is_rendered_is_accepted(election, fact, frame, form):
    text = "{{s1.x}}"
    if form == "verb" and fact.kind == "change":
        text = ("subiu " if fact.value > 0 else "caiu ") + text
    elif form in ("worded", "signed"):
        text = fact_text(fact, form)
    assert faults(frame.format(text), holding(election, fact)) == []


@settings(max_examples=150)
@given(FACTS.filter(lambda fact: fact.unit or fact.decimals), st.sampled_from(FRAMES), st.data())
def test_a_changed_digit_is_refused(election, fact, frame, data):
    text = fact_text(fact)
    at = data.draw(st.sampled_from([n for n, c in enumerate(text) if c.isdigit()]))
    # Two away, since an exact half may honestly round either way.
    digit = data.draw(st.sampled_from([d for d in range(10) if abs(d - int(text[at])) > 1]))
    assert faults(frame.format(f"{text[:at]}{digit}{text[at + 1 :]}"), holding(election, fact))


PIECES = re.split(
    " ",
    "0,47% 1,16 R$ 5,7850 27,77% 0 9999 1.2.3 ² dois e três mil vírgula meio por cento quase mais "
    "de para não caiu subiu dobrou dólar real USD/BRL pregões dias antes 31/02/2024 05/11/2024 há "
    'anos respectivamente você “ ” " | |---| \n \n\n # - > * ` [ ]( ) {{ }} {{s1.after}} ; , . %',
)


@settings(max_examples=150)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join))
def test_no_text_raises(election, draft):
    assert len(faults(draft, election)) <= grounding.MAX_FAULTS

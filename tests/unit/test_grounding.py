"""Whatever a writer returns, each delivered figure stands in a whole sentence of code's."""

import re
from datetime import date
from html import unescape

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from advisor.answers.composition import UNJUDGED, compose, plain_draft
from advisor.answers.grounding import MAX_FAULTS
from advisor.answers.rendering import Printer
from advisor.reports.prose import to_html
from tests.support.answers import Asked, with_a_model

ELECTION = "Analise o impacto da eleição americana de 2024 no dólar"
BACKTEST = "backtest de cruzamento de médias no dólar em 2023"
RSI = "qual o RSI do dólar?"
QUARTER = "variação, máxima e mínima do euro no 1º trimestre de 2024"


@pytest.fixture(scope="module")
def briefs(store):
    questions = (ELECTION, BACKTEST, RSI, QUARTER)
    return {text: with_a_model(Asked(store, text, date(2025, 6, 18)).brief) for text in questions}


@pytest.fixture(scope="module")
def election(briefs):
    """Behind a function, or Hypothesis would print all of it."""
    return lambda: briefs[ELECTION]


def kinds(draft, brief):
    return [fault.kind for fault in compose(draft, brief)[1] if fault.gate == "grounding"]


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        (ELECTION, "{{s1.after}} O dólar levou 47 pregões para voltar."),
        (ELECTION, "{{s1.after}} O dólar levou 5 pregões para voltar."),
        (RSI, "O RSI do dólar estava em 70."),
        (ELECTION, "Trump venceu com 78% dos votos."),
        (BACKTEST, "A estratégia rendeu −8,21%, e comprar e manter, −10,18%."),
        (BACKTEST, "A estratégia rendeu {{s1.hold_return}}, contra {{s1.strategy_return}}."),
    ],
)
def test_a_true_figure_cannot_be_put_to_another_use(briefs, question, draft):
    answer, faults = compose(draft, briefs[question])
    assert {fault.gate for fault in faults} >= {"grounding"}
    assert answer == compose(plain_draft(briefs[question]), briefs[question])[0]


@pytest.mark.parametrize(
    "commentary",
    [
        "O RSI estava em setenta.",
        "Subiu meio por cento.",
        "A volatilidade mais que dobrou.",
        "Perdeu metade do valor.",
        "Um terço das janelas foi pior.",
        "Subiu um real.",
        "Levou um mês para voltar.",
        "Caiu nos dois pregões seguintes.",
        "Foi a terceira maior queda.",
        "Caiu pela segunda vez.",
        "Levou XLVII pregões.",
        "Levou 5 pregões seguintes para voltar.",
        "Foram 2024 contratos.",
        "Voltou em uma semana.",
        "Caiu em um único pregão.",
        "Virou no quarto pregão.",
        "Caiu nos dois últimos pregões.",
        "Levou 2024 pregões.",
        "Chegou a BRL 2024.",
        "Chegou a 2024,2025.",
        "Em 1999 foi pior.",
        "Foi em 05/11/2024.",
        "Chegou a ٧ ou ½ ou ⑦.",
        "Chegou a &#55;.",
        "It rose seven percent.",
        "Estava em set**en**ta.",
    ],
)
def test_commentary_holds_no_figure(briefs, commentary):
    assert kinds(commentary, briefs[ELECTION])


@pytest.mark.parametrize(
    ("commentary", "kind"),
    [
        ("Veja [aqui](https://example.com).", "link"),
        ("Veja example.com para saber mais.", "link"),
        ("Foi <b>forte</b>.", "marcação"),
        ("| Moeda | Rumo |\n|---|---|\n| Dólar | Queda |", "marcação"),
        ("~~{{s1.after}}~~", "marcação"),
        ("Estava em set\u200benta.", "marcação"),
        ("Estava em \u0441inco.", "marcação"),
        ("{{s9.after}}", "inexistente"),
        ("{s1.after}", "inexistente"),
        ("{{s1.after:size}}", "inexistente"),
    ],
)
def test_commentary_is_plain_prose(briefs, commentary, kind):
    assert any(kind in each for each in kinds(commentary, briefs[ELECTION]))


@pytest.mark.parametrize(
    "draft",
    [
        "Não é verdade que {{s1.after}}",
        "Não é verdade que\n\n{{s1.after}}",
        "Não é verdade que... {{s1.after}}",
        "Euro: {{s1.after}}",
        "{{s1.after}} frente ao euro.",
        "{{s1.after}}, ou quase.",
        "{{s1.after}}\n\nsó que ao contrário.",
        "## {{s1.after}}",
    ],
)
def test_a_reference_is_a_sentence_of_its_own(briefs, draft):
    assert kinds(draft, briefs[ELECTION]) == [
        "O rascunho trazia uma referência no meio de uma frase."
    ]


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        (ELECTION, "A eleição de 2024 agitou o câmbio. {{s1.after}}. Foi um movimento pequeno."),
        (ELECTION, "## Os 5 pregões seguintes\n\n**{{ s1.after }}**\n\nO contexto:\n- {{s1.next}}"),
        (
            ELECTION,
            "{{s1.after}} As duas janelas mostram um dólar mais instável, segundo os dados.",
        ),
        (ELECTION, "{{s1.after}} A janela de 5 pregões é curta, e a variação ficou perto de zero."),
        (ELECTION, "{{s1.after}} Um dólar em alta encarece importações, e a B3 sente."),
        (RSI, "{{s1.rsi}} O RSI de 14 pregões resume a força das altas e das quedas recentes."),
        (QUARTER, "{{s1.change}} Na segunda metade do 1º trimestre de 2024, o EUR/BRL oscilou."),
    ],
)
def test_commentary_may_repeat_the_names_that_code_supplied(briefs, question, draft):
    assert kinds(draft, briefs[question]) == []


def test_the_offered_references_alone_are_a_draft(briefs):
    for brief in briefs.values():
        answer, faults = compose("\n\n".join("{{" + id + "}}" for id in brief.statements), brief)
        assert (faults, answer.commentary) == ([], [])


def test_subject_and_period_go_unsaid_only_right_after_they_were_said(briefs):
    def text(draft):
        return compose(draft, briefs[QUARTER])[0].markdown

    whole = "A máxima do euro no 1º trimestre de 2024 foi de"
    assert ". A máxima foi de" in text("{{s1.change}} {{s1.max}}")
    assert text("{{s1.max}} {{s1.change}}").startswith(whole)
    assert whole in text("{{s1.change}} Passemos ao dólar. {{s1.max}}")


def test_a_sentence_that_names_no_currency_lends_none_to_the_next(store):
    brief = Asked(store, "como o dólar e o euro reagiram à eleição de Trump em 2024?").brief
    answer, _ = compose("{{s2.after}} {{s1.neighbours}} {{s1.next}}", brief)
    assert answer.markdown.endswith("o dólar subiu 0,41%.")


def test_a_yes_or_no_only_opens_a_paragraph(store):
    brief = with_a_model(Asked(store, "o dólar subiu 10% em 2024?").brief)
    assert compose("{{s1.change}}", brief)[0].markdown.startswith("Não. ")
    assert "Não." not in compose("O dólar se valorizou. {{s1.change}}", brief)[0].markdown


def test_a_numbered_list_loses_its_numbers_and_a_repeated_statement_its_twin(briefs):
    text = compose("47. {{s1.rsi}}\n48. {{s1.rsi}}\n49. Sem mais.", briefs[RSI])[0].markdown
    assert re.fullmatch(r"- O RSI de 14 pregões do dólar estava em [^\n]+\n- Sem mais\.", text)


def test_without_a_model_to_verify_it_commentary_is_left_out(store):
    brief = Asked(store, RSI).brief
    answer, faults = compose("## Quadro\n\n{{s1.rsi}} A culpa foi do Copom.", brief)
    assert (faults, answer.markdown) == ([], compose("{{s1.rsi}}", brief)[0].markdown)
    assert UNJUDGED in answer.limitations and not answer.commentary


def test_faults_are_bounded(briefs):
    draft = "\n\n".join(f"Subiu {number}." for number in range(2000))
    assert len(kinds(draft, briefs[ELECTION])) == MAX_FAULTS


WORDS = ["O dólar", "Foi forte.", "Houve ruído!", "que", "em 2024", "2024", "5 pregões seguintes"]
MARKS = [
    *".:,!…*_`#->|[]()<&;\\“”",
    "\n",
    "\n\n",
    "- ",
    "## ",
    "1. ",
    "{{",
    "}}",
    "&#55;",
    "7",
    "²",
]
REFERENCES = ["{{s1.after}}", "{{s1.before}}", "{{s1.volatility}}", "{{s1.base}}"]
SOUND = ["Foi forte.", "A reação veio em 2024.", "\n\n", "\n- ", "\n## O quadro\n", *REFERENCES[:3]]
any_piece = st.sampled_from([*WORDS, *MARKS, *REFERENCES]) | st.text(max_size=3)
# Most drafts from `any_piece` alone are refused, so half the drafts are sound but for one piece.
nearly_sound = st.builds(
    lambda pieces, odd, place: " ".join([*pieces[:place], odd, *pieces[place:]]),
    st.lists(st.sampled_from(SOUND), max_size=6),
    any_piece,
    st.integers(0, 6),
)


@settings(max_examples=1000)
@given(draft=nearly_sound | st.lists(any_piece, max_size=10).map("".join) | st.text())
@example(draft="A reação veio em 2024. {{s1.after}} Foi forte.")
def test_every_digit_is_codes_and_no_statement_is_in_a_writers_sentence(election, draft):
    brief = election()
    answer, _ = compose(draft, brief)
    # Read as a user's browser would show it, by another route than the gate's.
    page = str(to_html(answer))
    own = [unescape(text) for text in re.findall(r'<span class="commentary">(.*?)</span>', page)]
    for text in own:
        unnamed = re.sub("|".join(sorted(brief.names, key=len, reverse=True)), "", text)
        assert not any(character.isnumeric() for character in unnamed)

    page = re.sub(r'<h3><span class="commentary">.*?</span></h3>', "⟦Título.⟧", page)
    page = re.sub(r'<span class="commentary">(.*?)</span>', r"⟦\1⟧", page)
    shown = unescape(re.sub(r"</?(?:p|ul|li)>", "\n", page))
    for statement in brief.statements.values():
        forms = re.escape(Printer(brief).plain(statement))
        for phrase in statement.context:
            forms = forms.replace(re.escape(phrase), f"(?:{re.escape(phrase)})?")
        shown = re.sub(forms, "§", shown)
    assert not re.sub(r"⟦.*?⟧|§", "", shown).strip()
    assert not re.search(r"[^.!?\"”’»)]⟧ *§|[^.!?:\"”’»)]⟧\s*§", shown)
    assert not re.search(r"§\s*⟦(?![\"“‘«(]?[A-ZÀ-Ý0-9])", shown)

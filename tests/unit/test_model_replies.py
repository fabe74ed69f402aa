"""What code makes of a model's plan, draft and marks."""

import json
from datetime import date

import pytest

from advisor.answers.refusals import refusal
from advisor.domain.run import Brief
from advisor.errors import UnusableReplyError
from advisor.llm.replies import read_draft, read_json
from advisor.roles.model_marks import read_marks
from advisor.roles.model_plan import read_plan
from advisor.roles.planning import checked
from advisor.settings import Settings
from advisor.tools import TOOLS
from advisor.understanding.reader import read
from tests.support.standins.models import PLAN, QUESTION, STEP


def planned(question=QUESTION, **changes):
    request = Settings().request(question, date(2025, 3, 14))
    brief = Brief(request=request.model_copy(update={"query": read(question, request.as_of)}))
    return checked(read_plan(json.dumps(PLAN | changes), brief), brief)


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```",
        'Segue {o plano} {"a": 1}: %s Pronto.',
        '<think>{"steps": 1}</think>%s',
    ],
)
def test_finds_json_however_it_is_wrapped(wrapping):
    assert read_json(wrapping % json.dumps(PLAN), "steps") == PLAN


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Vou calcular a variação.", "resposta sem JSON"),
        (json.dumps(PLAN)[:-20], "JSON malformado"),
        ('{"steps": ' + "[" * 5000, "JSON malformado"),
        ('{"steps": []} ou {"steps": [1]}', "mais de um JSON"),
    ],
    ids=["prose", "cut", "deep", "two"],
)
def test_refuses_anything_but_one_whole_object(text, kind):
    with pytest.raises(UnusableReplyError, match=f"^{kind}:"):
        read_json(text, "steps")


def test_unwraps_only_a_draft_that_is_fenced_whole():
    assert read_draft("```markdown\nO dólar **subiu**.\n```\n") == "O dólar **subiu**."
    two_blocks = "```\na\n```\ntexto\n```\nb\n```"
    assert read_draft(two_blocks) == two_blocks


def test_a_draft_is_neither_empty_nor_over_the_cap():
    assert len(read_draft("a" * 20_000)) == 20_000
    for text in ("a" * 20_001, "```\n```", "<think>sem fim"):
        with pytest.raises(UnusableReplyError):
            read_draft(text)


def test_reads_the_contracts_plan_and_ignores_what_only_code_may_write():
    writer = {"id": 2, "action": "SYNTHESIZE", "description": "Subiu 99%", "tool": None}
    steps = [STEP | {"action": "DATA_FETCH"}, writer | {"args": {"x": "99%"}, "dependencies": [1]}]
    plan = planned(steps=steps, gaps=["Subiu 99%"], assumptions=["Subiu 99%"])
    assert plan == planned()
    assert [step.action for step in plan.steps] == ["INDICATOR_CALC", "SYNTHESIZE"]


def test_an_empty_string_is_absent_and_case_may_drift():
    quote = {"id": 2, "tool": "Quote", "args": {"asset": "USD/BRL", "day": ""}}
    stats = STEP | {"args": STEP["args"] | {"measures": ["Max"]}}
    first, second = planned(steps=[stats, quote]).tool_steps
    assert (first.args["measures"], second.tool, second.args["day"]) == (["max"], "quote", None)


def test_code_words_a_refusal_and_echoes_only_the_user():
    refused = [
        {"kind": "unknown_asset", "excerpt": "ibovespa"},
        {"kind": "unknown_asset", "excerpt": "subiu 99%"},
        {"kind": "invented", "excerpt": "compre já"},
    ]
    assert planned("E o dólar e o Ibovespa em 2024?", refused=refused).gaps == [
        refusal("unknown_asset", ["Ibovespa"]),
        refusal("condition", []),
    ]


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Devo comprar dólar?", "advice"),
        ("O dólar vai subir?", "forecast"),
        ("Quanto está o dólar turismo?", "tourist_rate"),
        ("Quanto estava o dólar às 15h?", "time_of_day"),
    ],
)
def test_refuses_once_whether_or_not_the_model_did(question, kind):
    assert planned(question).gaps == [refusal(kind, [])]
    assert planned(question, refused=[{"kind": kind}]).gaps == [refusal(kind, [])]


def test_a_model_can_ask_back_but_not_advise_through_a_choice():
    asked = {"label": "A variação", "question": "Quanto o dólar variou em 2024?"}
    advised = {"label": "Compre dólar agora", "question": "Quanto está o dólar?"}
    plan = planned(steps=[], choices=[asked, advised])
    assert [choice.model_dump() for choice in plan.choices] == [asked]
    assert plan.gaps == [refusal("unclear")]


def test_a_model_can_use_the_glossary():
    step = {"id": 1, "tool": "glossary", "args": {"terms": ["ptax"]}}
    assert planned("O que é PTAX?", steps=[step]).tool_steps[0].args == {"terms": ["ptax"]}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Efeito sobre US$ 10.000 nos 5 pregões após 05/11/2024", True),
        ("Alta de 31,4% em 2024", False),
        ("Efeito sobre R$ 10.000", False),
        ("Fechou em 9,99", False),
        ("Compre dólar agora", False),
        ("Veja https://example.com", False),
    ],
)
def test_vets_the_plans_free_text(text, kept):
    step = STEP | {"description": text, "expected_output": text}
    plan = planned("E 10 mil dólares em 2024?", task_understanding=text, steps=[step])
    shown = {plan.task_understanding, plan.steps[0].description, plan.steps[0].expected_output}
    assert shown == {text if kept else TOOLS["period_stats"].title}


def test_marks_ignore_other_keys():
    said = {"dimensions": {"Clarity": 0.9, "mood": "ok"}, "score": 1, "issues": "Vago."}
    marks = read_marks(json.dumps(said), ("clarity",))
    assert (marks.dimensions, marks.issues, marks.suggestions) == ({"clarity": 0.9}, ["Vago."], [])


@pytest.mark.parametrize("mark", ["8", "-1", "NaN", '"boa"', "null"])
def test_refuses_a_mark_off_the_scale(mark):
    with pytest.raises(UnusableReplyError, match=r"^JSON fora do formato:"):
        read_marks(f'{{"dimensions": {{"clarity": {mark}}}}}', ("clarity",))

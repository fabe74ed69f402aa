from dataclasses import replace
from typing import Annotated

import pytest
from pydantic import ValidationError

from advisor.domain.run import Brief
from advisor.errors import UnusableReplyError
from advisor.roles.planning import checked
from advisor.toolkit.arguments import STATED, Arguments
from advisor.toolkit.money_facts import StatedAmount
from advisor.tools import TOOLS
from tests.support.scripted import plan, request, step

WRITER = plan().steps[0]


def check(plan, **brief):
    return checked(plan, Brief(request=request(max_steps=4), **brief))


def only(*steps):
    return plan().model_copy(update={"steps": list(steps)})


def altered(**fields):
    return plan(step(1).model_copy(update=fields))


@pytest.mark.parametrize(
    ("invalid", "reason"),
    [
        (plan(*map(step, range(1, 5))), "limite é 4"),
        (plan(step(1), step(1)), "id próprio"),
        (plan(step(-1)), "id próprio"),
        (only(), "SYNTHESIZE"),
        (only(step(1)), "SYNTHESIZE"),
        (only(WRITER, step(1)), "SYNTHESIZE"),
        (plan(step(1), WRITER.model_copy(update={"id": 2})), "SYNTHESIZE"),
        (plan(), "ao menos uma ferramenta"),
        (plan(step(1, after=[7])), r"depender de \[7\]"),
        (plan(step(1, after=[WRITER.id])), "não pode depender"),
        (plan(step(1, after=[1])), "ciclo"),
        (plan(step(1, after=[2]), step(2, after=[1])), "ciclo"),
        (altered(tool="oracle"), "'oracle'; existem .*quote"),
        (altered(args={}), "etapa 1 .quote.: asset"),
        (altered(args={"asset": "USD", "rate": 5}), "etapa 1 .quote.: rate"),
        (altered(args={"asset": "USD", "day": "ontem"}), "etapa 1 .quote.: day"),
    ],
)
def test_invalid_plan_is_refused_with_the_reason(invalid, reason):
    with pytest.raises(UnusableReplyError, match=reason):
        check(invalid)


def test_steps_are_put_after_their_dependencies():
    ordered = check(plan(step(1, after=[3]), step(2), step(3, after=[2])))
    assert [each.id for each in ordered.steps] == [2, 3, 1, WRITER.id]


def test_arguments_and_action_take_their_canonical_form():
    first = check(altered(action="CODE", args={"asset": "usd"})).steps[0]
    assert (first.action, first.args["asset"]) == ("DATA_FETCH", "USD/BRL")


def test_plan_without_tools_stands_if_it_says_what_it_refuses():
    refusal = plan().model_copy(update={"gaps": ["Não faço previsões."]})
    assert check(refusal) == refusal


def test_amount_must_come_from_the_user(monkeypatch):
    class Amount(Arguments):
        amount: Annotated[float, STATED] = 1

    monkeypatch.setitem(TOOLS, "quote", replace(TOOLS["quote"], arguments=Amount))
    converting = altered(args={"amount": 1500})
    with pytest.raises(UnusableReplyError, match=r"amount: .*1500 não está na pergunta"):
        check(converting)
    assert check(converting, user_feedback=["Converta US$ 1.500."]) == converting


def test_a_stated_number_is_checked_wherever_it_stands_in_the_arguments():
    class Invoices(Arguments):
        amounts: list[StatedAmount | None]

    assert Invoices.model_validate({"amounts": [100, None]}, context=[100]).amounts == [100, None]
    with pytest.raises(ValidationError, match="250 não está na pergunta"):
        Invoices.model_validate({"amounts": [100, 250]}, context=[100])

"""Gets a plan from the planner, and checks it in code."""

import asyncio
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from pydantic import ValidationError

from advisor.domain.plan import Plan, Step
from advisor.domain.run import Brief, Reply
from advisor.errors import UnusableReplyError
from advisor.portuguese.figures import find_figures
from advisor.portuguese.text import fold
from advisor.roles.interface import Roles
from advisor.roles.simple_mode import plan_without_a_model
from advisor.tools import TOOLS
from advisor.validation import bad_fields


async def make_simple_plan(brief: Brief) -> Plan | None:
    def simple() -> Plan | None:
        with suppress(UnusableReplyError):
            return (plan := plan_without_a_model(brief)) and checked(plan, brief)
        return None

    return await asyncio.to_thread(simple)


async def make_plan(roles: Roles, brief: Brief) -> Reply[Plan]:
    simple = await asyncio.to_thread(plan_without_a_model, brief)
    reply = Reply(value=simple, simple=True) if simple else await roles.plan(brief)
    if reply.value:
        try:
            reply.value = await asyncio.to_thread(checked, reply.value, brief)
        except UnusableReplyError as error:
            return Reply(problem=f"plano inválido: {error}", usage=reply.usage)
    return reply


def checked(plan: Plan, brief: Brief) -> Plan:
    """The plan with each step after its dependencies, and its arguments in canonical form."""
    steps = {step.id: step for step in plan.steps}
    limit = brief.request.settings.max_steps
    if len(plan.steps) > limit:
        raise UnusableReplyError(f"são {len(plan.steps)} etapas, e o limite é {limit}.")
    if len(steps) < len(plan.steps) or any(not 0 <= id < 1000 for id in steps):
        raise UnusableReplyError("cada etapa precisa de um id próprio: 1, 2, 3...")
    if not plan.steps or plan.tool_steps != plan.steps[:-1]:
        raise UnusableReplyError("a última etapa, e só ela, deve ser SYNTHESIZE.")
    if not plan.tool_steps and not plan.gaps:
        raise UnusableReplyError("use ao menos uma ferramenta, ou diga o que foi recusado.")
    writer = plan.steps[-1]
    for step in plan.steps:
        if unknown := [n for n in step.dependencies if n not in steps or n == writer.id]:
            raise UnusableReplyError(f"a etapa {step.id} não pode depender de {unknown}.")
    try:
        order = list(
            TopologicalSorter({s.id: s.dependencies for s in plan.tool_steps}).static_order()
        )
    except CycleError as error:
        raise UnusableReplyError(f"as dependências formam um ciclo: {error.args[1]}.") from error
    stated = [
        r.value for figure in find_figures(fold(brief.all_user_text)) for r in figure.readings
    ]
    stated += [amount.value for amount in brief.query.amounts]
    stated += [number.value for number in brief.query.numbers]
    stated += [rate.value for amount in brief.query.amounts for rate in amount.rates]
    stated += [amount.times for amount in brief.query.amounts if amount.times]
    tool_steps = [_checked_step(steps[id], stated) for id in order]
    return plan.model_copy(update={"steps": [*tool_steps, writer], "query": brief.request.query})


def _checked_step(step: Step, stated: list[float]) -> Step:
    if not (tool := TOOLS.get(step.tool or "")):
        raise UnusableReplyError(
            f"a etapa {step.id} usa a ferramenta {step.tool!r}; existem {', '.join(TOOLS)}."
        )
    try:
        arguments = tool.arguments.model_validate(step.args, context=stated)
    except ValidationError as error:
        found = bad_fields(error.errors())
        raise UnusableReplyError(
            f"argumentos da etapa {step.id} ({tool.name}): {found}."
        ) from error
    return step.model_copy(
        update={"action": tool.action, "args": arguments.model_dump(mode="json")}
    )
